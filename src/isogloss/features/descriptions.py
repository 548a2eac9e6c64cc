"""The frame-by-frame descriptions of speech that the `mfcc-*` systems choose among.

Each starts with a measure of the frame's level. All stop at 4 kHz, so that a recording's bandwidth cannot
stand in for its accent.
"""

from collections.abc import Callable

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.features.cepstra import frame_times, log_mel, mfcc
from isogloss.features.lpc import lpc
from isogloss.features.subbands import subband_energies
from isogloss.runtime.cache import Arrays

_RATE = 8000
_HIGHEST = 3800.0
_DECIBELS = np.float32(10 / np.log(10))
_SNIPPETS = 5000


def _filter_banks(audio: Audio) -> np.ndarray:
    levels = _DECIBELS * log_mel(audio, bands=24, high=_HIGHEST)
    return np.column_stack([levels.mean(axis=1), levels])


DESCRIPTIONS: dict[str, Callable[[Audio], np.ndarray]] = {
    "mfcc": lambda audio: _DECIBELS * mfcc(audio, high=_HIGHEST),
    "fbank": _filter_banks,
    "lpc": lpc,
    "subband": subband_energies,
}


def loud_samples(samples: np.ndarray, threshold: float) -> np.ndarray:
    """The positions left when, of 5,000 equal snippets, those that peak under `threshold` go; all, if none is loud."""
    starts = np.unique(np.arange(_SNIPPETS) * len(samples) // _SNIPPETS)
    loud = np.maximum.reduceat(np.abs(samples), starts) >= threshold
    return np.flatnonzero(np.repeat(loud | ~loud.any(), np.diff(starts, append=len(samples))))


def describe_frames(audio: Audio, *, kind: str, silence: float) -> Arrays:
    """`frames` × values of one of the `DESCRIPTIONS`, and their `times` in the audio, once its `silence` is removed."""
    audio = audio.resampled(_RATE)
    if not silence or not len(audio.samples):
        frames = DESCRIPTIONS[kind](audio)
        return {"frames": frames, "times": frame_times(len(frames))}
    kept = loud_samples(audio.samples, silence)
    frames = DESCRIPTIONS[kind](Audio(audio.samples[kept], _RATE))
    centres = (frame_times(len(frames)) * _RATE).astype(int)
    return {"frames": frames, "times": kept.take(centres, mode="clip") / _RATE}
