"""Thousands of small mixtures of which each frame needs only a few, as in training tied states along an alignment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numba import njit

from isogloss.engines.gmm import Gmm, GmmBank, Statistics

Packed = tuple[np.ndarray, ...]
"""Offsets, and each component's log-constant, means and half precisions."""

_NEGLIGIBLE = np.float32(-7)
_FRAMES_A_COMPONENT = 15
_SIZE_EXPONENT = 0.7


@dataclass(frozen=True, eq=False)
class MixtureSet:
    """Mixtures end to end: mixture m has the components `offsets[m]:offsets[m + 1]` of `components`."""

    components: Gmm
    offsets: np.ndarray

    @classmethod
    def of(cls, mixtures: Sequence[Gmm]) -> "MixtureSet":
        parts = zip(*((gmm.weights, gmm.means, gmm.variances) for gmm in mixtures), strict=True)
        return cls(Gmm(*map(np.concatenate, parts)), np.cumsum([0, *map(len, mixtures)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def mixtures(self) -> list[Gmm]:
        whole = self.components
        return [Gmm(whole.weights[a:b], whole.means[a:b], whole.variances[a:b]) for a, b in pairwise(self.offsets)]

    @cached_property
    def _packed(self) -> Packed:
        whole = self.components
        constants = np.log(whole.weights) - np.log(2 * np.pi * whole.variances).sum(axis=1) / 2
        return self.offsets, *(part.astype(np.float32) for part in (constants, whole.means, 0.5 / whole.variances))

    @cached_property
    def _banks(self) -> list[tuple[np.ndarray, GmmBank]]:
        """A bank pads its mixtures to one size, so each size gets a bank of its own."""
        sizes = np.diff(self.offsets)
        groups = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        return [(group, GmmBank([self.mixtures[member] for member in group])) for group in groups]

    def scores(self, frames: np.ndarray) -> np.ndarray:
        """Log-likelihoods, frames × mixtures."""
        scores = np.hstack([bank.log_likelihoods(frames) for _, bank in self._banks])
        return scores.take(np.argsort(np.concatenate([group for group, _ in self._banks])), axis=1)

    def scores_within(self, frames: np.ndarray, mixtures: np.ndarray, windows: np.ndarray) -> np.ndarray:
        """Frames × `mixtures`, minus infinity but in `windows`, whose rows are a column, a start and an end."""
        scores = np.full((len(frames), len(mixtures)), -np.inf, np.float32)
        _score_windows(self._packed, frames, mixtures, windows, scores)
        return scores

    def statistics(self, frames: np.ndarray, mixtures: np.ndarray) -> Statistics:
        """The statistics of all components, given the mixture that each frame belongs to."""
        sums = self.components.pseudo_statistics(0)
        total = _accumulate(self._packed, frames, mixtures, sums.occupancy, sums.first, sums.second)
        return Statistics(sums.occupancy, sums.first, sums.second, total)

    @property
    def means(self) -> np.ndarray:
        """Mixtures × dimensions."""
        return np.add.reduceat(self.components.weights[:, None] * self.components.means, self.offsets[:-1])

    def moved_to(self, means: np.ndarray) -> "MixtureSet":
        """Each mixture shifted whole, so that it has the given mean."""
        shifts = np.repeat(means - self.means, np.diff(self.offsets), axis=0)
        return MixtureSet(replace(self.components, means=self.components.means + shifts), self.offsets)

    def updated(self, statistics: Statistics, variance_floor: float, variance_prior: float) -> "MixtureSet":
        """The M-step. Each variance is drawn toward the mean of all variances, as if by `variance_prior` frames."""
        whole = self.components.updated(statistics, variance_floor)
        counts = statistics.occupancy[:, None]
        variances = counts * whole.variances + variance_prior * (whole.weights @ whole.variances)
        totals = np.repeat(np.add.reduceat(whole.weights, self.offsets[:-1]), np.diff(self.offsets))
        return MixtureSet(Gmm(whole.weights / totals, whole.means, variances / (counts + variance_prior)), self.offsets)

    def grown(self, total: int, occupancy: np.ndarray) -> "MixtureSet":
        """Split to `total` components, or as many as the frames can bear. Busier mixtures get more."""
        sizes = np.diff(self.offsets)
        room = np.maximum(occupancy // _FRAMES_A_COMPONENT - sizes, 0).astype(int)
        owners = np.repeat(np.arange(len(self)), room)
        size_after = sizes[owners] + np.arange(len(owners)) - (np.cumsum(room) - room)[owners] + 1
        claims = np.argsort(size_after / occupancy[owners] ** _SIZE_EXPONENT, kind="stable")
        sizes = sizes + np.bincount(owners[claims[: max(total - sizes.sum(), 0)]], minlength=len(self))
        return MixtureSet.of([gmm.split(size) for gmm, size in zip(self.mixtures, sizes, strict=True)])


_compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz"})


@njit(inline="always")
def _hear(model: Packed, mixture: int, frames: np.ndarray, time: int, shares: np.ndarray) -> tuple[np.floating, ...]:
    """A mixture's best log-density, and the sum of the densities relative to that, which `shares` receives."""
    offsets, constants, means, scales = model
    # Unsigned indices spare the checks for negative ones, which would keep the loops from being vectorised.
    first, last, row = np.uint64(offsets[mixture]), np.uint64(offsets[mixture + 1]), np.uint64(time)
    best = np.float32(-1e30)
    for component in range(first, last):
        distance = np.float32(0)
        for dimension in range(np.uint64(frames.shape[1])):
            gap = frames[row, dimension] - means[component, dimension]
            distance += gap * gap * scales[component, dimension]
        shares[component] = constants[component] - distance
        best = max(best, shares[component])
    total = np.float32(0)
    for component in range(first, last):
        gap = shares[component] - best
        shares[component] = 0 if gap < _NEGLIGIBLE else 1 if gap == 0 else np.exp(gap)
        total += shares[component]
    return best, total


@_compiled
def _score_windows(
    model: Packed, frames: np.ndarray, mixtures: np.ndarray, windows: np.ndarray, scores: np.ndarray
) -> None:
    shares = np.empty_like(model[1])
    for row in range(len(windows)):
        column = windows[row, 0]
        for time in range(max(windows[row, 1], 0), min(windows[row, 2], len(frames))):
            if scores[time, column] == -np.inf:
                best, total = _hear(model, mixtures[column], frames, time, shares)
                scores[time, column] = best + np.log(total)


@_compiled
def _accumulate(
    model: Packed, frames: np.ndarray, mixtures: np.ndarray, counts: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> float:
    shares, log_likelihood = np.empty_like(model[1]), 0.0
    for time in range(np.uint64(len(frames))):
        best, total = _hear(model, mixtures[time], frames, time, shares)
        log_likelihood += float(best + np.log(total))
        for component in range(np.uint64(model[0][mixtures[time]]), np.uint64(model[0][mixtures[time] + 1])):
            if shares[component] > 0:
                share = shares[component] / total
                counts[component] += share
                for dimension in range(np.uint64(frames.shape[1])):
                    sums[component, dimension] += share * frames[time, dimension]
                    squares[component, dimension] += share * frames[time, dimension] * frames[time, dimension]
    return log_likelihood
