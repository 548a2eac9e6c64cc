"""The table of tokens: building it from each row's stretches, adding clips, and writing it as a manifest."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.listing import stack
from isogloss.corpus.times import format_time
from isogloss.phonetics.tokens.clips import cut_clips
from isogloss.phonetics.tokens.selection import Selection
from isogloss.phonetics.tokens.stretches import Stretch, with_positions
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.spreadsheet import write_csv

_PLACE = ["path", "start", "end", "channel", "speaker"]
_DESCRIPTION = ["text", "tone", "pos", "syllables", "stress", "phones", "position", "place", "confidence", "clip"]


@dataclass(frozen=True, eq=False)
class Tokens:
    """Tables of text. `table` is a manifest that `evaluate` reads.

    `left_out` has every other word, and `failed` each row of the corpus that gave no words, both with a `reason`.
    """

    table: pd.DataFrame
    left_out: pd.DataFrame
    failed: pd.DataFrame

    @property
    def counts(self) -> pd.Series:
        """How many words were left out for each reason."""
        return self.left_out["reason"].value_counts()


def tabulate(rows: Corpus, found: Mapping[int, list[Stretch] | RowError], selection: Selection | None) -> Tokens:
    """A token keeps its row's columns. Those whose names it needs, and the transcript, become the utterance's."""
    renamed = {name: f"utterance_{name}" for name in rows.table if name.casefold() in (*_DESCRIPTION, "reason")}
    source = rows.table.rename(columns=renamed | {"text": "utterance"})
    source["path"] = [_located(row.path) for row in rows.segments]
    records, failed = [], []
    for index, row in enumerate(source.to_dict("records")):
        stretches = found[index]
        if isinstance(stretches, RowError):
            failed.append(row | {"reason": str(stretches)})
        else:
            records += [row | _record(*each, row, selection) for each in with_positions(stretches)]
    columns = list(dict.fromkeys([*_PLACE, *_DESCRIPTION, *source, "reason"]))
    words = stack(pd.DataFrame(records, columns=columns, dtype=str))
    table = words[words["reason"] == ""].drop(columns="reason").reset_index(drop=True)
    needed = [name for name in table if table[name].any() or name in ("path", "start", "end", "tone")]
    report = [*_PLACE, "text", "reason"]
    return Tokens(
        table[needed],
        words.loc[words["reason"] != "", report].reset_index(drop=True),
        stack(pd.DataFrame(failed, columns=report, dtype=str), rows.skipped.filter(report)),
    )


def _record(
    stretch: Stretch, position: dict[str, str], row: dict[str, str], selection: Selection | None
) -> dict[str, str]:
    described = selection.describe(stretch.label) if selection else {"text": stretch.word, "tone": stretch.label}
    timing = {
        "start": format_time(stretch.start),
        "end": format_time(stretch.end),
        "speaker": row.get("speaker") or stretch.speaker,
        "confidence": "" if stretch.confidence is None else f"{stretch.confidence:.2f}",
        "reason": stretch.doubt,
    }
    return timing | position | described


def with_clips(found: Tokens, rows: Corpus, folder: Path) -> Tokens:
    """Clips lie at their recordings' relative paths, and are numbered within each."""
    table = found.table
    stems = {_located(path): stem for path, stem in rows.output_paths("").items()}
    numbers = table.groupby("path").cumcount() + 1
    files = [
        folder.resolve() / f"{stems[path]}-{number:04}.wav" for path, number in zip(table["path"], numbers, strict=True)
    ]
    rows.protect(*files)
    segments = Corpus.read(table).segments if len(table) else []
    failures = cut_clips(dict(zip(files, segments, strict=True)))
    reasons = pd.Series([str(failures.get(file, "")) for file in files], dtype=str)
    lost = table.assign(reason=reasons)[reasons != ""].filter(found.failed.columns)
    kept = table.assign(clip=list(map(str, files)))[reasons == ""].reset_index(drop=True)
    return Tokens(kept, found.left_out, stack(found.failed, lost))


def write_tokens(found: Tokens, output: Path) -> None:
    """Paths are written relative to the manifest, so that a project can be moved whole."""
    home = output.absolute().parent.resolve()

    def relative(table: pd.DataFrame) -> pd.DataFrame:
        paths = table.filter(["path", "clip"])
        return table.assign(**paths.map(lambda path: os.path.relpath(path, home) if Path(path).is_absolute() else path))

    write_csv(left_out_path(output), relative(stack(found.failed, found.left_out)))
    if len(found.table):
        write_csv(output, relative(found.table))


def left_out_path(output: PathLike) -> Path:
    return Path(output).with_stem(f"{Path(output).stem}-left-out")


def _located(path: Path) -> str:
    """An absolute path. A recording that is a link keeps its own name."""
    return str(path.parent.resolve() / path.name)
