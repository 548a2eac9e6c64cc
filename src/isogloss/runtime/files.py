"""Output files that are either whole or absent."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isogloss.runtime.errors import IsoglossError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block has ended without error."""
    target = Path(path)
    if target.is_dir():
        raise IsoglossError(f"Cannot write {target}: it is a folder, so give the name of a file.")
    scratch = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise IsoglossError(f"Cannot write {target}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def check_writable(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is one of the inputs."""
    target = Path(path)
    if target.is_file() and any(os.path.isfile(source) and target.samefile(source) for source in inputs):  # noqa: PTH113
        raise IsoglossError(f"{target} is one of the inputs and would be overwritten: choose another output.")
    if target.is_dir():
        raise IsoglossError(f"Cannot write {target}: it is a folder, so give the name of a file.")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise IsoglossError(f"Cannot write {target}: {folder} is not a folder that you may write to.")
