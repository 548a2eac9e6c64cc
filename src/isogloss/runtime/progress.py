"""Progress bars and notices. Both go to standard error, and bars only to a terminal."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("isogloss")

_drawing = threading.Lock()


def track(items: Iterable[Item], description: str | None, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, under a bar if there is a description, someone to see it, and no other bar."""
    if description is None or not sys.stderr.isatty() or not _drawing.acquire(blocking=False):
        yield from items
        return
    try:
        yield from _under_bar(items, description, total)
    finally:
        _drawing.release()


def _under_bar(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=escape(description))
