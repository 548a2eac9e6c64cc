"""An n-gram model for each class, less its anti-model (Matějka, Schwarz, Burget and Černocký 2006).

A class's anti-model is fitted to the other classes' rows, each weighted by the posterior of mistaking it for that
class. A row's score is log p(row | model) − k log p(row | anti-model), for each n-gram that it holds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from isogloss.engines.ngram import NgramModel
from isogloss.engines.score_weights import ScoreWeights
from isogloss.engines.splits import NO_FOLD
from isogloss.runtime.modelfile import State

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_FOLDS = 3  # One to choose k on, one to take posteriors on, and one to fit on.


@dataclass(frozen=True, eq=False)
class Training:
    """`counts` is rows × `grams`. `fold_of` holds each row's inner fold, or `NO_FOLD` if it is always fitted on."""

    grams: np.ndarray
    counts: "csr_array"
    size: int
    labels: np.ndarray
    fold_of: np.ndarray

    @cached_property
    def membership(self) -> np.ndarray:
        """Rows × classes, with a one for each row's class."""
        return np.eye(self.labels.max() + 1, dtype=np.float32)[self.labels]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1))

    def fit(self, weights: np.ndarray) -> NgramModel:
        """A model for each column of `weights`, rows × models."""
        return NgramModel.fit(self.grams, self.counts.T @ weights.astype(np.float32), self.size)

    def scores(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Some rows' mean log-probabilities under the models of these `weights`. The other rows get zeros."""
        totals = np.zeros(weights.shape)
        totals[rows] = self.counts[rows] @ self.fit(weights).log_probabilities(self.grams)
        return np.asarray(totals / np.maximum(self.lengths, 1)[:, None])

    def weigh(self, scores: np.ndarray, rows: np.ndarray) -> ScoreWeights:
        return ScoreWeights.fit(scores[:, rows], self.labels[rows], self.lengths[rows])


@dataclass(frozen=True, eq=False)
class ClassNgrams:
    """`models` and `anti_models` each hold a model for every class. `k` weighs the second against the first."""

    models: NgramModel
    anti_models: NgramModel | None
    k: float

    @classmethod
    def fit(cls, data: Training, *, anti: bool) -> "tuple[ClassNgrams, np.ndarray]":
        """The models, and each row's scores from models that were fitted without its fold.

        A model makes no mistakes on its own training rows, so posteriors are taken out of fold. To choose k, all of
        that is repeated without each fold, which therefore has no part in the anti-models that score it.
        """
        folds = _Folds(data)
        models, held_out = data.fit(data.membership), folds.held_out()
        if not anti or len(folds.numbers) < _FEWEST_FOLDS:
            return cls(models, None, 0.0), held_out
        against = np.sum([data.scores(folds.mistakes(fold), data.fold_of == fold) for fold in folds.numbers], axis=0)
        own, other = data.weigh(np.stack([held_out, -against]), data.fold_of != NO_FOLD).weights
        k = float(min(other / own, 1.0))
        return cls(models, data.fit(folds.mistakes()), k), held_out - k * against

    def weights(self, grams: np.ndarray) -> np.ndarray:
        """N-grams × classes: what one occurrence adds to each class's score."""
        return self._difference.log_probabilities(grams)

    @cached_property
    def _difference(self) -> NgramModel:
        return self.models.less(self.anti_models, self.k) if self.anti_models else self.models

    def state(self) -> State:
        anti_models = self.anti_models and self.anti_models.state()
        return {"models": self.models.state(), "anti_models": anti_models, "k": self.k}

    @classmethod
    def restore(cls, state: State) -> "ClassNgrams":
        anti_models = state["anti_models"] and NgramModel.restore(state["anti_models"])
        return cls(NgramModel.restore(state["models"]), anti_models, float(state["k"]))


class _Folds:
    """Scores out of fold, also as if some folds did not exist."""

    def __init__(self, data: Training) -> None:
        self._data = data
        self._scores: dict[frozenset[int], np.ndarray] = {}
        self.numbers: list[int] = np.unique(data.fold_of[data.fold_of != NO_FOLD]).tolist()

    def held_out(self, *absent: int) -> np.ndarray:
        """Rows × classes, each row from models without its fold. Rows that cannot be held out get zeros."""
        data, scores = self._data, np.zeros(self._data.membership.shape)
        for fold in set(self.numbers).difference(absent):
            without = frozenset([fold, *absent])
            if without not in self._scores:
                left_out = np.isin(data.fold_of, list(without))
                self._scores[without] = data.scores(data.membership * ~left_out[:, None], left_out)
            scores[data.fold_of == fold] = self._scores[without][data.fold_of == fold]
        return scores

    def mistakes(self, *absent: int) -> np.ndarray:
        """Rows × classes: the posterior of each wrong class."""
        data, scores = self._data, self.held_out(*absent)[None]
        present = ~np.isin(data.fold_of, absent)
        logs = data.weigh(scores, present & (data.fold_of != NO_FOLD)).log_posteriors(scores, data.lengths)
        return np.asarray(np.exp(logs) * (1 - data.membership) * present[:, None])
