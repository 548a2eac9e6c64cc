"""Pitch tracks and contours of many excerpts, with each speaker's range found over all of that speaker's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from isogloss.corpus.audio import Audio
from isogloss.features.contour import Contour, trace_contour
from isogloss.features.excerpt import Excerpt
from isogloss.features.pitch import PitchTrack, find_range, follow_pitch, pitch_candidates
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import NoSpeechError


def token_candidates(audio: Audio) -> Arrays:
    """The pitch candidates of a token that has a contour. Any other raises `NoSpeechError` with the reason."""
    candidates = pitch_candidates(audio)
    _contour_alone(candidates)
    return candidates


TOKEN_CANDIDATES = Feature(token_candidates, scope="span", holds_gil=True)


def speaker_groups(excerpts: Sequence[Excerpt]) -> list[list[int]]:
    """The positions of each speaker's excerpts. One without a speaker is a group of its own."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for position, excerpt in enumerate(excerpts):
        groups[excerpt.segment.speaker or position].append(position)
    return list(groups.values())


def speaker_tracks(candidates: Sequence[Arrays]) -> Iterator[PitchTrack]:
    """The second pass over one speaker's excerpts, within the range that the first pass finds in them all."""
    within = find_range(map(follow_pitch, candidates))
    return (follow_pitch(each, within) for each in candidates)


def token_contours(excerpts: Sequence[Excerpt]) -> list[Contour]:
    """Each token's contour. A token that lies outside its speaker's range is traced by itself."""
    contours = {}
    for group in speaker_groups(excerpts):
        candidates = [TOKEN_CANDIDATES.of(excerpts[position]) for position in group]
        for position, own, track in zip(group, candidates, speaker_tracks(candidates), strict=True):
            with suppress(NoSpeechError):
                contours[position] = trace_contour(track)
            if position not in contours:
                contours[position] = _contour_alone(own)
    return [contours[position] for position in range(len(excerpts))]


def _contour_alone(candidates: Arrays) -> Contour:
    return trace_contour(next(speaker_tracks([candidates])))
