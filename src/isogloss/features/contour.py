"""A token's pitch contour: the voiced part of its track, with octave jumps repaired and creak and gaps marked."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.features.pitch import STEP, PitchTrack, to_semitones
from isogloss.runtime.errors import NoSpeechError

MIN_VOICING: Seconds = 0.05
UNVOICED = "has no clearly voiced sound, so it has no pitch contour"
TOO_SHORT = f"is too short for a pitch contour, which needs {MIN_VOICING * 1000:.0f} ms of steady voice"

_WEAK_DB = 30  # Further below the loudest voiced frame lie hum and reverberation.
_AUDIBLE_DB = 35
_WIDEST_MARGIN: Seconds = 0.3
_JUMP = 3.0  # Semitones from frame to frame that end a smooth run.
_SHORTEST_RUN = 3
_NOISE_CLARITY, _NOISE_PERIODICITY = 0.45, 0.85

# The costs of mending a track, in clear frames. Halved pitch is commoner than doubled, and so cheaper to undo.
_SHIFT_COSTS = {0: 0.0, 12: 0.4, -12: 0.7}
_RUN_COST = 1.5
_RUNS_TO_LOOK_BACK = 6


class Voice(IntEnum):
    """Where a frame's pitch comes from."""

    MEASURED = 0
    REPAIRED = 1
    """Tracked an octave too high, and halved."""
    CREAK = 2
    """Far below its neighbours: doubled if that fits them, and else interpolated."""
    GAP = 3
    """Interpolated through a stretch without voice."""


@dataclass(frozen=True, eq=False)
class Contour:
    """Frames `STEP` apart from the first voiced one, at `onset`, to the last.

    `pitch` is in semitones above 100 Hz, `intensity` in decibels below the loudest voiced frame, and `voice` holds
    `Voice`s. `clarity` is the share of the token's energy that is periodic. `lead` and `tail` are the lengths of
    voiceless sound before and after, such as a whispered syllable.
    """

    onset: Seconds
    pitch: np.ndarray
    intensity: np.ndarray
    voice: np.ndarray
    clarity: float
    lead: Seconds
    tail: Seconds

    @property
    def duration(self) -> Seconds:
        return (len(self.pitch) - 1) * STEP


@dataclass(frozen=True)
class _Run:
    """Frames in which pitch moves smoothly. `weight` counts them, less for weak and rough ones."""

    start: int
    stop: int
    first: float
    last: float
    weight: float


def trace_contour(track: PitchTrack) -> Contour:
    """Clean a token's track, or raise `NoSpeechError` if it has too little voice.

    The track is split into smooth runs. Each is kept, moved by an octave or dropped, whichever makes the likeliest
    whole, so a long and clear run outweighs a short and weak one.
    """
    power = 10 ** (track.intensity.astype(float) / 10)
    clarity = float(power @ track.periodicity / power.sum())
    # Rumble is a little periodic here and there, but never very, and never for long.
    if clarity < _NOISE_CLARITY and np.sort(track.periodicity)[-5:].mean() < _NOISE_PERIODICITY:
        raise NoSpeechError(UNVOICED)
    intensity = track.intensity - track.intensity[track.voiced].max()
    heard = np.where(intensity > -_WEAK_DB, to_semitones(track.f0), np.nan)
    pitch, voice = np.full(len(heard), np.nan), np.full(len(heard), Voice.GAP.value, np.uint8)
    for run, shift in _mend(_smooth_runs(heard, track.periodicity**2 * 10 ** (intensity / 60))):
        pitch[run.start : run.stop] = heard[run.start : run.stop] + shift
        voice[run.start : run.stop] = {0: Voice.MEASURED, 12: Voice.CREAK, -12: Voice.REPAIRED}[shift]
    known = np.flatnonzero(voice != Voice.GAP.value)
    if len(known) < round(MIN_VOICING / STEP):
        raise NoSpeechError(TOO_SHORT)
    frames = np.arange(known[0], known[-1] + 1)
    filled = np.interp(frames, known, pitch[known])
    marks = np.where(heard[frames] < filled - 2 * _JUMP, np.uint8(Voice.CREAK), voice[frames])
    margins = _voiceless_margins(track.level, known[0], known[-1] + 1)
    return Contour(float(known[0] * STEP), filled, intensity[frames], marks, clarity, *margins)


def _voiceless_margins(level: np.ndarray, start: int, stop: int) -> tuple[Seconds, Seconds]:
    """From the contour's edges to the furthest sound nearby that stands out from the background."""
    reach = round(_WIDEST_MARGIN / STEP)
    before, after = level[:start][::-1][:reach], level[stop:][:reach]
    nearby = np.concatenate([before, after, level[start:stop]])
    threshold = max(level[start:stop].max() - _AUDIBLE_DB, np.sort(nearby)[len(nearby) // 20] + 6)
    lead, tail = (np.flatnonzero(side > threshold).max(initial=-1) + 1 for side in (before, after))
    return float(lead * STEP), float(tail * STEP)


def _smooth_runs(pitch: np.ndarray, weights: np.ndarray) -> list[_Run]:
    edges = np.concatenate([[0], np.flatnonzero(~(np.abs(np.diff(pitch)) < _JUMP)) + 1, [len(pitch)]])
    spans = [edges[index : index + 2].tolist() for index in np.flatnonzero(np.diff(edges) >= _SHORTEST_RUN)]
    # A run's outermost frames are its least reliable, so runs are compared by the next ones.
    return [_Run(start, stop, pitch[start + 1], pitch[stop - 2], weights[start:stop].sum()) for start, stop in spans]


def _mend(runs: list[_Run]) -> list[tuple[_Run, int]]:
    """The runs to keep, each with its shift in semitones, by dynamic programming."""
    choices = [(run, shift) for run in runs for shift in _SHIFT_COSTS]
    gains: list[float] = []
    previous: list[int] = []
    for index, (run, shift) in enumerate(choices):
        stop = index - index % len(_SHIFT_COSTS)
        earlier = range(max(stop - _RUNS_TO_LOOK_BACK * len(_SHIFT_COSTS), 0), stop)
        joined = [(gains[other] - _junction_cost(*choices[other], run, shift), other) for other in earlier]
        gain, before = max([(0.0, -1), *joined])
        gains.append(gain + run.weight * (1 - _SHIFT_COSTS[shift]) - _RUN_COST)
        previous.append(before)
    kept, index = [], int(np.argmax(gains)) if gains else -1
    while index >= 0:
        kept.append(choices[index])
        index = previous[index]
    return kept[::-1]


def _junction_cost(left: _Run, left_shift: int, right: _Run, right_shift: int) -> float:
    """Pitch may move further during a longer gap; but a sound after a long silence may be no part of the token."""
    gap = (right.start - left.stop) * STEP
    leap = abs(right.first + right_shift - left.last - left_shift)
    reach = min(5 + 50 * gap, 9) if gap else 2.5
    return 0.25 * max(leap - reach, 0) ** 2 + min(20 * max(gap - 0.25, 0), 8)
