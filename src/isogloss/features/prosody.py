"""Pitch range, speech rate, rhythm and pauses, without a transcript.

No measure depends on the height of the voice or the level of the recording. One that cannot be taken is NaN.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import SupportsFloat

import numpy as np

from isogloss.corpus.audio import Audio, Seconds
from isogloss.features.pitch import STEP, PitchTrack, to_semitones, track_pitch
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays

_SILENCE_DB = 25.0  # Under the loudest frames, as in de Jong and Wempe (2009).
_DIP_DB = 2.0
_SHORTEST_PAUSE: Seconds = 0.15
_SHORTEST_STRETCH: Seconds = 0.03
_MODULATION_EDGES = (0.5, 2, 3, 4.5, 6.5, 10, 16)


def runs(mask: np.ndarray, shortest: Seconds = 0.0) -> np.ndarray:
    """The first frame, and the frame after the last, of each run of true values that lasts long enough."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return edges[edges[:, 1] - edges[:, 0] >= round(shortest / STEP)]


def pairwise_variability(durations: np.ndarray) -> float:
    """The normalised pairwise variability index (Grabe and Low 2002)."""
    return _of(np.mean, 200 * np.abs(np.diff(durations)) / (durations[1:] + durations[:-1]))


def measure_prosody(track: PitchTrack) -> dict[str, float]:
    """The measures of one stretch of speech, by name."""
    from scipy.signal import find_peaks

    floor = np.percentile(track.level, 99) - _SILENCE_DB
    level = np.maximum(track.level - floor, 0)
    pauses = runs(level == 0, _SHORTEST_PAUSE)
    pauses = pauses[(pauses[:, 0] > 0) & (pauses[:, 1] < len(level))]
    speaking = np.zeros(len(level), bool)
    speaking[np.argmax(level > 0) : len(level) - np.argmax(level[::-1] > 0)] = True
    for start, stop in pauses:
        speaking[start:stop] = False
    # A syllable's nucleus is a voiced peak of intensity between dips.
    peaks = find_peaks(level, prominence=_DIP_DB, distance=round(0.08 / STEP))[0]
    nuclei = peaks[track.voiced[peaks]]
    pause_lengths, speaking_time = np.diff(pauses).ravel() * STEP, speaking.sum() * STEP
    total_time = speaking_time + pause_lengths.sum()
    return {
        **_melody(to_semitones(track.f0), nuclei),
        "syllables_a_second": len(nuclei) / total_time,
        "articulation_rate": len(nuclei) / speaking_time,
        "pauses_a_second": len(pauses) / total_time,
        "pause_share": pause_lengths.sum() / total_time,
        "pause_length": _of(np.mean, pause_lengths),
        "voiced_share": float(track.voiced[speaking].mean()),
        **_rhythm("syllable", np.diff(nuclei)[np.diff(np.cumsum(~speaking)[nuclei]) == 0]),
        **_rhythm("voiced", np.diff(runs(track.voiced, _SHORTEST_STRETCH)).ravel()),
        **_rhythm("voiceless", np.diff(runs(speaking & ~track.voiced, _SHORTEST_STRETCH)).ravel()),
        "syllable_level_step": _of(np.mean, np.abs(np.diff(level[nuclei]))),
        **_modulation(level[speaking]),
    }


def describe_prosody(audio: Audio) -> Arrays:
    return {"measures": np.array(list(measure_prosody(track_pitch(audio)).values()))}


PROSODY = Feature(describe_prosody, scope="span", holds_gil=True)


def _of(statistic: Callable[[np.ndarray], SupportsFloat], values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(statistic(known)) if len(known) else np.nan


def _melody(semitones: np.ndarray, nuclei: np.ndarray) -> dict[str, float]:
    around_median = semitones - _of(np.median, semitones)
    slopes = np.diff(semitones) / STEP
    return {
        "pitch_range_above": _of(lambda values: np.percentile(values, 90), around_median),
        "pitch_range_below": _of(lambda values: -np.percentile(values, 10), around_median),
        "pitch_deviation": _of(np.median, np.abs(around_median)),
        "pitch_slope": _of(np.median, slopes),
        "pitch_speed": _of(np.median, np.abs(slopes)),
        "rising_share": _of(lambda values: np.mean(values > 0), slopes),
        "syllable_pitch_step": _of(np.median, np.abs(np.diff(semitones[nuclei]))),
    }


def _rhythm(name: str, frames: np.ndarray) -> dict[str, float]:
    durations = frames * STEP
    return {
        f"{name}_length": _of(np.mean, durations),
        f"{name}_variation": _of(np.std, durations) / _of(np.mean, durations),
        f"{name}_npvi": pairwise_variability(durations),
    }


def _modulation(level: np.ndarray) -> dict[str, float]:
    """How the changes of level are shared among tempos, from phrases (0.5 Hz) to single sounds (16 Hz)."""
    size = max(len(level), 1024)
    power = np.abs(np.fft.rfft(level - level.mean(), size)) ** 2
    shares = np.histogram(np.fft.rfftfreq(size, STEP), _MODULATION_EDGES, weights=power)[0] + 1e-9
    bands = pairwise(_MODULATION_EDGES)
    return {f"modulation_{low}_{high}": share for (low, high), share in zip(bands, shares / shares.sum(), strict=True)}
