"""IPA, normalised once: a phone is a string in NFC with `ɡ` and `ː`, and without tie bars, stress or tone."""

import re
import unicodedata
from collections.abc import Collection

from isogloss.phonetics.chart import CONSONANTS, VOWELS

AFFRICATES = frozenset({"ts", "dz", "tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ", "ɖʐ", "tʂ", "dʐ", "pf"})
PRIMARY, SECONDARY, SYLLABLE_BREAK = "ˈ", "ˌ", "."
MARKS = frozenset({PRIMARY, SECONDARY, SYLLABLE_BREAK})

TIE, SYLLABIC, NON_SYLLABIC = "\u0361", "\u0329", "\u032f"
_MODIFIERS = frozenset("ːˑʰʱʲʷˠˤˀʼ˞ⁿˡᵝᶣᵊ")
_TONES = "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc8˥˦˧˨˩ˇˆ↗↘ꜛꜜ⁰¹²³⁴⁵⁶"
_SPELLINGS = str.maketrans(
    {
        "g": "ɡ", ":": "ː", "'": PRIMARY, "’": PRIMARY, "ǝ": "ə", "ε": "ɛ", "ɩ": "ɪ", "ɷ": "ʊ", "ˁ": "ˤ",
        "\u035c": TIE, "⁀": TIE, "\u030d": SYLLABIC, "\u0311": NON_SYLLABIC, "\u030a": "\u0325",
        **{
            ligature: TIE.join(pair)
            for ligature, pair in zip("ʦʣʧʤʨʥ", ("ts", "dz", "tʃ", "dʒ", "tɕ", "dʑ"), strict=True)
        },
        **dict.fromkeys(f"{_TONES}\u200b\u200d\ufeff"),
    }
)  # fmt: skip
_IGNORED = re.compile(r"[/\[\]()‿⁽⁾]")
_BREAKS = re.compile(r"[-|‖]")


class NotIpaError(ValueError):
    """A transcription holds a symbol that is not of its alphabet."""


def _decompose(text: str) -> str:
    # The cedilla of ç is part of the letter, not a diacritic.
    return unicodedata.normalize("NFD", text).translate(_SPELLINGS).replace("c\u0327", "ç")


def normalise(phone: str) -> str:
    """The one spelling of a phone: `t͡ʃ`, `t͜ʃ` and `ʧ` are `tʃ`; `ˈá:` is `aː`; `ɛi̯` is `ɛi`."""
    plain = _decompose(phone).replace(TIE, "").replace(PRIMARY, "").replace(SECONDARY, "")
    if len(letters(plain)) > 1:
        plain = plain.replace(NON_SYLLABIC, "")
    return unicodedata.normalize("NFC", plain)


def letters(phone: str) -> str:
    """A phone without its diacritics."""
    return "".join(symbol for symbol in _decompose(phone) if symbol in VOWELS or symbol in CONSONANTS)


def is_vowel(phone: str) -> bool:
    return letters(phone)[:1] in VOWELS


def is_nucleus(phone: str) -> bool:
    """Whether a phone makes a syllable."""
    return SYLLABIC in phone or (is_vowel(phone) and NON_SYLLABIC not in phone)


def scan(text: str, joined: Collection[str] = ()) -> list[str]:
    """The phones of a transcription, with its marks of stress and syllables between them.

    Two letters make one phone if a tie bar joins them, if the second is a non-syllabic vowel after a vowel, or if
    nothing parts them and the pair is in `joined`.
    """
    symbols: list[str] = []
    for chunk in _BREAKS.sub(SYLLABLE_BREAK, _IGNORED.sub("", _decompose(text))).split():
        for position, piece in enumerate(_pieces(chunk)):
            previous = symbols[-1] if symbols else SYLLABLE_BREAK
            is_pair = position > 0 and piece not in MARKS and letters(previous + piece) in joined
            is_glide = is_vowel(piece) and NON_SYLLABIC in piece and is_vowel(previous)
            if previous not in MARKS and (is_pair or is_glide or (not letters(piece) and piece not in MARKS)):
                symbols[-1] += piece
            elif piece in MARKS or letters(piece):
                symbols.append(piece)
    return [symbol if symbol in MARKS else normalise(symbol) for symbol in symbols]


def split(text: str, joined: Collection[str] = ()) -> list[str]:
    """The phones of a transcription. See `scan`."""
    return [symbol for symbol in scan(text, joined) if symbol not in MARKS]


def _pieces(chunk: str) -> list[str]:
    """Marks, and letters with their diacritics and whatever is tied to them."""
    pieces: list[str] = []
    tied = False
    for symbol in chunk:
        is_letter = symbol in VOWELS or symbol in CONSONANTS
        if not (is_letter or symbol in MARKS or symbol in _MODIFIERS or unicodedata.combining(symbol)):
            raise NotIpaError(f"'{symbol}' is not IPA")
        if not pieces or symbol in MARKS or pieces[-1] in MARKS or (is_letter and not tied):
            pieces.append(symbol)
        else:
            pieces[-1] += symbol
        tied = symbol == TIE or (tied and not is_letter)
    return pieces
