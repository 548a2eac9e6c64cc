"""Bringing speech to one level, so that a quiet recording gets the answer of a loud one."""

from collections.abc import Sequence

import numpy as np

from isogloss.corpus.audio import Audio, Span

SPEECH_RATE = 16_000

_LOUD_RMS = 0.1
_LOUD_PERCENTILE = 90
_FRAMES_A_SECOND = 50
_FAINTEST_RMS = 1e-6


def normalise_level(audio: Audio) -> Audio:
    """Remove any offset, and scale the loud 20 ms frames (the 90th percentile) to −20 dB of full scale."""
    if not len(audio.samples):
        return audio
    samples = audio.samples - audio.samples.mean()
    size = min(audio.rate // _FRAMES_A_SECOND, len(samples))
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    levels = np.sqrt(np.einsum("ij,ij->i", frames, frames) / size)
    # Frames 50 dB under the loudest do not count, or a word in a long silence would be amplified without bound.
    loud = np.percentile(levels[levels >= 0.003 * levels.max()], _LOUD_PERCENTILE)
    return Audio(samples * np.float32(_LOUD_RMS / max(loud, _FAINTEST_RMS)), audio.rate)


def join_speech(audio: Audio, speech: Sequence[Span]) -> Audio:
    """The given stretches end to end, at a normalised level."""
    return normalise_level(Audio(np.concatenate([audio.cut(*span).samples for span in speech]), audio.rate))
