"""ARPAbet, the alphabet of CMUdict, whose 39 phones are the set on which English phone errors are counted."""

from collections.abc import Iterable

from isogloss.phonetics import ipa
from isogloss.phonetics.similarity import nearest

IPA_OF = {
    "AA": "ɑ", "AE": "æ", "AH": "ə", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ", "ER": "ɚ", "EY": "eɪ",
    "IH": "ɪ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "u",
    "B": "b", "CH": "tʃ", "D": "d", "DH": "ð", "F": "f", "G": "ɡ", "HH": "h", "JH": "dʒ", "K": "k", "L": "l",
    "M": "m", "N": "n", "NG": "ŋ", "P": "p", "R": "ɹ", "S": "s", "SH": "ʃ", "T": "t", "TH": "θ", "V": "v",
    "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
PHONES_39 = tuple(IPA_OF.values())

_STRESSED = {"AH": "ʌ", "ER": "ɝ"}
_STRESS_MARKS = {"1": ipa.PRIMARY, "2": ipa.SECONDARY}
_FOLDED = {"ʌ": "ə", "ɐ": "ə", "ɝ": "ɚ", "ɜ": "ɚ", "ᵻ": "ɪ", "ɾ": "t", "ʔ": "t", "r": "ɹ", "ɒ": "ɑ", "əʊ": "oʊ"}
_NAME_OF = {phone: name for name, phone in IPA_OF.items()}


def is_arpabet(name: str) -> bool:
    return name.rstrip("012") in IPA_OF


def to_symbols(names: Iterable[str]) -> list[str]:
    """IPA phones and stress marks for names such as `AH0`. Stressed `AH` and `ER` are `ʌ` and `ɝ`."""
    symbols = []
    for name in names:
        if not is_arpabet(name):
            raise ipa.NotIpaError(f"'{name}' is not ARPAbet")
        plain, mark = name.rstrip("012"), _STRESS_MARKS.get(name[-1])
        symbols += [mark, _STRESSED.get(plain, IPA_OF[plain])] if mark else [IPA_OF[plain]]
    return symbols


def fold(phone: str) -> str:
    """The member of `PHONES_39` that stands for any IPA phone."""
    plain = ipa.letters(phone)
    return plain if plain in _NAME_OF else _FOLDED.get(plain) or nearest(phone, PHONES_39)


def from_ipa(phone: str) -> str:
    """The ARPAbet name, without stress, of the nearest of the 39 phones."""
    return _NAME_OF[fold(phone)]
