"""Whether one number alone tells two classes apart, by more than chance would among so many comparisons."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

STRONG_AUC = 0.75


@dataclass(frozen=True)
class Contrast:
    """The `high` class has the larger values: `auc` is how often, for one unit drawn from each class."""

    high: str
    low: str
    auc: float
    high_values: np.ndarray
    low_values: np.ndarray

    @property
    def gap(self) -> float:
        return float(np.median(self.high_values) - np.median(self.low_values))


def contrasts(values: pd.Series, labels: pd.Series, alpha: float) -> list[Contrast]:
    """The pairs of classes that independent values separate strongly, the strongest first.

    With no true difference, the chance of returning any is at most about `alpha` (Bonferroni's bound).
    """
    known = values.notna()
    samples = {str(name): np.sort(own.to_numpy(float)) for name, own in values[known].groupby(labels[known])}
    threshold = alpha / max(1, math.comb(len(samples), 2))
    strong = (contrast for contrast in _all_pairs(samples) if contrast.auc >= STRONG_AUC)
    found = [(chance, contrast) for contrast in strong if (chance := _chance(contrast)) < threshold]
    return [contrast for _, contrast in sorted(found, key=lambda pair: (-pair[1].auc, pair[0]))]


def _all_pairs(samples: dict[str, np.ndarray]) -> Iterator[Contrast]:
    for (one, first), (other, second) in combinations(samples.items(), 2):
        below = second.searchsorted(first, "left").sum() + second.searchsorted(first, "right").sum()
        auc = float(below / (2 * len(first) * len(second)))
        yield Contrast(one, other, auc, first, second) if auc >= 0.5 else Contrast(other, one, 1 - auc, second, first)


def _chance(contrast: Contrast) -> float:
    """A two-sided p-value: Fisher's exact test for a yes or no, and else the Mann-Whitney test.

    Ranks can prove nothing about three speakers against three, so a complete separation may also pass Student's test.
    """
    high, low = contrast.high_values, contrast.low_values
    pooled = np.concatenate([high, low])
    if np.isin(pooled, (0, 1)).all():
        ones = int(pooled.sum())
        tail = range(int(high.sum()), min(ones, len(high)) + 1)
        ways = _log_choose(len(pooled), ones)
        return 2 * sum(math.exp(_log_choose(len(high), k) + _log_choose(len(low), ones - k) - ways) for k in tail)
    spread = math.sqrt((len(pooled) + 1) / (12 * len(high) * len(low)))
    by_rank = math.erfc((contrast.auc - 0.5) / spread / math.sqrt(2))
    if contrast.auc < 1 or min(len(high), len(low)) < 2:
        return by_rank
    from scipy.special import stdtr

    variance = (high.var() * len(high) + low.var() * len(low)) / (len(pooled) - 2)
    t = (high.mean() - low.mean()) / math.sqrt(max(variance, 1e-12) * (1 / len(high) + 1 / len(low)))
    return 2 * min(2 * math.exp(-_log_choose(len(pooled), len(high))), 2 * float(stdtr(len(pooled) - 2, -t)))


def _log_choose(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)
