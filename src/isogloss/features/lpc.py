"""Linear prediction: the all-pole model of each frame."""

import numpy as np

from isogloss.corpus.audio import Audio, to_samples
from isogloss.features.cepstra import HOP, WINDOW
from isogloss.features.spectrum import hann, power_spectrum, tile_frames

_PRE_EMPHASIS = 0.97
_NOISE_FLOOR = 1e-6  # Of each frame's energy. It keeps the recursion stable on pure tones.
_FAINTEST_ENERGY = 1e-10


def levinson(autocorrelation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve each frame's normal equations by the Levinson–Durbin recursion, given frames × (order + 1) lags.

    Returns the weights that predict a sample from those before it, frames × order, and the energy left unpredicted.
    """
    frames, lags = autocorrelation.shape
    weights, error = np.zeros((frames, lags - 1)), autocorrelation[:, 0].astype(float)
    for order in range(lags - 1):
        predicted = np.einsum("ij,ij->i", weights[:, :order], autocorrelation[:, order:0:-1])
        reflection = (autocorrelation[:, order + 1] - predicted) / error
        weights[:, :order] -= reflection[:, None] * weights[:, :order][:, ::-1]
        weights[:, order] = reflection
        error *= 1 - reflection**2
    return weights, error


def lpc(audio: Audio, *, order: int = 12) -> np.ndarray:
    """The log of the prediction error's energy and the predictor's weights (Makhoul 1975), frames × (1 + `order`)."""
    samples = audio.samples.astype(float)
    samples[1:] -= _PRE_EMPHASIS * samples[:-1]
    size = to_samples(WINDOW, audio.rate)
    frames = tile_frames(samples, size, to_samples(HOP, audio.rate))
    spectra = power_spectrum(frames, hann(size), 1 << (size + order).bit_length())
    autocorrelation = np.fft.irfft(spectra)[:, : order + 1]
    autocorrelation[:, 0] = autocorrelation[:, 0] * (1 + _NOISE_FLOOR) + _FAINTEST_ENERGY
    weights, error = levinson(autocorrelation)
    return np.column_stack([np.log(error), weights]).astype(np.float32)
