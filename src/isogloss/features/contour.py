"""A token's pitch contour: the voiced part of its track, with octave jumps repaired and creak and gaps marked."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.features.pitch import STEP, PitchTrack, to_semitones
from isogloss.runtime.errors import NoSpeechError

MIN_VOICING: Seconds = 0.05

_WEAK_DB = 30  # Further below the loudest voiced frame lie hum and reverberation.
_JUMP = 3.5  # Semitones from frame to frame that no larynx achieves.
_GLIDE = 70  # Semitones a second by which pitch may move unheard, during a gap.
_WIDEST_RESET = 10
_LONGEST_GAP: Seconds = 0.4
_SHORTEST_RUN = 3


class Voice(IntEnum):
    """Where a frame's pitch comes from."""

    MEASURED = 0
    REPAIRED = 1
    """Tracked an octave too high, and halved."""
    CREAK = 2
    """Far below its neighbours: doubled if it was an octave below, else interpolated."""
    GAP = 3
    """Interpolated through a stretch without voice."""


@dataclass(frozen=True, eq=False)
class Contour:
    """Frames `STEP` apart from the first voiced one, at `onset`, to the last.

    `pitch` is in semitones above 100 Hz, `intensity` in decibels below the loudest frame, and `voice` holds `Voice`s.
    """

    onset: Seconds
    pitch: np.ndarray
    intensity: np.ndarray
    periodicity: np.ndarray
    voice: np.ndarray

    @property
    def times(self) -> np.ndarray:
        return self.onset + np.arange(len(self.pitch)) * STEP


def trace_contour(track: PitchTrack) -> Contour:
    """Clean a token's track, or raise `NoSpeechError` if it has too little voice.

    The track is split into smooth runs. The loudest is trusted, and the others join it one by one, working outward.
    """
    if not track.voiced.any():
        raise NoSpeechError("has no voiced sound, so it has no pitch contour")
    intensity = track.intensity - track.intensity[track.voiced].max()
    pitch = np.where(intensity > -_WEAK_DB, to_semitones(track.f0), np.nan)
    voice = np.full(len(pitch), Voice.GAP, np.uint8)
    runs = _smooth_runs(pitch)
    if runs:
        anchor = int(np.argmax([(10 ** (intensity[run] / 20) * track.periodicity[run]).sum() for run in runs]))
        voice[runs[anchor]] = Voice.MEASURED
        _join(pitch, voice, runs[anchor:])
        _join(pitch, voice, [run[::-1] for run in runs[anchor::-1]])
    known = np.flatnonzero((voice != Voice.GAP) & ~np.isnan(pitch))
    if len(known) < round(MIN_VOICING / STEP):
        raise NoSpeechError(f"is too short for a pitch contour, which needs {MIN_VOICING * 1000:.0f} ms of steady voice")
    frames = np.arange(known[0], known[-1] + 1)
    filled = np.interp(frames, known, pitch[known])
    return Contour(float(known[0] * STEP), filled, intensity[frames], track.periodicity[frames], voice[frames])


def _smooth_runs(pitch: np.ndarray) -> list[np.ndarray]:
    breaks = np.flatnonzero(~(np.abs(np.diff(pitch)) < _JUMP)) + 1
    edges = np.r_[0, breaks, len(pitch)]
    return [np.arange(edges[run], edges[run + 1]) for run in np.flatnonzero(np.diff(edges) >= _SHORTEST_RUN)]


def _join(pitch: np.ndarray, voice: np.ndarray, runs: list[np.ndarray]) -> None:
    """Accept, shift by an octave or blank each run after the first, by how it meets the last accepted one."""
    edge = runs[0][-1]
    for run in runs[1:]:
        gap = abs(run[0] - edge) * STEP
        brief = len(run) * STEP < 1.5 * MIN_VOICING
        if brief and gap > _LONGEST_GAP:
            continue
        leap = pitch[run[:_SHORTEST_RUN]].mean() - pitch[edge]
        reach = min(_JUMP + _GLIDE * gap, _WIDEST_RESET)
        if abs(leap) <= reach or gap > _LONGEST_GAP:
            voice[run] = Voice.MEASURED
        elif abs(abs(leap) - 12) <= min(reach, 4) and not (brief and run is runs[-1]):
            pitch[run] -= 12 * np.sign(leap)
            voice[run] = Voice.CREAK if leap < 0 else Voice.REPAIRED
        else:
            pitch[run] = np.nan
            voice[run] = Voice.CREAK if leap < 0 else Voice.GAP
            continue
        edge = run[-1]
