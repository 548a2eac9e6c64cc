from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from isogloss.corpus.segment import Segment
from isogloss.phonetics.alignment import Alignment, TimedPhone, TimedWord
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.phonetics.vowels import lobanov, measure_vowels
from isogloss.runtime.errors import RowError


def aligned(*symbols, confidence=1.0):
    pronunciation = Pronunciation.from_symbols(symbols)
    phones = tuple(
        TimedPhone(label, 0.5 + index / 5, 0.6 + index / 4) for index, label in enumerate(pronunciation.phones)
    )
    return Alignment((TimedWord("word", 0.5, phones[-1].end, confidence, pronunciation, phones),), confidence)


def test_lobanov_worked_by_hand():
    vowels = pd.DataFrame({"vowel": list("iau"), "f1": [300, 700, 500], "f2": [1, 1, 1], "f3": np.nan, "duration": 0.1})
    assert lobanov(vowels)["f1"].tolist() == [-1, 1, 0]
    assert lobanov(vowels)[["f2", "f3", "duration"]].isna().all(axis=None)
    assert lobanov(vowels.assign(vowel="a"))["f1"].isna().all()


def test_a_speakers_rows_are_normalised_together_and_failures_keep_their_place(data):
    man = Segment(data / "corpora/saa/audio/saa0012.opus", "man", end=3, speaker="man")
    woman = Segment(data / "corpora/saa/audio/saa0013.opus", "woman", start=0.5, end=4, speaker="woman")
    missing = replace(man, path=data / "missing.wav")
    segments = [man, missing, woman, replace(man, start=2, end=5), man, man, man]
    said = aligned("i", "t", "ˈ", "a", "u")
    alignments = [said, said, said, aligned("o"), aligned("t"), aligned("a", confidence=0), RowError("no text")]
    first, lost, other, second, *refused = measure_vowels(segments, alignments)
    assert first[["vowel", "stress"]].to_numpy().tolist() == [["i", 0], ["a", 1], ["u", 0]]
    assert first.iloc[0][["time", "duration"]].tolist() == pytest.approx([0.55, 0.1])
    together = pd.concat([first, second])["f1_lobanov"]
    assert [together.mean(), together.std(), other["f1_lobanov"].mean()] == pytest.approx([0, 1, 0])
    assert (first["ceiling"][0], other["ceiling"][0]) == (4000, 3850)
    assert all(isinstance(result, RowError) for result in (lost, *refused))
