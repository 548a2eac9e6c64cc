"""Whether the classes differ at all: how often shuffled labels do as well as the true ones (Ojala and Garriga 2010)."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from isogloss.engines.splits import NO_FOLD
from isogloss.runtime.parallel import parallel_map
from isogloss.study.crossvalidation import plan_folds, score_folds
from isogloss.study.metrics import balanced_accuracy
from isogloss.study.trials import Trials

if TYPE_CHECKING:
    from isogloss.study.validation import Validation

# A study is in doubt if it has this few units, or if its interval comes this near to chance.
_FEW_UNITS, _NEAR_CHANCE = 40, 0.1
# Unasked, the most refits are made that keep refits × systems × fitted windows within the budget.
_REFITS, _WINDOW_BUDGET = (99, 39, 19), 20_000
_SHUFFLES, _ROW_BUDGET = (999, 199), 3_000_000


@dataclass(frozen=True)
class Shuffler:
    """Labels move in the largest blocks that share one, so that what a block's rows have in common moves with them.

    Units of one class trade labels with each other. Inside any other unit, speakers of one class do. The rows of a
    speaker with several classes, as in a study of tones, trade labels among themselves.
    """

    labels: np.ndarray
    block_of_row: np.ndarray
    first_rows: np.ndarray
    pools: np.ndarray

    @classmethod
    def of(cls, trials: Trials, speakers: np.ndarray, labels: np.ndarray) -> "Shuffler":
        """Rows that the figures do not count keep their `labels`."""
        size, rows = len(labels), np.arange(len(labels))
        units = np.where(trials.known, pd.factorize(trials.units)[0], -1)
        voices = np.where(trials.known, pd.factorize(speakers)[0], -1)
        cases = [~trials.known, *(pd.Series(labels).groupby(key).transform("nunique") == 1 for key in (units, voices))]
        blocks = np.select(cases, [rows, size + units, 2 * size + voices], rows)
        pools = np.select(cases, [rows, -1, size + units], 2 * size + voices)
        _, first_rows, block_of_row = np.unique(blocks, return_index=True, return_inverse=True)
        return cls(labels, block_of_row, first_rows, pools[first_rows])

    def __call__(self, seed: int, number: int) -> np.ndarray:
        draws = np.random.default_rng([seed, number]).random(len(self.pools))
        donors = np.empty(len(self.pools), int)
        donors[np.argsort(self.pools, kind="stable")] = np.lexsort((draws, self.pools))
        return np.asarray(self.labels[self.first_rows[donors]][self.block_of_row])


def chance(trials: Trials) -> float:
    """The most balanced accuracy that answers which ignore the speech can expect."""
    return 1 / len(np.unique(trials.labels[trials.known]))


def in_doubt(trials: Trials) -> bool:
    """Whether the interval alone might mislead: it leaves out the luck of training, which tells in a small study."""
    return trials.unit_count <= _FEW_UNITS or trials.intervals["balanced_accuracy"][0] < chance(trials) + _NEAR_CHANCE


def permute_and_refit(validation: "Validation", speakers: np.ndarray) -> dict[str, Any] | None:
    """Run the whole cross-validation again for each shuffle: folds, searches, fitting and calibration."""
    trials, count = validation.overall[0], validation.request.permutations
    if not _has_rivals(trials) or not (count := _automatic_refits(validation) if count is None else count):
        return None
    refit = partial(_refit, validation, Shuffler.of(trials, speakers, validation.data.labels))
    return _outcome(trials, parallel_map(refit, range(count), description="Shuffled labels"), refitted=True)


def _has_rivals(trials: Trials) -> bool:
    return bool(trials.known.any()) and chance(trials) < 1


def _automatic_refits(validation: "Validation") -> int:
    """Decided by the input alone, never by the clock."""
    systems = [recipe.make() for choices in validation.recipes.values() for recipe in choices]
    if not in_doubt(validation.overall[0]) or not all(system.fits_quickly for system in systems):
        return 0
    windows = sum(len(fold.training) for fold in validation.folds)
    work = windows * sum(1 + len(system.training_views()) for system in systems)
    return next((count for count in _REFITS if count * work <= _WINDOW_BUDGET), 0)


def _refit(validation: "Validation", shuffle: Shuffler, number: int) -> float | None:
    """The balanced accuracy under one shuffle, or `None` if it cannot be split into folds."""
    request = validation.request
    data = replace(validation.data, labels=shuffle(request.seed, number))
    fold_of = plan_folds(data.labels, data.units, request.folds, request.seed)
    if (fold_of == NO_FOLD).any():
        return None
    folds, raw = score_folds(validation.fitter, data, fold_of, validation.tests, validation.window)
    tested = replace(validation.tested, labels=np.array(data.classes, object)[data.labels])
    trials = replace(validation, tested=tested, fold_of=fold_of, folds=folds, raw=raw).overall[0]
    return _balanced_accuracy(trials, trials.labels)


def permute_labels(trials: Trials, speakers: np.ndarray) -> dict[str, Any] | None:
    """For a finished model, whose answers owe nothing to these labels, so that nothing need be refitted."""
    if not _has_rivals(trials):
        return None
    shuffle = Shuffler.of(trials, speakers, trials.labels)
    count = next((count for count in _SHUFFLES if count * len(speakers) <= _ROW_BUDGET), _SHUFFLES[-1])
    shuffled = (_balanced_accuracy(trials, shuffle(trials.seed, number)) for number in range(count))
    return _outcome(trials, shuffled, refitted=False)


def _balanced_accuracy(trials: Trials, labels: np.ndarray) -> float:
    return balanced_accuracy(labels[trials.known], trials.decisions.best[trials.known])


def _outcome(trials: Trials, accuracies: Iterable[float | None], *, refitted: bool) -> dict[str, Any] | None:
    """The true labels count as one of the shuffles, so `p` is never zero (Phipson and Smyth 2010)."""
    shuffled = [accuracy for accuracy in accuracies if accuracy is not None]
    if not shuffled:
        return None
    observed = trials.figures["balanced_accuracy"]
    reached = sum(accuracy >= observed - 1e-12 for accuracy in shuffled)
    return {
        "p": (reached + 1) / (len(shuffled) + 1),
        "permutations": len(shuffled),
        "reached": reached,
        "refitted": refitted,
        "balanced_accuracy": observed,
        "shuffled": [round(accuracy, 6) for accuracy in shuffled],
    }
