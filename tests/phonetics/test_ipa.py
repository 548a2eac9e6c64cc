import csv
import unicodedata
from importlib.metadata import distribution

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.phonetics import arpabet, chart, ipa, similarity
from isogloss.phonetics.pronunciation import Pronunciation

LETTERS = [*chart.VOWELS, *chart.CONSONANTS]


@pytest.mark.parametrize(
    ("typed", "phone"),
    [("g", "ɡ"), ("t͡ʃ", "tʃ"), ("t͜ʃ", "tʃ"), ("ʧ", "tʃ"), ("a:", "aː"), ("ˈáː", "aː"), ("ɛi̯", "ɛi"), ("a⁀ʊ", "aʊ")],
)
def test_spellings_of_a_phone_become_one(typed, phone):
    assert ipa.normalise(typed) == phone


@given(st.lists(st.tuples(st.sampled_from(LETTERS), st.sampled_from(["", "ː", "\u0303", "ʰ", "\u032a"])), max_size=6))
def test_splitting_undoes_joining_in_either_unicode_form(parts):
    phones = [ipa.normalise(letter + mark) for letter, mark in parts]
    for form in ("NFC", "NFD"):
        assert ipa.split(unicodedata.normalize(form, "".join(phones))) == phones


def test_only_ties_glides_and_named_pairs_join_letters():
    assert ipa.split("ɡ͡bats") == ["ɡb", "a", "t", "s"]
    assert ipa.split("hœy̯s") == ["h", "œy", "s"]
    assert ipa.split("tʃaɪ.t.ʃ", {"tʃ", "aɪ"}) == ["tʃ", "aɪ", "t", "ʃ"]


def test_other_symbols_are_refused():
    with pytest.raises(ipa.NotIpaError, match="'@'"):
        ipa.split("b@t")


@pytest.mark.parametrize("text", ["ɪmˈpɹɛs", "ɪmpɹˈɛs", "ɪm.pɹ'ɛs"])
def test_stress_may_be_marked_at_the_syllable_or_the_vowel(text):
    word = Pronunciation.from_symbols(ipa.scan(text))
    assert (word.syllable_starts, word.stress, word.stressed_syllable) == ((0, 2), (0, 1), 2)


def test_the_chart_agrees_with_panphon():
    text = distribution("panphon").locate_file("panphon/data/ipa_bases.csv").read_text(encoding="utf-8")
    table = {row["ipa"]: row for row in csv.DictReader(text.splitlines())}
    for letter, consonant in chart.CONSONANTS.items():
        if features := table.get(letter):
            assert (features["nas"] == "+") == (consonant.manner == "nasal"), letter
            assert (features["voi"] == "+") == consonant.voiced or letter in "ɦʍ", letter


@pytest.mark.parametrize(
    ("phone", "expected"),
    [("t̪", "t"), ("kʰ", "k"), ("aː", "ɑ"), ("ɕ", "ʃ"), ("ʈʂ", "tʃ"), ("ɱ", "m"), ("y", "i"), ("aj", "aɪ"), ("ɽ", "ɹ")],
)
def test_nearest_english_phone(phone, expected):
    assert similarity.nearest(phone, arpabet.PHONES_39) == expected


def test_every_letter_is_nearest_to_itself():
    assert [similarity.nearest(letter, LETTERS) for letter in LETTERS] == LETTERS


def test_arpabet_goes_to_ipa_and_back():
    assert len(set(arpabet.PHONES_39)) == 39
    for name in arpabet.IPA_OF:
        assert arpabet.from_ipa(arpabet.to_symbols([f"{name}1"])[-1]) == name
