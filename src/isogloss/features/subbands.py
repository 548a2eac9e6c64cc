"""How each frame's energy is shared among a few broad bands."""

import numpy as np

from isogloss.corpus.audio import Audio, to_samples
from isogloss.features.cepstra import HOP, WINDOW
from isogloss.features.spectrum import band_energies, hann, tile_frames

EDGES = (50, 250, 500, 750, 1000, 1500, 2000, 3000, 4000)

_FAINTEST_ENERGY = 1e-10


def subband_energies(audio: Audio) -> np.ndarray:
    """Each frame's level, then each band's level relative to it, in decibels. The bands lie between `EDGES` hertz."""
    size = to_samples(WINDOW, audio.rate)
    frames = tile_frames(audio.samples, size, to_samples(HOP, audio.rate))
    band_of_bin = np.digitize(np.fft.rfftfreq(1 << (size - 1).bit_length(), 1 / audio.rate), EDGES)
    filters = (band_of_bin[:, None] == np.arange(1, len(EDGES))).astype(np.float32)
    energies = band_energies(frames, hann(size), filters) + np.float32(_FAINTEST_ENERGY)
    total = energies.sum(axis=1, keepdims=True)
    return 10 * np.log10(np.hstack([total, energies / total]))
