"""Changes of channel and tempo for training. Each takes audio and a generator, and keeps the audio's rate."""

import numpy as np
import soxr

from isogloss.corpus.audio import Audio
from isogloss.features.excerpt import Augmentation, View
from isogloss.runtime.errors import IsoglossError

TELEPHONE_RATE = 8000

_BAND_EDGES = (200, 300, 3400, 3600)  # Hertz: stopped, passed, passed, stopped.
_LINE_PEAK = 0.5
_MU_LAW_BIAS = 33
_MU_LAW_TOP = 8191
_SIGNAL_TO_NOISE_DB = (5, 25)
_SPEEDS = (0.9, 1.1)


def mu_law(samples: np.ndarray) -> np.ndarray:
    """Samples coded in the 8 bits of ITU-T G.711 µ-law and decoded again: 8 octaves of 16 steps, and a sign."""
    biased = np.minimum(np.abs(samples) * (_MU_LAW_TOP + 1) + _MU_LAW_BIAS, _MU_LAW_TOP)
    fraction, octave = np.frexp(biased)
    decoded = np.ldexp((np.floor(fraction * 32) + 0.5) / 32, octave) - _MU_LAW_BIAS
    return np.copysign(decoded / (_MU_LAW_TOP + 1), samples).astype(np.float32)


def _spectrum(samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and spectrum, with enough silence added that a filter's ringing does not wrap around."""
    size = 1 << (len(samples) + rate // 20).bit_length()
    return np.fft.rfftfreq(size, 1 / rate), np.fft.rfft(samples, size)


def telephone(audio: Audio, random: np.random.Generator) -> Audio:
    """A telephone line: 8 kHz, the band from 300 to 3,400 Hz, and G.711 µ-law. It draws nothing at random."""
    narrow = audio.resampled(TELEPHONE_RATE).samples
    if not narrow.any():
        return audio
    frequencies, spectrum = _spectrum(narrow, TELEPHONE_RATE)
    passed = np.fft.irfft(spectrum * np.interp(frequencies, _BAND_EDGES, (0, 1, 1, 0)))[: len(narrow)]
    gain = _LINE_PEAK / float(np.abs(narrow).max())
    heard = Audio(mu_law(passed * gain) / np.float32(gain), TELEPHONE_RATE).resampled(audio.rate).samples
    length = len(audio.samples)
    return Audio(np.pad(heard[:length], (0, max(0, length - len(heard)))), audio.rate)


def noise(audio: Audio, random: np.random.Generator) -> Audio:
    """Added noise, of a colour between white and brown, 5 to 25 dB under the audio's mean power."""
    if not audio.samples.any():
        return audio
    frequencies, spectrum = _spectrum(random.standard_normal(len(audio.samples)), audio.rate)
    # Flat under 100 Hz, or brown noise would spend its power where no one speaks.
    tilt = np.maximum(frequencies, 100) ** -random.uniform(0, 1)
    coloured = np.fft.irfft(spectrum * tilt)[: len(audio.samples)]
    ratio = 10 ** (random.uniform(*_SIGNAL_TO_NOISE_DB) / 10)
    gain = np.sqrt(np.mean(audio.samples**2) / np.mean(coloured**2) / ratio)
    return Audio((audio.samples + gain * coloured).astype(np.float32), audio.rate)


def speed(audio: Audio, random: np.random.Generator) -> Audio:
    """The audio played 10% slower or faster, which moves its pitch and formants too (Ko et al. 2015)."""
    return Audio(soxr.resample(audio.samples, audio.rate * random.choice(_SPEEDS), audio.rate), audio.rate)


AUGMENTATIONS: dict[str, Augmentation] = {"telephone": telephone, "noise": noise, "speed": speed}


def parse_views(text: str) -> tuple[View, ...]:
    """The views that an `augment` option names: `none`, or copies joined by `+`, whose steps are joined by `-`.

    So `speed+noise-telephone` is two copies: one at another speed, and one with noise and then through a telephone.
    """
    if text == "none":
        return ()
    try:
        copies = [tuple(AUGMENTATIONS[name] for name in copy.split("-")) for copy in text.split("+")]
    except KeyError as error:
        raise IsoglossError(
            f"augment={text} names no augmentation in {error}: give none, or join {', '.join(AUGMENTATIONS)} with +."
        ) from None
    # A repeated copy needs a seed of its own. The others keep seed 0, so that systems share their features.
    return tuple(View(steps, seed=copies[:position].count(steps)) for position, steps in enumerate(copies))
