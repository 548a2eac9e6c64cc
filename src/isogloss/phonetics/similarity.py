"""How alike two phones are, by PanPhon's phonological features (Mortensen et al. 2016)."""

import csv
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from isogloss.phonetics import chart, ipa

_RHOTICS = frozenset("rɾɹɻɽʀʁɚɝ")
_STAND_INS = {"ɚ": "ə", "ɝ": "ɜ", "ᵻ": "ɨ", "ᵿ": "ʉ", "ʡ": "ʔ", "ʜ": "ħ", "ʢ": "ʕ", "ⱱ": "v", "ʋ": "v"}
_SPELLING_COST = 0.01  # Breaks ties in favour of the same letters.


@cache
def _panphon() -> tuple[dict[str, list[str]], np.ndarray]:
    """Each segment's signs and each feature's weight. Importing PanPhon would cost a second; its tables cost 20 ms."""
    folder = Path(str(distribution("panphon").locate_file("panphon/data")))
    (_, *names), *rows = csv.reader((folder / "ipa_all.csv").read_text(encoding="utf-8").splitlines())
    weights = next(csv.DictReader((folder / "feature_weights.csv").read_text(encoding="utf-8").splitlines()))
    table = {unicodedata.normalize("NFC", segment): signs for segment, *signs in rows}
    return table, np.array([float(weights.get(name, 0)) for name in names])


def _vector(segment: str) -> np.ndarray:
    """Weighted features of one letter or tied pair, with as many of its diacritics as PanPhon knows."""
    table, weights = _panphon()
    letter = ipa.letters(segment)[-1]
    spelling = unicodedata.normalize("NFD", segment.translate(str.maketrans(_STAND_INS)))
    prefixes = (unicodedata.normalize("NFC", spelling[:length]) for length in range(len(spelling), 0, -1))
    signs = next(table[prefix] for prefix in prefixes if prefix in table)
    features = np.array(["-0+".index(sign) / 2 for sign in signs]) * weights
    rhoticity = (0.6 if letter in chart.VOWELS else 1.5) * (letter in _RHOTICS or "˞" in segment)
    # Binary features alone tie many phones, such as ə and ɜ, and know no order of places, so the charts add to them.
    if letter in chart.VOWELS:
        return np.r_[0.4 * features, rhoticity, 3, np.multiply(chart.VOWELS[letter], 0.4), 0]
    place = chart.PLACES.index(chart.CONSONANTS[letter].place)
    return np.r_[features, rhoticity, 0, 0, 0, 0, 0.15 * place]


@cache
def _ends(phone: str) -> np.ndarray:
    """Features at a phone's start and end, which differ in a diphthong."""
    parts = ipa.split(phone)
    if not parts:
        raise ipa.NotIpaError(f"'{phone}' is not a phone")
    if ipa.is_vowel(phone):  # Some lexicons end a diphthong in a glide.
        parts[-1] = parts[-1].replace("j", "ɪ").replace("w", "ʊ")
    elif ipa.TIE.join(map(ipa.letters, parts)) in _panphon()[0]:
        parts = [ipa.TIE.join([*map(ipa.letters, parts[:-1]), parts[-1]])]
    return np.stack([_vector(parts[0]), _vector(parts[-1])])


def distance(first: str, second: str) -> float:
    """0 for the same phone; about 0.1 for a difference in voicing or length; over 3 between vowel and consonant."""
    spelling = (first != second) + (ipa.letters(first) != ipa.letters(second))
    return float(np.abs(_ends(first) - _ends(second)).sum() / 2 + _SPELLING_COST * spelling)


def nearest(phone: str, inventory: Iterable[str]) -> str:
    """The member of `inventory` that is most like `phone`. All must be IPA, so leave silence out."""
    return min(sorted(inventory), key=lambda candidate: distance(phone, candidate))
