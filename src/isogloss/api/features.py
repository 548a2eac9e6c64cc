"""Exporting a corpus's features for R, Praat and NumPy."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isogloss.api.feature_kinds import KINDS, Pending
from isogloss.api.outcomes import PLACE, outcome_table
from isogloss.corpus.corpus import Corpus, Where
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike, atomic
from isogloss.runtime.parallel import using
from isogloss.runtime.progress import track
from isogloss.runtime.spreadsheet import write_rows

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True, eq=False)
class ExportedFeatures:
    """`recordings` has a row for each of the corpus's, with any `error`. The features stay in the cache until used."""

    recordings: pd.DataFrame
    _pending: Sequence[Pending]

    def __iter__(self) -> Iterator[tuple[int, pd.DataFrame]]:
        """The index in `recordings` and the table of each row that has one. `time` is from the recording's start."""
        for row, make in enumerate(self._pending):
            if not isinstance(make, RowError):
                table = make()
                yield row, table.assign(time=(table["time"] + self.recordings.at[row, "start"]).round(6))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every row's table in one, with the columns that say which row it is."""
        tables = [_placed(self.recordings, row, table) for row, table in self]
        return pd.concat(tables, ignore_index=True) if tables else self.recordings.loc[[], PLACE]


def export_features(
    corpus: PathLike | pd.DataFrame | Corpus,
    kind: str,
    *,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
    **options: Any,
) -> ExportedFeatures:
    """Measure `kind` in every row, and write it to `output` (`.csv`, `.tsv` or `.npz`) unless every row failed.

    `options` are those of the command, such as `band="telephone"` or `language="nl"`.
    """
    if kind not in KINDS:
        raise IsoglossError(f"There is no kind of feature '{kind}': choose from {', '.join(KINDS)}.")
    for option in options:
        if option not in KINDS[kind].options:
            known = ", ".join(f"--{name}" for name in KINDS[kind].options) or "no options of its own"
            raise IsoglossError(f"--{option} does not apply to --kind {kind}, which takes {known}.")
    if output is not None and Path(output).suffix.lower() not in (*_SEPARATORS, ".npz"):
        raise IsoglossError(f"Cannot tell the format of {output}: end its name in .csv, .tsv or .npz.")
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    if output is not None:
        rows.protect(output, beside=[options.get("lexicon")])
    with using(jobs):
        pending = KINDS[kind].measure(rows.segments, seed, **options)
    failures = {row: error for row, error in enumerate(pending) if isinstance(error, RowError)}
    result = ExportedFeatures(outcome_table(rows, failures), pending)
    if output is not None and len(failures) < len(pending):
        with atomic(output) as scratch:
            write = _write_text if scratch.suffix.lower() in _SEPARATORS else _write_arrays
            write(scratch, result.recordings, track(result, "Writing", len(pending) - len(failures)))
    return result


def _placed(recordings: pd.DataFrame, row: int, table: pd.DataFrame) -> pd.DataFrame:
    place = recordings.loc[[row] * len(table), PLACE]
    return pd.concat([place.reset_index(drop=True), table.reset_index(drop=True)], axis=1)


def _write_text(path: Path, recordings: pd.DataFrame, tables: Iterator[tuple[int, pd.DataFrame]]) -> None:
    """A line a frame, and at the end a line for each row that failed, with its `error`."""
    columns: list[str] = []
    with path.open("w", encoding="utf-8", newline="") as file:

        def append(table: pd.DataFrame) -> None:
            write_rows(file, table, _SEPARATORS[path.suffix.lower()])

        for row, table in tables:
            columns = [*PLACE, *table, "error"]
            append(_placed(recordings, row, table).reindex(columns=columns))
        append(recordings[recordings["error"] != ""].reindex(columns=columns))


def _write_arrays(path: Path, recordings: pd.DataFrame, tables: Iterator[tuple[int, pd.DataFrame]]) -> None:
    """An array for each column of `recordings`, and for row N `time_N`, `values_N` and one for each column of text."""
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, values: np.ndarray) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, values, allow_pickle=False)

        def plain(column: pd.Series) -> np.ndarray:
            if pd.api.types.is_numeric_dtype(column):
                return np.asarray(column.to_numpy(float, na_value=np.nan))
            return np.array(column.fillna("").tolist(), str)

        names: list[str] = []
        for row, table in tables:
            numbers = table.select_dtypes("number").drop(columns="time")
            names = list(numbers)
            add(f"values_{row}", numbers.to_numpy(np.float32, na_value=np.nan))
            for name in table.drop(columns=names):
                add(f"{name}_{row}", plain(table[name]))
        add("columns", np.array(names, str))
        for name in recordings:
            add(name, plain(recordings[name]))
