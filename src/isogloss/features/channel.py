"""Removing the channel from cepstra: RASTA, mean and variance normalisation, and feature warping."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numba import njit

_RASTA_POLE = 0.98
_LEAST_DEVIATION = 1e-3


@njit(cache=True, nogil=True)
def rasta(features: np.ndarray) -> np.ndarray:
    """Keep the modulations of speech, about 0.3 to 13 Hz at 100 frames a second (Hermansky and Morgan 1994).

    The filter is 0.1 (2z² + z − z⁻¹ − 2z⁻²) / (1 − 0.98z⁻¹). It starts as if the input had always been at its mean,
    since a start-up transient would fill much of a short clip.
    """
    count, dimensions = features.shape
    filtered = np.empty_like(features)
    for dimension in range(dimensions):
        track = np.zeros(count + 6)
        mean = 0.0
        for frame in range(count):
            mean += features[frame, dimension] / count
        for frame in range(count):
            track[frame + 4] = features[frame, dimension] - mean
        output = 0.0
        for frame in range(-2, count):
            slope = 2 * track[frame + 6] + track[frame + 5] - track[frame + 3] - 2 * track[frame + 2]
            output = _RASTA_POLE * output + 0.1 * slope
            if frame >= 0:
                filtered[frame, dimension] = output
    return filtered


def standardise(features: np.ndarray, counted: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Give each column mean 0 and variance 1 over the `counted` frames. A constant column becomes 0."""
    centred = features - features[counted].mean(axis=0, dtype=float).astype(features.dtype)
    sample = centred[counted]
    deviations = np.sqrt(np.einsum("ij,ij->j", sample, sample) / len(sample))
    return centred / np.maximum(deviations, _LEAST_DEVIATION)


def warp_features(features: np.ndarray, *, window: int = 301) -> np.ndarray:
    """Replace each value by the normal quantile of its rank among `window` frames (Pelecanos and Sridharan 2001).

    The window is centred on the frame, but stays inside the recording. Equal values share their mean rank.
    """
    size = min(window, len(features))
    return _normal_quantiles(size)[_doubled_ranks(np.ascontiguousarray(features.T), size)].T


@lru_cache(maxsize=512)
def _normal_quantiles(size: int) -> np.ndarray:
    return np.array([NormalDist().inv_cdf((rank + 1) / (2 * size)) for rank in range(2 * size - 1)], np.float32)


@njit(cache=True, nogil=True)
def _doubled_ranks(tracks: np.ndarray, size: int) -> np.ndarray:
    ranks = np.empty(tracks.shape, np.int32)
    for dimension, track in enumerate(tracks):
        for frame, value in enumerate(track):
            start = min(max(frame - size // 2, 0), len(track) - size)
            around = track[start : start + size]
            rank = -1
            for other in range(size):
                rank += (around[other] < value) + (around[other] <= value)
            ranks[dimension, frame] = rank
    return ranks
