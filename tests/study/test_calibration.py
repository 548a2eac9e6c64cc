import numpy as np
import pytest

from isogloss.engines.softmax import softmax
from isogloss.runtime.errors import IsoglossError
from isogloss.study.crossvalidation import calibrate_out_of_fold
from isogloss.study.fusion import Fusion
from isogloss.study.model import Model
from isogloss.study.novelty import Novelty
from isogloss.study.policy import Policy, find_class
from isogloss.study.scoring import RawScores
from isogloss.study.stopping import Stopping


def simulate(seed, rows=3000, durations=(3.0, 30.0)):
    """Mean scores whose noise shrinks with duration, so that the true log-likelihood is 0.2 × seconds × score."""
    random = np.random.default_rng(seed)
    labels, seconds = random.integers(0, 3, rows), random.choice(durations, rows)
    scores = np.eye(3)[labels] + random.normal(size=(rows, 3)) / np.sqrt(0.2 * seconds)[:, None]
    return RawScores(scores[:, None], seconds, None), labels


def test_a_short_and_a_long_score_mean_the_same():
    fusion = Fusion.fit(*simulate(0))
    assert fusion.scales(np.array([3.0, 30.0]))[:, 0] == pytest.approx([0.6, 6.0], rel=0.15)


def test_a_useless_system_changes_next_to_nothing():
    raw, labels = simulate(1)
    noise = 1000 * np.random.default_rng(9).normal(size=raw.scores.shape)
    both = RawScores(np.concatenate([raw.scores, noise], axis=1), raw.durations, None)
    alone, fused = softmax(Fusion.fit(raw, labels)(raw)), softmax(Fusion.fit(both, labels)(both))
    assert np.abs(alone - fused).mean() < 0.01


def test_classes_weigh_equally_in_calibration():
    raw, labels = simulate(2, durations=(3.0,))
    kept = (labels == 0) | (np.arange(len(labels)) % 8 == 0)
    assert np.abs(Fusion.fit(raw.take(kept), labels[kept]).offsets).max() < 0.1


def test_a_few_rows_with_no_error_are_not_certain():
    labels = np.arange(10) % 2
    raw = RawScores(100.0 * np.eye(2)[labels][:, None], np.ones(10), None)
    assert 0.8 < softmax(Fusion.fit(raw, labels)(raw)).max() < 0.98


def test_a_folds_own_labels_never_reach_its_calibration_or_threshold():
    raw, labels = simulate(3, rows=300)
    folds = np.arange(300) % 5
    before = calibrate_out_of_fold(raw, labels, folds, None)
    after = calibrate_out_of_fold(raw, np.where(folds == 0, (labels + 1) % 3, labels), folds, None)
    for old, new in zip(before, after, strict=True):
        assert (old[folds == 0] == new[folds == 0]).all()
    assert not np.allclose(before[0][folds == 1], after[0][folds == 1])


def test_one_new_row_in_twenty_is_unknown():
    (raw, labels), (new, _) = simulate(4), simulate(5, rows=20_000)
    fusion = Fusion.fit(raw, labels)
    assert Novelty.fit(raw, fusion(raw))(new, fusion(new)).mean() == pytest.approx(0.05, abs=0.01)


def decide(policy, *likelihoods):
    return policy.decide(["a", "b", "c"], np.log([likelihoods]), np.array([False]))


def test_priors_move_the_probability_and_costs_only_the_choice():
    assert decide(Policy.read(priors="a=0.8"), 1, 2, 2).probabilities[0] == pytest.approx([8 / 12, 2 / 12, 2 / 12])
    costly = decide(Policy.read(costs="a=3"), 1, 2, 1)
    assert (costly.best[0], costly.probability[0]) == (0, pytest.approx(0.25))


def test_among_calls_only_a_clear_fit_elsewhere_unknown():
    policy = Policy.read("A, b")
    assert not decide(policy, 3, 1, 4).unknown[0]
    clear = decide(policy, 3, 1, 100)
    assert (clear.unknown[0], clear.best[0], clear.probability[0]) == (True, 0, pytest.approx(0.75))


@pytest.mark.parametrize(("typed", "found"), [("sv", 1), ("SV", 1), ("sv-SE", 1), ("zh_CN", 2), ("swedish", None)])
def test_classes_are_found_as_people_type_them(typed, found):
    assert find_class(typed, ["en", "sv", "zh"]) == found


@pytest.mark.parametrize("priors", ["a", "a=x", "a=0", "a=-1", "a=nan", "z=1"])
def test_bad_priors_are_refused(priors):
    with pytest.raises(IsoglossError):
        Policy.read(priors=priors).check(["a", "b"])


def test_stopping_makes_up_for_looking_many_times():
    def looks(seed):
        """Each look is calibrated, but its noise is new, so the boldest of eight is too bold."""
        log_odds = np.random.default_rng(seed).normal(1.0, np.sqrt(2.0), (5000, 8)) * 1.6
        return 1 / (1 + np.exp(-np.abs(log_odds))), log_odds > 0

    def precision(threshold):
        probabilities, right = looks(1)
        reached = probabilities >= threshold
        return right[np.arange(5000), reached.argmax(axis=1)][reached.any(axis=1)].mean()

    assert precision(0.95) < 0.94
    assert precision(Stopping.fit(*looks(0)).threshold(0.95)) == pytest.approx(0.95, abs=0.012)


def test_the_threshold_meets_scores_with_their_base_rates_whatever_is_asked():
    fusion = Fusion(np.ones(1), np.zeros(1), np.zeros(3), 1.0)
    model = Model("", ["a", "b", "c"], {}, fusion, Novelty(threshold=1.0), base_rates={"a": 50.0})
    even = RawScores(np.zeros((1, 1, 3)), np.ones(1), None)
    assert not model.decide(even)[1].unknown[0]
    assert not model.asking(Policy.read("a,b")).decide(even)[1].unknown[0]
