"""Support vector machines with a Gaussian kernel, fitted and scored as the other `classifiers` are."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import by_class, or_balanced
from isogloss.engines.stored import Stored
from isogloss.runtime.ranges import positive

_LARGEST_KERNEL_MATRIX = 6000
_ROWS_A_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Svm(Stored):
    """Support vector machines with a Gaussian kernel, each class against the rest."""

    support: np.ndarray
    coefficients: np.ndarray
    offsets: np.ndarray
    gamma: np.ndarray

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        cost: float = 1.0,
        gamma: float = 1.0,
    ) -> "Svm":
        """`cost` is scikit-learn's C, and `gamma` multiplies its default: 1 / (dimensions × variance)."""
        from sklearn.svm import SVC

        width = positive("gamma", gamma) / (vectors.shape[1] * (float(vectors.var()) or 1.0))
        weights = or_balanced(weights, labels)
        # One matrix product serves every class, and is much faster than libsvm's own kernel.
        at_once = len(vectors) <= _LARGEST_KERNEL_MATRIX
        inputs = gaussian_kernel(vectors, vectors, width) if at_once else vectors
        targets = [1] if labels.max() == 1 else range(labels.max() + 1)
        coefficients, offsets = np.zeros((len(vectors), len(targets))), np.zeros(len(targets))
        for column, target in enumerate(targets):
            model = SVC(C=positive("C", cost), kernel="precomputed" if at_once else "rbf", gamma=width)
            model.fit(inputs, labels == target, weights)
            coefficients[model.support_, column], offsets[column] = model.dual_coef_[0], model.intercept_[0]
        used = coefficients.any(axis=1)
        return cls(vectors[used].astype(np.float32), by_class(coefficients[used]), by_class(offsets), np.array(width))

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        blocks = np.array_split(vectors, len(vectors) // _ROWS_A_BLOCK + 1)
        sums = [gaussian_kernel(block, self.support, float(self.gamma)) @ self.coefficients for block in blocks]
        return np.concatenate(sums) + self.offsets


def gaussian_kernel(left: np.ndarray, right: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−gamma × squared distance) between each row of `left` and each of `right`."""
    left, right = np.asarray(left, float), np.asarray(right, float)
    exponent = left @ right.T
    exponent -= np.einsum("ij,ij->i", left, left)[:, None] / 2
    exponent -= np.einsum("ij,ij->i", right, right) / 2
    exponent *= 2 * gamma
    return np.exp(exponent, out=exponent)
