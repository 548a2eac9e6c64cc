"""The total-variability model behind i-vectors (Dehak et al. 2011).

An utterance's Gaussians are those of a background mixture, moved by `loadings` times a few standard normal factors.
The i-vector is the posterior mean of the factors. Everything here is in units of each Gaussian's standard deviation.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from isogloss.engines.em import Utterances, batches
from isogloss.runtime.parallel import parallel_sum

_RIDGE = 1e-3
_FIRST_DEVIATION = 0.1


@dataclass(frozen=True, eq=False)
class _Moments:
    """Sums over utterances: of E[ww'] by each component's count, of offsets × E[w], and of E[ww'] alone."""

    by_component: np.ndarray
    cross: np.ndarray
    overall: np.ndarray

    def __add__(self, other: "_Moments") -> "_Moments":
        return _Moments(self.by_component + other.by_component, self.cross + other.cross, self.overall + other.overall)


@dataclass(frozen=True, eq=False)
class TotalVariability:
    """`loadings` is components × dimensions × factors.

    An utterance's statistics are components × (1 + dimensions): each Gaussian's count of frames, and then the sum of
    their offsets from its mean.
    """

    loadings: np.ndarray

    @classmethod
    def fit(cls, statistics: Utterances, factors: int, *, iterations: int, seed: int = 0) -> "TotalVariability":
        """EM from a random start. After each step the factors are rescaled to fit their prior, which speeds it up."""
        components, columns = statistics[0].shape
        start = np.random.default_rng(seed).standard_normal((components, columns - 1, factors), np.float32)
        model = cls(start * np.float32(_FIRST_DEVIATION / np.sqrt(factors)))
        for _ in range(iterations):
            moments = parallel_sum(partial(cls._moments, model), [statistics[b] for b in batches(len(statistics))])
            loadings = np.linalg.solve(moments.by_component + _RIDGE * np.eye(factors), moments.cross.mT).mT
            model = cls((loadings @ np.linalg.cholesky(moments.overall / len(statistics))).astype(np.float32))
        return model

    def ivector(self, statistics: np.ndarray) -> np.ndarray:
        """One utterance's i-vector."""
        precisions, projections = self._posteriors(statistics[None])
        return np.linalg.solve(precisions[0], projections[0])

    @cached_property
    def _squares(self) -> np.ndarray:
        return self.loadings.mT @ self.loadings

    def _posteriors(self, statistics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a stack of utterances, the factors' posterior precisions, and the precisions times the means."""
        precisions = np.tensordot(statistics[:, :, 0], self._squares, 1) + np.eye(self.loadings.shape[2])
        return precisions, np.tensordot(statistics[:, :, 1:], self.loadings, 2)

    def _moments(self, utterances: Utterances) -> _Moments:
        statistics = np.stack(list(utterances))
        precisions, projections = self._posteriors(statistics)
        covariances = np.linalg.inv(precisions)
        means = covariances @ projections[:, :, None]
        squares = (covariances + means * means.mT).astype(np.float32)
        return _Moments(
            np.tensordot(statistics[:, :, 0], squares, (0, 0)).astype(float),
            np.tensordot(statistics[:, :, 1:], means[:, :, 0].astype(np.float32), (0, 0)).astype(float),
            squares.sum(axis=0, dtype=float),
        )
