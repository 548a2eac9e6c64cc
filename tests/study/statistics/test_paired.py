import numpy as np
import pytest
from scipy import stats

from isogloss.study.results import Condition
from isogloss.study.statistics.paired import holm, swap_test
from tests.studies import random_study, results_of, trials_of


@pytest.mark.parametrize(("units", "tolerance"), [(8, 1e-12), (14, 0.015)])
def test_swap_test_agrees_with_scipy(units, tolerance):
    differences = np.random.default_rng(1).normal(0.4, 1, units)
    exact = stats.permutation_test([differences], np.sum, permutation_type="samples", n_resamples=np.inf).pvalue
    assert swap_test(differences[:, None], 0) == pytest.approx([exact], abs=tolerance)


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_many_rows_of_one_speaker_are_one_case():
    labels, speakers = np.repeat(np.arange(12) % 2, 50), np.repeat(np.arange(12), 50).astype(str)
    good = trials_of(labels, speakers, np.eye(2)[labels])
    worse = trials_of(labels, speakers, np.eye(2)[np.where(speakers == "0", 1, labels)])
    same, _, pair = results_of({None: Condition(good, {"good": good, "worse": worse})}).extras["comparisons"]
    assert (pair["first"], pair["second"], pair["p"]) == ("good", "worse", 1)
    assert pair["differences"]["balanced_accuracy"] == pytest.approx(1 / 12)
    assert same["intervals"]["cllr"] == [0, 0]


def test_a_clearly_better_system_is_found_at_each_crop():
    pairs = random_study(["a", "b", "c"], 60, 2400, systems=["x", "y"], crops=[10.0, 3.0]).extras["comparisons"]
    pairs = [pair for pair in pairs if pair["first"] == "x"]
    assert [pair["crop"] for pair in pairs] == [10, 3]
    for pair in pairs:
        low, high = pair["intervals"]["balanced_accuracy"]
        assert 0 < low < pair["differences"]["balanced_accuracy"] < high
        assert pair["p"] <= pair["p_adjusted"] < 0.05
