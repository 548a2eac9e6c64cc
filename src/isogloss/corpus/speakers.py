"""A sheet of facts about speakers, joined to a corpus."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import pandas as pd

from isogloss.corpus.listing import Listing
from isogloss.corpus.manifests import SPEAKER_NAMES, STANDARD_COLUMNS, standard_channels
from isogloss.corpus.paths import AUDIO_SUFFIXES
from isogloss.corpus.tables import as_text, find_column, listed, read_table, require_column
from isogloss.corpus.text import fold
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.progress import log

_KEY_NAMES = (*SPEAKER_NAMES, "informant", "id", "code", "name")
_RECORDING_NAMES = (*STANDARD_COLUMNS["path"], "interview")


def _stem(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    return fold(path.stem if path.suffix.lower() in (*AUDIO_SUFFIXES, ".eaf", ".textgrid") else path.name)


@dataclass(frozen=True, eq=False)
class SpeakerSheet:
    """`facts` is indexed by speaker. `recordings` gives the speakers of each recording, where the sheet names those."""

    facts: pd.DataFrame
    recordings: dict[str, set[str]]
    path: Path | None

    @classmethod
    def read(cls, source: PathLike | pd.DataFrame) -> "SpeakerSheet":
        path = None if isinstance(source, pd.DataFrame) else Path(source)
        table = read_table(path, expect=_KEY_NAMES) if path else as_text(source)
        name = path or "the table of speakers"
        key = require_column(table.columns, *_KEY_NAMES, source=name)
        table = table[table[key] != ""]
        if table.empty:
            raise IsoglossError(f"The column '{key}' of {name} is empty: it must name the speakers.")
        recordings: dict[str, set[str]] = {}
        if column := find_column(table.columns, *_RECORDING_NAMES):
            for speaker, recording in zip(table[key], table.pop(column), strict=True):
                recordings.setdefault(_stem(recording), set()).add(speaker)
        table = table.drop_duplicates()
        if table[key].duplicated().any():
            line = table[key].duplicated().idxmax()
            speaker = table[key][line]
            raise IsoglossError(f"Line {line} of {name} lists '{speaker}' again, with other values: keep one row.")
        return cls(table.set_index(key), recordings, path)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for speaker in self.facts.index:
            spellings.setdefault(_loosely(speaker), []).append(speaker)
        return spellings

    def find(self, speaker: str) -> str | None:
        """The sheet's name for a speaker, which may differ in letter case or have lost its leading zeros."""
        matches = self._spellings.get(_loosely(speaker), [])
        return speaker if speaker in matches else matches[0] if len(matches) == 1 else None

    def speaker_of(self, recording: str) -> str | None:
        """The one speaker whom the sheet lists for a recording, or after whom the recording is named."""
        speakers = self.recordings.get(_stem(recording), ())
        return next(iter(speakers)) if len(speakers) == 1 else self.find(_stem(recording))

    def join(self, listing: Listing) -> Listing:
        """Add the sheet's columns. Speakers whom it lacks get empty cells."""
        table, keys = self._joined(listing.table, listing.is_folder)
        unlisted = table["speaker"][keys.isna()].where(table["speaker"] != "", table["path"]).unique()
        name = self.path or "the table of speakers"
        if len(table) and keys.isna().all():
            raise IsoglossError(
                f"No speaker of the corpus is in {name}: the corpus has {listed(unlisted, 3)}, "
                f"and the sheet has {listed(self.facts.index, 3)}."
            )
        if len(unlisted):
            log.warning("Not in %s: %s.", name, listed(unlisted))
        sources = (*listing.sources, *filter(None, [self.path]))
        return replace(listing, table=table, skipped=self._joined(listing.skipped, False)[0], sources=sources)

    def _joined(self, table: pd.DataFrame, is_folder: bool) -> tuple[pd.DataFrame, pd.Series]:
        table = table.assign(speaker=table.get("speaker", ""))
        # With one level of folders, the sheet shows whether they are named after speakers.
        folders = table["label"] if is_folder and "label" in table else table["speaker"]
        found = [
            self.find(speaker) if speaker else self.speaker_of(path) or self.find(folder)
            for speaker, path, folder in zip(table["speaker"], table["path"], folders, strict=True)
        ]
        keys = pd.Series(found, table.index, dtype=object)
        table["speaker"] = keys.fillna(table["speaker"]).astype(str)
        for column in self.facts.columns:
            if fold(column) in ("start", "end"):  # Of a session or a contract, not of a segment.
                continue
            facts = keys.map(self.facts[column]).fillna("").astype(str)
            if fold(column) == "channel":
                column, facts = "channel", standard_channels(facts, str(self.path or "the table of speakers"))
            own = find_column(table.columns, column)
            if own is None:
                table[column] = facts
                continue
            clash = (table[own] != "") & (facts != "") & (table[own].str.casefold() != facts.str.casefold())
            if clash.any():
                row = clash.idxmax()
                raise IsoglossError(
                    f"The corpus gives '{table['speaker'][row]}' the {own} '{table[own][row]}', and the sheet of "
                    f"speakers '{facts[row]}': mend one, or rename the column."
                )
            table[own] = table[own].where(table[own] != "", facts)
        return table, keys


def _loosely(speaker: str) -> str:
    return speaker.lstrip("0") if speaker.isdecimal() else fold(speaker)
