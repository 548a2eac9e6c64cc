"""How each kind of lexicon writes a pronunciation. Each function reads one entry."""

import re
from collections.abc import Mapping
from dataclasses import replace

from isogloss.phonetics import arpabet, ipa
from isogloss.phonetics.pronunciation import Pronunciation

# Pairs that a lexicon without spaces or tie bars means as one phone.
_UNTIED = frozenset({"tʃ", "dʒ", "aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", "əʊ", "ɔʏ", "ɛi", "œy", "ɑu", "ʌu", "ɔu"})
_ACCENTS = {"¹": 1, "²": 2}
_WHOLE_PHONES = re.compile(r"(?<=[^\sˈˌ.'])(?=[^\sˈˌ.'])")

_NST = {
    "I": "ɪ", "u0": "ɵ", "}": "ʉ", "A": "ɑ", "U": "ʊ", "E": "ɛ", "Y": "ʏ", "2": "ø", "9": "œ", "O": "ɔ", "@": "ə",
    "t`": "ʈ", "d`": "ɖ", "n`": "ɳ", "s`": "ʂ", "l`": "ɭ", "N": "ŋ", "s'": "ɕ", "x\\": "ɧ", "S": "ʃ", "{": "æ",
    '""': ipa.PRIMARY, '"': ipa.PRIMARY, "%": ipa.SECONDARY, "*": ipa.TIE,
    **dict.fromkeys("$_¤", ipa.SYLLABLE_BREAK),
}  # fmt: skip
_NST_SYMBOL = re.compile("|".join(map(re.escape, sorted(_NST, key=len, reverse=True))))

_BRAXEN = {
    "rt": "ʈ", "rd": "ɖ", "rn": "ɳ", "rs": "ʂ", "rl": "ɭ", "ng": "ŋ", "sh": "ʃ", "zh": "ʒ", "th": "θ", "dh": "ð",
    "x": "ɧ", "xx": "x", "c": "ɕ", "tc": "tʃ", "dj": "dʒ", "rh": "ɾ", "rx": "ʀ", "r0": "",
    "i": "ɪ", "ih": "ɪ̯", "y": "ʏ", "eh": "e̝", "ex": "ə", "ä": "ɛ", "ä:": "ɛː", "ae": "æ", "ae:": "æː", "ö": "ø",
    "ö:": "øː", "oe": "œ", "oe:": "œː", "oh": "o", "o": "ɔ", "uu": "ɵ", "uu:": "ʉː", "uuh": "ʉ", "uw": "ʊ",
    "uw:": "ʊː", "a:": "ɑː", "aa:": "aː", "au": "aʊ", "eu": "ɛʊ", "ei": "eɪ", "ai": "aɪ", "oi": "ɔɪ", "ou": "əʊ",
    "eex": "eə", "iex": "ɪə", "uex": "ʊə", "an": "ã", "en": "ɛ̃", "on": "õ", "un": "œ̃",
    **dict.fromkeys(".-~|", ipa.SYLLABLE_BREAK),
}  # fmt: skip
_BRAXEN_STRESS = {"'": ipa.PRIMARY, '"': ipa.PRIMARY, ",": ipa.SECONDARY}


def _required(parts: list[str]) -> list[str]:
    if not parts:
        raise ipa.NotIpaError("it has no pronunciation")
    return parts


def _transcription(text: str) -> list[str]:
    """Symbols of ARPAbet, of IPA with a space between phones, or of running IPA."""
    names = _required(text.split())
    if arpabet.is_arpabet(names[0]):
        return arpabet.to_symbols(names)
    if len(names) > 1 and "/" not in text:
        return ipa.scan(_WHOLE_PHONES.sub(ipa.TIE, text))
    return ipa.scan(text, _UNTIED)


def _marked_accent(text: str) -> int | None:
    return next((_ACCENTS[symbol] for symbol in text if symbol in _ACCENTS), None)


def spaced(entry: str) -> list[Pronunciation]:
    """CMUdict, the Montreal Forced Aligner's dictionaries, whose probabilities are passed over, and WikiPron."""
    names = entry.partition("#")[0].split()
    text = " ".join(name for name in names if not re.fullmatch(r"\d+(\.\d*)?(e-?\d+)?", name))
    if text in {"spn", "sil"}:  # The aligner's names for noise and silence.
        return []
    return [Pronunciation.from_symbols(_transcription(text), accent=_marked_accent(text))]


def ipa_dict(entry: str, unmarked_accent: int | None = None) -> list[Pronunciation]:
    """Variants between slashes."""
    return [
        Pronunciation.from_symbols(ipa.scan(text, _UNTIED), accent=_marked_accent(text) or unmarked_accent)
        for text in _required(re.findall(r"/([^/]+)/", entry))
    ]


def nst(line: str) -> list[Pronunciation]:
    """Up to four variants in X-SAMPA."""
    fields = line.split(";")
    return [
        Pronunciation.from_symbols(
            ipa.scan(_NST_SYMBOL.sub(lambda symbol: _NST[symbol[0]], text)),
            accent=_first_accent(text, one='"', two='""'),
            pos=fields[1].partition("|")[0] or None,
        )
        for text in _required([text for text in fields[11:24:4] if text])
    ]


def braxen(entry: str) -> list[Pronunciation]:
    """Phones in Braxen's own alphabet, and then tags."""
    text, _, tags = entry.partition("\t")
    symbols = []
    for name in _required(text.split()):
        if name[0] in _BRAXEN_STRESS:
            symbols.append(_BRAXEN_STRESS[name[0]])
            name = name[1:]
        symbols += ipa.scan(_WHOLE_PHONES.sub(ipa.TIE, _BRAXEN.get(name, name)))
    accent = _first_accent(text, one="'", two='"')
    return [Pronunciation.from_symbols(symbols, accent=accent, pos=re.split(r"\s", tags)[0].strip("-") or None)]


def _first_accent(text: str, *, one: str, two: str) -> int | None:
    """The accent of the first stressed word of an entry."""
    mark = re.search(f"{two}|{one}", text)
    return None if mark is None else 2 if mark[0] == two else 1


def table(row: Mapping[str, str]) -> list[Pronunciation]:
    """A row with `phones`, and perhaps `tone`, `pos`, `syllables` and `stress`, which overrule what the phones show."""
    numbers = {name: re.sub(r"[.,]0+$", "", row.get(name, "")) for name in ("tone", "syllables", "stress")}
    for name, number in numbers.items():
        if number and not re.fullmatch(r"[0-9]{1,2}", number):
            raise ipa.NotIpaError(f"its {name}, '{number}', is not a small whole number")
    accent = int(numbers["tone"]) if numbers["tone"] else _marked_accent(row["phones"])
    found = Pronunciation.from_symbols(_transcription(row["phones"]), accent=accent, pos=row.get("pos") or None)
    count = int(numbers["syllables"] or found.syllables)
    stressed = int(numbers["stress"] or found.stressed_syllable or 0)
    if (count, stressed) == (found.syllables, found.stressed_syllable or 0):
        return [found]
    starts = found.syllable_starts if count == found.syllables else ()
    return [replace(found, syllable_starts=starts, stress=tuple(int(n == stressed) for n in range(1, count + 1)))]
