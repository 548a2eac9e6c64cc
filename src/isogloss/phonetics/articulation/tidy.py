"""Overlaps as one tidy table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isogloss.corpus.segment import Segment
from isogloss.features.cepstra import HOP
from isogloss.phonetics.articulation.featureset import SILENCE
from isogloss.phonetics.articulation.rules import SIDES
from isogloss.phonetics.articulation.spreading import Spreading

_TEXT_COLUMNS = ("path", "speaker", "phone", "left", "right", "feature", "side", "word", "group")
_FRAME_MS = round(1000 * HOP)


def overlap_table(features: Sequence[str], rows: Sequence[tuple[Segment, str, Spreading]]) -> pd.DataFrame:
    """A row for each phone, feature and side, from each segment with its group and its overlaps."""
    phones = pd.concat([_phone_table(*row) for row in rows], ignore_index=True)
    spoken = (phones["phone"] != SILENCE).to_numpy()
    cells = pd.MultiIndex.from_product([features, SIDES], names=["feature", "side"]).to_frame(index=False)
    phones, cells = (
        part.astype({name: "category" for name in _TEXT_COLUMNS if name in part}) for part in (phones[spoken], cells)
    )
    table = phones.merge(cells, how="cross")

    def column(name: str) -> np.ndarray:
        return np.concatenate([getattr(found, name) for *_, found in rows])[spoken].transpose(0, 2, 1).ravel()

    labels = {name: table.pop(name) for name in ("word", "group")}
    return table.assign(
        overlap_ms=_FRAME_MS * column("frames"),
        can_spread=column("possible"),
        control_ms=_FRAME_MS * column("control"),
        **labels,
    )


def _phone_table(row: Segment, group: str, found: Spreading) -> pd.DataFrame:
    phones, times = found.transcription.phones, np.round(row.start + HOP * found.edges, 6)
    columns = {"path": row.name, "speaker": row.speaker or "", "start": times[:-1], "end": times[1:], "phone": phones}
    context = {"left": (SILENCE, *phones[:-1]), "right": (*phones[1:], SILENCE)}
    return pd.DataFrame(columns | context | {"word": found.transcription.word_texts, "group": group})
