"""What a page's script needs: the rows behind each thing that can be clicked, and where to find their sound."""

import base64
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.segment import Segment
from isogloss.report.formats import as_text, heading

MOST_CLIPS, MOST_AUDIO_BYTES = 500, 3_000_000

Sound = int | None


class Catalogue:
    """A sheet is a table of text with a sound for each row, and a pick is some rows of a sheet under a title."""

    def __init__(self, corpus: Corpus | None = None) -> None:
        self._by_name = {segment.name: segment for segment in corpus.segments} if corpus else {}
        self._sounds: dict[Segment, int] = {}
        self._urgency: dict[int, float] = {}
        self._sheets: list[dict[str, Any]] = []
        self._picks: list[dict[str, Any]] = []

    def sounds(self, segments: Sequence[Segment | None]) -> list[Sound]:
        return [
            None if segment is None else self._sounds.setdefault(_bare(segment), len(self._sounds))
            for segment in segments
        ]

    def sounds_in(self, table: pd.DataFrame) -> list[Sound]:
        """The sound of each row that names a recording by `path`, and perhaps `start`, `end` and `channel`."""
        if "path" not in table:
            return [None] * len(table)
        numbers = table.reindex(columns=["start", "end", "channel"]).apply(pd.to_numeric, errors="coerce").fillna(0)
        recordings = {name: self._recording(str(name)) for name in set(table["path"])}
        return self.sounds(
            [
                Segment(found, "", start, end or None, int(channel) or None) if (found := recordings[name]) else None
                for name, (start, end, channel) in zip(table["path"], numbers.to_numpy(float).tolist(), strict=True)
            ]
        )

    def _recording(self, name: str) -> Path | None:
        if name in self._by_name:
            return self._by_name[name].path
        return Path(name) if Path(name).is_absolute() else None

    def wish(self, sounds: Sequence[Sound], share: float = 1.0) -> None:
        """Ask for these to be embedded, the first first. All wishes are served in turn, each by its `share`."""
        for position, sound in enumerate(sounds[:MOST_CLIPS]):
            if sound is not None:
                self._urgency[sound] = min(position / share, self._urgency.get(sound, np.inf))

    def sheet(self, table: pd.DataFrame, sounds: Sequence[Sound], places: np.ndarray | None = None) -> int:
        """`places` say where in a figure each row's point lies."""
        sheet: dict[str, object] = {"headings": list(map(heading, table.columns)), "sounds": sounds}
        sheet["columns"] = [as_text(column) for _, column in table.items()]
        if places is not None:
            sheet["places"] = np.nan_to_num(places, nan=-1).round(4).tolist()
        self._sheets.append(sheet)
        return len(self._sheets) - 1

    def pick(self, sheet: int, rows: np.ndarray, title: str, *, share: float = 0.0) -> int:
        """With a `share`, the rows' sounds are wished for."""
        self._picks.append({"sheet": sheet, "rows": rows.tolist(), "title": title})
        if share:
            self.wish([self._sheets[sheet]["sounds"][row] for row in rows[:MOST_CLIPS]], share)
        return len(self._picks) - 1

    def to_json(self, folder: Path, *, audio: bool) -> dict[str, Any]:
        """Recordings are addressed from `folder`, where the page is."""
        files = {path: index for index, path in enumerate(dict.fromkeys(sound.path for sound in self._sounds))}
        return {
            "files": [_address(path, folder) for path in files],
            "sounds": [(files[sound.path], sound.start, sound.end) for sound in self._sounds],
            "clips": self._clips() if audio else {},
            "sheets": self._sheets,
            "picks": self._picks,
        }

    def _clips(self) -> dict[int, str]:
        from isogloss.study.clips import clips

        segments = list(self._sounds)
        wanted = sorted(self._urgency, key=self._urgency.__getitem__)[:MOST_CLIPS]
        found = clips([segments[sound] for sound in wanted], MOST_AUDIO_BYTES)
        return {wanted[position]: base64.b64encode(clip).decode() for position, clip in found}


def _bare(segment: Segment) -> Segment:
    """Only what decides the sound, so that equal sounds are listed once."""
    return replace(segment, name="", speaker=None, text=None)


def _address(recording: Path, folder: Path) -> str:
    """A relative address, which survives moving the corpus together with the report."""
    if recording.absolute().anchor != folder.absolute().anchor:
        return recording.absolute().as_uri()
    return quote(os.fsencode(os.path.relpath(recording, folder).replace(os.sep, "/")))
