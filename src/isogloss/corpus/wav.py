"""Writing audio as WAV."""

import wave
from typing import BinaryIO

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.runtime.files import PathLike, atomic


def encode_wav(file: BinaryIO, audio: Audio) -> None:
    """16-bit PCM, which every program reads."""
    with wave.open(file, "wb") as output:
        output.setparams((1, 2, audio.rate, 0, "NONE", ""))
        output.writeframes(np.rint(audio.samples * 2**15).clip(-(2**15), 2**15 - 1).astype(np.int16).tobytes())


def write_wav(path: PathLike, audio: Audio) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        encode_wav(file, audio)
