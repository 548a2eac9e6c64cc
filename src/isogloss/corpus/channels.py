"""Deciding whether a recording's channels hold the same speech."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isogloss.corpus.audio import Hertz, Seconds
from isogloss.corpus.decoding import duration_of
from isogloss.corpus.sampling import overview, probe_remains
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import IsoglossError, RowError

_FRAME: Seconds = 0.032
_BAND_EDGES = np.geomspace(150, 3600, 17)
_SYLLABLE_FRAMES = 9
_LONGEST_LAG_FRAMES = 4
_SAME_SPEECH = 0.45
_AUDIBLE_NOISE = 0.03
_SPEECH_OVER_FLOOR = 3.0
_FAINTEST_SIDE = 0.003
_SHORTEST_SPEECH: Seconds = 0.25


def choose_channels(segment: Segment, choice: int | str | None = None) -> list[Segment]:
    """The segments to judge, for a channel's number, `each` or `mix`.

    By default, channels that hold different speech get a segment each. Copies, inverted copies, ordinary stereo and
    a silent side give one. A segment that names its channel keeps it, and one that cannot be read is returned as it
    is, to fail when it is loaded.
    """
    word = "" if choice is None else str(choice).strip().casefold()
    if word not in ("", "each", "mix") and not (word.isdecimal() and int(word) > 0):
        raise IsoglossError(f"--channel takes a number from 1, 'each' or 'mix', not '{choice}'.")
    if segment.channel is not None or segment.fault or word == "mix":
        return [segment]
    if word.isdecimal():
        return [replace(segment, channel=int(word))]
    try:
        channels = list(range(1, probe_remains(segment.path).channels + 1)) if word else distinct_channels(segment)
    except RowError:
        return [segment]
    return [replace(segment, channel=channel) for channel in channels] or [segment]


def require_one_voice(segment: Segment) -> None:
    """Raise `RowError` if mixing the channels would blend different speech under one row's label."""
    if segment.channel is None and len(distinct_channels(segment)) > 1:
        raise RowError("its channels hold different speech: say which one counts in a column 'channel'")


def distinct_channels(segment: Segment) -> list[int]:
    """One channel for each different speech, or none if the mix will do.

    Two channels hold the same speech if their bands' levels rise and fall together from syllable to syllable. Unlike
    the waveforms' correlation, that survives spaced microphones, reverberation and inversion.
    """
    facts = probe_remains(segment.path)
    if facts.channels == 1:
        return []
    samples = overview(segment.path, segment.start, segment.start + duration_of(segment))
    if samples.shape[1] < 2 * _SYLLABLE_FRAMES * _FRAME * facts.rate:
        return []
    bands = np.stack([_band_levels(side, facts.rate) for side in samples])
    levels = np.linalg.norm(bands, axis=2)
    speaking = _speaking(levels)
    echoes = {
        weak for strong, weak in combinations(speaking, 2) if _likeness(bands[strong], bands[weak]) > _SAME_SPEECH
    }
    distinct = sorted(side + 1 for side in speaking if side not in echoes)
    if len(distinct) != 1:
        return distinct
    # A side that holds only hum or hiss would spoil the mix.
    noise = np.median(np.delete(levels, speaking, axis=0), axis=1)
    return distinct if (noise > _AUDIBLE_NOISE * levels[speaking].max()).any() else []


def _speaking(levels: np.ndarray) -> list[int]:
    """The sides, loudest first, that rise well above their own floor for long enough to hold a word."""
    thresholds = np.maximum(_SPEECH_OVER_FLOOR * np.percentile(levels, 10, axis=1), _FAINTEST_SIDE * levels.max())
    active = (levels > thresholds[:, None]).sum(axis=1) * _FRAME
    return [int(side) for side in np.argsort(-levels.max(axis=1), kind="stable") if active[side] >= _SHORTEST_SPEECH]


def _band_levels(samples: np.ndarray, rate: Hertz) -> np.ndarray:
    """Frames × bands of amplitude."""
    size = round(_FRAME * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    power = np.abs(np.fft.rfft(frames * np.hanning(size).astype(np.float32))) ** 2
    edges = np.minimum(np.round(_BAND_EDGES * _FRAME).astype(int), size // 2)
    return np.sqrt(np.add.reduceat(power, edges, axis=1)[:, :-1])


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two channels' quick changes in level, at the best of a few lags."""

    def changes(bands: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(bands, _SYLLABLE_FRAMES, axis=0)
        change = windows[..., _SYLLABLE_FRAMES // 2] - windows.mean(axis=2)
        return change / np.maximum(np.linalg.norm(change, axis=0), 1e-20)

    one, other = changes(first), changes(second)
    lags = range(-_LONGEST_LAG_FRAMES, _LONGEST_LAG_FRAMES + 1)
    return max(float((one * np.roll(other, lag, axis=0)).sum(axis=0).mean()) for lag in lags)
