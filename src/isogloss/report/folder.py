"""The folder of figures. It keeps a list of what we wrote there, so that only that is ever removed or replaced."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import atomic, write_text

FIGURES = "figures"


class FigureFolder:
    """The folder beside a page. Opening it removes that page's earlier files, but for the edited ones and `inputs`."""

    def __init__(self, page: Path, inputs: Iterable[Path] = ()) -> None:
        self._path = page.parent / FIGURES
        self._ledger = self._path / f".{page.name}.sha256"
        self._entries: list[str] = []
        try:
            self._clear(inputs)
        except OSError as error:
            raise IsoglossError(f"Cannot renew {self._path}: {error.strerror or error}.") from error

    def _clear(self, inputs: Iterable[Path]) -> None:
        if not self._ledger.is_file():
            return
        entries = set(self._ledger.read_text("utf-8", errors="replace").splitlines())
        names = {entry.partition(" ")[2] for entry in entries}
        kept = {source.resolve() for source in inputs if source.name in names}
        for file in self._path.iterdir():
            is_plain = file.name in names and file.is_file() and not file.is_symlink()
            if is_plain and file.resolve() not in kept and _entry(file, file.name) in entries:
                file.unlink()

    def add(self, name: str, writers: Mapping[str, Callable[[Path], object]]) -> dict[str, Path]:
        """Write a file for each suffix. They are numbered if any would otherwise replace somebody's file."""
        stems = (name if number == 1 else f"{name}-{number}" for number in count(1))
        choices = ({suffix: self._path / f"{stem}.{suffix}" for suffix in writers} for stem in stems)
        files = next(files for files in choices if not any(map(os.path.lexists, files.values())))
        for suffix, file in files.items():
            with atomic(file) as scratch:
                writers[suffix](scratch)
                self._entries.append(_entry(scratch, file.name))
                write_text(self._ledger, "\n".join(self._entries) + "\n")
        return files


def _entry(file: Path, name: str) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()} {name}"
