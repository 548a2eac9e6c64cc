"""The split temporal context of Schwarz, Matějka and Černocký (2006), and the networks that read it.

Each band's trajectory over 310 ms is cut at the current frame into a left and a right part. Each part is weighted by
its half of a Hamming window and compressed by a DCT. One network reads the left parts of all bands and another the
right parts; a third merges what they find. The three are trained as one.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isogloss.engines.network import Activation, BatchNorm, Dense, Halves, Layer

REACH = 15
"""Frames on either side of the current one."""

STEP = 3
"""The networks run on every third frame, and give the posteriors of that frame and its two neighbours."""

_COEFFICIENTS = 8
_SIDE_UNITS, _SIDE_OUTPUTS, _MERGER_UNITS = 320, 128, 448


def hidden_layers() -> tuple[Layer, ...]:
    def rectified(layer: Layer) -> tuple[Layer, ...]:
        return layer, BatchNorm(), Activation("relu")

    return (*rectified(Halves(_SIDE_UNITS)) * 2, Halves(_SIDE_OUTPUTS), *rectified(Dense(_MERGER_UNITS)) * 2)


def trajectory_basis() -> np.ndarray:
    """Coefficients × frames: the left part's windowed cosines, then their mirror images for the right part."""
    cosines = np.cos(np.pi * np.outer(np.arange(_COEFFICIENTS), np.arange(REACH + 1) + 0.5) / (REACH + 1))
    left = np.pad(cosines * np.hamming(2 * REACH + 1)[: REACH + 1], ((0, 0), (0, REACH)))
    return np.vstack([left, left[:, ::-1]]).astype(np.float32)


def contexts(spectra: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The networks' inputs for the steps that cover frames `start` to `stop`. The first and last frames repeat."""
    first = start + STEP // 2
    last = first + (stop - start - 1) // STEP * STEP
    around = spectra.take(np.arange(first - REACH, last + REACH + 1), axis=0, mode="clip").astype(np.float32)
    windows = sliding_window_view(around, 2 * REACH + 1, axis=0)[::STEP].swapaxes(1, 2)
    return (trajectory_basis() @ windows).reshape(len(windows), -1)
