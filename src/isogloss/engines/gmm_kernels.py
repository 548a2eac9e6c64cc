"""The inner loops of Gaussian mixtures, laid out so that each fills the vector units."""

import numpy as np
from numba import njit

_NEGLIGIBLE = np.float32(-24)
_UNLIKELY = np.float32(-14)
_TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


@njit(inline="always")
def _exp_of_negative(value: np.float32) -> np.float32:
    """exp(x) as exp(x / 32) ** 32, to within 4e-6. Unlike the C library's, it vectorises and makes no denormals."""
    small = max(value, _NEGLIGIBLE) * np.float32(1 / 32)
    result = np.float32(0)
    for coefficient in _TAYLOR:
        result = result * small + coefficient
    for _ in range(5):
        result *= result
    return result if value > _NEGLIGIBLE else np.float32(0)


@njit(cache=True, nogil=True, fastmath=True)
def exponentiate(densities: np.ndarray, peaks: np.ndarray, totals: np.ndarray) -> None:
    """Turn log-densities (mixtures × components × frames) in place into densities relative to each mixture's best.

    `peaks` and `totals` (mixtures × frames) receive the best log-density and the sum of the relative densities.
    """
    mixtures, components, frames = densities.shape
    for mixture in range(mixtures):
        peak, total = peaks[mixture], totals[mixture]
        for frame in range(frames):
            peak[frame] = densities[mixture, 0, frame]
            total[frame] = 0
        for component in range(1, components):
            row = densities[mixture, component]
            for frame in range(frames):
                peak[frame] = max(peak[frame], row[frame])
        for component in range(components):
            row = densities[mixture, component]
            for frame in range(frames):
                row[frame] = _exp_of_negative(row[frame] - peak[frame])
                total[frame] += row[frame]


@njit(cache=True, nogil=True)
def expand(frames: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Each frame as (1, x, x²), with x counted from `centre`."""
    dimensions = len(centre)
    if frames.shape[1] != dimensions:
        raise ValueError("The frames and the mixture differ in their dimensions.")
    powers = np.empty((len(frames), 1 + 2 * dimensions), np.float32)
    for index in range(len(frames)):
        frame, linear, square = frames[index], powers[index, 1:], powers[index, 1 + dimensions :]
        powers[index, 0] = 1
        for dimension in range(dimensions):
            linear[dimension] = frame[dimension] - centre[dimension]
        for dimension in range(dimensions):
            square[dimension] = linear[dimension] * linear[dimension]
    return powers


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def sum_posteriors(
    densities: np.ndarray, peaks: np.ndarray, powers: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> float:
    """Add each frame's weighted `powers` to the `sums` of its likely components, and return the log-likelihood.

    `densities` are logarithms, frames × components, and `peaks` is the best of each frame. In speech only a dozen
    components come within a millionth of the best, so leaving the others out beats a matrix product.
    """
    likely = np.empty(densities.shape[1] + 1, np.uint32)
    shares = np.empty(densities.shape[1], np.float32)
    log_likelihood = 0.0
    for frame in range(len(densities)):
        peak, count, total = peaks[frame], np.uint64(0), np.float32(0)
        least = peak + _UNLIKELY
        for component in range(np.uint64(densities.shape[1])):
            likely[count] = component  # Kept only if the count moves on: a branch here would be mispredicted.
            count += np.uint64(densities[frame, component] >= least)
        for index in range(count):
            shares[index] = _exp_of_negative(densities[frame, likely[index]] - peak)
            total += shares[index]
        log_likelihood += weights[frame] * (peak + np.log(total))
        for index in range(count):
            share, row = weights[frame] * shares[index] / total, likely[index]
            for column in range(np.uint64(powers.shape[1])):
                sums[row, column] += share * powers[frame, column]
    return log_likelihood
