"""Framing, windows, power spectra and mel filter banks, in NumPy alone."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isogloss.corpus.audio import Hertz

MelScale = Literal["slaney", "htk"]

_BLOCK = 128  # Frames whose spectra fit in the processor's cache.
_SLANEY_KNEE_HERTZ = 1000.0
_SLANEY_KNEE_MEL = 15.0
_SLANEY_LOG_STEP = np.log(6.4) / 27
_WARP_KNEE = 0.8


def split_frames(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """A view, frames × `size`, of every whole frame: frame `i` starts at sample `i × hop`. Nothing is padded."""
    if len(samples) < size:
        return np.empty((0, size), samples.dtype)
    return sliding_window_view(samples, size)[::hop]


def tile_frames(samples: np.ndarray, size: int, hop: int) -> np.ndarray:
    """A frame centred on each stretch of `hop` samples, so frame `i` speaks for samples `i × hop` to `(i + 1) × hop`.

    The signal is mirrored at its ends. However short it is, there is at least one frame.
    """
    count = max(1, (len(samples) + hop // 2) // hop)
    before = max(0, (size - hop) // 2)
    after = max(0, (count - 1) * hop + size - before - len(samples))
    padded = np.pad(samples, (before, after), mode="reflect" if len(samples) else "constant")
    return split_frames(padded, size, hop)[:count]


def hann(size: int) -> np.ndarray:
    """The periodic Hann window."""
    return (0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)).astype(np.float32)


def power_spectrum(frames: np.ndarray, window: np.ndarray, fft_size: int | None = None) -> np.ndarray:
    """Squared magnitudes, frames × (`fft_size` / 2 + 1). The default `fft_size` is the frames' length."""
    size = fft_size or len(window)
    padded = np.zeros((len(frames), size), np.float32)
    # NumPy stays in single precision, and so is five times as fast, only if it has a factor of that type to apply.
    np.multiply(frames, window * np.float32(size), out=padded[:, : len(window)])
    parts = np.fft.rfft(padded, norm="forward").view(np.float32).ravel()
    np.square(parts, out=parts)
    return (parts[0::2] + parts[1::2]).reshape(len(frames), size // 2 + 1)


def band_energies(frames: np.ndarray, window: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """The power spectrum through `filters` (bins × bands, which sets the FFT's size), as frames × bands."""
    energies = np.empty((len(frames), filters.shape[1]), np.float32)
    for start in range(0, len(frames), _BLOCK):
        block = slice(start, start + _BLOCK)
        np.matmul(power_spectrum(frames[block], window, 2 * (len(filters) - 1)), filters, out=energies[block])
    return energies


def hertz_to_mel(hertz: np.ndarray, scale: MelScale) -> np.ndarray:
    """HTK's scale is logarithmic throughout; Slaney's is linear up to 1 kHz."""
    if scale == "htk":
        return 2595 * np.log10(1 + hertz / 700)
    above = np.log(np.maximum(hertz / _SLANEY_KNEE_HERTZ, 1)) / _SLANEY_LOG_STEP
    return _SLANEY_KNEE_MEL * np.minimum(hertz / _SLANEY_KNEE_HERTZ, 1) + above


def mel_to_hertz(mel: np.ndarray, scale: MelScale) -> np.ndarray:
    """The inverse of `hertz_to_mel`."""
    if scale == "htk":
        return 700 * (10 ** (mel / 2595) - 1)
    above = np.exp(_SLANEY_LOG_STEP * np.maximum(mel - _SLANEY_KNEE_MEL, 0))
    return _SLANEY_KNEE_HERTZ * np.minimum(mel / _SLANEY_KNEE_MEL, 1) * above


@lru_cache(maxsize=64)
def mel_filters(
    rate: Hertz,
    fft_size: int,
    bands: int,
    *,
    low: float = 0.0,
    high: float | None = None,
    scale: MelScale = "slaney",
    warp: float = 1.0,
) -> np.ndarray:
    """Read-only triangular filters of equal area, bins × bands, evenly spaced in mel from `low` to `high` hertz.

    `warp` multiplies the filters' frequencies, so a value above 1 suits a short vocal tract (Lee and Rose 1998).
    Near the top the warp bends, so that the bank still ends at `high`.
    """
    high = high or rate / 2
    lowest, highest = hertz_to_mel(np.array([low, high]), scale)
    knee = _WARP_KNEE * high / max(warp, 1)
    edges = mel_to_hertz(np.linspace(lowest, highest, bands + 2), scale)
    edges = np.interp(edges, [0, knee, high], [0, warp * knee, high])
    left, centre, right = edges[:-2], edges[1:-1], edges[2:]
    bins = np.fft.rfftfreq(fft_size, 1 / rate)[:, None]
    triangles = np.minimum((bins - left) / (centre - left), (right - bins) / (right - centre)).clip(min=0)
    filters = (triangles * 2 / (right - left)).astype(np.float32)
    filters.flags.writeable = False
    return filters
