"""Classifiers of vectors: scikit-learn fits them, arrays store them, and NumPy scores them.

Each `fit` takes rows × dimensions and labels from 0, in which every class occurs. Classes weigh equally unless
`weights` are given. Each `scores` returns rows × classes, with two columns for two classes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from isogloss.engines.stored import Stored
from isogloss.runtime.ranges import positive


@dataclass(frozen=True, eq=False)
class Scaler(Stored):
    """Brings each dimension to mean 0 and standard deviation 1. A missing value (NaN) becomes the mean."""

    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray) -> "Scaler":
        known = np.isfinite(vectors)
        counts = np.maximum(known.sum(axis=0), 1)
        mean = vectors.sum(axis=0, where=known, dtype=float) / counts
        deviation = np.sqrt(np.square(vectors - mean).sum(axis=0, where=known) / counts)
        return cls(mean, np.where(deviation > 1e-7 * np.abs(mean), deviation, 1.0))

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return np.where(np.isfinite(vectors), (vectors - self.mean) / self.scale, 0.0)


@dataclass(frozen=True, eq=False)
class Linear(Stored):
    """Scores `vectors @ coefficients + offsets`. The vectors may be a SciPy sparse array."""

    coefficients: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit_logistic(
        cls, vectors: Any, labels: np.ndarray, weights: np.ndarray | None = None, *, cost: float = 1.0
    ) -> "Linear":
        """Multinomial logistic regression, whose scores are logits. `cost` is scikit-learn's C."""
        from sklearn.linear_model import LogisticRegression

        return cls._fit(LogisticRegression(C=positive("C", cost), max_iter=1000), vectors, labels, weights)

    @classmethod
    def fit_svm(
        cls, vectors: Any, labels: np.ndarray, weights: np.ndarray | None = None, *, cost: float = 1.0
    ) -> "Linear":
        """Linear support vector machines, each class against the rest."""
        from sklearn.svm import LinearSVC

        # The primal solver draws no random numbers, so folds on threads cannot disturb each other.
        return cls._fit(LinearSVC(C=positive("C", cost), dual=False, tol=1e-6), vectors, labels, weights)

    @classmethod
    def _fit(cls, model: Any, vectors: Any, labels: np.ndarray, weights: np.ndarray | None) -> "Linear":
        weights = or_balanced(weights, labels)
        if isinstance(vectors, np.ndarray) and vectors.shape[1] > 2 * len(vectors):
            # The solution lies in the rows' span, where each step is far cheaper.
            vectors = np.asarray(vectors, float)
            variances, axes = np.linalg.eigh(vectors @ vectors.T)
            lengths = np.sqrt(np.maximum(variances, 1e-10 * variances[-1] + 1e-30))
            model.fit(axes * lengths, labels, weights)
            coefficients = model.coef_ @ (axes / lengths).T @ vectors
        else:
            coefficients = model.fit(vectors, labels, weights).coef_
        return cls(by_class(coefficients.T), by_class(model.intercept_))

    def scores(self, vectors: Any) -> np.ndarray:
        return np.asarray(vectors @ self.coefficients + self.offsets)


def balanced_weights(labels: np.ndarray) -> np.ndarray:
    """Weights with mean 1 under which the classes weigh equally."""
    weights = 1 / np.bincount(labels)[labels]
    return weights / weights.mean()


def by_class(values: np.ndarray) -> np.ndarray:
    """Share the one output of a two-class model between its classes, along the last axis."""
    return values * np.array([-0.5, 0.5]) if values.shape[-1] == 1 else values


def or_balanced(weights: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    """The given weights, or else `balanced_weights`."""
    return balanced_weights(labels) if weights is None else weights
