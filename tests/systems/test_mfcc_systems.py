from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import read_model, write_model
from isogloss.systems.protocol import LabelledExcerpts
from isogloss.systems.spec import read_specs

RATE = 16_000


def make(spec):
    ((recipe,),) = read_specs([spec], "accent").values()
    return recipe.make()


def voice(label, seed, seconds=2.0):
    """A buzz with a pulsing whistle, whose tempo and pitch give its class."""
    random, times = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    buzz = lfilter([1], [1, -0.9], (times * random.uniform(100, 110)) % 1 - 0.5 + random.normal(0, 0.05, len(times)))
    pulses = 1 + np.sin(2 * np.pi * (2, 4, 8)[label] * times + seed)
    whistle = 2 * pulses**2 * np.sin(2 * np.pi * (600, 1400, 2600)[label] * times)
    audio = Audio((0.01 * (buzz + whistle)).astype(np.float32), RATE)
    return Excerpt(Segment(Path("buzz"), "buzz"), ((0.0, seconds),), audio=audio)


@pytest.fixture(scope="module")
def voices():
    labels = np.arange(24) % 3
    excerpts = [voice(label, seed) for seed, label in enumerate(labels)]
    data = LabelledExcerpts(excerpts, labels, np.arange(24), ["slow", "middling", "fast"])
    return data.take(data.units < 18), data.take(data.units >= 18)


@pytest.mark.parametrize(
    "spec",
    [
        "mfcc-svm:length=100,jitter=true,mask=true",
        "mfcc-svm:length=100,frames=lpc+subband+fbank,summary=moments,deltas=1",
        "mfcc-boost:length=100,trees=20,summary=moments,share=0.3",
        "mfcc-mlp:length=100,epochs=8,batch=8",
        "mfcc-cnn:length=170,epochs=12,batch=12,dropout=0",
        "mfcc-lstm:length=100,epochs=10,batch=8,units=16,rate=0.01",
        "mfcc-tcn:length=100,epochs=10,batch=8,channels=16,rate=0.01,mask=true,patience=5",
        "prosody",
    ],
)
def test_a_system_learns_three_classes_and_survives_its_file(spec, voices, tmp_path):
    training, test = voices
    system, restored = make(spec), make(spec)
    system.fit(training)
    scores = system.score(test.excerpts)
    np.testing.assert_array_equal(scores.argmax(axis=1), test.labels)
    write_model(tmp_path / "model", "system", system.state())
    read_model(tmp_path / "model", "system", restored.restore)
    np.testing.assert_allclose(restored.score(test.excerpts[::-1][:2]), scores[::-1][:2], atol=1e-6)
    assert np.isfinite(restored.score([voice(0, 0, seconds=0.02)])).all()


def test_the_cnn_is_the_papers(voices):
    training = voices[0].take(voices[0].labels < 2)
    system = make("mfcc-cnn:epochs=1")
    system.fit(LabelledExcerpts(training.excerpts, training.labels, training.units, ["a", "b"]))
    sizes = [sum(array.size for array in layer.values()) for layer in system.state()["weights"]]
    assert list(filter(None, sizes)) == [5120, 49_280, 24_640, 12_352, 4128, 33]
    assert sum(sizes) == 95_553


def test_the_papers_pieces_whatever_the_length():
    pieces = make("mfcc-cnn:pieces=20,silence=0.04").cut([voice(0, 0, 0.5), voice(0, 0, 3)])
    assert pieces[np.arange(len(pieces))].shape == (40, 300, 13)
    np.testing.assert_array_equal(pieces.starts, 300 * np.arange(40))


@pytest.mark.parametrize("options", ["length=70", "length=300", "length=50,pieces=3"])
def test_evidence_averages_to_the_score_and_skips_pauses(voices, options):
    system = make(f"mfcc-svm:summary=moments,{options}")
    system.fit(voices[0])
    whole = voice(1, 99)
    excerpt = Excerpt(whole.segment, ((0.1, 0.8), (1.2, 2.0)), audio=whole.audio)
    times, evidence = system.evidence(excerpt)
    np.testing.assert_allclose(evidence.mean(axis=0), system.score([excerpt])[0], atol=1e-6)
    assert (((times > 0.1) & (times < 0.8)) | ((times > 1.2) & (times < 2))).all()


@pytest.mark.parametrize(
    "spec",
    [
        "mfcc-svm:frames=plp",
        "mfcc-svm:deltas=-1",
        "mfcc-svm:C=0",
        "mfcc-boost:depth=50",
        "mfcc-cnn:length=100",
        "mfcc-cnn:epochs=0",
        "mfcc-mlp:units=0",
        "mfcc-tcn:blocks=99",
        "mfcc-lstm:dropout=1",
        "mfcc-lstm:augment=echo",
        "prosody:C=-1",
    ],
)
def test_a_bad_option_is_refused_before_any_audio_is_read(spec):
    with pytest.raises(IsoglossError):
        make(spec)
