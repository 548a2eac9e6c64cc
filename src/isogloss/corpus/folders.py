"""Corpora that their folders describe: `label/speaker/file`, `label/file`, or just files."""

from pathlib import Path

import pandas as pd

from isogloss.corpus.listing import Listing
from isogloss.corpus.paths import is_recording, printable, walk
from isogloss.corpus.text import read_text, tidy
from isogloss.runtime.errors import IsoglossError

_TRANSCRIPT_SUFFIXES = (".lab", ".txt")


def read_folder(folder: Path) -> Listing:
    """Every recording under a folder. A `.lab` or `.txt` file of the same name is its transcript."""
    everything = list(walk(folder.absolute()))
    recordings = [file for file in everything if is_recording(file)]
    if not recordings:
        raise IsoglossError(f"There are no recordings in {folder}: give a folder of audio files, or a manifest.")
    return list_recordings(folder.absolute(), recordings, set(everything))


def list_recordings(folder: Path, recordings: list[Path], beside: set[Path]) -> Listing:
    """Rows for recordings under `folder`, with transcripts from among the files `beside` them."""
    rows, files, transcripts = [], {}, []
    for file in recordings:
        relative = Path(printable(file.relative_to(folder)))
        row = {"path": relative.as_posix()} | dict(
            zip(("label", "speaker"), map(tidy, relative.parts[:-1]), strict=False)
        )
        if transcript := next((text for text in map(file.with_suffix, _TRANSCRIPT_SUFFIXES) if text in beside), None):
            row["text"] = " ".join(tidy(read_text(transcript)).split())
            transcripts.append(transcript)
        files[row["path"]] = file
        rows.append(row)
    return Listing(pd.DataFrame(rows, dtype=str).fillna(""), files, tuple(transcripts), is_folder=True)
