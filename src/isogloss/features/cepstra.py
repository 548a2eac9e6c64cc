"""Log-mel energies, cepstra and their changes over time. Arrays are float32, frames × values."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.features.spectrum import hann, mel_filters, tile_frames

HOP: Seconds = 0.01
WINDOW: Seconds = 0.025

_FAINTEST_ENERGY = 1e-10


def frame_times(count: int, hop: Seconds = HOP) -> np.ndarray:
    """The centres of `count` frames. Frame `i` speaks for the time from `i × hop` to `(i + 1) × hop`."""
    return (np.arange(count) + 0.5) * hop


def log_mel(
    audio: Audio,
    *,
    bands: int = 40,
    low: float = 20.0,
    high: float | None = None,
    window: Seconds = WINDOW,
    hop: Seconds = HOP,
) -> np.ndarray:
    """Natural logarithms of the energy in bands from `low` to `high` hertz on HTK's mel scale, under a Hann window.

    There is no pre-emphasis: it would add a constant to each band, which any mean normalisation removes. The hop is
    rounded to whole samples, so resample audio whose rate is no multiple of 100 Hz.
    """
    return warped_log_mel(audio, (1.0,), bands=bands, low=low, high=high, window=window, hop=hop)[0]


def warped_log_mel(
    audio: Audio,
    warps: Sequence[float],
    *,
    bands: int,
    low: float,
    high: float | None,
    window: Seconds = WINDOW,
    hop: Seconds = HOP,
) -> np.ndarray:
    """`log_mel` under each warp of the filters' frequencies, from one spectrum: warps × frames × bands."""
    from isogloss.features.fast_bands import fast_band_energies

    size = to_samples(window, audio.rate)
    frames = tile_frames(audio.samples, size, to_samples(hop, audio.rate))
    bank = partial(mel_filters, audio.rate, 1 << (size - 1).bit_length(), bands, low=low, high=high, scale="htk")
    energies = fast_band_energies(frames, hann(size), np.hstack([bank(warp=warp) for warp in warps]))
    np.log(np.maximum(energies, _FAINTEST_ENERGY, out=energies), out=energies)
    return energies.reshape(len(frames), len(warps), bands).swapaxes(0, 1)


@lru_cache(maxsize=16)
def _cosine_basis(bands: int, count: int) -> np.ndarray:
    basis = np.sqrt(2 / bands) * np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    basis[:, 0] /= np.sqrt(2)
    return basis.astype(np.float32)


def cepstra(log_energies: np.ndarray, count: int) -> np.ndarray:
    """The first `count` coefficients, C0 included, of the orthonormal DCT-II along the last axis."""
    return log_energies @ _cosine_basis(log_energies.shape[-1], count)


def mfcc(
    audio: Audio,
    *,
    count: int = 13,
    bands: int = 40,
    low: float = 20.0,
    high: float | None = None,
    window: Seconds = WINDOW,
    hop: Seconds = HOP,
) -> np.ndarray:
    """Mel-frequency cepstral coefficients (Davis and Mermelstein 1980): `cepstra` of `log_mel`."""
    return cepstra(log_mel(audio, bands=bands, low=low, high=high, window=window, hop=hop), count)


def _repeat_ends(features: np.ndarray, before: int, after: int) -> np.ndarray:
    return features.take(np.arange(-before, len(features) + after), axis=0, mode="clip")


def deltas(features: np.ndarray, *, reach: int = 2) -> np.ndarray:
    """The slope, per frame, of a line fitted to `reach` frames on either side. The first and last frames repeat."""
    padded = _repeat_ends(features, reach, reach)
    lags = range(-reach, reach + 1)
    slopes = np.zeros_like(features)
    for start, lag in enumerate(lags):
        slopes += lag * padded[start : start + len(features)]
    return slopes / sum(lag * lag for lag in lags)


def with_deltas(features: np.ndarray, *, order: int = 2, reach: int = 2) -> np.ndarray:
    """The features beside their deltas, the deltas of those, and so on up to `order`."""
    parts = [features]
    for _ in range(order):
        parts.append(deltas(parts[-1], reach=reach))
    return np.hstack(parts)


def shifted_deltas(features: np.ndarray, *, spread: int = 1, shift: int = 3, blocks: int = 7) -> np.ndarray:
    """Shifted delta cepstra N-d-P-k (Torres-Carrasquillo et al. 2002), frames × (`blocks` × N).

    Each of the k `blocks` is the difference of the frames d = `spread` after and before a point. The points lie
    P = `shift` frames apart, centred on the current frame. The first and last frames repeat.
    """
    extent = (blocks - 1) * shift
    padded = _repeat_ends(features, extent // 2 + spread, extent - extent // 2 + spread)
    differences = padded[2 * spread :] - padded[: -2 * spread]
    return np.hstack([differences[start : start + len(features)] for start in range(0, extent + 1, shift)])
