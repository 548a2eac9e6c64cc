"""Output files that are either whole or absent."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from isogloss.runtime.errors import IsoglossError

PathLike = str | os.PathLike[str]

_unfinished: set[Path] = set()


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block has ended without error."""
    target = Path(path)
    _refuse_special(target)
    # A link is followed, not replaced.
    real = Path(os.path.realpath(target))
    scratch = real.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        _unfinished.add(scratch)
        try:
            yield scratch
            scratch.replace(real)
        finally:
            scratch.unlink(missing_ok=True)
            _unfinished.discard(scratch)
    except OSError as error:
        raise IsoglossError(f"Cannot write {target}: {error.strerror or error}.") from error


def discard_unfinished() -> None:
    """Remove what other threads are still writing, before the process is ended without them."""
    for scratch in _unfinished.copy():
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def check_writable(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is one of the inputs."""
    target = Path(path)
    if target.is_file() and any(os.path.isfile(source) and target.samefile(source) for source in inputs):  # noqa: PTH113
        raise IsoglossError(f"{target} is one of the inputs and would be overwritten: choose another output.")
    _refuse_special(target)
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise IsoglossError(f"Cannot write {target}: {folder} is not a folder that you may write to.")


def _refuse_special(target: Path) -> None:
    """Moving a file into place would destroy a device or a pipe."""
    try:
        mode = target.stat().st_mode  # One look only, as another run may remove the file at any moment.
    except OSError:
        return
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe"
        raise IsoglossError(f"Cannot write {target}: it is {kind}, so give the name of an ordinary file.")
