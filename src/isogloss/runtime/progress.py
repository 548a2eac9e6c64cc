"""Progress bars and notices. Both go to standard error, and bars only to a terminal."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("isogloss")


def track(items: Iterable[Item], description: str | None, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, under a bar if there is a description and someone to see it."""
    if description is None or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=escape(description))
