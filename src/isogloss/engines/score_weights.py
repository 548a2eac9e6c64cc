"""Weighing several sets of scores of the same rows against each other, inside one system."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.softmax import log_softmax
from isogloss.engines.stored import Stored

_PENALTY = 0.05  # In units of one row's loss. It matters only where there are few rows.


@dataclass(frozen=True, eq=False)
class ScoreWeights(Stored):
    """A positive weight for each set, and for each class the offset that brings its mean score to zero.

    Scores are sets × rows × classes, and are means over a row's `lengths` events, such as phones.
    """

    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, labels: np.ndarray, lengths: np.ndarray) -> "ScoreWeights":
        """Minimise the cross-entropy of `log_posteriors` on held-out rows, the classes weighing equally."""
        from scipy.optimize import minimize

        if not len(labels):
            return cls(np.ones(len(scores)), np.zeros(scores.shape[2]))
        importance = balanced_weights(labels)
        scores = scores - scores.mean(axis=2, keepdims=True)
        means = np.average(scores, axis=1, weights=importance * (lengths + 1e-9))
        evidence = _grown(scores - means[:, None], lengths)
        spreads = np.sqrt(np.mean(evidence**2, axis=(1, 2))) + 1e-6
        evidence /= spreads[:, None, None]
        targets = labels[:, None] == np.arange(scores.shape[2])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(np.tensordot(weights, evidence, 1))
            gradient = np.tensordot(evidence, importance[:, None] * (np.exp(logs) - targets))
            return _PENALTY * weights @ weights - importance @ logs[targets], gradient + 2 * _PENALTY * weights

        bounds = [(1e-4, None)] * len(scores)
        weights = minimize(loss, np.ones(len(scores)), jac=True, method="L-BFGS-B", bounds=bounds).x / spreads
        return cls(weights, -weights @ means)

    def log_posteriors(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return log_softmax(_grown(np.tensordot(self.weights, scores, 1) + self.offsets, lengths))


def _grown(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Events in one row are far from independent, so its evidence grows only as the root of their number."""
    return np.asarray(scores * np.sqrt(lengths)[:, None])
