"""Kaldi data folders. Commands in `wav.scp` are refused, never run."""

import re
from pathlib import Path

import pandas as pd

from isogloss.corpus.listing import Listing
from isogloss.corpus.manifests import list_table
from isogloss.corpus.text import read_text, tidy
from isogloss.runtime.errors import IsoglossError

RECORDING_LIST = "wav.scp"

_COLUMN_NAMES = {"spk": "speaker", "lang": "language", "dur": "duration"}
_NOT_A_FILE = re.compile(r".*\|$|\|.*|-$|.*\.ark:\d+$")


def read_kaldi(folder: Path) -> Listing:
    """A row for each utterance. Every `utt2NAME` and `spk2NAME` file becomes a column `NAME`."""
    recordings = _read_pairs(folder / RECORDING_LIST)
    for key, entry in recordings.items():
        if _NOT_A_FILE.match(entry):
            raise IsoglossError(
                f"{folder / RECORDING_LIST} gives a command or an archive for '{key}', and isogloss runs no command: "
                "list the audio files themselves (SPHERE and FLAC are read as they are)."
            )
    if (folder / "segments").is_file():
        table = _read_segments(folder / "segments", recordings)
    else:
        table = pd.DataFrame({"utterance": list(recordings), "recording": list(recordings)}, dtype=str)
    table["path"] = table["recording"].map(recordings)
    if (folder / "text").is_file():
        table["text"] = table["utterance"].map(_read_pairs(folder / "text"))
    for prefix, key in (("utt2", "utterance"), ("spk2", "speaker")):
        for file in sorted(folder.glob(f"{prefix}*")):
            name = file.name.removeprefix(prefix)
            column = _COLUMN_NAMES.get(name, name)
            if key in table and column not in (*table, "utt") and file.is_file() and not file.suffix:
                table[column] = table[key].map(_read_pairs(file))
    # Kaldi's convention for unknown speakers is to repeat the utterance's id, which would make a split look safe.
    if "speaker" in table and (table["speaker"] == table["utterance"]).all():
        table = table.drop(columns="speaker")
    table.index += 1
    roots = [Path.cwd(), folder, *folder.absolute().parents]
    sources = tuple(file for file in folder.iterdir() if file.is_file())
    return list_table(table.fillna("").astype(str), str(folder), roots, sources)


def _read_pairs(file: Path) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if fields := tidy(line).split(maxsplit=1):
            value = "".join(fields[1:])
            if pairs.setdefault(fields[0], value) != value:
                raise IsoglossError(f"Line {number} of {file} repeats the id '{fields[0]}': each must be unique.")
    return pairs


def _read_segments(file: Path, recordings: dict[str, str]) -> pd.DataFrame:
    rows = []
    for utterance, rest in _read_pairs(file).items():
        fields = rest.split()
        if len(fields) not in (3, 4) or fields[0] not in recordings:
            raise IsoglossError(f"In {file}, '{utterance}' needs a recording of {RECORDING_LIST}, a start and an end.")
        recording, start, end, *channel = fields
        row = {"utterance": utterance, "recording": recording, "start": start, "end": re.sub(r"^-1(\.0*)?$", "", end)}
        if channel:  # Kaldi counts them from 0.
            row["channel"] = str(int(channel[0]) + 1) if channel[0].isdecimal() else channel[0]
        rows.append(row)
    return pd.DataFrame(rows, dtype=str) if rows else pd.DataFrame(columns=["utterance", "recording"], dtype=str)
