"""Running the encoder on a few seconds of speech."""

import threading
from functools import cache

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.features.encoder.weights import Checkpoint
from isogloss.features.level import SPEECH_RATE
from isogloss.features.spectrum import band_energies, hann, mel_filters, split_frames
from isogloss.runtime.inference import InferenceSession, open_session
from isogloss.runtime.parallel import resources

FRAME: Seconds = 0.02

# Whisper was trained on speech followed by silence. A little of it does what 30 s do.
_SILENCE: Seconds = 0.5
_FFT_SIZE, _HOP = 400, 160
_DYNAMIC_RANGE_BELS = 8

_opening = threading.Lock()


def whisper_log_mel(samples: np.ndarray, bands: int) -> np.ndarray:
    """Whisper's input for 16 kHz samples, bands × frames (Radford et al. 2023)."""
    frames = split_frames(np.pad(samples, _FFT_SIZE // 2, mode="reflect"), _FFT_SIZE, _HOP)[:-1]
    energies = band_energies(frames, hann(_FFT_SIZE), mel_filters(SPEECH_RATE, _FFT_SIZE, bands))
    bels = np.log10(np.maximum(energies, 1e-10))
    return np.ascontiguousarray((np.maximum(bels, bels.max() - _DYNAMIC_RANGE_BELS).T + 4) / 4)


@cache
def _session(checkpoint: Checkpoint, device: str, threads: int) -> InferenceSession:
    return open_session(checkpoint.graph(int8=device == "cpu"), threads=threads, device=device)


def run_encoder(checkpoint: Checkpoint, audio: Audio, outputs: list[str]) -> list[np.ndarray]:
    """The named outputs of the graph (see `graph`) for under 30 s of audio. The closing silence has frames too."""
    with _opening:
        session = _session(checkpoint, resources().device, resources().jobs)
    samples = np.pad(audio.resampled(SPEECH_RATE).samples, (0, to_samples(_SILENCE, SPEECH_RATE)))
    return list(session.run(outputs, {"mel": whisper_log_mel(samples, checkpoint.bands)[None]}))
