"""Mixtures of Gaussians with diagonal covariances, and their additive statistics.

A log-density is linear in (1, x, x²), and the statistics are sums of the same vector. So each is one float32 matrix
product over a block of frames that fits in the processor's cache. Sums over blocks are float64.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_BLOCK = 512
_LOG_OF_NOTHING = -1e30
_LEAST_WEIGHT = 1e-8
_LEAST_OCCUPANCY = 2.0
_SPLIT_DEVIATIONS = 0.2


@dataclass(frozen=True, eq=False)
class Statistics:
    """Each component's weighted sums of 1, x and x² over frames, and the frames' weighted log-likelihood."""

    occupancy: np.ndarray
    first: np.ndarray
    second: np.ndarray
    log_likelihood: float = 0.0

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.occupancy + other.occupancy,
            self.first + other.first,
            self.second + other.second,
            self.log_likelihood + other.log_likelihood,
        )

    def __mul__(self, factor: float) -> "Statistics":
        return Statistics(
            self.occupancy * factor, self.first * factor, self.second * factor, self.log_likelihood * factor
        )


@dataclass(frozen=True, eq=False)
class Gmm:
    """Weights (components), with means and variances (components × dimensions). Frames are frames × dimensions."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def single(cls, mean: np.ndarray, variance: np.ndarray) -> "Gmm":
        """One Gaussian, from which `split` grows a mixture."""
        return cls(np.ones(1), np.array([mean], float), np.array([variance], float))

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def _bank(self) -> "GmmBank":
        return GmmBank([self])

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """Each frame's log-likelihood."""
        return self._bank.log_likelihoods(frames)[:, 0]

    def statistics(self, frames: np.ndarray, weights: np.ndarray | None = None) -> Statistics:
        """The E-step. `weights` says how much each frame counts, such as its posterior of being in an HMM state."""
        return self._bank.statistics(frames, None if weights is None else weights[:, None])[0]

    def pseudo_statistics(self, occupancy: np.ndarray | float) -> Statistics:
        """What each component would collect from `occupancy` frames drawn from itself: a prior, as statistics."""
        counts = np.ones(len(self)) * occupancy
        return Statistics(counts, counts[:, None] * self.means, counts[:, None] * (self.variances + self.means**2))

    def updated(self, statistics: Statistics, variance_floor: np.ndarray | float) -> "Gmm":
        """The M-step. A component with under two frames keeps its mean and variance; with no frames, nothing moves."""
        occupancy = statistics.occupancy
        if occupancy.sum() <= 0:
            return self
        seen = occupancy[:, None] >= _LEAST_OCCUPANCY
        counts = np.where(seen, occupancy[:, None], 1)
        means = np.where(seen, statistics.first / counts, self.means)
        variances = np.where(seen, statistics.second / counts - means**2, self.variances)
        weights = np.maximum(occupancy / occupancy.sum(), _LEAST_WEIGHT)
        return Gmm(weights / weights.sum(), means, np.maximum(variances, variance_floor))

    def adapted(self, statistics: Statistics, relevance: float) -> "Gmm":
        """Means moved toward the data by MAP (Reynolds et al. 2000); the present ones count as `relevance` frames."""
        means = (statistics.first + relevance * self.means) / (statistics.occupancy + relevance)[:, None]
        return Gmm(self.weights, means, self.variances)

    def split(self, components: int) -> "Gmm":
        """A mixture of `components`, made by halving the heaviest components and moving the halves apart."""
        count = min(components - len(self), len(self))
        if count <= 0:
            return self
        heaviest = np.argsort(-self.weights, kind="stable")[:count]
        # Each size splits in new directions, or the mixture would grow along one line.
        directions = np.random.default_rng(len(self)).choice([-1, 1], (count, self.means.shape[1]))
        steps = _SPLIT_DEVIATIONS * directions * np.sqrt(self.variances[heaviest])
        weights, means = self.weights.copy(), self.means.copy()
        weights[heaviest] /= 2
        means[heaviest] -= steps
        return Gmm(
            np.concatenate([weights, weights[heaviest]]),
            np.concatenate([means, self.means[heaviest] + steps]),
            np.concatenate([self.variances, self.variances[heaviest]]),
        ).split(components)

    def state(self) -> dict[str, Any]:
        """The arrays for a model file. `Gmm(**state)` is the mixture again."""
        return {"weights": self.weights, "means": self.means, "variances": self.variances}


