"""Pronunciations by rule: eSpeak NG's output, brought to the same IPA as the lexicons'."""

import re
from collections.abc import Iterator

from isogloss.phonetics import arpabet, chart, espeak, ipa
from isogloss.phonetics.pronunciation import Pronunciation

# Where eSpeak has no IPA for a phoneme, it prints its own ASCII name.
_ASCII_NAMES = {"ts.": "ʈʂ", "s.": "ʂ", "z.": "ʐ", "r.": "ɽ", "i.": "ɨ", 'u"': "ʉ", "ɪ^": "ɪ", "^": "ʲ", "A": "ɑ"}
_RESPELLINGS = {
    "ar": {"i.": "i"},
    "ru": {"y": "ɨ", "ɭ": "l"},
    "sv": {"sx": "ɧ"},
    "nl": {"ɛɪ": "ɛi", "ʌʊ": "ʌu", "ɵ": "ʏ"},
    "cmn": {"nɡ": "ŋ", "χ": "x", "ər": "ɚ"},
    # The broad phones of CMUdict, so that a run which uses both has one inventory.
    "en-us": {"ɜː": "ɝ", "oː": "ɔ", "ː": "", "ᵻ": "ɪ", "ɐ": "ə", "ɾ": "t", "ʔ": "t", "n̩": "ən", "r": "ɹ"},
}
_TONE_LANGUAGES = {"cmn", "yue", "hak", "vi", "th", "shn"}
_TONE = re.compile(r"(?<=[^ˈˌ])ɜ$")  # Tone 3 is printed as the vowel whose ASCII name is 3.
_DIPHTHONGS = {first + second for first in chart.VOWELS for second in "iɪyʏuʊɨø" if first != second}
_JOINED = _DIPHTHONGS | ipa.AFFRICATES

# eSpeak gives a word one form, but these are mostly reduced in running English, or are two words spelled alike.
_OTHER_ENGLISH_FORMS = {
    "a": "AH0", "an": "AH0 N", "and": "AH0 N D", "are": "ER0", "as": "AH0 Z", "at": "AH0 T", "been": "B IY1 N",
    "can": "K AH0 N", "for": "F ER0", "from": "F ER0 M", "had": "HH AH0 D", "has": "HH AH0 Z", "of": "AH0 V",
    "have": "HH AH0 V", "or": "ER0", "than": "DH AH0 N", "that": "DH AH0 T", "the": "DH IY0", "to": "T AH0",
    "them": "DH AH0 M", "was": "W AH0 Z", "with": "W IH0 TH", "your": "Y ER0", "into": "IH1 N T AH0",
    "read": "R EH1 D", "live": "L IH1 V", "lives": "L IH1 V Z", "lead": "L EH1 D", "wind": "W AY1 N D",
    "use": "Y UW1 S", "close": "K L OW1 Z", "tear": "T IH1 R", "bow": "B AW1", "wound": "W AW1 N D",
}  # fmt: skip
_YEAR = re.compile(r"(1[1-9]|20)([1-9]\d)")
_KANJI = re.compile(r"[\u3400-\u9fff]")


def guess(word: str, language: str) -> tuple[Pronunciation, ...]:
    """Ways to say a word or a number, the likeliest first. There are none if eSpeak cannot read it."""
    voice = espeak.voice_code(language)
    if voice == "ja" and _KANJI.search(word):  # eSpeak would say "Chinese letter".
        return ()
    forms = [_symbols(word, voice)]
    if espeak.is_english(voice):
        if year := _YEAR.fullmatch(word):
            forms.insert(0, _symbols(", ".join(year.groups()), voice))
        if word.lower() in _OTHER_ENGLISH_FORMS:
            forms.append(arpabet.to_symbols(_OTHER_ENGLISH_FORMS[word.lower()].split()))
    variants = {form.phones: form for form in map(Pronunciation.from_symbols, forms) if form.phones}
    return tuple(variants.values())


def _symbols(text: str, voice: str) -> list[str]:
    symbols = ipa.scan(" ".join(_respelled(text, voice)), _JOINED)
    if voice == "en-us":  # eSpeak repeats the r of an r-coloured vowel before another vowel.
        return [
            now for before, now in zip(["", *symbols], symbols, strict=False) if before + now not in {"ɚɹ", "ɝɹ", "ɹɹ"}
        ]
    return symbols


def _respelled(text: str, voice: str) -> Iterator[str]:
    for phoneme in espeak.phonemes(text, voice):
        if voice in _TONE_LANGUAGES:
            phoneme = _TONE.sub("", phoneme)
        for theirs, ours in (_ASCII_NAMES | _RESPELLINGS.get(voice, {})).items():
            phoneme = phoneme.replace(theirs, ours)
        phoneme = re.sub(r"[\x00-`{-\x7f]", "", phoneme)  # Tone numbers, and ASCII names that have no IPA.
        phoneme = re.sub(r"([^ˈˌ]+)\1", r"\1ː", phoneme)
        yield re.sub(r"(?<=[^ˈˌ])h", "ʰ", phoneme)
