"""The IPA's charts: where and how each letter is made."""

from typing import NamedTuple


class Vowel(NamedTuple):
    """`height` runs from close (0) to open (3), and `backness` from front (0) to back (2)."""

    height: float
    backness: float
    rounded: int


class Consonant(NamedTuple):
    place: str
    manner: str
    voiced: bool


_VOWELS = {
    "i": (0, 0, 0), "y": (0, 0, 1), "ɨ": (0, 1, 0), "ʉ": (0, 1, 1), "ɯ": (0, 2, 0), "u": (0, 2, 1),
    "ɪ": (0.5, 0.3, 0), "ʏ": (0.5, 0.3, 1), "ᵻ": (0.5, 1, 0), "ᵿ": (0.5, 1, 1), "ʊ": (0.5, 1.7, 1),
    "e": (1, 0, 0), "ø": (1, 0, 1), "ɘ": (1, 1, 0), "ɵ": (1, 1, 1), "ɤ": (1, 2, 0), "o": (1, 2, 1),
    "ə": (1.5, 1, 0), "ɚ": (1.5, 1, 0), "ɝ": (2, 1, 0), "ɜ": (2, 1, 0), "ɞ": (2, 1, 1),
    "ɛ": (2, 0, 0), "œ": (2, 0, 1), "ʌ": (2, 1.6, 0), "ɔ": (2, 2, 1), "æ": (2.5, 0, 0), "ɐ": (2.5, 1, 0),
    "a": (3, 1, 0), "ɶ": (3, 0, 1), "ɑ": (3, 1.8, 0), "ɒ": (3, 2, 1),
}  # fmt: skip
_PLACES = {
    "bilabial": "pbmʙɸβɓʘwʍ", "labiodental": "ɱⱱfvʋ", "dental": "θðǀ", "alveolar": "tdnrɾszɬɮɹlɺɫɗǃǁ",
    "postalveolar": "ʃʒɕʑǂ", "retroflex": "ʈɖɳɽʂʐɻɭ", "palatal": "cɟɲçʝjʎɥʄ", "velar": "kɡŋxɣɰʟɧɠ",
    "uvular": "qɢɴʀχʁʛ", "pharyngeal": "ħʕʜʢʡ", "glottal": "ʔhɦ",
}  # fmt: skip
_MANNERS = {
    "stop": "pbtdʈɖcɟkɡqɢʔʡɓɗʄɠʛʘǀǃǂǁ", "nasal": "mɱnɳɲŋɴ", "trill": "ʙrʀⱱɾɽɺ",
    "fricative": "ɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʜʢɕʑɧʍ", "approximant": "ʋɹɻjɰwɥ", "lateral": "lɭʎʟɫ",
}  # fmt: skip
_VOICELESS = "ptʈckqʔʡʘǀǃǂǁɸfθsʃʂçxχħhɬʜɕɧʍ"
_MANNER_OF = {letter: manner for manner, letters in _MANNERS.items() for letter in letters}

PLACES = tuple(_PLACES)
"""From the lips to the glottis."""

VOWELS = {letter: Vowel(*position) for letter, position in _VOWELS.items()}
CONSONANTS = {
    letter: Consonant(place, _MANNER_OF[letter], letter not in _VOICELESS)
    for place, letters in _PLACES.items()
    for letter in letters
}
