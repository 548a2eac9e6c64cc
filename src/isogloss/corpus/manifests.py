"""Corpora that a table describes: manifests, and Common Voice releases."""

import re
from pathlib import Path

import pandas as pd

from isogloss.corpus.listing import Listing, stack
from isogloss.corpus.paths import locate
from isogloss.corpus.tables import find_column, read_table, require_column
from isogloss.corpus.times import MISSING, decimal_mark, format_time, parse_channel, parse_time
from isogloss.runtime.errors import IsoglossError

PATH_NAMES = ("path", "file", "filename", "file_name", "filepath", "file_path", "audio", "audio_path", "audio_file")
SPEAKER_NAMES = ("speaker", "speaker_id", "client_id", "spk", "spk_id", "participant", "participant_id")
STANDARD_COLUMNS = {
    "path": (*PATH_NAMES, "audio_filepath", "wav", "recording"),
    "speaker": SPEAKER_NAMES,
    "start": ("start", "start_time", "begin", "begin_time", "start_s", "start (s)", "tmin"),
    "end": ("end", "end_time", "stop", "end_s", "end (s)", "tmax"),
    "channel": ("channel",),
    "text": ("text", "sentence", "transcript", "transcription"),
}

_COMMON_VOICE_LIST = "validated.tsv"
_TIME_IN_OTHER_WORDS = re.compile(r"(start|begin|end)[\W_]*(time.*|(ms|msec|sec|secs|seconds|samples?)\W*)")


def read_manifest(file: Path) -> Listing:
    """A table whose paths start at its own folder; failing that, at `clips` in it, or at the working folder."""
    table = read_table(file, expect=STANDARD_COLUMNS["path"])
    return list_table(table, str(file), [file.parent, file.parent / "clips", Path.cwd()], (file,))


def list_table(table: pd.DataFrame, source: str, roots: list[Path], sources: tuple[Path, ...] = ()) -> Listing:
    """Give a table's standard columns their standard names and forms, and find its recordings."""
    require_column(table.columns, *STANDARD_COLUMNS["path"], source=source)
    table = _with_standard_names(table, source)
    if "channel" in table:
        table["channel"] = standard_channels(table["channel"], source)
    reasons = _standardise_times(table)
    no_path = table["path"].str.casefold().isin(MISSING)
    reasons[no_path] = [f"line {line} has no path" for line in table.index[no_path]]
    return Listing(table, locate(table["path"][~no_path], roots), sources).without(reasons)


def _with_standard_names(table: pd.DataFrame, source: str) -> pd.DataFrame:
    table = table.copy()
    # Alone, an onset may be an age or a consonant, and an offset a start.
    bounds = {"start": find_column(table.columns, "onset"), "end": find_column(table.columns, "offset")}
    for standard, names in STANDARD_COLUMNS.items():
        column = find_column(table.columns, *names) or (bounds.get(standard) if all(bounds.values()) else None)
        if column is not None and column.casefold() == standard:
            table = table.rename(columns={column: standard})
        elif column is not None:
            table[standard] = table[column]
    for column in table.columns:
        ignored = _TIME_IN_OTHER_WORDS.fullmatch(column.casefold())
        if ignored and ("end" if ignored[1] == "end" else "start") not in table:
            raise IsoglossError(f"Times in {source} must be seconds in columns 'start' and 'end', not '{column}'.")
    return table


def standard_channels(cells: pd.Series, source: str) -> pd.Series:
    """Channels as numbers from 1. One bad value stops the reading: after a 0, every 1 would be the wrong channel."""
    try:
        return cells.map({cell: str(parse_channel(cell) or "") for cell in cells.unique()}).astype(str)
    except ValueError as error:
        raise IsoglossError(f"In the column 'channel' of {source}, {error}; mend or rename the column.") from error


def _standardise_times(table: pd.DataFrame) -> pd.Series:
    """Rewrite `start` and `end` as plain seconds, and return for each row why that failed, if it did."""
    reasons = pd.Series("", table.index, dtype=object)
    length = find_column(table.columns, "duration") if "start" in table and "end" not in table else None
    columns = [column for column in ("start", "end", length) if column in table]
    mark = decimal_mark(cell for column in columns for cell in table[column])
    for column in columns:
        times = []
        for line, cell in zip(table.index, table[column].tolist(), strict=True):
            try:
                times.append(format_time(parse_time(cell, mark)))
            except ValueError as error:
                times.append(cell)
                reasons[line] = f"{column} on line {line}: {error}"
        table[column] = pd.Series(times, table.index, dtype=str)
    if length:
        ends = table[["start", length]].apply(pd.to_numeric, errors="coerce").sum(axis=1, min_count=2)
        table["end"] = ends.map(format_time, na_action="ignore").fillna("").astype(str)
    if "start" in table and "end" in table and table["start"].any():
        forgotten = (table["start"] == "") & (table["end"] != "")
        reasons[forgotten] = [f"line {line} has an end but no start" for line in table.index[forgotten]]
    return reasons


def common_voice_lists(folder: Path) -> list[Path]:
    """The lists of validated clips in one language's folder, or in a release of several."""
    for pattern in ("", "*/", "*/*/"):
        if found := sorted(folder.glob(pattern + _COMMON_VOICE_LIST)):
            return found
    return []


def read_common_voice(folder: Path, lists: list[Path]) -> Listing:
    """The validated clips of every language, whose code is in `locale` and `language`."""
    tables = []
    for file in lists:
        table = read_table(file, expect=["path"])
        path = require_column(table.columns, "path", source=file)
        clips = table[path].where(table[path].str.contains(".", regex=False), table[path] + ".mp3")
        table[path] = (file.parent / "clips").relative_to(folder).as_posix() + "/" + clips
        table["language"] = table["locale"] = table.get("locale", file.absolute().parent.name)
        tables.append(table)
    return list_table(stack(*tables), str(folder), [folder], tuple(lists))
