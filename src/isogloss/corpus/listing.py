"""What every kind of corpus is read into, before its rows become segments."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd


def no_skipped_rows() -> pd.DataFrame:
    return pd.DataFrame(columns=["path", "reason"], dtype=str)


def stack(*tables: pd.DataFrame) -> pd.DataFrame:
    """Tables of text one under another, with `""` where one lacks a column."""
    return pd.concat(tables, ignore_index=True).fillna("").astype(str)


@dataclass(frozen=True, eq=False)
class Listing:
    """A table of text with a column `path`, and the file that each path names.

    `sources` are the other files that were read. `skipped` holds rows that were left out, each with its `reason`.
    """

    table: pd.DataFrame
    files: dict[str, Path]
    sources: tuple[Path, ...] = ()
    skipped: pd.DataFrame = field(default_factory=no_skipped_rows)
    is_folder: bool = False

    def without(self, reasons: pd.Series) -> "Listing":
        """Move each row that has a reason to `skipped`."""
        bad = reasons != ""
        if not bad.any():
            return self
        return replace(
            self, table=self.table[~bad], skipped=stack(self.skipped, self.table[bad].assign(reason=reasons))
        )
