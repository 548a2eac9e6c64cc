"""Pitch tracks and contours of many excerpts, with each speaker's range found over all of that speaker's."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.features.contour import Contour, trace_contour
from isogloss.features.excerpt import Excerpt
from isogloss.features.pitch import (
    CANDIDATES,
    PitchRange,
    PitchTrack,
    find_range,
    follow_pitch,
    follow_twice,
    pitch_candidates,
)
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import NoSpeechError


def token_candidates(audio: Audio) -> Arrays:
    """The pitch candidates of a token that has a contour. Any other raises `NoSpeechError` with the reason."""
    candidates = pitch_candidates(audio)
    trace_contour(follow_twice(candidates))
    return candidates


TOKEN_CANDIDATES = Feature(token_candidates, scope="span", holds_gil=True)


def speaker_groups(excerpts: Sequence[Excerpt]) -> list[list[int]]:
    """The positions of each speaker's excerpts. One without a speaker is a group of its own."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for position, excerpt in enumerate(excerpts):
        groups[excerpt.segment.speaker or position].append(position)
    return list(groups.values())


def speaker_tracks(excerpts: Sequence[Excerpt]) -> list[PitchTrack]:
    """The second pass over each excerpt, within the range that the first pass finds in all of its speaker's."""
    ranges = _ranges(excerpts, CANDIDATES)
    return [follow_pitch(CANDIDATES.of(excerpt), within) for excerpt, within in zip(excerpts, ranges, strict=True)]


def token_contours(excerpts: Sequence[Excerpt]) -> list[Contour]:
    """Each token's contour. A token that lies outside its speaker's range is traced by itself."""
    return list(map(_contour, excerpts, _ranges(excerpts, TOKEN_CANDIDATES)))


def _ranges(excerpts: Sequence[Excerpt], feature: Feature) -> list[PitchRange]:
    ranges: dict[int, PitchRange] = {}
    for group in speaker_groups(excerpts):
        f0 = np.concatenate([_first_pass(excerpts[position], feature) for position in group])
        ranges |= dict.fromkeys(group, find_range(f0))
    return [ranges[position] for position in range(len(excerpts))]


# Every fold and analysis asks for the same excerpts again, so both passes are kept with the excerpt.
def _first_pass(excerpt: Excerpt, feature: Feature) -> np.ndarray:
    return excerpt.remembered("first pass", lambda: follow_pitch(feature.of(excerpt)).f0)


def _contour(excerpt: Excerpt, within: PitchRange) -> Contour:
    def trace() -> Contour:
        candidates = TOKEN_CANDIDATES.of(excerpt)
        try:
            return trace_contour(follow_pitch(candidates, within))
        except NoSpeechError:
            return trace_contour(follow_twice(candidates))

    return excerpt.remembered(within, trace)
