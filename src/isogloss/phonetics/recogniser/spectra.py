"""What a recogniser hears: log mel-band energies, less those of the voice and the channel."""

from collections.abc import Iterable

import numpy as np

from isogloss.corpus.audio import Audio, to_samples
from isogloss.features.cepstra import HOP, cepstra, log_mel, with_deltas
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError

BANDS = 32

_LOWEST, _HIGHEST = 60, 7600
_DECIBEL = np.log(10) / 10
_RANGE = 65 * _DECIBEL
_LOUD_RANGE = 20 * _DECIBEL
_BLOCK = 3000
_PRIOR_FRAMES = 100


def band_levels(audio: Audio) -> np.ndarray:
    """Frames × bands, for every whole 10 ms. The window is 20 ms, shorter than is usual, so that edges stay sharp."""
    audio = audio.resampled(SPEECH_RATE)
    levels = log_mel(audio, bands=BANDS, low=_LOWEST, high=_HIGHEST, window=0.02)
    return levels[: len(audio.samples) // to_samples(HOP, SPEECH_RATE)]


def band_centres() -> np.ndarray:
    """In hertz. Even steps on the mel scale are even ratios of the frequency plus 700 Hz."""
    return np.geomspace(_LOWEST + 700, _HIGHEST + 700, BANDS + 2)[1:-1] - 700


def interpolation(points: np.ndarray, size: int) -> np.ndarray:
    """Points × size: the weights that interpolate linearly between `size` values."""
    return np.maximum(1 - np.abs(points[:, None] - np.arange(size)), 0)


def warp_matrix(factor: float) -> np.ndarray:
    """In `spectra @ warp_matrix(factor)`, each band holds what lay at `factor` times its frequency."""
    centres = band_centres()
    return interpolation(np.interp(centres * factor, centres, np.arange(BANDS)), BANDS).T


def loudness(levels: np.ndarray) -> tuple[np.ndarray, float]:
    """Which frames are loud, and so mostly speech; and the level of the loudest, clicks apart."""
    peaks = levels.max(axis=1)
    top = float(np.percentile(peaks, 97))
    return peaks >= top - _LOUD_RANGE, top


def normalise(pieces: Iterable[np.ndarray]) -> np.ndarray:
    """Join `band_levels`, and take from each band its mean over the loud frames of the surrounding half minute.

    A floor 65 dB down makes digital silence and an empty band look alike whatever the codec. The result is float16.
    """
    levels = np.concatenate(list(pieces), dtype=np.float32)
    if not len(levels):
        raise RowError("it is shorter than one frame of 10 ms")
    loud, top = loudness(levels)
    np.maximum(levels, top - _RANGE, out=levels)
    overall = levels.mean(axis=0, where=loud[:, None], dtype=float)
    count = -(-len(levels) // _BLOCK)
    for block, counted in zip(np.array_split(levels, count), np.array_split(loud, count), strict=True):
        block -= (block[counted].sum(axis=0) + _PRIOR_FRAMES * overall) / (counted.sum() + _PRIOR_FRAMES)
    return levels.astype(np.float16)


def spectra_of(audio: Audio) -> np.ndarray:
    """The normalised band levels of some audio."""
    return normalise([band_levels(normalise_level(audio.resampled(SPEECH_RATE)))])


def phone_spectra(audio: Audio) -> Arrays:
    return {"spectra": spectra_of(audio)}


SPECTRA = Feature(phone_spectra, scope="row")


def cepstral_frames(spectra: np.ndarray) -> np.ndarray:
    """The 39 values a frame that Gaussian mixtures model."""
    return with_deltas(cepstra(spectra.astype(np.float32), 13))
