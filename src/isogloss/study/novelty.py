"""The threshold below which speech belongs to no class that the model knows."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.softmax import log_sum_exp
from isogloss.study.scoring import RawScores

FALSE_ALARMS = 0.05
"""The share of the known classes' rows that are called unknown."""


def _familiarity(raw: RawScores, log_likelihoods: np.ndarray) -> np.ndarray:
    """How well each row fits its best class: by the systems' own measure, or else by that class's log odds."""
    if raw.familiarity is not None:
        return np.take_along_axis(raw.familiarity, log_likelihoods.argmax(axis=1)[:, None], axis=1)[:, 0]
    ranked = np.sort(log_likelihoods, axis=1)
    return np.asarray(ranked[:, -1] - log_sum_exp(ranked[:, :-1]))


@dataclass(frozen=True)
class Novelty:
    """A threshold on familiarity that moves with the log of the duration, within the range that it was fitted on.

    With too few rows to place it, there is no `threshold` and nothing is unknown.
    """

    threshold: float | None = None
    slope: float = 0.0
    shortest: float = 1.0
    longest: float = 1.0

    def __call__(self, raw: RawScores, log_likelihoods: np.ndarray) -> np.ndarray:
        """Which rows are unknown."""
        if self.threshold is None:
            return np.zeros(len(log_likelihoods), bool)
        allowance = self.slope * np.log(np.clip(raw.durations, self.shortest, self.longest))
        return np.asarray(_familiarity(raw, log_likelihoods) - allowance < self.threshold)

    @classmethod
    def fit(cls, raw: RawScores, log_likelihoods: np.ndarray) -> "Novelty":
        """From held-out rows of known classes. A new row falls below the kth lowest of n with chance k / (n + 1)."""
        rank = int(FALSE_ALARMS * (len(log_likelihoods) + 1))
        if rank == 0:
            return cls()
        durations = np.maximum(raw.durations, 0.25)
        familiarity = _familiarity(raw, log_likelihoods)
        # Known rows gain more from length than strangers do, so the boundary between them rises half as fast.
        slope = _low_edge_slope(np.log(durations), familiarity) / 2
        threshold = np.sort(familiarity - slope * np.log(durations))[rank - 1]
        return cls(float(threshold), slope, float(durations.min()), float(durations.max()))


def _low_edge_slope(log_durations: np.ndarray, familiarity: np.ndarray) -> float:
    """How the lowest tenth moves from the shorter half of the rows to the longer."""
    halves = np.array_split(np.argsort(log_durations, kind="stable"), 2)
    run = np.diff([log_durations[half].mean() for half in halves])[0]
    rise = np.diff([np.quantile(familiarity[half], 0.1) for half in halves])[0]
    return float(rise / run) if run > 0.2 and len(familiarity) >= 60 else 0.0
