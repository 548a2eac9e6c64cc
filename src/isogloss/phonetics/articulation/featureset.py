"""Feature sets: tables that give the stationary units of each phone, and each unit's value for each feature."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.corpus.tables import find_column, listed, read_table, require_column
from isogloss.corpus.text import fold
from isogloss.phonetics import ipa
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike

DEFAULT_TABLE = "gestures"
SILENCE = "sil"
PARTS = ("", "closure", "release", "frication", "start", "end")
MAX_FEATURES = 7
MAX_UNITS_A_PHONE = 3

_SHIPPED = Path(__file__).parent / "tables"
_NOTES = {"note", "notes", "comment", "comments", "remark", "remarks", "example", "examples"}


class Unit(NamedTuple):
    """A stretch of a phone with one target for each feature. A value of 0 is unmarked."""

    phone: str
    part: str
    values: tuple[int, ...]

    @property
    def is_momentary(self) -> bool:
        """A release lasts one frame, so that aspiration belongs to the next sound, as an overlap of the glottis."""
        return self.part == "release"


@dataclass(frozen=True)
class FeatureSet:
    """The names of the features, and the units of each phone that has rows of its own."""

    name: str
    features: tuple[str, ...]
    rows: Mapping[str, tuple[Unit, ...]]

    @classmethod
    def read(cls, source: PathLike) -> "FeatureSet":
        """Read a shipped table, by its name, or a user's."""
        shipped = {file.stem: file for file in _SHIPPED.glob("*.csv")}
        path = shipped.get(str(source), Path(source))
        if not path.is_file():
            raise IsoglossError(f"There is no feature table {source}: give a file or one of {listed(sorted(shipped))}.")
        table = read_table(path, expect=["phone"])
        phone_column = require_column(table.columns, "phone", source=path)
        part_column = find_column(table.columns, "part")
        features = [name for name in table if name not in {phone_column, part_column} and name.lower() not in _NOTES]
        if not 1 <= len(features) <= MAX_FEATURES or table.empty:
            raise IsoglossError(
                f"{path} needs rows, and 1 to {MAX_FEATURES} columns of features beside phone and part."
            )
        rows: dict[str, list[Unit]] = defaultdict(list)
        for line, row in table.iterrows():
            cell = Cell(path, line, row)
            phone = cell.phone(phone_column, row[phone_column])
            part = cell.choice(part_column, PARTS) if part_column else ""
            earlier = [unit.part for unit in rows[phone]]
            if earlier and (not part or part in earlier or "" in earlier):
                raise cell.fault(phone_column, f"'{phone}' already has a row, so give each of its units its own part")
            if len(earlier) == MAX_UNITS_A_PHONE:
                raise cell.fault(phone_column, f"a phone may have {MAX_UNITS_A_PHONE} units at most")
            if part == "release" and not earlier:
                raise cell.fault(part_column, "a release must follow its closure")
            rows[phone].append(Unit(phone, part, tuple(cell.value(name) for name in features)))
        rows.setdefault(SILENCE, [Unit(SILENCE, "", (0,) * len(features))])
        return cls(str(source), tuple(map(fold, features)), {phone: tuple(units) for phone, units in rows.items()})

    def units_of(self, phone: str) -> tuple[Unit, ...]:
        """A phone's own rows, or else its letters': a diphthong's two vowels, an affricate's closure and noise."""
        for spelling in (phone, ipa.letters(phone)):
            if spelling in self.rows:
                return tuple(unit._replace(phone=phone) for unit in self.rows[spelling])
        letters = ipa.letters(phone)
        glide = letters[-1:] + ipa.NON_SYLLABIC
        first, last = self.rows.get(letters[:1]), self.rows.get(glide) or self.rows.get(letters[-1:])
        if first is None or last is None:
            raise IsoglossError(
                f"The feature table {self.name} has no row for '{phone}', which the speech holds: add one."
            )
        if first[0].part == "closure":
            return Unit(phone, "closure", first[0].values), Unit(phone, last[-1].part or "frication", last[-1].values)
        return Unit(phone, "start", first[0].values), Unit(phone, "end", last[-1].values)


@dataclass(frozen=True)
class Cell:
    """Reads the cells of one row of a user's table, and says where a fault lies."""

    path: Path
    line: int
    row: Mapping[str, str]

    def fault(self, column: str | None, problem: str) -> IsoglossError:
        return IsoglossError(f"In {self.path}, row {self.line}, column '{column}': {problem}.")

    def value(self, column: str) -> int:
        if not re.fullmatch(r"[0-9]{1,3}([.,]0+)?", self.row[column]):
            raise self.fault(column, f"{listed([self.row[column]])} is not a whole number from 0 (unmarked) to 999")
        return int(re.split("[.,]", self.row[column])[0])

    def choice(self, column: str, choices: tuple[str, ...]) -> str:
        for choice in choices:
            if fold(choice) == fold(self.row[column]):
                return choice
        raise self.fault(column, f"{listed([self.row[column]])} is not one of {listed(filter(None, choices))}")

    def phone(self, column: str, text: str) -> str:
        if text.casefold() == SILENCE:
            return SILENCE
        try:
            parts = ipa.split(text)
        except ipa.NotIpaError:
            parts = []
        if not parts or len(text.split()) > 1:
            raise self.fault(column, f"{listed([text])} is neither one phone in IPA nor '{SILENCE}'")
        return ipa.normalise("".join(parts))
