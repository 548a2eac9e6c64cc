"""Speaker and channel adaptation of a recogniser's input, with no transcript.

A voice stretches the spectrum along the frequency axis, and a channel adds a smooth curve to its logarithm. Both are
undone by as much as makes the recogniser surest of what it hears.
"""

import numpy as np

from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.spectra import BANDS, warp_matrix

_WARPS = np.geomspace(0.85, 1 / 0.85, 5)
_CHANGES = np.array([-0.6, 0.0, 0.6])  # In natural-log energy: 2.6 dB.
_CURVES = np.cos(np.pi * np.outer(np.arange(2), np.arange(BANDS) + 0.5) / BANDS).astype(np.float32)
_TRIAL_FRAMES = 600


def adapt_spectra(spectra: np.ndarray, recogniser: Recogniser) -> np.ndarray:
    """The spectra, frames × bands, after the best warp, then the best level, then the best tilt.

    The choices are tried on six seconds from the middle.
    """
    first = max(len(spectra) - _TRIAL_FRAMES, 0) // 2
    trial = spectra[first : first + _TRIAL_FRAMES].astype(np.float32)
    warp = max(map(warp_matrix, _WARPS), key=lambda matrix: certainty(trial @ matrix, recogniser))
    trial, channel = trial @ warp, np.zeros(BANDS)
    for curve in _CURVES:
        channel = max(channel + np.outer(_CHANGES, curve), key=lambda added: certainty(trial + added, recogniser))
    return np.asarray(spectra @ warp + channel, np.float32)


def certainty(spectra: np.ndarray, recogniser: Recogniser) -> float:
    """What the frames tell of the phones' states, in nats: the mean divergence of the posteriors from their average.

    Plain confidence would be highest for a change after which everything sounds like silence.
    """
    logs = recogniser.log_posteriors(spectra)
    posteriors = np.exp(logs)
    average = posteriors.mean(axis=0)
    return float(np.vdot(posteriors, logs) / len(logs) - average @ np.log(average + 1e-30))
