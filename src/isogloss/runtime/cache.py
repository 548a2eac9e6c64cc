"""The feature cache: named arrays on disk under a digest of all that made them, within a bound on their size."""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import atomic

Arrays = dict[str, np.ndarray]

DEFAULT_GIGABYTES = 20

_CHECKS_A_BOUND = 100
_FULL, _TRIMMED = 0.9, 0.8
_DISK_BLOCK = 4096
_CLOCK_TICK_NS = 20_000_000
_ABANDONED_AFTER_S = 3600


class Usage(NamedTuple):
    """A number of files and the bytes that they occupy."""

    files: int
    size: int


class _File(NamedTuple):
    last_used: float
    size: int
    path: str


def cache_folder() -> Path:
    """`ISOGLOSS_CACHE`, or else `isogloss` in the user's cache folder."""
    return _folder(*map(os.environ.get, ("ISOGLOSS_CACHE", "XDG_CACHE_HOME", "HOME")))


@lru_cache(maxsize=1)
def _folder(own: str | None, shared: str | None, _home: str | None) -> Path:
    return Path(own or Path(shared or Path.home() / ".cache", "isogloss"))


def size_bound() -> int:
    """The most bytes that features may occupy: `ISOGLOSS_CACHE_GB`, in gigabytes."""
    setting = os.environ.get("ISOGLOSS_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError, OverflowError):
        if (bound := round(float(setting) * 1e9)) >= 0:
            return bound
    raise IsoglossError(f"ISOGLOSS_CACHE_GB must be a number of gigabytes, such as 20 or 0.5, not '{setting}'.")


def digest(*parts: object) -> str:
    """A key for values whose `repr` says everything about them."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:40]


def file_signature(path: Path) -> tuple[int, ...]:
    """Numbers that change whenever the file does, even if its size and its date of modification are kept."""
    status = path.stat()
    now = time.time_ns()
    # A file that changed within this tick of the clock may change again and keep its times.
    unsettled = now if abs(now - status.st_ctime_ns) < _CLOCK_TICK_NS else 0
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, unsettled


def file_digest(path: Path) -> str:
    """A key for a file's contents, read once for as long as the file stays unchanged."""
    return _hash_contents(path, file_signature(path))


@lru_cache(maxsize=1 << 17)
def _hash_contents(path: Path, _signature: tuple[int, ...]) -> str:
    if not path.is_file():  # A pipe or a device would never end.
        raise OSError(0, "it is not a regular file")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _entry(key: str) -> Path:
    return cache_folder() / f"features/{key[:2]}/{key[2:]}"


def has(key: str) -> bool:
    entry = _entry(key)
    return _mark_used(entry) or os.access(entry, os.R_OK)


def get(key: str) -> Arrays | None:
    """The arrays under `key`, or `None` if they are absent or damaged."""
    entry = _entry(key)
    try:
        arrays = load(entry.read_bytes())
    except OSError:
        return None
    except SafetensorError:
        _remove(str(entry))
        return None
    _mark_used(entry)
    return arrays


def put(key: str, arrays: Arrays) -> None:
    """Store arrays. The write is atomic, so runs may share a cache."""
    data = save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    bound = size_bound()
    # Listing a large cache is slow, and its writers share no counter. So each write draws a lot, with odds that grow
    # with its size, and between them they look about once for every hundredth of the bound that they add.
    if zlib.crc32(key.encode()) / 2**32 * bound <= _CHECKS_A_BOUND * _on_disk(len(data)):
        _trim(bound, _on_disk(len(data)))
    try:
        with atomic(_entry(key)) as scratch:
            scratch.write_bytes(data)
    except IsoglossError as error:
        reason = getattr(error.__cause__, "strerror", None) or "it is damaged"
        raise IsoglossError(
            f"Cannot write to the cache in {cache_folder()} ({reason}): make room or set ISOGLOSS_CACHE to another "
            "folder, and run again; what is in the cache will be reused."
        ) from error


def usage(part: str) -> Usage:
    """What the `features` or the `encoders` occupy."""
    files = _files(cache_folder() / part)
    return Usage(len(files), sum(file.size for file in files))


def clear(part: str) -> Usage:
    """Remove the `features` or the `encoders`, and nothing else that shares the cache's folder."""
    removed = [file for file in _files(cache_folder() / part) if _remove(file.path)]
    return Usage(len(removed), sum(file.size for file in removed))


def _trim(bound: int, incoming: int) -> None:
    """If the cache is nearly full, remove the entries that have lain unused for longest."""
    files = _files(cache_folder() / "features")
    total = incoming + sum(file.size for file in files)
    for file in sorted(files) if total > _FULL * bound else ():
        if total <= _TRIMMED * bound:
            break
        _remove(file.path)
        total -= file.size


def _files(folder: Path) -> list[_File]:
    """The files under one part of the cache, but for those that another run is still writing."""
    files = []
    is_features = folder.name == "features"
    for parent, _, names in os.walk(folder):
        for name in names:
            is_partial = name.startswith(".partial-")
            # The user may have pointed the cache at a folder that has a `features` of its own.
            if is_features and not is_partial and (len(name) != 38 or name.strip("0123456789abcdef")):
                continue
            with suppress(OSError):
                status = os.lstat(path := f"{parent}{os.sep}{name}")
                if not is_partial or time.time() - status.st_mtime > _ABANDONED_AFTER_S:
                    files.append(_File(status.st_mtime, _on_disk(status.st_size), path))
    return files


def _on_disk(size: int) -> int:
    return size + -size % _DISK_BLOCK


def _mark_used(entry: Path) -> bool:
    try:
        os.utime(entry)
    except OSError:
        return False
    return True


def _remove(path: str) -> bool:
    try:
        Path(path).unlink()
    except OSError:
        return False
    return True
