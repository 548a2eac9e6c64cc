"""Pronouncing dictionaries. The format is told from the contents, and an entry is parsed when it is looked up."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.corpus.text import read_text
from isogloss.phonetics import lexicon_formats as formats
from isogloss.phonetics.ipa import NotIpaError
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.runtime.cache import file_signature
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log

_SAMPLE_LINES, _HEADER_LINES = 200, 20
_NST_FIELDS, _BRAXEN_FIELDS = 51, 27
_COLUMNS = {
    "word": ("word",),
    "phones": ("phones", "pronunciation", "ipa", "transcription"),
    "tone": ("tone", "accent"),
    "syllables": ("syllables",),
    "stress": ("stress",),
    "pos": ("pos", "part of speech"),
}
_HEADER = re.compile(rf"(?=.*\bword\b)(?=.*\b({'|'.join(_COLUMNS['phones'])})\b)(?=.*[\t,;|])", re.IGNORECASE)


class _Entry(NamedTuple):
    line: int
    word: str
    contents: Any


Parser = Callable[[Any], list[Pronunciation]]


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Words and their pronunciations. Look-up ignores case; iteration gives the words in lower case."""

    path: Path
    format: str
    _parse: Parser
    _entries: dict[str, list[_Entry]]
    _parsed: dict[str, tuple[Pronunciation, ...]] = field(default_factory=dict)

    @classmethod
    def read(cls, source: PathLike) -> "Lexicon":
        """Read CMUdict, an MFA dictionary, NST, Braxen, ipa-dict, WikiPron or a table, perhaps gzipped."""
        path = Path(source)
        return _read(path, file_signature(path) if path.is_file() else ())

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def lookup(self, word: str) -> tuple[Pronunciation, ...]:
        """Every entry of a word, in the file's order, but those spelled in the same case first."""
        if word not in self._parsed:
            variants = []
            for entry in sorted(self._entries.get(_key(word), ()), key=lambda entry: entry.word != word):
                try:
                    variants += self._parse(entry.contents)
                except NotIpaError as error:
                    log.warning("Line %d of %s is passed over: %s.", entry.line, self.path, error)
            self._parsed[word] = tuple(dict.fromkeys(variant for variant in variants if variant.phones))
        return self._parsed[word]


@lru_cache(maxsize=1)
def _read(path: Path, _signature: tuple[int, ...]) -> Lexicon:
    """A run may ask for one lexicon several times: for each language, and to choose words as well as to align them."""
    name, parse, entries = _read_table(path) if path.suffix.lower() in (".xlsx", ".xls", ".ods") else _read_lines(path)
    _check(path, parse, entries)
    index = defaultdict(list)
    for entry in entries:
        index[_key(entry.word)].append(entry)
    return Lexicon(path, name, parse, dict(index))


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word.replace("’", "'").replace("İ", "i").lower())


def _read_lines(path: Path) -> tuple[str, Parser, list[_Entry]]:
    text = read_text(path)
    numbered = enumerate(text.split("\n"), start=1)
    lines = [(number, line) for number, line in numbered if line.strip() and not line.startswith((";;;", "#"))]
    sample = [line for _, line in lines[:_SAMPLE_LINES]]

    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in sample) > len(sample) / 2

    if any(_HEADER.match(line[:1000]) for line in sample[:_HEADER_LINES]):
        return _read_table(path)
    if most(lambda line: line.count(";") >= _NST_FIELDS - 1):
        return "NST", formats.nst, [_Entry(number, line.partition(";")[0].strip(), line) for number, line in lines]
    if most(lambda line: re.match(r"[^\s,;]+[,;]", line)):  # A spreadsheet without a header.
        lines = [(number, re.sub("[,;]", "\t", line, count=1)) for number, line in lines]
    elif most(lambda line: re.match(r"\S{1,3}( \S{1,3})+\t\S+$", line)):
        raise IsoglossError(f"{path} has the phones before the word: swap them, or add the header phones, word.")
    entries = [_word_and_rest(number, line) for number, line in lines]
    if most(lambda line: line.count("\t") >= _BRAXEN_FIELDS - 1):
        return "Braxen", formats.braxen, entries
    if most(lambda line: re.search(r"\s\"?/.+/", line)):
        unmarked = 1 if "/²" in text and "¹" not in text else None  # The Swedish list marks only Accent 2.
        return "ipa-dict", partial(formats.ipa_dict, unmarked_accent=unmarked), entries
    return "word and phones", formats.spaced, entries


def _word_and_rest(number: int, line: str) -> _Entry:
    word, *rest = line.strip().split("\t" if "\t" in line.strip() else None, maxsplit=1)
    return _Entry(number, re.sub(r"\(\d+\)$", "", word.strip()), "".join(rest))  # CMUdict numbers its variants.


def _read_table(path: Path) -> tuple[str, Parser, list[_Entry]]:
    from isogloss.corpus.tables import find_column, read_table, require_column

    table = read_table(path, expect=_COLUMNS["phones"])
    for name in ("word", "phones"):
        require_column(table.columns, *_COLUMNS[name], source=path)
    names = {column: name for name, names in _COLUMNS.items() if (column := find_column(table.columns, *names))}
    rows = (dict(zip(names.values(), cells, strict=True)) for cells in table[list(names)].to_numpy().tolist())
    return "table", formats.table, [_Entry(line, row["word"], row) for line, row in zip(table.index, rows, strict=True)]


def _check(path: Path, parse: Parser, entries: list[_Entry]) -> None:
    """Refuse a file in some other format, which would leave every word to eSpeak."""
    if not entries:
        raise IsoglossError(f"The lexicon {path} holds no entries.")
    sample = entries[:: max(1, len(entries) // _SAMPLE_LINES)]
    faults = []
    for entry in sample:
        try:
            parse(entry.contents)
        except NotIpaError as error:
            faults.append(f"on line {entry.line}, {error}")
    if len(faults) > len(sample) / 4:
        raise IsoglossError(f"{path} is not a lexicon of words with IPA or ARPAbet: {faults[0]}.")
