"""Gradient-boosted trees, fitted and scored as the other `classifiers` are."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from isogloss.engines.classifiers import by_class, or_balanced
from isogloss.engines.stored import Stored
from isogloss.runtime.ranges import positive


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
        ).fit(vectors, labels, or_balanced(weights, labels))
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


def _completed(tree: Any, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A scikit-learn tree's dimensions, thresholds and leaves, level by level. An early leaf is both its children."""
    levels = [np.zeros(1, int)]
    for _ in range(depth):
        children = np.column_stack([tree.children_left[levels[-1]], tree.children_right[levels[-1]]])
        levels.append(np.where(children < 0, levels[-1][:, None], children).ravel())
    branches = np.concatenate(levels[:-1])
    return np.maximum(tree.feature[branches], 0), tree.threshold[branches], tree.value[levels[-1], 0, 0]
