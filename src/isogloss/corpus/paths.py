"""Finding the recordings that a user named, and naming outputs after them."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePosixPath

from isogloss.corpus.text import tidy

# In order of preference, where one annotation has several recordings.
AUDIO_SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".sph", ".nist", ".au", ".snd"),
    *(".caf", ".wv", ".ape", ".opus", ".ogg", ".oga", ".spx", ".mp3", ".mp2", ".m4a", ".m4b", ".aac", ".ac3", ".wma"),
    *(".amr", ".gsm", ".mka", ".weba", ".3ga", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".ts", ".3gp", ".flv", ".ogv", ".mxf"),
)

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:/|//")


def walk(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file under a folder, sorted, through links but not in circles, and without hidden ones."""
    real = folder.resolve()
    if real in _above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: tidy(entry.name))
    except OSError:
        yield folder  # It gets a row that says why it cannot be read.
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if entry.is_dir():
            yield from walk(folder / entry.name, _above | {real})
        else:
            yield folder / entry.name


def is_recording(path: Path) -> bool:
    """Whether a path that `walk` gave should be tried as audio."""
    return path.suffix.lower() in AUDIO_SUFFIXES or os.path.isdir(path)  # noqa: PTH112 (Path.is_dir may raise.)


def printable(path: Path | str) -> str:
    """A path as text that can be written out, even if its bytes are not valid UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def locate(names: Iterable[str], roots: Sequence[Path]) -> dict[str, Path]:
    """Where each name points, from the first of `roots` that holds any of them. A missing file still gets a path.

    Names may have Windows' separators, and another letter case or Unicode form than the files have. A path from a
    Windows drive is looked for by its last parts, unless that would take two different names to one file.
    """
    names = list(dict.fromkeys(names))
    listing = cache(_listing)
    relative = [name for name in names if not name.startswith("/")]
    holds_any = (root for root in roots if any(_search(root, name, listing) for name in relative))
    root = (next(holds_any, roots[0]) if len(roots) > 1 else roots[0]).absolute()
    found = {name: _search(root, name, listing) for name in names}
    moved = {name: name.replace("\\", "/").casefold() for name in names if _WINDOWS_ROOT.match(name.replace("\\", "/"))}
    claims = Counter(file for file, _ in {(found[name], spelling) for name, spelling in moved.items()})
    found |= {name: None for name in moved if claims[found[name]] > 1}
    return {name: file or root / name.replace("\0", "") for name, file in found.items()}


def _listing(folder: Path) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else ():  # noqa: PTH208
        entries.setdefault(tidy(name).casefold(), []).append(name)
    return entries


def _search(root: Path, name: str, listing: Callable[[Path], dict[str, list[str]]]) -> Path | None:
    if os.path.lexists(root / name):
        return root / name
    written = os.path.expanduser(name.replace("\\", "/").replace("\0", ""))  # noqa: PTH111 (Path's may raise.)
    parts = PurePosixPath(written).parts
    for skipped in range(1, len(parts)) if _WINDOWS_ROOT.match(written) else (0,):
        place = root
        for part in parts[skipped:]:
            matches = [part] if os.path.lexists(place / part) else listing(place).get(tidy(part).casefold(), [])
            if len(matches) > 1:
                matches = [match for match in matches if tidy(match) == tidy(part)]
            if len(matches) != 1:
                break
            place /= matches[0]
        else:
            return place
    return None


def relative_outputs(recordings: Mapping[Path, str], suffix: str) -> dict[Path, Path]:
    """For each recording, given with its name, a relative path with `suffix` that is its own and leads only down.

    That is the name as the user wrote it. Names that are absolute or lead up are cut to the folder that they share.
    """
    names = {file: PurePosixPath(name.replace("\\", "/")) for file, name in recordings.items()}
    outside = {
        file: Path(os.path.normpath(file)).parts[1:] or ("",)
        for file, name in names.items()
        if name.is_absolute() or ".." in name.parts or not name.name or _WINDOWS_ROOT.match(str(name))
    }
    levels = zip(*(parts[:-1] for parts in outside.values()), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    names |= {file: PurePosixPath(*parts[shared:]) for file, parts in outside.items()}
    outputs: dict[Path, Path] = {}
    taken: Counter[str] = Counter()
    for file, name in names.items():
        stem = str(name.parent / (name.stem or "recording"))
        while taken[stem.casefold()]:
            taken[stem.casefold()] += 1
            stem = f"{stem}-{taken[stem.casefold()]}"
        taken[stem.casefold()] = 1
        outputs[file] = Path(stem + suffix)
    return outputs
