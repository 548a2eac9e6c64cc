"""A corpus: a table of text, and the segment of a recording that each row stands for."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.corpus.layouts import read_listing
from isogloss.corpus.listing import no_skipped_rows
from isogloss.corpus.manifests import STANDARD_COLUMNS
from isogloss.corpus.paths import relative_outputs
from isogloss.corpus.segment import Segment
from isogloss.corpus.tables import find_column, listed, require_column
from isogloss.corpus.text import tidy
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike, check_writable

Where = str | Sequence[str] | Mapping[str, object] | None
"""Conditions that must all hold: `COLUMN=A,B` or `COLUMN!=A,B`, or a mapping from columns to values."""


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """`table` is all text, with `""` for an empty cell, and its rows match `segments`.

    The columns `path`, `speaker`, `start`, `end`, `channel` and `text` go by those names wherever they exist, and
    times are plain seconds. `skipped` holds the rows that were left out, each with its `reason`. `sources` are all
    the files that the corpus consists of, which no output may replace.
    """

    table: pd.DataFrame
    segments: Sequence[Segment]
    skipped: pd.DataFrame = field(default_factory=no_skipped_rows)
    sources: tuple[Path, ...] = ()
    name: str = "the corpus"
    labelled_by_folder: bool = False

    @classmethod
    def read(
        cls,
        source: "PathLike | pd.DataFrame | Corpus",
        *,
        where: Where = None,
        speakers: PathLike | pd.DataFrame | None = None,
        tier: str | Sequence[str] | None = None,
        every_turn: bool = False,
    ) -> "Corpus":
        """Read a manifest, a DataFrame, a folder or a single recording. No audio is decoded.

        `speakers` is a table to join. `tier` names the TextGrid or ELAN tiers whose turns become the rows, less the
        speech that overlaps another speaker's. With `every_turn`, as for alignment, overlapping turns stay whole and
        all speakers' tiers count unless some are named.
        """
        if isinstance(source, Corpus):
            if speakers is not None or tier:
                raise IsoglossError("Give speakers and tier to Corpus.read, when the corpus is first read.")
            return source.where(where)
        listing = read_listing(source, speakers, [tier] if isinstance(tier, str) else list(tier or ()), every_turn)
        table = listing.table.reset_index(drop=True)
        name = "the table" if isinstance(source, pd.DataFrame) else str(source)
        if table.empty:
            first = "".join(f": {path}: {reason}" for path, reason in listing.skipped[["path", "reason"]].values[:1])
            raise IsoglossError(f"There are no usable rows in {name}{first}.")
        sources = tuple(dict.fromkeys([*listing.sources, *listing.files.values()]))
        labelled_by_folder = listing.is_folder and "label" in table
        return cls(table, _segments(table, listing.files), listing.skipped, sources, name, labelled_by_folder).where(
            where
        )

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} rows from {self.name}, with the columns {', '.join(self.table.columns)}>"

    def has(self, name: str) -> bool:
        """Whether there is a column of this name, in any letter case."""
        return find_column(self.table.columns, name) is not None

    def column(self, name: str) -> pd.Series:
        """A column, named in any letter case. In a corpus of folders, any new name stands for the top folder."""
        return self.table[self.column_name(name)]

    def column_name(self, name: str) -> str:
        """What `table` calls the column that `column` returns."""
        stands_for_label = self.labelled_by_folder and name.casefold() not in STANDARD_COLUMNS
        return require_column(self.table.columns, name, *["label"] * stands_for_label, source=self.name)

    def take(self, indices: Sequence[int] | np.ndarray | pd.Series) -> "Corpus":
        """The rows at these positions, or under this mask, numbered afresh."""
        chosen = np.asarray(indices)
        positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(int)
        table = self.table.iloc[positions].reset_index(drop=True)
        return replace(self, table=table, segments=[self.segments[position] for position in positions.tolist()])

    def where(self, conditions: Where) -> "Corpus":
        """The rows that meet every condition. A value that occurs nowhere is taken for a typing error."""
        if not conditions:
            return self
        keep, skipped = np.ones(len(self), bool), self.skipped
        for name, wanted, values in _parse_conditions(conditions):
            column = self.column_name(name)
            present = set(self.table[column])
            chosen = _match_values(values, present | set(self.skipped.get(column, ())), name)
            keep &= self.table[column].isin(chosen).to_numpy() == wanted
            if column in skipped:
                skipped = skipped[skipped[column].isin(chosen) == wanted]
        if not keep.any():
            raise IsoglossError(f"No row of {self.name} meets every --where: loosen one.")
        return replace(self.take(keep), skipped=skipped.reset_index(drop=True))

    def protect(self, *outputs: PathLike, beside: Iterable[object] = ()) -> None:
        """Refuse, before any work is done, outputs that cannot be written or that would replace an input.

        The inputs are `sources`, and whichever of the values `beside` them are paths.
        """
        inputs = [*self.sources, *(Path(value) for value in beside if isinstance(value, str | os.PathLike))]
        # Only an input with an output's own inode can be that file, so thousands of outputs are still quick.
        by_inode = defaultdict(list)
        for source in filter(os.path.exists, inputs) if any(map(os.path.exists, outputs)) else ():
            by_inode[source.stat().st_ino].append(source)
        for output in map(Path, outputs):
            check_writable(output, inputs=by_inode[output.stat().st_ino] if output.exists() else ())

    def output_paths(self, suffix: str) -> dict[Path, Path]:
        """For each `segment.path`, a relative path with `suffix` that no other shares and that stays in its folder."""
        return relative_outputs({segment.path: segment.name for segment in self.segments}, suffix)


def _segments(table: pd.DataFrame, files: dict[str, Path]) -> list[Segment]:
    rows = table.reindex(columns=["path", "start", "end", "channel", "speaker", "text"], fill_value="").to_numpy()
    return [
        Segment(
            files[name],
            name,
            float(start or 0),
            float(end) if end else None,
            int(channel) if channel else None,
            speaker or None,
            text or None,
        )
        for name, start, end, channel, speaker, text in rows
    ]


def _parse_conditions(conditions: Where) -> list[tuple[str, bool, str | list[str]]]:
    """For each condition: the column, whether a match is wanted, and the values, perhaps still joined by commas."""
    if isinstance(conditions, Mapping):
        return [
            (name, True, list(map(str, values)) if isinstance(values, list | tuple | set) else [str(values)])
            for name, values in conditions.items()
        ]
    parsed: list[tuple[str, bool, str | list[str]]] = []
    for condition in [conditions] if isinstance(conditions, str) else conditions or ():
        name, equals, values = condition.partition("=")
        if not equals or not name.strip():
            raise IsoglossError(f"--where takes COLUMN=A,B or COLUMN!=A,B, not '{condition}'.")
        parsed.append((name.removesuffix("!").strip(), not name.endswith("!"), values))
    return parsed


def _match_values(values: str | list[str], present: set[str], column: str) -> set[str]:
    if isinstance(values, str):
        values = [values] if tidy(values) in present else values.split(",")
    chosen = set()
    for value in map(tidy, values):
        matches = {value} & (present | {""}) or {other for other in present if other.casefold() == value.casefold()}
        if not matches:
            raise IsoglossError(f"No row has {column} '{value}': the values are {listed(sorted(present), 20)}.")
        chosen |= matches
    return chosen
