"""Praat's pitch in two passes: first over every voice's range, then within the speaker's own.

Praat's autocorrelation method (Boersma 1993) finds a few candidates in each frame, then the best path through them.
The candidates cost nearly all the time and depend on the audio alone, so they are the cached feature. Each pass is
then only a search.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.features.level import SPEECH_RATE
from isogloss.features.spectrum import hann, split_frames
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays

STEP: Seconds = 0.01

_CANDIDATES = 12
_SILENCE_DB = -120.0
_HUM_EDGE = 75.0
_LOW_PASS_WIDTH = 450.0


@dataclass(frozen=True)
class PitchRange:
    """The lowest and highest pitch to look for, in hertz."""

    floor: float
    ceiling: float


ANY_VOICE = PitchRange(60.0, 700.0)

_HOP = to_samples(STEP, SPEECH_RATE)
# Praat centres its frames in the sound, and needs three periods for each. This margin puts the first at time 0.
_MARGIN = to_samples(1.5 / ANY_VOICE.floor + STEP / 4, SPEECH_RATE)


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """Frames `STEP` apart, the first at time 0.

    `f0` is in hertz, and NaN without voice. `periodicity` is the height of the autocorrelation peak, from 0 to 1.
    `intensity` is the level of the voice's lowest harmonics and `level` that of all the sound, in dB of full scale.
    """

    f0: np.ndarray
    periodicity: np.ndarray
    intensity: np.ndarray
    level: np.ndarray

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.f0)) * STEP

    @property
    def voiced(self) -> np.ndarray:
        return ~np.isnan(self.f0)


def pitch_candidates(audio: Audio) -> Arrays:
    """Praat's `frequency` and `strength`, frames × candidates with zeros for none, and `intensity` and `level`."""
    import parselmouth

    samples = audio.resampled(SPEECH_RATE).samples.astype(np.float64)
    samples -= samples.sum() / max(len(samples), 1)
    frames = len(samples) // _HOP + 1
    voice, whole = _filter(np.pad(samples, _MARGIN))[:, : (frames - 1) * _HOP + 2 * _MARGIN]
    pitch = parselmouth.Sound(voice, SPEECH_RATE).to_pitch_ac(
        STEP, ANY_VOICE.floor, max_number_of_candidates=_CANDIDATES, pitch_ceiling=ANY_VOICE.ceiling
    )
    found = pitch.to_array().T
    return {
        "frequency": np.nan_to_num(found["frequency"]).astype(np.float32),
        "strength": np.nan_to_num(found["strength"]).astype(np.float32),
        "intensity": _decibels(voice)[:frames],
        "level": _decibels(whole)[:frames],
    }


def _filter(samples: np.ndarray) -> np.ndarray:
    """Two signals without mains hum and without delay. The first also lacks the formants and friction that mislead."""
    size = 1 << (len(samples) - 1).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SPEECH_RATE)
    spectrum = np.fft.rfft(samples, size) * (1 - 1 / (1 + (hertz / _HUM_EDGE) ** 12))
    return np.fft.irfft([spectrum * np.exp(-0.5 * (hertz / _LOW_PASS_WIDTH) ** 2), spectrum], size)


def _decibels(padded: np.ndarray) -> np.ndarray:
    window = hann(3 * _HOP)
    frames = split_frames(padded[_MARGIN - len(window) // 2 :] ** 2, len(window), _HOP)
    power = np.einsum("ij,j->i", frames, window / window.sum())
    return (10 * np.log10(power + 10 ** (_SILENCE_DB / 10))).astype(np.float32)


CANDIDATES = Feature(pitch_candidates, scope="span", holds_gil=True, revision=3)


def follow_pitch(candidates: Arrays, within: PitchRange = ANY_VOICE) -> PitchTrack:
    """One pass: the best path through the candidates that lie `within` a range."""
    from isogloss.features.pitch_path import best_path

    frequency, strength, intensity = candidates["frequency"], candidates["strength"], candidates["intensity"]
    f0, periodicity = best_path(frequency, strength, intensity, within.floor, within.ceiling)
    return PitchTrack(f0, periodicity, intensity, candidates["level"])


def find_range(first_pass: np.ndarray) -> PitchRange:
    """A speaker's range, in steps of a semitone, from the quartiles of the f0 of a first pass.

    This is Hirst's rule with wider margins: his floor, 0.75 of the first quartile, cuts off low tones.
    """
    f0 = np.sort(first_pass[~np.isnan(first_pass)])
    if not len(f0):
        return ANY_VOICE
    lower, upper = to_hertz(np.rint(to_semitones(f0[[len(f0) // 4, 3 * len(f0) // 4]]))).tolist()
    return PitchRange(max(0.6 * lower, ANY_VOICE.floor), min(1.9 * upper, ANY_VOICE.ceiling))


def follow_twice(candidates: Arrays) -> PitchTrack:
    """Both passes, with the range that these candidates alone show."""
    return follow_pitch(candidates, find_range(follow_pitch(candidates).f0))


def track_pitch(audio: Audio) -> PitchTrack:
    """Both passes over one speaker's audio."""
    return follow_twice(pitch_candidates(audio))


def to_semitones(f0: np.ndarray) -> np.ndarray:
    """Semitones above 100 Hz."""
    return 12 * np.log2(f0 / 100)


def to_hertz(semitones: np.ndarray) -> np.ndarray:
    return 100 * 2 ** (semitones / 12)
