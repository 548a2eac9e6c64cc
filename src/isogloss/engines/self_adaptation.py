"""Unsupervised adaptation: moving a classifier's classes to where one speaker's own vectors cluster."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from isogloss.engines.classifiers import Linear
from isogloss.engines.softmax import softmax

_BALANCED_ROUNDS, _FREE_ROUNDS, _FULL_ROUNDS = 10, 8, 4
_FIRST_TRUST, _LATER_TRUST = 8.0, 2.0
_LEAST_SEPARATION = 3.3  # The halves of one normal distribution are 2.65 apart.
_STRAYS = 0.003


@dataclass(frozen=True)
class Adaptation:
    """One Gaussian a class, with a shared covariance, beside which the classifier keeps a vote."""

    gaussians: Linear

    @classmethod
    def fit(cls, vectors: np.ndarray, scores: np.ndarray) -> "Adaptation | None":
        """Expectation-maximisation from a classifier's `scores`, which are about 1 higher for the class it prefers.

        The Gaussians are first spheres that must share the rows equally, so that no class starves; then spheres that
        need not; and last they have a full covariance. The result is `None` if two classes end up as halves of one
        cluster, as when a class is absent from the vectors.
        """
        evidence, scatter = _FIRST_TRUST * scores, vectors.T @ vectors
        for step in range(_BALANCED_ROUNDS + _FREE_ROUNDS + _FULL_ROUNDS):
            shares = softmax(evidence) + 1e-9
            shares = _balanced(shares) if step < _BALANCED_ROUNDS else shares
            counts = shares.sum(axis=0)
            means = shares.T @ vectors / counts[:, None]
            covariance = (scatter - (means.T * counts) @ means) / len(vectors)
            adaptation = cls(_gaussians(means, covariance, spheres=step < _BALANCED_ROUNDS + _FREE_ROUNDS))
            evidence = adaptation._evidence(vectors, scores)
        return adaptation if _least_separation(evidence) >= _LEAST_SEPARATION else None

    def scores(self, vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Log-likelihoods. Strays fit no Gaussian, so the scores are bounded, and alike from speaker to speaker."""
        return np.log(softmax(self._evidence(vectors, scores)) + _STRAYS)

    def _evidence(self, vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return _LATER_TRUST * scores + self.gaussians.scores(vectors)


def _balanced(shares: np.ndarray) -> np.ndarray:
    """Sinkhorn's scaling toward equal columns, with rows that still sum to 1."""
    factors = np.ones(shares.shape[1])
    for _ in range(10):
        factors = 1 / ((1 / (shares @ factors)) @ shares)
    return shares * factors / (shares @ factors)[:, None]


def _gaussians(means: np.ndarray, covariance: np.ndarray, *, spheres: bool) -> Linear:
    """The dimensions are far from independent and normal, so the likelihoods are tempered."""
    variance = max(np.trace(covariance), 1e-6)
    shrunk = covariance + 0.5 * variance / len(covariance) * np.eye(len(covariance))
    weights = 8 * means.T / variance if spheres else 0.5 * np.linalg.solve(shrunk, means.T)
    return Linear(weights, -np.sum(means.T * weights, axis=0) / 2)


def _least_separation(scores: np.ndarray) -> float:
    """The distance between the two nearest classes, in standard deviations of their difference in score."""
    best, separations = scores.argmax(axis=1), []
    if np.bincount(best, minlength=scores.shape[1]).min() < 3:
        return 0.0
    for first, second in combinations(range(scores.shape[1]), 2):
        margins = scores[:, first] - scores[:, second]
        one, other = margins[best == first], margins[best == second]
        separations.append((one.mean() - other.mean()) / np.sqrt((one.var() + other.var()) / 2 + 1e-12))
    return float(min(separations))
