import numpy as np
import pandas as pd
import pytest
from scipy import stats

from isogloss.study.policy import Policy
from isogloss.study.results import Condition
from isogloss.study.statistics.breakdown import Breakdown, column_groups, in_ranges
from isogloss.study.statistics.speakers import decide_speakers
from tests.studies import random_study, results_of, trials_of


def test_a_speaker_is_decided_by_the_mean_and_not_by_a_vote():
    gaps = np.array([-1, -1, 5, 2, 3, 3, 1])
    trials = trials_of([0, 0, 0, 1, 0, 1, -1], list("aaabccd"), np.column_stack([gaps, 0 * gaps]))
    results = results_of({None: Condition(trials, {"one": trials})})
    decided = results.extras["speaker_decisions"]
    assert decided["decisions"] == [
        {"speaker": "a", "truth": "c0", "best": "c0", "probability": pytest.approx(1 / (1 + np.exp(-1)))},
        {"speaker": "b", "truth": "c1", "best": "c0", "probability": pytest.approx(1 / (1 + np.exp(-2)))},
    ]
    assert decided["interval"] == pytest.approx(tuple(stats.binomtest(1, 2).proportion_ci()))
    assert decide_speakers(results, Policy(priors={"c1": 5}))["best"].tolist() == ["c1", "c0"]


def test_breakdown_agrees_with_the_rows_and_with_the_overall_interval():
    trials = random_study(["a", "b"], 30, 300, strength=1).overall
    breakdown = Breakdown(trials)
    is_few = np.isin(trials.units, ["s0", "s1", "s2"])
    table = breakdown.by(pd.Categorical(np.where(is_few, "few", "many")))
    assert table["units"].tolist() == [3, 27]
    assert table["accuracy"].tolist() == [trials.right[is_few].mean(), trials.right[~is_few].mean()]
    assert table["low"].isna().tolist() == [True, False]
    whole = breakdown.by(pd.Categorical(["all"] * 300)).iloc[0]
    assert (whole["low"], whole["high"]) == pytest.approx(trials.intervals["accuracy"])
    assert whole["balanced_accuracy"] == pytest.approx(trials.figures["balanced_accuracy"])


def test_ranges_keep_equal_numbers_together():
    assert list(in_ranges(pd.Series([1, 1, 1, 1, 1, 1, 1, 2.5, 3, 9, np.nan]))) == [
        *["1"] * 7,
        "2.5",
        *["3 to 9"] * 2,
        "(empty)",
    ]


def test_columns_become_groups_unless_constant_or_identifiers():
    rows = np.arange(100)
    columns = {
        "age": rows,
        "take": np.array(["10", "007", "9", ""])[rows % 4],
        "word": [f"w{row % 50}" for row in rows],
        "id": [f"x{row}" for row in rows],
        "room": "lab",
    }
    groups = column_groups(random_study(["a", "b"], 10, 100, columns=columns))
    assert list(groups) == ["age", "take", "word"]
    assert list(groups["age"].categories) == ["0 to 19", "20 to 39", "40 to 59", "60 to 79", "80 to 99"]
    assert list(groups["take"].remove_unused_categories().categories) == ["007", "9", "10", "(empty)"]
    assert (groups["word"] == "(all others)").sum() == 20
