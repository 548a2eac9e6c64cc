"""The model file: one safetensors file of arrays, whose header holds JSON. Loading it runs no code."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike, atomic

FORMAT_VERSION = 1
MAX_BYTES = 4 << 30

State = dict[str, Any]
"""Nested dictionaries and lists of JSON values, arrays and bytes."""

Loaded = TypeVar("Loaded")


def write_model(path: PathLike, kind: str, state: State) -> None:
    """Save `state`. `kind` says in a few words what it is, such as "phone recogniser"."""
    text, arrays = _flatten(state)
    header = {"isogloss": str(FORMAT_VERSION), "kind": kind, "state": text, "sha256": _checksum(text, arrays)}
    with atomic(path) as scratch:
        scratch.write_bytes(save(arrays, metadata=header))


def state_digest(state: State) -> str:
    return _checksum(*_flatten(state))


def _flatten(state: State) -> tuple[str, dict[str, np.ndarray]]:
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: object) -> object:
        name = str(len(arrays))
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, bytes):
            arrays[name] = np.frombuffer(value, np.uint8)
            return {"$bytes": name}
        if isinstance(value, np.ndarray):
            arrays[name] = np.asarray(value, order="C")
            return {"$array": name}
        raise TypeError(f"A model file cannot hold a {type(value).__name__}.")

    return json.dumps(state, default=set_aside), arrays


def read_model(path: PathLike, kind: str, build: Callable[[State], Loaded]) -> Loaded:
    """Load a file of the given `kind` and pass its state to `build`, or refuse it in one sentence."""
    file = Path(path)
    if not file.is_file():
        raise IsoglossError(f"There is no {kind} at {file}: check the path.")
    if file.stat().st_size > MAX_BYTES:
        raise IsoglossError(f"{file} is larger than the {MAX_BYTES >> 30} GB that a model may be.")
    try:
        with safe_open(file, framework="numpy") as contents:
            header = contents.metadata() or {}
            _check_header(file, header, kind)
            arrays = contents.get_tensors()
        if _checksum(header["state"], arrays) != header["sha256"]:
            raise ValueError("wrong checksum")
        return build(json.loads(header["state"], object_hook=lambda node: _fetch(node, arrays)))
    except (SafetensorError, LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise IsoglossError(f"{file} is damaged or is no isogloss {kind}: copy or train it again.") from error


def _check_header(file: Path, header: dict[str, str], kind: str) -> None:
    if int(header["isogloss"]) > FORMAT_VERSION:
        raise IsoglossError(f"{file} was written by a newer isogloss: upgrade to open it.")
    if header["kind"] != kind:
        raise IsoglossError(f"{file} holds a model of the kind '{header['kind']}', but a {kind} is needed here.")


def _fetch(node: dict[str, Any], arrays: dict[str, np.ndarray]) -> object:
    if node.keys() == {"$array"}:
        return arrays[node["$array"]]
    if node.keys() == {"$bytes"}:
        return arrays[node["$bytes"]].tobytes()
    return node


def _checksum(text: str, arrays: dict[str, np.ndarray]) -> str:
    checksum = hashlib.sha256(text.encode())
    for name in sorted(arrays):
        checksum.update(f"{arrays[name].dtype}{arrays[name].shape}".encode() + arrays[name].tobytes())
    return checksum.hexdigest()
