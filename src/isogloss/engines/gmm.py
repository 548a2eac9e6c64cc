"""Mixtures of Gaussians with diagonal covariances, and their additive statistics.

A log-density is linear in (1, x, x²), so scoring is one float32 matrix product over a block of frames that fits in the
processor's cache. The statistics are sums of the same vector; over blocks they are added in float64.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from isogloss.engines.softmax import softmax

_BLOCK = 512
_LEAST_BLOCK = 128
_BLOCK_DENSITIES = 1 << 19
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
        from isogloss.engines.gmm_kernels import sum_posteriors

        bank, counts = self._bank, np.ones(len(frames), np.float32)
        if weights is not None:
            counts[:] = weights
        sums, log_likelihood = bank.no_sums(), 0.0
        for block in bank.blocks(len(frames)):
            powers, part = bank.powers(frames[block]), np.zeros(bank.coefficients.shape, np.float32)
            densities = powers @ bank.coefficients.T
            log_likelihood += sum_posteriors(densities, densities.max(axis=1), powers, counts[block], part)
            sums += part
        return bank.to_statistics(sums, np.array([log_likelihood]))[0]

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

    def softened(self, power: float) -> "Gmm":
        """The mixture whose components' posteriors are this one's raised to `power`, and normalised again."""
        log_weights = power * np.log(self.weights) + (1 - power) / 2 * np.log(self.variances).sum(axis=1)
        return Gmm(softmax(log_weights), self.means, self.variances / power)

    def state(self) -> dict[str, Any]:
        """The arrays for a model file. `Gmm(**state)` is the mixture again."""
        return {"weights": self.weights, "means": self.means, "variances": self.variances}


@dataclass(frozen=True, eq=False)
class Alignment:
    """A block of frames set against a bank of mixtures. A component's posterior is `densities / totals`."""

    powers: np.ndarray
    """Frames × (1, x, x²), about the bank's centre."""
    densities: np.ndarray
    """Mixtures × components × frames, relative to each mixture's best component."""
    totals: np.ndarray
    log_likelihoods: np.ndarray
    """Mixtures × frames, like `totals`."""

    def counts(self, weights: np.ndarray) -> np.ndarray:
        """Mixtures × components: the posteriors summed over frames, with `weights` of mixtures × frames."""
        return (self.densities @ (weights / self.totals)[:, :, None])[:, :, 0]

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """Mixtures × components × (1, x, x²): the same, times each frame's powers."""
        shares = (weights / self.totals)[:, None]
        if self.densities.shape[1] > self.powers.shape[1]:  # Scale whichever factor is smaller.
            return self.densities @ (shares.mT * self.powers)
        posteriors = (self.densities * shares).reshape(-1, len(self.powers))
        return (posteriors @ self.powers).reshape(*self.densities.shape[:2], self.powers.shape[1])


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
        self.coefficients = coefficients.reshape(-1, coefficients.shape[2])

    def take(self, indices: np.ndarray) -> "GmmBank":
        """A bank of some of these mixtures, without working out their coefficients again."""
        part = copy(self)
        part.mixtures, part._shape = tuple(self.mixtures[index] for index in indices), (len(indices), self._shape[1])
        part.coefficients = np.concatenate(self.coefficients.reshape(*self._shape, -1)[indices])
        return part

    def powers(self, frames: np.ndarray) -> np.ndarray:
        """Each frame's (1, x, x²), which `coefficients` turn into the log-densities of all the components."""
        from isogloss.engines.gmm_kernels import expand

        return expand(np.ascontiguousarray(frames, np.float32), self._centre)

    def align(self, frames: np.ndarray) -> Alignment:
        """Set one block of frames against every component. Memory grows with frames × components."""
        from isogloss.engines.gmm_kernels import exponentiate

        powers = self.powers(frames)
        densities = (self.coefficients @ powers.T).reshape(*self._shape, len(frames))
        peaks, totals = np.empty((2, len(self.mixtures), len(frames)), np.float32)
        exponentiate(densities, peaks, totals)
        return Alignment(powers, densities, totals, peaks + np.log(totals))

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """Frames × mixtures."""
        result = np.empty((len(frames), len(self.mixtures)), np.float32)
        for block in self.blocks(len(frames)):
            result[block] = self.align(frames[block]).log_likelihoods.T
        return result

    def no_sums(self) -> np.ndarray:
        """Zeros to which `Alignment.sums` can be added."""
        return np.zeros((*self._shape, self.coefficients.shape[1]))

    def to_statistics(self, sums: np.ndarray, log_likelihoods: np.ndarray | None = None) -> list[Statistics]:
        """Each mixture's statistics, from a total of `Alignment.sums`."""
        centre = self._centre.astype(float)
        occupancy, centred, squares = np.split(sums, [1, 1 + len(centre)], axis=2)
        first = centred + occupancy * centre
        second = squares + centre * (centred + first)
        totals = np.zeros(len(sums)) if log_likelihoods is None else log_likelihoods
        return [
            Statistics(occupancy[index, :size, 0], first[index, :size], second[index, :size], float(totals[index]))
            for index, size in enumerate(map(len, self.mixtures))
        ]

    def blocks(self, count: int) -> Iterator[slice]:
        """Slices of `count` frames, each small enough that its densities stay in the processor's cache."""
        size = min(max(_BLOCK_DENSITIES // len(self.coefficients), _LEAST_BLOCK), _BLOCK)
        return (slice(start, start + size) for start in range(0, count, size))
