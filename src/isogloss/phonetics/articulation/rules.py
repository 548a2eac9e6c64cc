"""Rules that forbid a feature to spread, or fix the order in which two overlaps end."""

from dataclasses import dataclass
from pathlib import Path

from isogloss.corpus.tables import read_table, require_column
from isogloss.phonetics import ipa
from isogloss.phonetics.articulation.featureset import SILENCE, Cell
from isogloss.runtime.files import PathLike

SIDES = ("left", "right")
ANY = "*"

_CLASSES = (ANY, "vowels", "consonants")


@dataclass(frozen=True)
class Rule:
    """In `phones`, the overlap of `feature` from `neighbours` on `side` is no longer than that of `than`.

    Without `than`, the feature does not spread at all. `side` and `feature` may be `*`.
    """

    phones: tuple[str, ...]
    side: str
    neighbours: tuple[str, ...]
    feature: str
    than: str | None = None


def matches(patterns: tuple[str, ...], phone: str) -> bool:
    """Whether a phone is named, itself or by its class."""
    kind = SILENCE if phone == SILENCE else "vowels" if ipa.is_vowel(phone) else "consonants"
    return not {ANY, phone, kind}.isdisjoint(patterns)


def read_rules(source: PathLike, features: tuple[str, ...]) -> tuple[Rule, ...]:
    """Read a table with the columns `rule` (`never` or `shorter`), `phone`, `side`, `neighbour`, `feature`, `than`."""
    path = Path(source)
    table = read_table(path, expect=["rule"])
    column = {
        name: require_column(table.columns, name, source=path)
        for name in ("rule", "phone", "side", "neighbour", "feature")
    }
    rules = []
    for line, row in table.iterrows():
        cell = Cell(path, line, row)
        than = None
        if cell.choice(column["rule"], ("never", "shorter")) == "shorter":
            than = cell.choice(require_column(table.columns, "than", source=path), features)
        side, feature = cell.choice(column["side"], (*SIDES, ANY)), cell.choice(column["feature"], (*features, ANY))
        rules.append(Rule(_patterns(cell, column["phone"]), side, _patterns(cell, column["neighbour"]), feature, than))
    return tuple(rules)


def _patterns(cell: Cell, column: str) -> tuple[str, ...]:
    names = cell.row[column].replace(",", " ").split() or [""]
    return tuple(name.lower() if name.lower() in _CLASSES else cell.phone(column, name) for name in names)
