"""The units that a split keeps whole: speakers, joined by whatever else they share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.runtime.errors import IsoglossError
from isogloss.study.audit.findings import components


@dataclass(frozen=True)
class Grouping:
    """The columns whose values no split may divide, and what a split by them leaves unshown."""

    columns: tuple[str, ...]
    caveat: str | None = None

    @classmethod
    def choose(cls, corpus: Corpus, groups: Sequence[str], *, for_split: bool = True) -> "Grouping":
        """The speaker and the groups. Groups stand alone only where there is no speaker, or just one."""
        columns = tuple(dict.fromkeys(corpus.column_name(group) for group in groups))
        speakers = {segment.speaker.casefold() for segment in corpus.segments if segment.speaker}
        if len(speakers) > 1:
            return cls(tuple(dict.fromkeys(("speaker", *columns))))
        columns = tuple(column for column in columns if column != "speaker")
        if not columns and for_split:
            raise IsoglossError(
                f"{corpus.name} has one speaker, so it cannot be split by speaker: pass --group text (or another "
                "column) to test on that speaker's other words."
                if speakers
                else f"{corpus.name} names no speakers, and a split that ignores them overstates accuracy: add a "
                "column 'speaker', or pass --group path if each file is a different person."
            )
        if not columns and speakers:
            return cls(("speaker",), "One speaker was tested, so the figures say nothing of others.")
        if not columns:
            return cls(("path",), "No speakers are named, so the intervals take each recording for a different person.")
        by = " and ".join(columns)
        return cls(
            columns,
            f"There is one speaker and the rows are grouped by {by}: the figures do not show how others would fare."
            if speakers
            else f"No speakers are named and the rows are grouped by {by}: the figures hold for new speakers only if "
            "nobody speaks in two groups.",
        )

    def unplaced(self, corpus: Corpus) -> dict[int, str]:
        """The rows that could belong to any unit, each with the reason."""
        column = self.columns[0]
        return dict.fromkeys(np.flatnonzero(corpus.table[column] == "").tolist(), f"has no {column}")

    def units(self, corpus: Corpus, together: Iterable[Sequence[int]] = ()) -> np.ndarray:
        """Each row's unit, named after its first row. `together` are further sets of rows that must not be parted."""
        sets = list(together)
        for column in self.columns:
            keys = corpus.table[column].str.casefold()
            if column == "path":
                keys = pd.Series([str(segment.path.resolve()) for segment in corpus.segments])
            sets += [rows for key, rows in keys.groupby(keys).indices.items() if key]
        joined = components(len(corpus), [(rows[0], row) for rows in sets for row in rows[1:]])
        _, first_row, component = np.unique(joined, return_index=True, return_inverse=True)
        return np.asarray(corpus.table[self.columns[0]].to_numpy(object)[first_row][component])
