"""What a study's report says. No figure is drawn here."""

import re
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from isogloss.report.blocks import Listing, Prose, Table
from isogloss.report.chapters import study_page
from isogloss.report.formats import as_text, percent
from isogloss.report.references import cited_in
from isogloss.study.audit import Finding
from isogloss.study.results import Condition
from isogloss.study.trials import UNSEEN
from isogloss.systems.registry import SYSTEMS
from tests.studies import random_study, results_of, trials_of


def sections(results):
    return {section.title: section.blocks for section in study_page(results).sections if section.blocks}


def words(blocks):
    texts = [
        [block.text] if isinstance(block, Prose) else block.items
        for block in blocks
        if isinstance(block, Prose | Listing)
    ]
    return " ".join(" ".join(text for part in texts for text in part).split())


def cells(blocks, name):
    (table,) = (block for block in blocks if isinstance(block, Table) and block.name == name)
    return [[cell.text for cell in row] for row in table.rows]


def study_of(labels, speakers, best, classes):
    trials = trials_of(labels, list(speakers), 3 * np.eye(classes)[best])
    return results_of({None: Condition(trials, {"one": trials})})


def test_the_opening_gives_figure_interval_chance_and_threats():
    findings = [Finding("warning", "confound", "Duration tells."), Finding("note", "clipped", "One is clipped.")]
    results = random_study(["a", "b", "c", "d"], 40, 200, notes=["One room."], findings=findings)
    page, (low, high) = sections(results), results.overall.intervals["balanced_accuracy"]
    opening = words(page["The answer"])
    assert f"right {results.overall.figures['balanced_accuracy']:.1%} of the time" in opening
    assert f"between {low:.1%} and {high:.1%}" in opening
    assert "guessing would give 25.0%. That is more than luck explains (p = 0.001)" in opening
    assert "One room. Duration tells." in opening
    assert "clipped" not in opening
    assert cells(page["The corpus"], "findings")[1] == ["note", "One is clipped."]


def test_noise_is_not_called_a_difference_with_or_without_the_test():
    results = random_study(["a", "b"], 40, 200, strength=0.01)
    assert "Luck could explain that" in words(sections(results)["The answer"])
    untested = sections(replace(results, extras={}))
    assert "does not show that the classes differ" in words(untested["The answer"])
    assert "--permutations 199" in words(untested["Against chance"])


def test_few_speakers_get_their_own_figures_and_no_interval():
    page = sections(study_of([0, 1, 0, 1], "aabb", [0, 1, 0, 0], 2))
    assert "each one's figure: a 100.0% and b 50.0%" in words(page["The answer"])
    assert cells(page["Speakers and groups"], "by-speaker") == [["b", "2", "50.0%", ""], ["a", "2", "100.0%", ""]]
    assert "bootstrap" not in words(page["Methods"])


def test_a_model_of_many_classes_is_judged_on_those_that_occur():
    results = study_of([3, 3, 7, 7, UNSEEN], "abcde", [3, 50, 7, 7, 7], 99)
    page = sections(replace(results, settings={"model": "whisper-tiny"}))
    assert "guessing would give 50.0%" in words(page["The answer"])
    assert "chose among 99 classes, of which 2 occur" in words(page["The answer"])
    assert cells(page["Confusions"], "confusion") == [["c3", "1", "", "1"], ["c7", "", "2", ""]]
    assert cells(page["Unseen classes"], "unseen-classes") == [["unseen", "1", "0.0%", "", "c7"]]
    assert "the model whisper-tiny as it came" in words(page["Methods"])
    assert "cross-validation" not in words(page["Methods"])


def test_one_class_or_none_still_makes_a_report():
    one = sections(study_of([1, 1], "ab", [1, 0], 3))
    assert "does not show that it tells classes apart" in words(one["The answer"])
    assert "Against chance" not in one
    assert list(sections(study_of([UNSEEN] * 2, "ab", [1, 0], 3))) == ["The answer", "Unseen classes", "Methods"]


def test_every_system_appears_at_every_crop():
    results = random_study(["a", "b"], 20, 60, systems=["x", "y"], crops=[10.0, 3.0], folds=np.arange(60) % 5 + 1)
    page = sections(results)
    table = cells(page["Systems"], "systems")
    assert [row[:2] for row in table] == [[crop, name] for crop in ("10 s", "3 s") for name in ("fusion", "x", "y")]
    assert table[-1][5] == f"{results.conditions[3].systems['y'].figures['eer']:.1%}"
    assert page["Thresholds"][0].data.groupby(["crop", "system"]).ngroups == 6
    assert "At 10 s, 60 of 60 rows fell short" in words(page["The answer"])
    for phrase in ("5-fold", "first 3 and 10 s", "a guess (Holm 1979) [y]", "Holm, S. (1979)"):
        assert phrase in words(page["Methods"])


def test_every_work_that_a_system_cites_has_its_reference():
    for place in SYSTEMS.values():
        module, _, name = place.rpartition(".")
        method = getattr(import_module(f"isogloss.systems.{module}"), name).method
        assert len(cited_in(method)) == len(set(re.findall(r"\S+ \S+ \S+ (?:19|20)\d\d", f"- - {method}"))), method


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        (pd.Series([512.26, -1400.0, np.nan]), ["512", "−1400", ""]),
        (pd.Series([0.5, 1.0]), ["0.500", "1.000"]),
        (pd.Series([1e-9, 0.031], name="p"), ["<0.001", "0.031"]),
        (pd.Series([3601.25], name="start"), ["3601.25"]),
        (pd.Series(["007", None, "nan"]), ["007", "", "nan"]),
    ],
)
def test_cells(column, texts):
    assert as_text(column) == texts


def test_rounding_hides_no_errors():
    assert [percent(share) for share in (1, 0.9999, 0.0001, 0)] == ["100.0%", ">99.9%", "<0.1%", "0.0%"]
