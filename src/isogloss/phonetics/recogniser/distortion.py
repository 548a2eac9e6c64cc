"""Training examples, each heard through a new voice, tempo and channel."""

import numpy as np

from isogloss.phonetics.recogniser.context import REACH, trajectory_basis
from isogloss.phonetics.recogniser.spectra import BANDS, band_centres, interpolation, warp_matrix

MARGIN = 19
"""The frames on either side that the fastest tempo needs."""

_VARIANTS = 512
_CLEAN_SHARE = 0.6
_ISOLATED_SHARE = 0.12
_LOUD_LEVEL = -1.0


class DistortedContexts:
    """The networks' inputs at the frames `centres`, drawn afresh whenever they are asked for.

    `spectra` is 2 × frames × bands: as recorded, and through noise or a telephone. Changes of tempo and of vocal tract
    are linear maps of the frames and of the bands, so they cost two small matrix products an example.
    """

    def __init__(self, spectra: np.ndarray, centres: np.ndarray, seed: int) -> None:
        self._spectra, self._centres = spectra, centres
        self._random = np.random.default_rng(seed)
        self._tempos = np.array([self._tempo() for _ in range(_VARIANTS)], np.float32)
        self._voices = np.array([self._voice() for _ in range(_VARIANTS)], np.float32)
        ripples = np.cos(np.pi * np.outer(np.arange(6), np.arange(BANDS) + 0.5) / BANDS)
        self._channels = (self._random.normal(0, 0.4, (_VARIANTS, 6)) / np.arange(1, 7) @ ripples).astype(np.float32)

    def __len__(self) -> int:
        return len(self._centres)

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        count = len(positions)
        copies = (self._random.random((count, 1)) > _CLEAN_SHARE).astype(int)
        around = self._centres[positions, None] + np.arange(-MARGIN, MARGIN + 1)
        windows = self._spectra[copies, around].astype(np.float32)
        # In a recording of one word, the mean that is taken away is that word's own.
        isolated = np.flatnonzero(self._random.random(count) < _ISOLATED_SHARE)
        loud = windows[isolated].mean(axis=2, keepdims=True) > _LOUD_LEVEL
        windows[isolated] -= (windows[isolated] * loud).sum(axis=1, keepdims=True) / (loud.sum(axis=1)[:, None] + 4)
        tempo, voice, channel = self._random.integers(_VARIANTS, size=(3, count))
        windows += self._channels[channel, None]
        return (self._tempos[tempo] @ windows @ self._voices[voice]).reshape(count, -1)

    def _tempo(self) -> np.ndarray:
        """Mostly near the speaker's own, but at times as slow as words read from a list."""
        slow = self._random.random() < 0.1
        rate = self._random.uniform(0.45, 0.8) if slow else min(self._random.lognormal(0, 0.1), MARGIN / REACH)
        return trajectory_basis() @ interpolation(MARGIN + rate * np.arange(-REACH, REACH + 1), 2 * MARGIN + 1)

    def _voice(self) -> np.ndarray:
        """A longer or shorter vocal tract (Jaitly and Hinton 2013); at times with some bands lost."""
        warp = warp_matrix(self._random.lognormal(0, 0.08))
        if self._random.random() < 0.15:
            warp[:, band_centres() > self._random.uniform(3800, 6000)] = 0
        if self._random.random() < 0.25:
            lost = self._random.integers(BANDS)
            warp[:, lost : lost + self._random.integers(1, 5)] = 0
        return warp * self._random.lognormal(0, 0.1)
