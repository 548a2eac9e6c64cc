"""Classifiers of vectors: scikit-learn fits them, arrays store them, and NumPy scores them.

Each `fit` takes rows × dimensions and labels from 0, in which every class occurs. Classes weigh equally unless
`weights` are given. Each `scores` returns rows × classes, with two columns for two classes.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State

_LARGEST_KERNEL_MATRIX = 6000
_ROWS_A_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Stored:
    """A record whose fields are arrays, which are all of its state."""

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(**{name: np.asarray(value) for name, value in state.items()})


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
        weights = _or_balanced(weights, labels)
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
        weights = _or_balanced(weights, labels)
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


@dataclass(frozen=True, eq=False)
class Boosting(Stored):
    """Gradient-boosted trees, whose scores are logits.

    The arrays are stages × outputs × nodes. Trees are stored complete: node n has the children 2n + 1 and 2n + 2.
    """

    dimensions: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        trees: int = 100,
        depth: int = 3,
        rate: float = 0.1,
        share: float = 1.0,
        seed: int = 0,
    ) -> "Boosting":
        """Each split chooses among a random `share` of the dimensions."""
        from sklearn.ensemble import GradientBoostingClassifier

        model = GradientBoostingClassifier(
            n_estimators=positive("trees", trees, most=10_000),
            max_depth=positive("depth", depth, most=10),
            learning_rate=positive("rate", rate),
            max_features=float(positive("share", share, most=1)),
            init="zero",
            random_state=seed % (1 << 32),
        ).fit(vectors, labels, _or_balanced(weights, labels))
        complete = [_completed(tree.tree_, depth) for tree in model.estimators_.ravel()]
        arrays = (np.reshape(part, (*model.estimators_.shape, -1)) for part in zip(*complete, strict=True))
        dimensions, thresholds, leaves = arrays
        return cls(dimensions, thresholds, rate * leaves)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        vectors = vectors.astype(np.float32)  # As scikit-learn's trees compare them.
        rows, outputs = np.arange(len(vectors))[:, None], np.arange(self.leaves.shape[1])
        total = np.zeros((len(vectors), len(outputs)))
        for dimensions, thresholds, leaves in zip(self.dimensions, self.thresholds, self.leaves, strict=True):
            branches, node = dimensions.shape[1], np.zeros(total.shape, int)
            for _ in range(branches.bit_length()):
                node = 2 * node + 1 + (vectors[rows, dimensions[outputs, node]] > thresholds[outputs, node])
            total += leaves[outputs, node - branches]
        return by_class(total)


def balanced_weights(labels: np.ndarray) -> np.ndarray:
    """Weights with mean 1 under which the classes weigh equally."""
    weights = 1 / np.bincount(labels)[labels]
    return weights / weights.mean()


def by_class(values: np.ndarray) -> np.ndarray:
    """Share the one output of a two-class model between its classes, along the last axis."""
    return values * np.array([-0.5, 0.5]) if values.shape[-1] == 1 else values


def positive(option: str, value: float, *, most: float = 1e9) -> float:
    """The value of a user's option, if it is in range."""
    if not 0 < value <= most:
        raise IsoglossError(f"The option {option} must be above 0 and at most {most:g}, not {value}.")
    return value


def _or_balanced(weights: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    return balanced_weights(labels) if weights is None else weights


def gaussian_kernel(left: np.ndarray, right: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−gamma × squared distance) between each row of `left` and each of `right`."""
    left, right = np.asarray(left, float), np.asarray(right, float)
    exponent = left @ right.T
    exponent -= np.einsum("ij,ij->i", left, left)[:, None] / 2
    exponent -= np.einsum("ij,ij->i", right, right) / 2
    exponent *= 2 * gamma
    return np.exp(exponent, out=exponent)


def _completed(tree: Any, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A scikit-learn tree's dimensions, thresholds and leaves, level by level. An early leaf is both its children."""
    levels = [np.zeros(1, int)]
    for _ in range(depth):
        children = np.column_stack([tree.children_left[levels[-1]], tree.children_right[levels[-1]]])
        levels.append(np.where(children < 0, levels[-1][:, None], children).ravel())
    branches = np.concatenate(levels[:-1])
    return np.maximum(tree.feature[branches], 0), tree.threshold[branches], tree.value[levels[-1], 0, 0]
