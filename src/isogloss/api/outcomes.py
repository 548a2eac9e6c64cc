"""Tables of what became of each row of a corpus, and writing them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.segment import Segment
from isogloss.phonetics.alignment import TimedPhone, TimedWord
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.spreadsheet import write_csv

PLACE = ["path", "speaker", "channel", "start", "end"]


def place(row: Segment, timed: TimedWord | TimedPhone | None) -> tuple[object, ...]:
    """The values of `PLACE` for something that was found in a row, with times from the start of the recording."""
    times = (None, None) if timed is None else (round(row.start + timed.start, 6), round(row.start + timed.end, 6))
    return row.name, row.speaker or "", row.channel, *times


def table_of(records: Iterable[Sequence[object]], *columns: str) -> pd.DataFrame:
    """A table whose first columns are `PLACE`."""
    return pd.DataFrame(records, columns=[*PLACE, *columns]).astype({"channel": "Int64", "start": float, "end": float})


def outcome_table(corpus: Corpus, failures: Mapping[int, RowError], **columns: Sequence[object]) -> pd.DataFrame:
    """A row for each of the corpus's, and then for each that its reader left out, with any `error` last."""
    table = table_of((row.name, row.speaker or "", row.channel, row.start, row.end) for row in corpus.segments)
    table = table.assign(**columns, error=[str(failures.get(index, "")) for index in range(len(corpus))])
    left_out = corpus.skipped.reindex(columns=["path", "speaker", "start", "end", "reason"], fill_value="")
    times = {name: pd.to_numeric(left_out[name], errors="coerce") for name in ("start", "end")}
    return pd.concat([table, left_out.assign(**times).rename(columns={"reason": "error"})], ignore_index=True)


def table_files(folder: PathLike, result: Any) -> list[Path]:
    """A CSV file for each field of a dataclass of tables."""
    return [Path(folder, f"{field.name}.csv") for field in fields(result)]


def write_tables(folder: PathLike, result: Any) -> None:
    for file in table_files(folder, result):
        write_csv(file, getattr(result, file.stem))
