"""CSV output in which users' text stays text."""

import re
from typing import TYPE_CHECKING, Any, TextIO

from isogloss.runtime.files import PathLike, atomic

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def defuse(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def restore(cell: str) -> str:
    """Undo `defuse`, so that our own tables read back as they were."""
    return cell[1:] if cell.startswith("'") and defuse(cell[1:]) == cell else cell


def write_csv(path: PathLike, table: "pd.DataFrame") -> None:
    """Write a table atomically, as UTF-8 with commas, or with tabs if the name ends in `.tsv`."""
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        write_rows(file, table, "\t" if scratch.suffix.lower() == ".tsv" else ",")


def write_rows(file: TextIO, table: "pd.DataFrame", separator: str) -> None:
    """Add a table's rows to a file, under their header if it is still empty."""
    safe = table.rename(columns=defuse)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(defuse, na_action="ignore")
    safe.to_csv(file, sep=separator, header=not file.tell(), index=False, lineterminator="\n")
