"""Corpora that their folders describe: `label/speaker/file`, `label/file`, or just files."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from isogloss.corpus.listing import Listing
from isogloss.corpus.paths import is_recording, printable, walk
from isogloss.corpus.text import read_text, tidy
from isogloss.runtime.errors import IsoglossError


def read_folder(folder: Path) -> Listing:
    """A row for every recording under a folder."""
    recordings = list(filter(is_recording, walk(folder.absolute())))
    if not recordings:
        raise IsoglossError(f"There are no recordings in {folder}: give a folder of audio files, or a manifest.")
    return list_recordings(folder.absolute(), recordings)


def list_recordings(folder: Path, recordings: list[Path]) -> Listing:
    """Rows for recordings under `folder`, labelled by the folders between."""
    files = {printable(file.relative_to(folder).as_posix()): file for file in recordings}
    transcripts = {name: text for name, file in files.items() if (text := text_beside(file))}
    rows = []
    for name in files:
        row = {"path": name} | dict(zip(("label", "speaker"), map(tidy, name.split("/")[:-1]), strict=False))
        if name in transcripts:
            with suppress(IsoglossError):  # Commands that need the transcript give this row the reason.
                row["text"] = " ".join(tidy(read_text(transcripts[name])).split())
        rows.append(row)
    return Listing(pd.DataFrame(rows, dtype=str).fillna(""), files, tuple(transcripts.values()), is_folder=True)


def text_beside(recording: Path) -> Path | None:
    """The `.lab` or `.txt` file that bears a recording's name."""
    return next(filter(Path.is_file, map(recording.with_suffix, (".lab", ".txt", ".LAB", ".TXT"))), None)
