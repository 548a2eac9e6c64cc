"""Praat's pitch in two passes: first over every voice's range, then within the speaker's own.

Praat's autocorrelation method (Boersma 1993) finds a few candidates in each frame, then the best path through them.
The candidates cost nearly all the time and depend on the audio alone, so they are the cached feature. Each pass is
then only a search.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.features.level import SPEECH_RATE
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays

STEP: Seconds = 0.01

_CANDIDATES = 10
_PERIODS_A_WINDOW = 3
_LEVEL_WINDOW: Seconds = 0.03
_SILENCE_DB = -120.0
_HUM_EDGE = 75.0
_LOW_PASS_WIDTH = 450.0


@dataclass(frozen=True)
class PitchRange:
    """The lowest and highest pitch to look for, in hertz."""

    floor: float
    ceiling: float


ANY_VOICE = PitchRange(60.0, 700.0)


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """Frames `STEP` apart, the first at time 0.

    `f0` is in hertz, and NaN without voice. `periodicity` is the height of the autocorrelation peak, from 0 to 1, and
    `intensity` is in decibels below full scale.
    """

    f0: np.ndarray
    periodicity: np.ndarray
    intensity: np.ndarray

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.f0)) * STEP

    @property
    def voiced(self) -> np.ndarray:
        return ~np.isnan(self.f0)


def pitch_candidates(audio: Audio) -> Arrays:
    """Praat's `frequency` and `strength`, frames × candidates with zeros for none, and each frame's `intensity`."""
    import parselmouth

    samples = audio.resampled(SPEECH_RATE).samples.astype(np.float64)
    samples -= samples.sum() / max(len(samples), 1)
    hop = to_samples(STEP, SPEECH_RATE)
    frames = len(samples) // hop + 1
    # Praat centres its frames in the sound and needs a whole window for each. This margin puts the first at time 0.
    margin = to_samples(_PERIODS_A_WINDOW / ANY_VOICE.floor / 2 + STEP / 4, SPEECH_RATE)
    padded = _voice_band(np.pad(samples, margin))[: (frames - 1) * hop + 2 * margin]
    pitch = parselmouth.Sound(padded, SPEECH_RATE).to_pitch_ac(
        STEP, ANY_VOICE.floor, max_number_of_candidates=_CANDIDATES, pitch_ceiling=ANY_VOICE.ceiling
    )
    found = pitch.to_array().T
    window = np.hanning(to_samples(_LEVEL_WINDOW, SPEECH_RATE))
    powers = np.lib.stride_tricks.sliding_window_view(padded[margin - len(window) // 2 :] ** 2, len(window))
    power = np.einsum("ij,j->i", powers[::hop][:frames], window / window.sum())
    return {
        "frequency": np.nan_to_num(found["frequency"]).astype(np.float32),
        "strength": np.nan_to_num(found["strength"]).astype(np.float32),
        "intensity": 10 * np.log10(power + 10 ** (_SILENCE_DB / 10)).astype(np.float32),
    }


def _voice_band(samples: np.ndarray) -> np.ndarray:
    """Filter out mains hum below the voice, and formants and friction above its first harmonics, without delay."""
    size = 1 << (len(samples) - 1).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SPEECH_RATE)
    gain = (1 - 1 / (1 + (hertz / _HUM_EDGE) ** 12)) * np.exp(-0.5 * (hertz / _LOW_PASS_WIDTH) ** 2)
    return np.fft.irfft(np.fft.rfft(samples, size) * gain, size)[: len(samples)]


CANDIDATES = Feature(pitch_candidates, scope="span", holds_gil=True, revision=2)


def follow_pitch(candidates: Arrays, within: PitchRange = ANY_VOICE) -> PitchTrack:
    """One pass: the best path through the candidates that lie `within` a range."""
    from isogloss.features.pitch_path import best_path

    frequency, strength, intensity = candidates["frequency"], candidates["strength"], candidates["intensity"]
    f0, periodicity = best_path(frequency, strength, intensity, within.floor, within.ceiling)
    return PitchTrack(f0, periodicity, intensity)


def find_range(tracks: Iterable[PitchTrack]) -> PitchRange:
    """A speaker's range, from the quartiles of a first pass.

    This is Hirst's (2011) rule with wider margins: his floor, 0.75 of the first quartile, cuts off low tones.
    """
    f0 = np.concatenate([track.f0[track.voiced] for track in tracks])
    if not len(f0):
        return ANY_VOICE
    lower, upper = np.percentile(f0, [25, 75])
    return PitchRange(max(0.6 * float(lower), ANY_VOICE.floor), min(1.9 * float(upper), ANY_VOICE.ceiling))


def track_pitch(audio: Audio) -> PitchTrack:
    """Both passes over one speaker's audio."""
    candidates = pitch_candidates(audio)
    return follow_pitch(candidates, find_range([follow_pitch(candidates)]))


def to_semitones(f0: np.ndarray) -> np.ndarray:
    """Semitones above 100 Hz."""
    return 12 * np.log2(f0 / 100)
