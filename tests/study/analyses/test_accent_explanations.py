"""Faithfulness, on real voices in which one class's "stella" is muffled. Word times are the archive's."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import isogloss
from benchmarks.accent_faithfulness import archive_words, plant, removal_costs
from isogloss.api.explain import explain
from isogloss.corpus.textgrid import read_textgrid
from isogloss.engines.network import Epoch
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment, TimedPhone, TimedWord
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.runtime.errors import RowError
from isogloss.study.analyses import curves
from isogloss.study.transcripts import looks_english

VOWELS = {"please": "i", "call": "ɔ", "stella": "ɛ", "ask": "æ", "these": "i", "spoons": "u", "peas": "i"}


@pytest.fixture(scope="module")
def timed(data):
    return archive_words(data / "corpora" / "saa")


@pytest.fixture(scope="module")
def corpus(data, timed, tmp_path_factory):
    """The corpus, with an aligner that returns the archive's words, each with one phone in its middle."""

    def word(start, end, text):
        phone = TimedPhone(VOWELS.get(text, "t"), start + 0.35 * (end - start), start + 0.75 * (end - start))
        return TimedWord(text, start, end, 1.0, Pronunciation.from_symbols([phone.label]), (phone,))

    class ArchiveAligner:
        def align_all(self, segments):
            tables = (timed[row.speaker].head(len(row.text.split()))[["start", "end", "label"]] for row in segments)
            return [Alignment(tuple(word(*values) for values in table.to_numpy()), 1.0) for table in tables]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Aligner, "create", lambda language: ArchiveAligner())
        yield isogloss.Corpus.read(plant(data / "corpora" / "saa", "stella", 34, tmp_path_factory.mktemp("planted")))


@pytest.fixture(scope="module")
def trained(corpus):
    return isogloss.train(corpus.take(range(30)), "class", systems="mfcc-svm", permutations=0, jobs=1)


def test_the_planted_word_comes_first_with_a_true_example(trained, timed, corpus):
    first = trained.results.exhibit("words").iloc[0]
    speaker = corpus.table.set_index("path").loc[first["path"], "speaker"]
    assert first["word"] == "stella"
    assert first["low"] > 0
    assert (
        first[["start", "end"]].tolist() == timed[speaker].set_index("label").loc["stella", ["start", "end"]].tolist()
    )
    assert trained.results.exhibit("phones").iloc[0]["phone"] == "ɛ"


def test_the_vowel_chart_has_each_class_and_fleece_is_high_and_front(trained):
    chart = trained.results.exhibit("vowel-chart").set_index(["series", "text"])
    for series in ("plain", "planted"):
        assert chart.loc[(series, "i"), "x"] > chart.loc[(series, "ɔ"), "x"] + 1
        assert chart.loc[(series, "i"), "y"] < chart.loc[(series, "ɔ"), "y"] - 1


def test_curves_are_the_mean_and_range_of_the_folds_that_reached_an_epoch():
    histories = [[Epoch(1, 0.5, 2, 0.4), Epoch(0.5, 0.9, 3, 0.3)], [Epoch(2, 0.7)]]
    folds = [SimpleNamespace(systems={"net": SimpleNamespace(history=own.copy), "other": None}) for own in histories]
    loss, accuracy = curves.exhibits(SimpleNamespace(folds=folds))
    points = loss.data.set_index(["series", "x"])[["y", "low", "high"]]
    assert points.loc["training"].to_numpy().tolist() == [[1.5, 1, 2], [0.5, 0.5, 0.5]]
    assert accuracy.data.query("series == 'check'")["y"].tolist() == [0.4, 0.3]


def test_removing_the_top_stretches_costs_more_than_removing_random_ones(trained, corpus):
    random = np.random.default_rng(0)
    top, chance = np.transpose([removal_costs(trained.model, row, random) for row in corpus.segments[30:]])
    assert (top > chance).all()


def test_explain_writes_by_word_or_by_stretch_and_never_over_a_users_grid(trained, corpus, tmp_path):
    spoken = replace(corpus.segments[31], name="a/$^$.wav")
    part, missing = (
        replace(spoken, text=None, start=1.0, end=4.0),
        replace(spoken, path=tmp_path / "gone.wav", name="b"),
    )
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "$^$.TextGrid").write_text("mine")
    whole, some, failed = explain(trained.model, [spoken, part, missing], tmp_path)
    assert isinstance(failed, RowError)
    assert whole.best == trained.identify(spoken.path)["best"][0] != whole.rival
    assert (tmp_path / "a" / "$^$.TextGrid").read_text() == "mine"
    assert (tmp_path / "a" / "$^$.evidence.png").read_bytes().startswith(b"\x89PNG")
    by_word, by_stretch = (
        {
            tier.name: [span for span in tier.intervals if span.text]
            for tier in read_textgrid(tmp_path / "a" / name).tiers
        }
        for name in ("$^$.evidence.TextGrid", "$^$-2.evidence.TextGrid")
    )
    assert [span.text for span in by_word["words"]] == spoken.text.split()
    total = sum(float(span.text) for span in by_stretch["evidence"])
    assert total == pytest.approx(np.log(some.probability / (1 - some.probability)), abs=0.02)
    assert "words" not in by_stretch
    assert 1 <= by_stretch["evidence"][0].start < by_stretch["evidence"][-1].end <= 4


def test_only_english_is_aligned_unasked():
    assert looks_english(["Ask her to bring these things with her from the store."])
    assert not looks_english(["Het is in de winkel, of was hij er al?", "Jag har en katt.", "ma1"])
