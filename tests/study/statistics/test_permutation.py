from collections import Counter

import numpy as np
import pandas as pd
import pytest

import isogloss
from isogloss.study.statistics import permutation
from isogloss.study.statistics.permutation import Shuffler, permute_labels
from isogloss.study.trials import UNSEEN
from tests import toys
from tests.studies import trials_of


def shuffles(labels, units, speakers, count=300):
    trials = trials_of(labels, list(units), np.zeros((len(labels), 2)))
    shuffle = Shuffler.of(trials, np.array(list(speakers)), trials.labels)
    return Counter(tuple(shuffle(0, number).tolist()) for number in range(count))


def test_speakers_trade_labels_whole_and_evenly():
    seen = shuffles([0, 0, 0, 1, 1, 1], "aaabbc", "aaabbc")
    assert set(seen) == {(0, 0, 0, 1, 1, 1), (1, 1, 1, 0, 0, 1), (1, 1, 1, 1, 1, 0)}
    assert min(seen.values()) > 75


def test_a_group_of_one_class_moves_as_one():
    assert set(shuffles([0, 0, 1, 1], "xxyy", "abcd")) == {(0, 0, 1, 1), (1, 1, 0, 0)}


def test_in_a_mixed_group_speakers_trade_only_with_each_other():
    assert set(shuffles([0, 0, 1, 1], "xxxy", "aabc")) == {(0, 0, 1, 1), (1, 1, 0, 1)}


def test_a_speaker_of_several_classes_keeps_them_and_unseen_rows_stay():
    seen = shuffles([0, 1, UNSEEN, 1, 1], "aaabb", "aaabb")
    assert set(seen) == {(0, 1, UNSEEN, 1, 1), (1, 0, UNSEEN, 1, 1)}


def test_p_counts_speakers_and_not_rows():
    """Four speakers, all right: one of the six ways to label them does as well, however many rows each has."""
    labels, speakers = np.repeat([0, 0, 1, 1], 25), np.repeat(list("abcd"), 25)
    test = permute_labels(trials_of(labels, speakers, np.eye(2)[labels]), speakers)
    assert test["p"] == pytest.approx(1 / 6, abs=0.03)
    assert test["p"] == (test["reached"] + 1) / 1000


@pytest.fixture
def small(hums):
    corpus = isogloss.Corpus.read(hums, where="pitch=high,low")
    return corpus.take(corpus.table["speaker"].str.contains("[a-z][0-4]$"))


def outcome(corpus, system="nearest", **options):
    return isogloss.evaluate(corpus, "pitch", systems=system, folds=2, **options).to_json()["permutation_test"]


def test_every_shuffle_is_refitted_and_a_real_difference_beats_them(small, monkeypatch):
    fitted, fit = [], toys.Nearest.fit
    monkeypatch.setattr(toys.Nearest, "fit", lambda self, data: fitted.append(data) or fit(self, data))
    test = outcome(small, permutations=19, jobs=1)
    assert (test["p"], test["permutations"], test["refitted"]) == (0.05, 19, True)
    assert np.mean(test["shuffled"]) == pytest.approx(0.5, abs=0.15)
    assert len(fitted) == 2 * 20
    assert all(pd.Series(data.labels).groupby(data.units).nunique().max() == 1 for data in fitted)
    assert outcome(small, permutations=3, jobs=2)["shuffled"] == test["shuffled"][:3]


def test_a_system_that_hears_only_the_speaker_finds_no_difference(small):
    assert outcome(small, "nearest:peak=1", permutations=19)["p"] > 0.1


def test_unasked_it_runs_only_in_doubt_and_where_it_is_cheap(small, hums, monkeypatch):
    monkeypatch.setattr(permutation, "_REFITS", (4, 2))
    monkeypatch.setattr(toys.Nearest, "fits_quickly", False)
    assert outcome(small) is None
    monkeypatch.setattr(toys.Nearest, "fits_quickly", True)
    assert outcome(small)["permutations"] == 4
    assert outcome(small, permutations=0) is None
    monkeypatch.setattr(permutation, "_WINDOW_BUDGET", 3 * len(small))
    assert outcome(small)["permutations"] == 2
    monkeypatch.setattr(permutation, "_FEW_UNITS", 9)
    assert outcome(small) is None
