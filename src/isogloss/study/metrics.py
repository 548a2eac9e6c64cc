"""The field's figures, for many weightings of the same rows at once, so that intervals cost little.

`weights` is always rows × weightings, and every figure comes back as one value for each weighting.
"""

import numpy as np
from scipy import sparse

FIGURES = ("accuracy", "balanced_accuracy", "macro_f1", "eer", "cavg", "cllr")

_BISECTIONS = 40


def detection_scores(log_likelihoods: np.ndarray) -> np.ndarray:
    """Each class's log-likelihood minus the log of the other classes' mean likelihood, rows × classes."""
    count = log_likelihoods.shape[1]
    nothing = np.full((len(log_likelihoods), 1), -np.inf)
    before = np.logaddexp.accumulate(np.hstack([nothing, log_likelihoods[:, :-1]]), axis=1)
    after = np.logaddexp.accumulate(np.hstack([nothing, log_likelihoods[:, :0:-1]]), axis=1)[:, ::-1]
    return np.asarray(log_likelihoods - np.logaddexp(before, after) + np.log(count - 1))


def _sum_by(groups: np.ndarray, count: int, weights: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
    rows = np.arange(len(groups))
    factors = np.ones(len(groups)) if factors is None else factors
    return np.asarray(sparse.csr_array((factors.astype(float), (groups, rows)), (count, len(groups))) @ weights)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator > 0, denominator, 1))


def _mean_where(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    return _ratio((values * present).sum(axis=0), present.sum(axis=0))


def classification_figures(labels: np.ndarray, best: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Accuracy, and the mean recall and F1 of the classes that have rows."""
    count = max(labels.max(), best.max()) + 1
    right = _sum_by(labels, count, weights, labels == best)
    actual, claimed = _sum_by(labels, count, weights), _sum_by(best, count, weights)
    return {
        "accuracy": right.sum(axis=0) / actual.sum(axis=0),
        "balanced_accuracy": _mean_where(_ratio(right, actual), actual > 0),
        "macro_f1": _mean_where(_ratio(2 * right, actual + claimed), actual > 0),
    }


def balanced_accuracy(labels: np.ndarray, best: np.ndarray) -> float:
    """That one figure, with every row counted once."""
    return float(classification_figures(labels, best, np.ones((len(labels), 1)))["balanced_accuracy"][0])


def detection_figures(labels: np.ndarray, log_likelihoods: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """EER, Cavg and Cllr: each is taken for one class against the others, which weigh equally, and then averaged."""
    count = log_likelihoods.shape[1]
    totals = _sum_by(labels, count, weights)
    shares = _ratio(weights, totals[labels])
    rivals = np.maximum((totals > 0).sum(axis=0) - 1, 1)
    scores = detection_scores(log_likelihoods)
    is_target = labels[:, None] == np.arange(count)

    def cost(of_target: np.ndarray, of_other: np.ndarray) -> np.ndarray:
        targets, others = (of_target * is_target).T @ shares, (of_other * ~is_target).T @ shares / rivals
        return _mean_where((targets + others) / 2, totals > 0)

    equal_errors = [hull_eer(*error_rates(scores[:, index], is_target[:, index], shares)) for index in range(count)]
    return {
        "eer": _mean_where(np.array(equal_errors), totals > 0),
        "cavg": cost(scores <= 0, scores > 0),
        "cllr": cost(np.logaddexp(0, -scores), np.logaddexp(0, scores)) / np.log(2),
    }


def error_rates(scores: np.ndarray, is_target: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Miss and false-alarm rates, thresholds × weightings, at each corner of the staircase, from the lowest up.

    A threshold matters only at a target's score that has a non-target just below it.
    """
    targets, others = np.sort(scores[is_target]), np.sort(scores[~is_target])
    thresholds = targets[np.unique(np.searchsorted(others, targets), return_index=True)[1]]
    bins = np.searchsorted(thresholds, scores, side="right")
    both = _sum_by(2 * bins + is_target, 2 * len(thresholds) + 2, weights)
    others_below, targets_below = both[0::2].cumsum(axis=0), both[1::2].cumsum(axis=0)
    return _ratio(targets_below, targets_below[-1]), 1 - _ratio(others_below, others_below[-1])


def hull_eer(misses: np.ndarray, false_alarms: np.ndarray) -> np.ndarray:
    """The equal error rate on the convex hull.

    It equals the least error that any threshold gives at the worst prior (Brümmer 2010). That error is concave in
    the prior, so bisection finds its peak.
    """
    columns = np.arange(misses.shape[1])
    gaps = misses - false_alarms
    prior, step = np.full(len(columns), 0.5), 0.25
    for _ in range(_BISECTIONS):
        best = (false_alarms + prior * gaps).argmin(axis=0)
        prior, step = prior + step * np.sign(gaps[best, columns]), step / 2
    return np.asarray((false_alarms + prior * gaps).min(axis=0).clip(min=0).round(10))


def calibration_error(probability: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """The mean gap between stated probability and the share right, over bins of equal width (Guo et al. 2017)."""
    index = np.minimum((probability * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(index, probability - right)).sum() / len(index))