class GmmBank:
    """Mixtures over the same features, such as one a class or an HMM state, scored together. Sizes may differ."""

    def __init__(self, mixtures: Sequence[Gmm]) -> None:
        self.mixtures = tuple(mixtures)
        # Squares are taken about the mixtures' centre, or features far from zero would cancel in float32.
        self._centre = np.mean([gmm.weights @ gmm.means for gmm in mixtures], axis=0).astype(np.float32)
        self._shape = (len(mixtures), max(map(len, mixtures)))
        coefficients = np.zeros((*self._shape, 1 + 2 * len(self._centre)), np.float32)
        coefficients[:, :, 0] = _LOG_OF_NOTHING
        for rows, gmm in zip(coefficients, mixtures, strict=True):
            means = gmm.means - self._centre
            spread = (np.log(2 * np.pi * gmm.variances) + means**2 / gmm.variances).sum(axis=1)
            constant = np.log(np.maximum(gmm.weights, np.finfo(float).tiny)) - spread / 2
            rows[: len(gmm)] = np.column_stack([constant, means / gmm.variances, -0.5 / gmm.variances])
        self._coefficients = coefficients.reshape(-1, coefficients.shape[2])

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """Frames × mixtures."""
        result = np.empty((len(frames), len(self.mixtures)), np.float32)
        for block, _, _, _, log_likelihoods in self._blocks(frames):
            result[block] = log_likelihoods.T
        return result

    def statistics(self, frames: np.ndarray, weights: np.ndarray | None = None) -> list[Statistics]:
        """Each mixture's statistics. `weights` (frames × mixtures) says how much a frame counts for each."""
        sums = np.zeros(self._coefficients.shape)
        totals = np.zeros(len(self.mixtures))
        for block, powers, densities, density_sums, log_likelihoods in self._blocks(frames):
            counts = np.float32(1) if weights is None else weights[block].T.astype(np.float32)
            densities *= (counts / density_sums)[:, None]
            sums += densities.reshape(len(sums), -1) @ powers
            totals += (counts * log_likelihoods).sum(axis=1, dtype=float)
        return [
            self._about_zero(rows[: len(gmm)], total)
            for gmm, rows, total in zip(self.mixtures, sums.reshape(*self._shape, -1), totals, strict=True)
        ]

    def _about_zero(self, sums: np.ndarray, log_likelihood: float) -> Statistics:
        centre = self._centre.astype(float)
        occupancy, first, second = sums[:, :1], sums[:, 1 : 1 + len(centre)], sums[:, 1 + len(centre) :]
        shifted = first + occupancy * centre
        return Statistics(occupancy[:, 0], shifted, second + centre * (first + shifted), float(log_likelihood))

    def _blocks(self, frames: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        """Each block, its (1, x, x²), its relative densities, their sums by mixture, and its log-likelihoods."""
        from isogloss.engines.gmm_kernels import exponentiate

        dimensions = len(self._centre)
        for start in range(0, len(frames), _BLOCK):
            block = slice(start, start + _BLOCK)
            centred = frames[block] - self._centre
            powers = np.empty((len(centred), 1 + 2 * dimensions), np.float32)
            powers[:, 0], powers[:, 1 : 1 + dimensions], powers[:, 1 + dimensions :] = 1, centred, centred * centred
            densities = (self._coefficients @ powers.T).reshape(*self._shape, -1)
            peaks, sums = np.empty((2, len(self.mixtures), len(centred)), np.float32)
            exponentiate(densities, peaks, sums)
            yield block, powers, densities, sums, peaks + np.log(sums)
