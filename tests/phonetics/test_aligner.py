from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from isogloss import Audio, Corpus, using
from isogloss.corpus import decoding
from isogloss.phonetics.aligner import Aligner, adaptation
from isogloss.runtime.errors import RowError


@pytest.fixture(scope="module")
def english():
    return Aligner.create("en")


@pytest.fixture(scope="module")
def rows(data):
    return list(Corpus.read(data / "corpora/librispeech/manifest.csv", where="split=test").segments[::10])


def word_times(found):
    return np.array([(word.start, word.end) for word in found.words])


def test_word_edges_are_near_a_phoneticians(data, english):
    sentences = Corpus.read(data / "corpora/emu-ae/manifest.csv").segments
    truth = pd.read_csv(data / "corpora/emu-ae/alignments.csv").dropna().query("tier == 'words' and label != '*'")
    found = np.concatenate([word_times(found) for found in english.align_all(sentences)])
    assert np.abs(found - truth[["start", "end"]].to_numpy()).mean() < 0.0176


def test_phones_of_an_unheard_language_keep_their_own_labels(data):
    words = Corpus.read(data / "corpora/voxangeles/manifest.csv", where="speaker=eus").segments
    truth = pd.read_csv(data / "corpora/voxangeles/alignments.csv").dropna().query("tier == 'phones'")
    aligned = Aligner.create("ipa").align_all(words)
    assert [phone.label for phone in aligned[6].phones] == list("paiʃaja")
    errors = [
        abs(phone.start - start)
        for word, found in zip(words, aligned, strict=True)
        for phone, start in zip(found.phones[1:], truth[truth["path"] == word.name]["start"][1:], strict=False)
    ]
    assert np.mean(errors) < 0.025


def test_a_wrong_transcript_a_wrong_word_and_silence_stand_out(english, rows):
    audio, words = decoding.load(rows[0]), rows[0].text.split()
    assert not english.align(audio, rows[0].text).suspect
    assert english.align(audio, " ".join(reversed(words))).suspect
    assert english.align(audio, " ".join(words[:3])).suspect
    assert english.align(Audio(audio.samples * 0, audio.rate), rows[0].text).suspect
    longest = int(np.argmax([len(word) for word in words]))
    altered = english.align(audio, " ".join([*words[:longest], "zoology", *words[longest + 1 :]]))
    assert min(altered.words, key=lambda word: word.confidence).text == "zoology"


def test_the_cache_the_jobs_and_the_other_rows_change_nothing(english, rows):
    with using(2):
        fresh = english.align_all([replace(rows[0], end=0.5), replace(rows[0], text=None), rows[1]])
    assert "too short" in str(fresh[0])
    assert "no transcript" in str(fresh[1])
    assert fresh[2] == english.align_all(rows[1:2])[0] == english.align(decoding.load(rows[1]), rows[1].text)


def test_a_long_recording_survives_speech_without_text_and_text_without_speech(english, rows):
    heard = [decoding.load(row).resampled(16_000) for row in rows]
    starts = np.cumsum([0, *(audio.duration for audio in heard)])
    whole = Audio(np.concatenate([audio.samples for audio in heard]), 16_000)
    unspoken = "nobody ever uttered these particular sentences " * 60
    kept = [0, 1, 2, *range(6, len(rows))]
    found = english.align(whole, " ".join(rows[at].text + f" {unspoken}" * (at == 9) for at in kept))
    assert whole.duration > 120
    assert list(found.missing.values()).count("uttered") == 60
    expected = np.concatenate([starts[at] + word_times(english.align_all([rows[at]])[0]) for at in kept])
    assert np.mean(np.abs(expected[:, None] - word_times(found)).max(axis=2).min(axis=1) < 0.1) > 0.9
    with pytest.raises(RowError, match="too short"):
        english.align(whole, unspoken * 5)


def test_adaptation_needs_enough_speech_and_then_only_refines(english, rows, monkeypatch):
    first = english.align_all(rows)
    assert english.adapted(rows, first) is None
    monkeypatch.setattr(adaptation, "LEAST_SPEECH", 60)
    second = english.adapted(rows, first).align_all(rows[:3])
    moves = np.concatenate([np.abs(word_times(a) - word_times(b)) for a, b in zip(first, second, strict=False)])
    assert 0.001 < moves.mean() < 0.02
