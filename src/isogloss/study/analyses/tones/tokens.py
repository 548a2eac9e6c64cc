"""The held-out tokens with their contours, which all the analyses of tone read."""

from dataclasses import dataclass

import numpy as np

from isogloss.features.contour_set import ContourSet
from isogloss.features.excerpt import Excerpt
from isogloss.study.heldout import HeldOut


@dataclass(frozen=True)
class HeardTokens:
    """`contours`, `fold_of` and `best` have an entry for each row of `held_out`."""

    held_out: HeldOut
    contours: ContourSet
    fold_of: np.ndarray
    best: np.ndarray

    @classmethod
    def of(cls, held_out: HeldOut) -> "HeardTokens":
        excerpts: dict[int, Excerpt] = {}
        fold_of = np.zeros(len(held_out.labels), int)
        for number, fold in enumerate(held_out.folds):
            fold_of[fold.rows] = number
            excerpts |= zip(fold.rows.tolist(), fold.test.excerpts, strict=True)
        contours = ContourSet.of([excerpts[row] for row in range(len(fold_of))])
        return cls(held_out, contours, fold_of, held_out.scores.argmax(axis=1))

    @property
    def is_cross_validated(self) -> bool:
        """A test of a given model has one fold, and does not know what the model was trained on."""
        return len(self.held_out.folds) > 1

    @property
    def right(self) -> np.ndarray:
        return np.asarray(self.best == self.held_out.labels)
