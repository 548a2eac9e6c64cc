from dataclasses import replace

import numpy as np
import pytest

from isogloss.corpus.corpus import Corpus
from isogloss.engines.softmax import softmax
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import read_model, write_model
from isogloss.systems.contour_lstm import ContourLstm
from isogloss.systems.contour_svm import ContourSvm
from isogloss.systems.protocol import LabelledExcerpts
from tests.voices import write_tokens

SHAPES = {"fall": [3, -3], "high": [3, 3], "low": [-3, -3], "rise": [-3, 3]}


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    """Two speakers to train on, and a higher one to test on."""
    corpus = Corpus.read(write_tokens(tmp_path_factory.mktemp("tones"), SHAPES, each=10))
    labels, units = (np.unique(corpus.column(name), return_inverse=True)[1] for name in ("tone", "speaker"))
    data = LabelledExcerpts([Excerpt(segment) for segment in corpus.segments], labels, units, list(SHAPES))
    return data.take(units < 2), data.take(units == 2)


@pytest.fixture(scope="module")
def svm(split):
    return fitted(ContourSvm(), split)


def fitted(system, split):
    system.fit(split[0])
    return system


def accuracy(system, test):
    return np.mean(system.score(test.excerpts).argmax(axis=1) == test.labels)


def reloaded(system, path):
    write_model(path, "system", system.state())
    fresh = replace(system)
    read_model(path, "system", fresh.restore)
    return fresh


def test_level_tones_carry_to_a_new_voice_only_relative_to_the_speaker(svm, split):
    assert accuracy(svm, split[1]) == 1
    assert accuracy(fitted(ContourSvm(scale="token", augment=0), split), split[1]) < 0.9
    assert accuracy(fitted(ContourSvm(scale="hertz", augment=0), split), split[1]) < 0.9


def test_a_token_alone_is_sure_of_a_shape_and_not_of_a_level(svm, split):
    fall, high, low, rise = (softmax(svm.score([excerpt]))[0] for excerpt in split[1].excerpts[:4])
    assert min(fall[0], rise[3]) > 0.8
    assert max(high.max(), low.max()) < 0.85
    assert min(high[1:3].sum(), low[1:3].sum()) > 0.8


def test_a_speaker_who_said_one_tone_has_shown_no_range(svm, split):
    highs = split[1].take(split[1].labels == 1).excerpts
    assert svm.score(highs) == pytest.approx(np.vstack([svm.score([excerpt]) for excerpt in highs]), abs=1e-5)


def test_scores_depend_on_neither_order_nor_other_speakers_nor_saving(svm, split, tmp_path):
    training, test = split
    mixed = reloaded(svm, tmp_path / "svm").score([*test.excerpts[::-1], *training.excerpts])
    assert mixed[: len(test)][::-1] == pytest.approx(svm.score(test.excerpts), abs=1e-5)


def test_the_lstm_learns_the_tones_and_is_saved(split, tmp_path):
    lstm = reloaded(fitted(ContourLstm(units=12, stride=20, epochs=20, batch=16, rate=0.03), split), tmp_path / "lstm")
    assert accuracy(lstm, split[1]) > 0.9
    assert lstm.embed(split[1].excerpts).shape == (40, 12)


@pytest.mark.parametrize(
    ("kind", "option"), [(ContourSvm, {"points": 1}), (ContourSvm, {"augment": -1}), (ContourLstm, {"stride": 7})]
)
def test_bad_options_are_named(kind, option):
    with pytest.raises(IsoglossError, match=next(iter(option))):
        kind(**option)
