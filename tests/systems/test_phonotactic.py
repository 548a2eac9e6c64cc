"""The phonotactic systems, on two made-up languages that eSpeak NG speaks."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import isogloss
from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.engines.lattice_counts import count_trigrams, single_path
from isogloss.engines.ngram import decode
from isogloss.engines.ngram_arpa import parse_arpa
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics import espeak, recogniser
from isogloss.phonetics.phonotactics import Tokeniser
from isogloss.phonetics.phonotactics.adaptation import adapt_spectra, certainty
from isogloss.phonetics.recogniser.spectra import spectra_of, warp_matrix
from isogloss.runtime.errors import IsoglossError
from isogloss.systems.pprlm import Pprlm
from tests.corpus.media import encode

SYLLABLES = {"../hiss": ["see", "shee", "sis", "chee"], "hum": ["mah", "nah", "mon", "lah"]}
SYSTEMS = ["prlm:counts=string,recogniser=en", "phone-svm:recognisers=en", "phone-tree:recognisers=en,trees=1"]


def speak(language, voice, seed):
    words = np.random.default_rng(seed).choice(SYLLABLES[language], 7)
    return espeak.synthesise(" ".join(words), f"en-us+{voice}").resampled(16_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("made-up"), []
    for number in range(16):
        language = list(SYLLABLES)[number % 2]
        encode(folder / f"{number}.wav", speak(language, f"m{number // 2 + 1}", number).samples, "pcm_s16le")
        rows.append({"path": f"{number}.wav", "speaker": number, "language": language})
    pd.DataFrame(rows).to_csv(folder / "manifest.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def trained(folder):
    """A model of every system. Its `pprlm` has a user's recogniser, whose file is gone."""
    own = shutil.copy(Path(recogniser.__file__).parent / "shipped" / "multi.recogniser", folder / "mine.recogniser")
    model = isogloss.train(
        folder / "manifest.csv", "language", systems=[*SYSTEMS, f"pprlm:recognisers=en+{own}"], folds=2, jobs=1
    )
    model.save(folder / "model")
    Path(own).unlink()
    return model


def in_memory(audio):
    return Excerpt(Segment(Path(), "sound"), audio=audio)


def test_every_system_tells_the_languages_apart(trained):
    assert [trials.figures["accuracy"] for trials in trained.results.systems.values()] == [1, 1, 1, 1]


def test_a_saved_model_carries_its_recognisers_and_scores_the_same(trained, folder):
    excerpt = in_memory(speak("hum", "f2", 99))
    loaded = list(isogloss.load(folder / "model").model.systems.values())
    assert loaded[-1].recognisers == "en+mine"
    for before, after in zip(trained.model.systems.values(), loaded, strict=True):
        np.testing.assert_array_equal(before.score([excerpt]), after.score([excerpt]))


def test_the_evidence_averages_to_the_score_and_changes_sides_with_the_language(trained):
    hiss, hum = (speak(language, "m3", 98) for language in SYLLABLES)
    excerpt = in_memory(Audio(np.concatenate([hiss.samples, hum.samples]), hum.rate))
    for system in trained.model.systems.values():
        times, evidence = system.evidence(excerpt)
        np.testing.assert_allclose(evidence.mean(axis=0), system.score([excerpt])[0], atol=1e-4)
        assert evidence[times < hiss.duration, 0].mean() > 0 > evidence[times > hiss.duration, 0].mean()


@pytest.mark.parametrize("phones", [[], [0], [1], [2, 2, 2, 2]])
def test_no_phones_one_phone_and_unseen_phones_get_finite_scores(trained, monkeypatch, phones):
    path = single_path(np.array(phones, int))
    monkeypatch.setattr(Tokeniser, "trigrams", lambda self, _: count_trigrams(path, self.size))
    for system in trained.model.systems.values():
        scores = system.score([None])
        assert scores.shape == (1, 2)
        assert np.isfinite(scores).all()


