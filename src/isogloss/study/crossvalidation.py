"""Cross-validation: each fold is scored by systems, and calibrated by scores, that never met its units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.engines.splits import NO_FOLD, assign_folds
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.parallel import map_or_share
from isogloss.study.fitting import Fitter, in_windows
from isogloss.study.fusion import Fusion
from isogloss.study.heldout import Fold
from isogloss.study.novelty import Novelty
from isogloss.study.scoring import RawScores, score_rows
from isogloss.systems.protocol import LabelledExcerpts

UNVALIDATED = "its class has too few speakers to be validated"


def plan_folds(labels: np.ndarray, units: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. A class that would lie in one fold alone cannot be validated, and its rows get `NO_FOLD`."""
    fold_of = np.full(len(labels), NO_FOLD)
    kept = np.isin(labels, _spread_classes(labels, units))
    while kept.any():
        assigned = assign_folds(labels[kept], units[kept], folds, seed)
        spread = _spread_classes(labels[kept], assigned)
        if np.isin(labels[kept], spread).all():
            fold_of[kept] = assigned
            break
        kept = np.isin(labels, spread)
    return fold_of


def _spread_classes(labels: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The classes that occur in two places or more."""
    classes, counts = np.unique(np.unique(np.stack([labels, places]), axis=1)[0], return_counts=True)
    return np.asarray(classes[counts > 1])


@dataclass(frozen=True)
class Tests:
    """The excerpts to score: for each crop, some or all of the rows."""

    rows: Sequence[np.ndarray]
    excerpts: Sequence[Sequence[Excerpt]]

    @property
    def row_of(self) -> np.ndarray:
        """The row of each excerpt, crop after crop."""
        return np.concatenate(self.rows)

    def positions(self, crop_index: int) -> np.ndarray:
        """Where one crop's excerpts stand among all of them."""
        return sum(map(len, self.rows[:crop_index])) + np.arange(len(self.rows[crop_index]))


def score_folds(
    fitter: Fitter, data: LabelledExcerpts, fold_of: np.ndarray, tests: Tests, window: Seconds
) -> tuple[list[Fold], RawScores]:
    """Fit without each fold in turn, and score it. The scores are in the order of `tests.row_of`."""
    run = partial(_score_fold, fitter, data, fold_of, tests, window)
    folds, scores = zip(*map_or_share(run, np.unique(fold_of).tolist(), description="Folds"), strict=True)
    by_fold = np.argsort(fold_of[tests.row_of], kind="stable")
    return list(folds), RawScores.join(scores).take(np.argsort(by_fold))


def _score_fold(
    fitter: Fitter, data: LabelledExcerpts, fold_of: np.ndarray, tests: Tests, window: Seconds, fold: int
) -> tuple[Fold, RawScores]:
    held_out = fold_of == fold
    training, _ = in_windows(data.take(~held_out), window)
    systems = fitter.fit(training)
    by_crop = [
        [excerpt for row, excerpt in zip(rows, excerpts, strict=True) if held_out[row]]
        for rows, excerpts in zip(tests.rows, tests.excerpts, strict=True)
    ]
    scores = [score_rows(systems.values(), excerpts) for excerpts in by_crop if excerpts]
    main = LabelledExcerpts(by_crop[0], data.labels[held_out], data.units[held_out], data.classes, data.seed)
    test, row_of = in_windows(main, window)
    return Fold(systems, training, test, np.flatnonzero(held_out)[row_of]), RawScores.join(scores)


def calibrate(raw: RawScores, labels: np.ndarray, background: int | None) -> tuple[Fusion, Novelty]:
    """Fit the fusion and the threshold to held-out scores. Rows of the `background` class are not known ones."""
    fusion = Fusion.fit(raw, labels)
    known = raw.take(labels != background)
    return fusion, Novelty.fit(known, fusion(known))


def calibrate_out_of_fold(
    raw: RawScores, labels: np.ndarray, fold_of: np.ndarray, background: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each fold's log-likelihoods, and which rows are novel, by what is fitted to the other folds' scores."""
    log_likelihoods, novel = np.empty(raw.scores.shape[::2]), np.empty(len(labels), bool)
    for fold in np.unique(fold_of):
        own = fold_of == fold
        fusion, novelty = calibrate(raw.take(~own), labels[~own], background)
        log_likelihoods[own] = fusion(raw.take(own))
        novel[own] = novelty(raw.take(own), log_likelihoods[own])
    return log_likelihoods, novel
