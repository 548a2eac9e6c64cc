"""Unsupervised adaptation: moving a classifier's classes to where one speaker's own vectors cluster."""

from itertools import combinations

import numpy as np

from isogloss.engines.softmax import softmax

_BALANCED_ROUNDS, _FREE_ROUNDS, _FULL_ROUNDS = 10, 10, 5
_FIRST_TRUST, _LATER_TRUST = 8.0, 2.0
_LEAST_SEPARATION = 3.3  # The halves of one normal distribution are 2.65 apart.


def adapt_scores(vectors: np.ndarray, scores: np.ndarray) -> np.ndarray | None:
    """New log-likelihoods from expectation-maximisation, with one Gaussian a class, started from `scores` (0 to 1).

    The Gaussians are first spheres that must share the rows equally, so that no class starves; then spheres that need
    not; and last they share a full covariance. The given scores keep a vote throughout.

    The result is `None` if two classes end up as halves of one cluster, as when a class is absent from the vectors.
    """
    dimensions = vectors.shape[1]
    adapted = _FIRST_TRUST * scores
    for step in range(_BALANCED_ROUNDS + _FREE_ROUNDS + _FULL_ROUNDS):
        shares = softmax(adapted) + 1e-9
        for _ in range(10 if step < _BALANCED_ROUNDS else 0):
            shares /= shares.sum(axis=0)
            shares /= shares.sum(axis=1, keepdims=True)
        counts = shares.sum(axis=0)
        means = shares.T @ vectors / counts[:, None]
        covariance = ((vectors.T * shares.sum(axis=1)) @ vectors - (means.T * counts) @ means) / len(vectors)
        variance = max(np.trace(covariance), 1e-6)
        # The dimensions are far from independent, so the likelihoods are tempered.
        if step < _BALANCED_ROUNDS + _FREE_ROUNDS:
            weights = 8 * means / variance
        else:
            weights = 0.5 * np.linalg.solve(covariance + 0.5 * variance / dimensions * np.eye(dimensions), means.T).T
        adapted = _LATER_TRUST * scores + vectors @ weights.T - np.sum(means * weights, axis=1) / 2
    if _least_separation(adapted) < _LEAST_SEPARATION:
        return None
    return adapted - adapted.mean(axis=1, keepdims=True)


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
