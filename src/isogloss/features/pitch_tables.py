"""Pitch tracks and contours as the columns of long tables."""

from collections.abc import Callable, Sequence

import numpy as np

from isogloss.features.contour import Voice
from isogloss.features.contour_set import ALONE, SAMPLES, ContourSet
from isogloss.features.contour_steps import STYLISED_POINTS, UNIT_RANGE, scale_each, stylise
from isogloss.features.excerpt import Excerpt
from isogloss.features.pitch import CANDIDATES, to_hertz, to_semitones
from isogloss.features.speaker_pitch import TOKEN_CANDIDATES, speaker_groups, speaker_tracks, token_contours
from isogloss.features.store import Feature, extract
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError

_VOICE_NAMES = np.array([voice.name.lower() for voice in Voice])


def pitch_tables(excerpts: Sequence[Excerpt]) -> list[Arrays | RowError]:
    """Each excerpt's frames, unrepaired: `time`, `f0` (NaN without voice), `semitones`, `periodicity` and `level`."""
    return _tabulate(excerpts, CANDIDATES, _frames)


def contour_tables(excerpts: Sequence[Excerpt]) -> list[Arrays | RowError]:
    """Each token's samples: `sample`, `time`, `f0`, `relative`, `scaled`, `stylised`, `intensity` and `voice`.

    `relative` is in semitones from the middle of the speaker's range, and NaN where that is unknown.
    """
    return _tabulate(excerpts, TOKEN_CANDIDATES, _samples)


def _tabulate(
    excerpts: Sequence[Excerpt], feature: Feature, tables_of: Callable[[Sequence[Excerpt]], list[Arrays]]
) -> list[Arrays | RowError]:
    failures = extract(([feature], excerpt) for excerpt in excerpts)
    tables = iter(tables_of([excerpt for position, excerpt in enumerate(excerpts) if position not in failures]))
    return [failures[position] if position in failures else next(tables) for position in range(len(excerpts))]


def _frames(excerpts: Sequence[Excerpt]) -> list[Arrays]:
    return [
        {
            "time": track.times,
            "f0": track.f0,
            "semitones": to_semitones(track.f0),
            "periodicity": track.periodicity,
            "level": track.level,
        }
        for track in speaker_tracks(excerpts)
    ]


def _samples(excerpts: Sequence[Excerpt]) -> list[Arrays]:
    traced = token_contours(excerpts)
    contours = ContourSet.gather(traced, speaker_groups(excerpts))
    relative = np.where(contours.speaker[:, None] == ALONE, np.nan, contours.relative)
    scaled = scale_each(contours)
    stylised = stylise(scaled, STYLISED_POINTS)
    steps = np.linspace(0, 1, SAMPLES)
    return [
        {
            "sample": np.arange(1, SAMPLES + 1),
            "time": contour.onset + steps * contour.duration,
            "f0": to_hertz(contours.pitch[row]),
            "relative": relative[row],
            "scaled": scaled.pitch[row] / UNIT_RANGE,
            "stylised": stylised.pitch[row] / UNIT_RANGE,
            "intensity": contours.intensity[row],
            "voice": _VOICE_NAMES[contour.voice[np.rint(steps * (len(contour.voice) - 1)).astype(int)]],
        }
        for row, contour in enumerate(traced)
    ]
