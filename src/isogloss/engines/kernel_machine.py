"""A fixed-size least-squares support vector machine (Suykens et al. 2002), whose cost is linear in the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.stored import Stored
from isogloss.engines.svm import gaussian_kernel

_SUPPORT_VECTORS = 600
_ROWS_A_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class KernelMachine(Stored):
    """Gaussian kernels around a sample of the rows, weighted to give about 1 for a row's class and 0 for the others."""

    support: np.ndarray
    coefficients: np.ndarray
    gamma: np.ndarray

    @classmethod
    def fit(
        cls, vectors: np.ndarray, labels: np.ndarray, folds: np.ndarray, *, cost: float, gamma: float, seed: int
    ) -> tuple["KernelMachine", np.ndarray]:
        """The machine, and each row's scores by a machine fitted without its fold; zeros where the fold is negative.

        `gamma` multiplies the inverse of the total variance. The normal equations are sums over rows, so leaving a
        fold out costs only a subtraction and a small solve.
        """
        support = vectors[np.random.default_rng(seed).permutation(len(vectors))[:_SUPPORT_VECTORS]]
        width = gamma / (float(vectors.var(axis=0).sum()) or 1.0)
        roots = np.sqrt(balanced_weights(labels))[:, None]
        targets = np.eye(labels.max() + 1)[labels] - 1 / (labels.max() + 1)

        def moments(rows: np.ndarray) -> np.ndarray:
            kernel = gaussian_kernel(vectors[rows], support, width) * roots[rows]
            return np.hstack([kernel.T @ kernel, kernel.T @ (targets[rows] * roots[rows])])

        def solve(sums: np.ndarray) -> "KernelMachine":
            gram, right = np.hsplit(sums, [len(support)])
            return cls(support, np.linalg.solve(gram + penalty, right), np.array(width))

        penalty = gaussian_kernel(support, support, width) / cost + 0.01 * np.eye(len(support))
        blocks = {fold: _blocks(np.flatnonzero(folds == fold)) for fold in np.unique(folds)}
        by_fold = {fold: reduce(np.add, map(moments, own)) for fold, own in blocks.items()}
        total = reduce(np.add, by_fold.values())
        held_out = np.zeros(targets.shape)
        for fold in np.unique(folds[folds >= 0]):
            held_out[folds == fold] = solve(total - by_fold[fold]).scores(vectors[folds == fold])
        return solve(total), held_out

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        return np.concatenate([kernel @ self.coefficients for kernel in self._kernels(vectors)])

    def nearness(self, vectors: np.ndarray) -> np.ndarray:
        """Each row's kernel with the nearest support vector, from 0 to 1."""
        return np.concatenate([kernel.max(axis=1) for kernel in self._kernels(vectors)])

    def _kernels(self, vectors: np.ndarray) -> Iterator[np.ndarray]:
        return (gaussian_kernel(block, self.support, float(self.gamma)) for block in _blocks(vectors))


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // _ROWS_A_BLOCK + 1)
