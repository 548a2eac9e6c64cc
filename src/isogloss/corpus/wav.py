"""Writing audio as WAV."""

import wave

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.runtime.files import PathLike, atomic


def write_wav(path: PathLike, audio: Audio) -> None:
    """16-bit PCM, which every program reads."""
    with atomic(path) as scratch, wave.open(str(scratch), "wb") as output:
        output.setparams((1, 2, audio.rate, 0, "NONE", ""))
        output.writeframes(np.rint(audio.samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes())
