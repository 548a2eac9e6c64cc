from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.segment import Segment
from isogloss.corpus.textgrid import write_textgrid
from isogloss.phonetics import arpabet, espeak
from isogloss.phonetics.sidecar import transcript_of
from isogloss.phonetics.transcript import Pronouncer, tokenise
from isogloss.runtime.errors import IsoglossError, RowError


def test_punctuation_and_comments_are_not_words():
    text = "“It’s 3.5%,” she said… [laughs] ((coughs)) <noise> well-known—yes."
    assert tokenise(text) == ["It's", "3.5", "%", "she", "said", "well-known", "yes"]


def test_the_lexicon_comes_first_and_guesses_are_listed(tmp_path):
    (tmp_path / "words.dict").write_text("tomato T AH0 M AA1 T OW0\n'em AH0 M\n")
    pronouncer = Pronouncer.create("en", tmp_path / "words.dict")
    words = pronouncer.words("'TOMATO-Soup' 'em")
    assert [word.text for word in words] == ["TOMATO", "Soup", "'em"]
    assert " ".join(pronouncer.phones("tomato soup")) == "t ə m ɑ t oʊ s u p"
    assert list(pronouncer.guessed) == ["soup"]


def test_english_guesses_use_cmudicts_phones():
    phones = Pronouncer("en").phones("The general's butter, a button, forty fiery birds and usual roses")
    assert set(phones) <= {*arpabet.PHONES_39, "ʌ", "ɝ"}


def test_numbers_and_years_are_read_out():
    say = Pronouncer("en").phones
    assert say("21") == say("twenty one")
    assert say("1984") == say("nineteen eighty four")


@pytest.mark.parametrize(
    ("language", "text", "phones"), [("sv-SE", "sju", "ɧ ʉ"), ("zh", "马", "m ɑ"), ("nl", "huis", "h œy s")]
)
def test_espeaks_own_names_become_ipa(language, text, phones):
    assert " ".join(Pronouncer(language).phones(text)).replace("ː", "") == phones


def test_ipa_is_taken_as_it_is():
    assert Pronouncer("ipa").phones("/ˈt͡ʃa:/ [noise] go") == ["tʃ", "aː", "ɡ", "o"]
    assert Pronouncer("ipa").phones("[pa]") == ["p", "a"]


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("en", "[silence] ...", "no words"),
        ("ipa", "Hello", "'H' is not IPA"),
        ("ja", "日本", "add it"),
        ("en", "a" * 200, "letters"),
    ],
)
def test_what_cannot_be_pronounced_fails_its_row(language, text, message):
    with pytest.raises(RowError, match=message):
        Pronouncer(language).words(text)


def test_an_unknown_language_is_refused():
    with pytest.raises(IsoglossError, match="no voice for 'xx'"):
        Pronouncer("xx")


def test_threads_may_switch_voices():
    languages = ["en", "nl", "de", "fr"] * 4
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(espeak.phonemes, ["station"] * len(languages), languages))
    assert found == [espeak.phonemes("station", language) for language in languages]


def test_variants_of_a_voice_differ_in_pitch():
    def pitch(voice):
        audio = espeak.synthesise("aaa", voice)
        lags = np.arange(audio.rate // 300, audio.rate // 70)
        return audio.rate / lags[np.argmax([audio.samples[lag:] @ audio.samples[:-lag] for lag in lags])]

    assert pitch("en+f3") > 1.4 * pitch("en+m3")


def test_transcripts_beside_the_recording(tmp_path):
    recording = tmp_path / "take.1.wav"
    with pytest.raises(RowError, match="no transcript"):
        transcript_of(Segment(recording, "a"))
    turns = (Interval(0, 1, "one"), Interval(2, 3, "two"))
    write_textgrid(tmp_path / "take.1.TextGrid", Annotation((Tier("Ann", turns),), 3))
    assert transcript_of(Segment(recording, "a")) == "one two"
    assert transcript_of(Segment(recording, "a", 1.5, 3)) == "two"
    with pytest.raises(RowError, match="part of a turn"):
        transcript_of(Segment(recording, "a", 0.5, 3))
    (tmp_path / "take.1.lab").write_text("één\n", encoding="utf-16")
    assert transcript_of(Segment(recording, "a")) == "één"
    assert transcript_of(Segment(recording, "a", text="typed")) == "typed"
