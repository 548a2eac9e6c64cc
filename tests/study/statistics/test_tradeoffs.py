import numpy as np
import pytest
from scipy import stats

from isogloss.study.metrics import detection_scores
from isogloss.study.statistics.tradeoffs import calibration_curve, det_curve
from tests.studies import random_study, trials_of


def test_det_points_are_those_of_some_threshold_with_classes_weighing_equally():
    labels = np.repeat([0, 1, 2], [5, 10, 25])
    scores = np.eye(3)[labels] + np.random.default_rng(0).normal(size=(40, 3))
    detection = detection_scores(scores)
    possible = []
    for threshold in [*detection.ravel(), np.inf]:
        accepted = np.array([(detection[labels == label] >= threshold).mean(axis=0) for label in range(3)])
        possible.append([accepted[~np.eye(3, dtype=bool)].mean(), 1 - accepted.diagonal().mean()])
    curve = det_curve(trials_of(labels, np.arange(40), scores)).to_numpy()
    assert len(curve) > 10
    assert np.abs(curve[:, None] - possible).max(axis=2).min(axis=1).max() < 1e-9


def test_normal_scores_give_a_straight_line_in_few_points():
    curve = det_curve(random_study(["a", "b"], 20, 8000, strength=1.0).overall)
    middle = curve[curve.min(axis=1) > 0.05]
    assert stats.norm.ppf(middle).sum(axis=1) == pytest.approx(-np.sqrt(2), abs=0.1)
    assert len(curve) < 800


def test_true_posteriors_lie_on_the_diagonal_with_wilsons_interval():
    curve = calibration_curve(random_study(["a", "b", "c"], 30, 6000, strength=1.0).overall)
    assert curve["rows"].tolist() == [600] * 10
    assert curve["right"].to_numpy() == pytest.approx(curve["probability"], abs=0.06)
    first = curve.iloc[0]
    wilson = stats.binomtest(round(first["right"] * 600), 600).proportion_ci(method="wilson")
    assert (first["low"], first["high"]) == pytest.approx(tuple(wilson), abs=1e-4)
