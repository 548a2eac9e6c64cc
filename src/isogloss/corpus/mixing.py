"""Turning a recording's channels into one."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from isogloss.corpus.recording import open_recording
from isogloss.corpus.sampling import Signature, overview, probe, signature
from isogloss.runtime.errors import RowError

_INVERTED_CORRELATION = -0.5


def pick_channel(samples: np.ndarray, channel: int | None, path: Path) -> np.ndarray:
    """One channel of channels × samples, counting from 1, or their mean with inverted channels set right."""
    if channel is not None or len(samples) == 1:
        return samples[(channel or 1) - 1]
    mix = np.zeros(samples.shape[1], np.float32)
    for side, sign in zip(samples, _polarities(path, signature(path)), strict=True):
        mix += side * np.float32(sign / len(samples))
    return mix


@lru_cache(maxsize=4096)
def _polarities(path: Path, _signature: Signature) -> tuple[int, ...]:
    """A sign for each channel. It is a fact about the whole recording, so every segment of it mixes alike."""
    with suppress(RowError):
        samples = overview(path, 0, probe(path).duration)
        if samples.any():
            return _signs(_scatter(samples))
    # The pieces were all silent, or the file is truncated: hear all that there is.
    with open_recording(path) as recording:
        scatter = np.zeros((recording.channels, recording.channels))
        with suppress(RowError):
            for _, samples in recording.blocks():
                scatter += _scatter(samples)
    return _signs(scatter)


def _scatter(samples: np.ndarray) -> np.ndarray:
    centred = samples - samples.mean(axis=1, keepdims=True)
    return (centred @ centred.T).astype(np.float64)


def _signs(scatter: np.ndarray) -> tuple[int, ...]:
    levels = np.sqrt(np.diag(scatter))
    reference = np.argmax(levels >= 0.1 * levels.max())
    inverted = scatter[reference] < _INVERTED_CORRELATION * levels[reference] * levels
    return tuple(np.where(inverted, -1, 1).tolist())
