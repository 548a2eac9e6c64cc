from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from isogloss import Audio, Corpus, IsoglossError
from isogloss.corpus import decoding
from isogloss.engines.hmm import viterbi
from isogloss.features.augment import telephone
from isogloss.phonetics import arpabet
from isogloss.phonetics import recogniser as package
from isogloss.phonetics.recogniser import SHIPPED, Recogniser
from isogloss.phonetics.recogniser.context import contexts
from isogloss.phonetics.recogniser.errors import classify, edit_distance
from isogloss.phonetics.recogniser.grammar import count_trigrams, trigram_graph
from isogloss.phonetics.recogniser.inventory import Inventory
from isogloss.phonetics.recogniser.spectra import spectra_of
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.errors import RowError
from isogloss.runtime.modelfile import write_model


@pytest.fixture(scope="module")
def speech(data):
    rows = Corpus.read(data / "corpora/librispeech/manifest.csv", where="split=test").segments[::30]
    return [(decoding.load(row).resampled(16_000), row.text) for row in rows]


def test_contexts_are_windowed_cosine_transforms_of_310_ms():
    spectra = np.random.default_rng(0).normal(size=(100, 32)).astype(np.float32)
    left, right = contexts(spectra, 0, 100)[16].reshape(2, -1, 32)  # Step 16 is centred on frame 49.
    window = np.hamming(31)[:16, None]
    assert left == pytest.approx(dct(spectra[34:50] * window, axis=0)[: len(left)] / 2, abs=1e-4)
    assert right == pytest.approx(dct(spectra[64:48:-1] * window, axis=0)[: len(right)] / 2, abs=1e-4)


@given(*[st.lists(st.sampled_from(["a", "aɪ", "tʃ"]), max_size=5)] * 2)
def test_edit_distance_follows_its_definition(said, heard):
    def recursive(one, other):
        if not one or not other:
            return len(one) + len(other)
        swap = recursive(one[1:], other[1:]) + (one[0] != other[0])
        return min(swap, recursive(one[1:], other) + 1, recursive(one, other[1:]) + 1)

    assert edit_distance(said, heard) == recursive(said, heard)


def test_classification_pools_a_phones_states_and_never_answers_silence():
    posteriors = [[0.4, 0, 0, 0.1, 0.1, 0.15, 0.25, 0, 0]] * 2 + [[0, 0, 0, 0.1, 0, 0, 0, 0, 0.9]]
    assert classify(np.log(np.add(posteriors, 1e-9)), np.array([0, 2]), np.array([2, 3])).tolist() == [1, 2]


def test_unknown_phones_borrow_the_states_of_the_nearest():
    inventory = Inventory.commonest(Counter({"a": 9, "i": 9, "t": 9, "m": 9, "tʃ": 9, "ɱ": 1}), least=2, most=9)
    a, i, m, t, tsh = (list(inventory.unit(phone)) for phone in ("a", "i", "m", "t", "tʃ"))
    assert inventory.phones == ("", "a", "i", "m", "t", "tʃ")
    assert [list(inventory.unit(phone)) for phone in ("ɱ", "t̪ʰ", "aː", "tʃʲ")] == [m, t, a, tsh]
    assert list(inventory.unit("aɪ")) == [a[0], a[1], i[2]]


def test_the_trigram_is_a_distribution_and_looks_two_phones_back():
    strings = [np.array([1, 3, 1, 0]), np.array([2, 3, 2, 0])] * 5
    graph, phones = trigram_graph(count_trigrams(strings), 4, weight=1.0, bonus=0.0)
    timed = graph.timed(np.full(12, 0.5))
    assert np.bincount(timed.sources, np.exp(timed.weights)) == pytest.approx(1)
    for first in (1, 2):
        heard = np.array([np.eye(4)[first], np.eye(4)[3], [0, 1, 1, 0]])
        scores = np.kron(50 * heard, np.eye(3))
        assert phones[viterbi(timed, scores).visits()[0]].tolist() == [first, 3, first]


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_recognisers_are_small_and_hear_nothing_in_silence(name):
    assert (Path(package.__file__).parent / "shipped" / f"{name}.recogniser").stat().st_size < 5_000_000
    assert Recogniser.load(name).decode(Audio(np.zeros(16_000, np.float32), 16_000)) == []


@pytest.mark.parametrize(("line", "most"), [(lambda audio, _: audio, 0.35), (telephone, 0.4)])
def test_english_is_recognised_in_either_band(speech, line, most):
    english, pronouncer = Recogniser.load("en"), Pronouncer.create("en")
    said = [list(map(arpabet.fold, pronouncer.phones(text))) for _, text in speech]
    heard = [[arpabet.fold(phone.label) for phone in english.decode(line(audio, None))] for audio, _ in speech]
    assert sum(map(edit_distance, said, heard)) / sum(map(len, said)) < most


def test_the_level_does_not_matter(speech):
    audio = speech[0][0]
    assert spectra_of(Audio(audio.samples / 1024, audio.rate)) == pytest.approx(spectra_of(audio), abs=0.02)


def test_a_lattice_of_several_blocks_has_one_phone_at_every_moment(speech):
    audio = Audio(np.concatenate([audio.samples for audio, _ in speech]), 16_000)
    lattice, frames = Recogniser.load("en").lattice(audio), len(audio.samples) // 160
    flow = np.bincount(lattice.starts, lattice.posteriors, frames + 1) - np.bincount(lattice.ends, lattice.posteriors)
    assert audio.duration > 30
    assert np.cumsum(flow)[:-1] == pytest.approx(1, abs=1e-3)


def test_what_cannot_be_used_is_refused_in_a_sentence(tmp_path):
    with pytest.raises(RowError, match="shorter than one phone"):
        Recogniser.load("en").decode(Audio(np.ones(400, np.float32), 16_000))
    with pytest.raises(IsoglossError, match="give en, ru, multi"):
        Recogniser.load("english")
    state = Recogniser.load("en").state()
    write_model(tmp_path / "odd", "phone recogniser", state | {"phones": state["phones"][:-1]})
    with pytest.raises(IsoglossError, match="damaged"):
        Recogniser.load(tmp_path / "odd")
