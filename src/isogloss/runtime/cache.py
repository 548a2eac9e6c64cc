"""The feature cache: named arrays on disk under a digest of all that made them."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from isogloss.runtime.files import atomic

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    """`ISOGLOSS_CACHE`, or else `isogloss` in the user's cache folder."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isogloss"
    return Path(os.environ.get("ISOGLOSS_CACHE") or default)


def digest(*parts: object) -> str:
    """A key for values whose `repr` says everything about them."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:40]


def file_digest(path: Path) -> str:
    """A key for a file's contents, read once for as long as the file stays unchanged."""
    status = path.stat()
    return _hash_contents(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


@lru_cache(maxsize=1 << 17)
def _hash_contents(path: Path, _signature: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _entry(key: str) -> Path:
    return cache_folder() / "features" / key[:2] / key[2:]


def has(key: str) -> bool:
    return _entry(key).exists()


def get(key: str) -> Arrays | None:
    """The arrays under `key`, or `None` if they are absent or damaged."""
    try:
        return load(_entry(key).read_bytes())
    except (FileNotFoundError, SafetensorError):
        return None


def put(key: str, arrays: Arrays) -> None:
    """Store arrays. The write is atomic, so runs may share a cache."""
    with atomic(_entry(key)) as scratch:
        scratch.write_bytes(save({name: np.asarray(array, order="C") for name, array in arrays.items()}))
