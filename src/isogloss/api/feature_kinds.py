"""The kinds of feature that can be exported. Each turns a corpus's segments into a table a segment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from isogloss.corpus.segment import Segment
from isogloss.engines.vtln import choose_warp, fit_warp_model
from isogloss.features.cepstra import frame_times
from isogloss.features.excerpt import Excerpt
from isogloss.features.front_end import WARPS, Band, FrontEnd, filter_bank
from isogloss.features.store import Feature, extract
from isogloss.features.survey import survey
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.systems.protocol import System

Pending = Callable[[], pd.DataFrame] | RowError
"""What makes a segment's table from the cache, or the reason for none. `time` counts from the segment's start."""

_PLAIN_MFCC = FrontEnd(band="wide", cepstra=13, vtln=False, rasta=False, normalise="none", sdc="none")


def _windows(segments: Sequence[Segment], feature: Feature, length: float) -> list[list[Excerpt] | RowError]:
    """What the feature hears of each segment, with its values in the cache."""
    rows: list[list[Excerpt] | RowError] = [[Excerpt(segment)] for segment in segments]
    if feature.scope == "speech":
        rows = [
            speech if isinstance(speech, RowError) else Excerpt(segment, speech).windows(length)
            for segment, speech in zip(segments, survey(segments), strict=True)
        ]
    wanted = [(row, window) for row, windows in enumerate(rows) if isinstance(windows, list) for window in windows]
    for position, error in extract(([feature], window) for _, window in wanted).items():
        rows[wanted[position][0]] = error
    return rows


def _pending(rows: Sequence[list[Excerpt] | RowError], table_of: Callable[[Excerpt], pd.DataFrame]) -> list[Pending]:
    def joined(windows: list[Excerpt]) -> pd.DataFrame:
        return pd.concat(map(table_of, windows), ignore_index=True)

    return [windows if isinstance(windows, RowError) else partial(joined, windows) for windows in rows]


def _timed(times: np.ndarray, values: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame({"time": times}), pd.DataFrame(values, columns=list(names))], axis=1)


def _cepstra(segments: Sequence[Segment], steps: FrontEnd, feature: Feature, seed: int) -> list[Pending]:
    rows = _windows(segments, feature, System.window)
    heard = [window for windows in rows if isinstance(windows, list) for window in windows]
    warp_model = fit_warp_model(feature.over(heard, "cepstra"), seed=seed) if steps.vtln and heard else None

    def table_of(window: Excerpt) -> pd.DataFrame:
        cepstra = feature.of(window)["cepstra"]
        warp = 0 if warp_model is None else choose_warp(warp_model, cepstra)
        table = _timed(window.segment_times(frame_times(cepstra.shape[1])), steps.frames(cepstra[warp]), steps.names)
        return table if warp_model is None else table.assign(warp=WARPS[warp])

    return _pending(rows, table_of)


def mfcc(segments: Sequence[Segment], seed: int, **options: Any) -> list[Pending]:
    """Whole rows as recorded, with every later step of the front end off unless it is asked for."""
    steps = replace(_PLAIN_MFCC, **options)
    return _cepstra(segments, steps, replace(steps.feature, scope="row"), seed)


def sdc(segments: Sequence[Segment], seed: int, **options: Any) -> list[Pending]:
    """The frames of speech as the acoustic systems hear them."""
    steps = FrontEnd(**options)
    return _cepstra(segments, steps, steps.feature, seed)


def fbank(segments: Sequence[Segment], seed: int, band: Band = "wide") -> list[Pending]:
    feature = Feature(filter_bank, {"band": FrontEnd(band).band}, scope="row")

    def table_of(row: Excerpt) -> pd.DataFrame:
        (energies,) = feature.of(row)["energies"]
        return _timed(frame_times(len(energies)), energies, [f"mel{n + 1}" for n in range(energies.shape[1])])

    return _pending(_windows(segments, feature, System.window), table_of)


def embedding(segments: Sequence[Segment], seed: int, encoder: str = "whisper-small") -> list[Pending]:
    """The mean of the encoder's last layer over each window of speech."""
    from isogloss.features.encoder.pooling import WINDOW, encoding
    from isogloss.features.encoder.weights import find_checkpoint

    feature = encoding(find_checkpoint(encoder))

    def table_of(window: Excerpt) -> pd.DataFrame:
        vector = feature.of(feature.parts(window)[0])["frames"][None]
        middle = window.segment_times(np.array([window.speech_duration / 2]))
        table = _timed(middle, vector, [f"e{n + 1}" for n in range(vector.shape[1])])
        table.insert(1, "duration", round(window.speech_duration, 6))
        return table

    return _pending(_windows(segments, feature, WINDOW), table_of)


def _ready(tables: Sequence[Mapping[str, np.ndarray] | pd.DataFrame | RowError]) -> list[Pending]:
    return [table if isinstance(table, RowError) else partial(pd.DataFrame, table) for table in tables]


def pitch(segments: Sequence[Segment], seed: int) -> list[Pending]:
    from isogloss.features.pitch_tables import pitch_tables

    return _ready(pitch_tables([Excerpt(segment) for segment in segments]))


def contour(segments: Sequence[Segment], seed: int) -> list[Pending]:
    from isogloss.features.pitch_tables import contour_tables

    return _ready(contour_tables([Excerpt(segment) for segment in segments]))


def vowels(
    segments: Sequence[Segment], seed: int, language: str = "en", lexicon: PathLike | None = None
) -> list[Pending]:
    from isogloss.phonetics.vowels import vowel_tables

    return _ready(vowel_tables(segments, language, lexicon))


@dataclass(frozen=True)
class Kind:
    """`measure(segments, seed, **options)`, and the names of the options that it takes."""

    measure: Callable[..., list[Pending]]
    options: Sequence[str] = ()


_FRONT_END_OPTIONS = [option.name for option in fields(FrontEnd)]

KINDS = {
    "mfcc": Kind(mfcc, _FRONT_END_OPTIONS),
    "sdc": Kind(sdc, _FRONT_END_OPTIONS),
    "fbank": Kind(fbank, ["band"]),
    "pitch": Kind(pitch),
    "contour": Kind(contour),
    "vowels": Kind(vowels, ["language", "lexicon"]),
    "embedding": Kind(embedding, ["encoder"]),
}