@pytest.mark.parametrize("samples", [0, 100, 16_000])
def test_silence_of_any_length_gets_finite_scores(trained, samples):
    for system in trained.model.systems.values():
        assert np.isfinite(system.score([in_memory(Audio(np.zeros(samples, np.float32), 16_000))])).all()


def test_each_recording_is_decoded_once_for_all_systems():
    features = [system.features()[0].key for system in (Pprlm(), Pprlm(counts="string", anti=False))]
    assert features[0] == features[1] != Pprlm(adapt=True).features()[0].key


def test_the_sequences_that_favour_a_class_are_its_own(trained):
    table = trained.results.exhibit("phone-sequences")
    hissing = table["sequence"].str.contains("[szʃʒiɪ]").groupby(table["class"]).mean()
    assert hissing["../hiss"] > 0.7 > 0.3 > hissing["hum"]
    places = trained.results.exhibit("phone-sequence-places")
    assert (places["path"].str.removesuffix(".wav").astype(int) % 2 == (places["class"] == "hum")).all()


def test_sequences_are_timed_in_the_recording_and_failures_get_a_row(trained, folder):
    speech = speak("hum", "m2", 97)
    encode(folder / "late.wav", np.pad(speech.samples, (3 * speech.rate, 0)), "pcm_s16le")
    (folder / "late.csv").write_text("path,start,end\nlate.wav,1,\nmissing.wav,,\n")
    table = isogloss.phone_sequences(trained, folder / "late.csv", most=4, jobs=1)
    found, failed = table[table["error"] == ""], table[table["error"] != ""]
    assert found["best"].tolist() == ["hum"] * 4
    assert ((found["start"] > 2.8) & (found["start"] < found["end"]) & (found["end"] < 3.1 + speech.duration)).all()
    assert failed["path"].tolist() == ["missing.wav"]


def test_arpa_files_hold_the_models_and_stay_in_their_folder(trained, folder, tmp_path):
    table = isogloss.export_arpa(folder / "model", tmp_path / "out")
    assert set(tmp_path.rglob("*.arpa")) == {tmp_path / "out" / name for name in table["file"]}
    assert len(table) == 3 * 2 * 2
    tokeniser, ngrams, _ = next(trained.model.systems[SYSTEMS[0]].language_models())
    read, phones = parse_arpa((tmp_path / "out/prlm/en/hum.arpa").read_text(encoding="utf-8"), "hum")
    assert phones == tokeniser.recogniser.phones
    grams = decode(np.arange(0, read.size**3, 7), read.size, 3)
    np.testing.assert_allclose(read.log_probabilities(grams), ngrams.models.log_probabilities(grams)[:, 1], atol=1e-4)


def test_a_model_without_ngrams_is_not_exported(trained, tmp_path):
    others = replace(trained.model, systems={SYSTEMS[1]: trained.model.systems[SYSTEMS[1]]})
    with pytest.raises(IsoglossError, match="no n-gram models"):
        isogloss.export_arpa(replace(trained, model=others), tmp_path)


def test_a_recogniser_counts_once_and_must_exist():
    assert len(Pprlm(recognisers="en+ru+en").features()) == 2
    with pytest.raises(IsoglossError, match="no recogniser hu"):
        Pprlm(recognisers="en+hu").features()


def test_adaptation_undoes_much_of_a_changed_voice_and_channel(data):
    from isogloss.corpus import decoding

    english = recogniser.Recogniser.load("en")
    path = data / "corpora/emu-ae" / pd.read_csv(data / "corpora/emu-ae/manifest.csv")["path"][0]
    clean = spectra_of(decoding.load(Segment(path, path.name))).astype(np.float32)
    changed = (clean @ warp_matrix(1.25) + np.linspace(1, -1, clean.shape[1])).astype(np.float32)
    adapted = adapt_spectra(changed, english)
    assert certainty(adapted, english) > certainty(changed, english)
    heard = [english.log_posteriors(spectra).argmax(axis=1) // 3 for spectra in (clean, changed, adapted)]
    assert np.mean(heard[2] == heard[0]) > np.mean(heard[1] == heard[0]) + 0.05
