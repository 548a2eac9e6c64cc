import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llreval.cllr import cllr
from llreval.quick_eval import tarnon_2_eer
from sklearn import metrics as reference

from isogloss.study import metrics
from isogloss.study.intervals import interval, resample_units


def figures(labels, scores, weights=None):
    weights = np.ones(len(labels)) if weights is None else weights
    found = metrics.detection_figures(labels, scores, weights[:, None].astype(float))
    found |= metrics.classification_figures(labels, scores.argmax(axis=1), weights[:, None].astype(float))
    return {name: value[0] for name, value in found.items()}


def random_trials(seed, classes, each, decimals=6):
    labels = np.repeat(np.arange(classes), each)
    noise = np.random.default_rng(seed).normal(size=(len(labels), classes))
    return labels, (noise + 1.5 * np.eye(classes)[labels]).round(decimals)


@given(st.integers(0, 999), st.integers(2, 5), st.integers(1, 40), st.sampled_from([0, 6]))
def test_eer_and_cllr_agree_with_llreval_ties_included(seed, classes, each, decimals):
    labels, scores = random_trials(seed, classes, each, decimals)
    detections = metrics.detection_scores(scores)
    pairs = [(detections[labels == index, index], detections[labels != index, index]) for index in range(classes)]
    found = figures(labels, scores)
    assert found["eer"] == pytest.approx(np.mean([tarnon_2_eer(*pair) for pair in pairs]), abs=1e-4)
    assert found["cllr"] == pytest.approx(np.mean([cllr(*pair) for pair in pairs]))


def test_detection_score_is_the_likelihood_over_the_others_mean():
    assert metrics.detection_scores(np.log([[6.0, 1.0, 3.0]]))[0] == pytest.approx(np.log([6 / 2, 1 / 4.5, 3 / 3.5]))


def test_cavg_worked_by_hand():
    # Each row accepts just the class with the 9. Class 0 has two rows, of which one is taken for class 1.
    scores = np.log([[9, 1, 1], [1, 9, 1], [1, 9, 1], [1, 1, 9.0]])
    cost_of_0 = 0.5 * (1 / 2)  # Half of its rows are missed.
    cost_of_1 = 0.5 * (1 / 2 + 0) / 2  # False alarms on half of class 0 and none of class 2.
    assert figures(np.array([0, 0, 1, 2]), scores)["cavg"] == pytest.approx((cost_of_0 + cost_of_1 + 0) / 3)


def test_classification_figures_agree_with_scikit_learn():
    labels, scores = (part[7:] for part in random_trials(1, 4, 20))
    found, best = figures(labels, scores), scores.argmax(axis=1)
    assert found["accuracy"] == pytest.approx(reference.accuracy_score(labels, best))
    assert found["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(labels, best))
    assert found["macro_f1"] == pytest.approx(reference.f1_score(labels, best, average="macro"))


@given(st.integers(0, 999))
def test_a_weight_is_a_number_of_copies(seed):
    labels, scores = random_trials(seed, 3, 12)
    copies = np.random.default_rng(seed).integers(0, 4, len(labels)) + (np.arange(len(labels)) % 12 == 0)
    assert figures(labels, scores, copies) == pytest.approx(figures(labels.repeat(copies), scores.repeat(copies, 0)))


def test_other_classes_weigh_equally_however_many_rows_they_have():
    labels, scores = random_trials(2, 3, 15)
    plain, swollen = figures(labels, scores), figures(labels, scores, np.where(labels == 2, 50, 1))
    for name in ("balanced_accuracy", "eer", "cavg", "cllr"):
        assert swollen[name] == pytest.approx(plain[name])


def test_calibration_error_worked_by_hand():
    probability, right = np.array([0.9, 0.9, 0.5, 0.5]), np.array([True, False, True, False])
    assert metrics.calibration_error(probability, right) == pytest.approx(0.5 * 0.4)


def test_resampling_draws_whole_units_and_keeps_every_class():
    units = np.repeat(np.arange(12), 3)
    weights = resample_units(units % 2, units, seed=0)
    assert (weights[0::3] == weights[1::3]).all()
    assert (weights[units % 2 == 0].sum(axis=0) == 18).all()
    assert weights.std() > 0.5


def test_no_errors_is_not_an_interval_of_zero():
    assert interval("accuracy", np.ones(100), units=20) == pytest.approx((0.8316, 1), abs=1e-4)
    assert interval("eer", np.zeros(100), units=20) == pytest.approx((0, 0.1684), abs=1e-4)
