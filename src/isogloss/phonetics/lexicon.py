"""Pronouncing dictionaries. The format is told from the contents, and an entry is parsed when it is looked up."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from isogloss.phonetics import lexicon_formats as formats
from isogloss.phonetics.ipa import NotIpaError
from isogloss.phonetics.pronunciation import Pronunciation
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.progress import log

MAX_BYTES = 512 << 20
_SAMPLE_LINES = 200
_NST_FIELDS, _BRAXEN_FIELDS = 51, 27
_COLUMN_NAMES = {"pronunciation": "phones", "ipa": "phones", "accent": "tone"}


@dataclass(frozen=True)
class _Format:
    """`split` cuts a line into fields, of which the first is the word; `parse` reads the rest."""

    name: str
    split: Callable[[str], Sequence[str]]
    parse: Callable[[Sequence[str]], list[Pronunciation]]
    header_lines: int = 0


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Words and their pronunciations. Look-up ignores case."""

    path: Path
    _format: _Format
    _lines: dict[str, list[tuple[int, str]]]
    _parsed: dict[str, tuple[Pronunciation, ...]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Lexicon":
        """Read CMUdict, an MFA dictionary, NST, Braxen, ipa-dict, WikiPron or a table, perhaps gzipped."""
        text = _read_text(path)
        numbered = enumerate(re.split(r"\r\n?|\n", text), start=1)
        lines = [(number, line) for number, line in numbered if line.strip() and not line.startswith((";;;", "#"))]
        found = _detect([line for _, line in lines[:_SAMPLE_LINES]], text)
        index = defaultdict(list)
        for number, line in lines[found.header_lines :]:
            index[_key(found.split(line)[0])].append((number, line))
        lexicon = cls(path, found, dict(index))
        lexicon._check(lines[found.header_lines :])
        return lexicon

    @property
    def format(self) -> str:
        return self._format.name

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def lookup(self, word: str) -> tuple[Pronunciation, ...]:
        """Every entry of a word, in the file's order, but those spelled in the same case first."""
        if word not in self._parsed:
            lines = sorted(self._lines.get(_key(word), ()), key=lambda entry: self._format.split(entry[1])[0] != word)
            variants = []
            for number, line in lines:
                try:
                    variants += self._parse(line)
                except NotIpaError as error:
                    log.warning("Line %d of %s is passed over: %s.", number, self.path, error)
            self._parsed[word] = tuple(dict.fromkeys(variant for variant in variants if variant.phones))
        return self._parsed[word]

    def _parse(self, line: str) -> list[Pronunciation]:
        fields = self._format.split(line)
        if not any(field.strip() for field in fields[1:]):
            raise NotIpaError("it has no pronunciation")
        try:
            return self._format.parse(fields)
        except IndexError as error:
            raise NotIpaError("it has too few fields") from error

    def _check(self, lines: list[tuple[int, str]]) -> None:
        """Refuse a file in some other format, which would leave every word to eSpeak."""
        if not lines:
            raise IsoglossError(f"The lexicon {self.path} holds no entries.")
        sample = lines[:: max(1, len(lines) // _SAMPLE_LINES)]
        faults = []
        for number, line in sample:
            try:
                self._parse(line)
            except NotIpaError as error:
                faults.append(f"on line {number}, {error}")
        if len(faults) > len(sample) / 4:
            raise IsoglossError(f"{self.path} is not a lexicon of words with IPA or ARPAbet: {faults[0]}.")


def _key(word: str) -> str:
    plain = re.sub(r"\(\d+\)$", "", word.strip()).replace("’", "'")  # CMUdict numbers its variants.
    return unicodedata.normalize("NFC", plain.replace("İ", "i").lower())


def _read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            contents = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise IsoglossError(f"Cannot read the lexicon {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(contents) > MAX_BYTES:
        raise IsoglossError(f"The lexicon {path} is larger than the {MAX_BYTES >> 20} MB that one may be.")
    is_nst = contents.lstrip()[:4096].splitlines()[0].count(b";") == _NST_FIELDS - 1 if contents.strip() else False
    try:
        text = contents.decode("latin-1" if is_nst else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise IsoglossError(f"The lexicon {path} is not in UTF-8: save it in that encoding.") from error
    if "\0" in text or (is_nst and re.search("Ã[¥¤¶]", text)):
        raise IsoglossError(f"The lexicon {path} is not in {'Latin-1, as NST is' if is_nst else 'UTF-8'}: save it so.")
    return text


def _detect(lines: list[str], text: str) -> _Format:
    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in lines) > len(lines) / 2

    for position, line in enumerate(lines[:5]):
        for delimiter in "\t,;":
            names = [_COLUMN_NAMES.get(name, name) for name in map(str.strip, _cells(line.lower(), delimiter))]
            if {"word", "phones"} <= set(names):
                return _table_format(names, delimiter, position + 1)
    if most(lambda line: line.count(";") == _NST_FIELDS - 1):
        return _Format("NST", partial(str.split, sep=";"), formats.nst)
    if most(lambda line: line.count("\t") == _BRAXEN_FIELDS - 1):
        return _Format("Braxen", partial(str.split, sep="\t"), formats.braxen)
    if most(lambda line: re.search(r"\s/.+/", line)):
        # The Swedish list marks only Accent 2.
        unmarked = 1 if "/²" in text and "¹" not in text else None
        return _Format("ipa-dict", _word_and_rest, partial(formats.ipa_dict, unmarked_accent=unmarked))
    return _Format("word and phones", _word_and_rest, formats.spaced)


def _word_and_rest(line: str) -> list[str]:
    return line.strip().split("\t" if "\t" in line.strip() else None, maxsplit=1)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))


def _table_format(names: list[str], delimiter: str, header_lines: int) -> _Format:
    return _Format("table", partial(_table_fields, names, delimiter), partial(_table_entry, names), header_lines)


def _table_fields(names: list[str], delimiter: str, line: str) -> list[str]:
    cells = [cell.strip() for cell in _cells(line, delimiter)] + [""] * len(names)
    return [cells[names.index("word")], *cells[: len(names)]]


def _table_entry(names: list[str], fields: Sequence[str]) -> list[Pronunciation]:
    return formats.table(dict(zip(names, fields[1:], strict=True)))
