"""One scoring of labelled rows, and the figures that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from isogloss.study import metrics
from isogloss.study.intervals import FEWEST_UNITS, interval, resample_units
from isogloss.study.policy import Decisions

UNSEEN = -1
THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True, eq=False)
class Trials:
    """Rows with their true `labels`, which index `classes` or are `UNSEEN` for a class that is not in question.

    `units` name what the intervals resample. `log_likelihoods` are calibrated, rows × classes, and `durations` are
    the seconds of speech that were scored (0 where the systems hear whole tokens).
    """

    classes: Sequence[str]
    labels: np.ndarray
    units: np.ndarray
    durations: np.ndarray
    log_likelihoods: np.ndarray
    decisions: Decisions
    seed: int = 0

    @cached_property
    def known(self) -> np.ndarray:
        """The rows that the closed-set figures count."""
        return np.asarray(self.labels != UNSEEN)

    @property
    def right(self) -> np.ndarray:
        return np.asarray(self.decisions.best == self.labels)

    def weighted_figures(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """The figures for each column of `weights`, known rows × weightings. Detection needs two classes with rows."""
        labels = self.labels[self.known]
        figures = metrics.classification_figures(labels, self.decisions.best[self.known], weights)
        present, compact = np.unique(labels, return_inverse=True)
        if len(present) > 1:
            figures |= metrics.detection_figures(compact, self.log_likelihoods[self.known][:, present], weights)
        return figures

    @cached_property
    def figures(self) -> dict[str, float]:
        """Accuracy, balanced accuracy, macro F1, EER, Cavg and Cllr, as far as there are rows to define them."""
        if not self.known.any():
            return {}
        return {name: float(value[0]) for name, value in self.weighted_figures(np.ones((self.known.sum(), 1))).items()}

    @cached_property
    def resampled(self) -> dict[str, np.ndarray]:
        """Each figure under resampling, or none with under ten units. Trials of the same rows share their draws."""
        if self.unit_count < FEWEST_UNITS:
            return {}
        return self.weighted_figures(resample_units(self.labels[self.known], self.units[self.known], self.seed))

    @property
    def unit_count(self) -> int:
        return len(set(self.units[self.known]))

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: interval(name, values, self.unit_count) for name, values in self.resampled.items()}

    def by_unit(self) -> pd.DataFrame:
        """Each unit's rows, accuracy and balanced accuracy."""
        rows = pd.DataFrame({"unit": self.units, "label": self.labels, "right": self.right})[self.known]
        table = rows.groupby("unit").right.agg(rows="size", accuracy="mean")
        table["balanced_accuracy"] = rows.groupby(["unit", "label"]).right.mean().groupby("unit").mean()
        return table.reset_index()

    def confusion(self) -> pd.DataFrame:
        """Counts of true classes (the index) against `best` (the columns), for the classes that occur as either."""
        labels, best = self.labels[self.known], self.decisions.best[self.known]
        counts = np.zeros((len(self.classes), len(self.classes)), int)
        np.add.at(counts, (labels, best), 1)
        table = pd.DataFrame(counts, self.classes, self.classes)
        return table.iloc[np.unique(labels), np.concatenate([np.unique(labels), np.setdiff1d(best, labels)])]

    def routing(self) -> pd.DataFrame:
        """The shares right, wrong and undecided when a label is acted on only from a given probability up."""
        right, probability = self.right[self.known], self.decisions.probability[self.known]
        decided = ~self.decisions.unknown[self.known, None] & (probability[:, None] >= THRESHOLDS)
        shares = {"right": decided & right[:, None], "wrong": decided & ~right[:, None], "undecided": ~decided}
        return pd.DataFrame({"threshold": THRESHOLDS} | {name: rows.mean(axis=0) for name, rows in shares.items()})

    def open_set(self) -> dict[str, float]:
        """How many rows of known and of unseen classes there are, and the share of each that is called unknown."""
        figures: dict[str, float] = {}
        for kind, rows in (("known", self.known), ("unseen", ~self.known)):
            figures[f"{kind}_rows"] = int(rows.sum())
            if rows.any():
                figures[f"{kind}_called_unknown"] = float(self.decisions.unknown[rows].mean())
        return figures

    def summary(self) -> dict[str, Any]:
        """All of the above as JSON values. A figure that the rows do not define is `None`."""
        summary: dict[str, Any] = dict.fromkeys(metrics.FIGURES) | self.figures
        summary |= {"intervals": self.intervals, "rows": int(self.known.sum()), "units": self.unit_count}
        if self.known.any():
            routing = self.routing().to_dict("records")
            error = metrics.calibration_error(self.decisions.probability[self.known], self.right[self.known])
            summary |= {share: routing[0][share] for share in ("right", "wrong", "undecided")}
            summary |= {"calibration_error": error, "thresholds": routing}
            if self.unit_count < FEWEST_UNITS:
                summary["by_unit"] = self.by_unit().to_dict("records")
        return summary | {"open_set": self.open_set()}
