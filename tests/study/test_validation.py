import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import isogloss
from isogloss.corpus import decoding
from isogloss.corpus.wav import write_wav
from isogloss.engines.splits import NO_FOLD
from isogloss.runtime.errors import IsoglossError
from isogloss.study.crossvalidation import plan_folds
from isogloss.study.request import Request
from isogloss.study.validation import Validation
from tests import toys


def table_of(manifest):
    table = pd.read_csv(manifest, dtype=str)
    return table.assign(path=[str(manifest.parent / path) for path in table.path])


def evaluate(corpus, systems="nearest", **options):
    return isogloss.evaluate(corpus, "pitch", systems=systems, permutations=0, **options)


def train(corpus, **options):
    return isogloss.train(corpus, "pitch", systems=options.pop("systems", "nearest"), permutations=0, **options)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=1, max_size=40), st.integers(0, 9))
def test_folds_keep_units_whole_and_train_on_every_class_they_test(rows, seed):
    labels, units = np.array(rows).T
    folds = plan_folds(labels, units, 5, seed)
    tested = folds != NO_FOLD
    assert all(len(set(folds[tested & (units == unit)])) <= 1 for unit in units)
    assert all(len(set(folds[labels == label])) > 1 for label in labels[tested])


def test_a_system_that_knows_only_voices_stays_at_chance(hums):
    assert evaluate(hums).overall.figures["balanced_accuracy"] > 0.85
    assert evaluate(hums, "nearest:peak=1").overall.figures["balanced_accuracy"] < 0.55
    leaky = evaluate(table_of(hums).drop(columns="speaker"), "nearest:peak=1", group="path")
    assert leaky.overall.figures["balanced_accuracy"] > 0.9
    assert "No speakers are named" in leaky.notes[0]


def test_shuffled_labels_give_chance_through_search_fusion_and_calibration(hums):
    table, accuracies = table_of(hums), []
    for seed in range(1, 7):  # Seed 0 dealt out the voices.
        shuffled = table.assign(pitch=np.random.default_rng(seed).permutation(table.pitch[::3]).repeat(3))
        figures = evaluate(shuffled, ["nearest:peak=0|1", "nearest:peak=1"]).overall.figures
        accuracies.append(figures["balanced_accuracy"])
    assert np.mean(accuracies) == pytest.approx(1 / 3, abs=0.1)


def test_augmented_copies_reach_training_only(hums):
    for fold in Validation.run(isogloss.Corpus.read(hums), Request("pitch", ["nearest:augment=true"])).folds:
        heard = fold.systems["nearest:augment=true"].heard
        assert sum(bool(excerpt.view.steps) for excerpt in heard) == len(heard) / 2
        assert fold.test.is_original.all()
        assert not {one.segment.speaker for one in heard} & {one.segment.speaker for one in fold.test.excerpts}


def test_the_search_finds_the_useful_option_in_every_fold(hums):
    options = evaluate(hums, "nearest:peak=1|0").settings["options"]["nearest:peak=1|0"]
    assert [chosen["peak"] for chosen in options] == [0] * 5


def test_scores_do_not_depend_on_jobs_or_the_cache(hums, monkeypatch, tmp_path):
    warm = evaluate(hums, jobs=1).overall.log_likelihoods
    monkeypatch.setenv("ISOGLOSS_CACHE", str(tmp_path))
    assert (evaluate(hums, jobs=2).overall.log_likelihoods == warm).all()


def test_a_second_system_on_the_same_features_decodes_nothing(hums, monkeypatch):
    evaluate(hums)
    monkeypatch.setattr(decoding, "open_recording", lambda path: pytest.fail(f"{path} was decoded"))
    assert len(evaluate(hums, "nearest:peak=1").labels) == 108


def test_without_speakers_or_a_group_it_stops_and_explains(hums):
    with pytest.raises(IsoglossError, match="--group path"):
        evaluate(table_of(hums).drop(columns="speaker"))
    with pytest.raises(IsoglossError, match="--group text"):
        evaluate(table_of(hums).assign(speaker="only"))


def test_a_group_joins_speakers(hums):
    table = table_of(hums).assign(tape=lambda rows: rows.speaker.str.extract(r"(\d+)"))
    results = evaluate(table, group="tape")
    assert (pd.Series(results.folds).groupby(table.tape).nunique() == 1).all()
    with pytest.raises(IsoglossError, match="share no take"):
        evaluate(table, group="take")


def test_few_units_give_fewer_folds_and_each_units_figure(hums):
    summary = evaluate(hums, where="speaker=low0,low1,high0,high1").to_json()
    assert summary["split"]["folds"] == 4
    assert summary["overall"]["intervals"] == {}
    assert len(summary["overall"]["by_unit"]) == 4


def test_a_class_with_one_speaker_is_learned_but_never_counted(hums):
    table = table_of(hums)
    classifier = train(table[(table.pitch != "mid") | (table.speaker == "mid0")])
    assert classifier.classes == ["high", "low", "mid"]
    assert list(classifier.results.overall.classes) == ["high", "low"]
    assert "mid" in classifier.results.notes[0]
    assert list(classifier.identify(table.path[table.speaker == "mid0"].tolist()).best) == ["mid"] * 3


def test_no_row_vanishes(hums, tmp_path):
    write_wav(tmp_path / "silent.wav", isogloss.Audio(np.zeros(4000, "f4"), 8000))
    table = table_of(hums)
    table.loc[0, "path"], table.loc[1, "path"] = str(tmp_path / "gone.wav"), str(tmp_path / "silent.wav")
    table.loc[2, "pitch"], table.loc[3, "speaker"], table.loc[4, "pitch"] = "", "", "HIGH"
    results = evaluate(table)
    assert sorted(results.skipped.reason) == ["file not found", "has no label", "has no speaker", "no speech"]
    assert sorted(results.scores().path) == sorted(table.path)
    assert (results.failures, list(results.overall.classes)) == (1, ["high", "low", "mid"])


def test_a_saved_model_gives_the_same_answers_and_knows_what_it_heard(hums, tmp_path):
    trained = train(hums, systems=["nearest", "nearest:peak=1"], output=tmp_path / "model")
    loaded = isogloss.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.identify(hums), trained.identify(hums))
    assert set(loaded.identify(toys.hum(300)).votes[0]) == {"nearest", "nearest:peak=1"}
    assert "108 of these 108 rows" in evaluate(hums, (), model=loaded).notes[0]


def test_background_rows_teach_unknown(hums):
    table = table_of(hums)
    known, other = table[table.pitch != "high"], table[table.pitch == "high"]
    classifier = train(known, background=other)
    assert classifier.classes == ["low", "mid"]
    assert list(classifier.identify([toys.hum(720), toys.hum(300)]).label) == ["unknown", "low"]
    open_set = evaluate(table, (), model=classifier).to_json()["overall"]["open_set"]
    assert open_set["unseen_rows"] == 36
    assert open_set["unseen_called_unknown"] > 0.9


def test_dialects_are_scored_within_their_language(hums):
    table = table_of(hums)
    table = table.assign(kind=table.pitch.replace("high", ""), pitch=table.pitch.replace("mid", "low"))
    dialects = evaluate(table, dialect="kind").to_json()["dialects"]
    assert (dialects["languages"]["rows"], dialects["within"]["low"]["rows"]) == (108, 72)
    assert dialects["within"]["low"]["balanced_accuracy"] > 0.85
