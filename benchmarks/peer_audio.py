"""Audio for faster-whisper, whose own PyAV call passes an argument that PyAV 19 no longer takes."""

import av
import numpy as np


def decode(path):
    """16 kHz mono samples."""
    resampler = av.AudioResampler("flt", "mono", 16_000)
    with av.open(path) as container:
        frames = [part for frame in [*container.decode(audio=0), None] for part in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])
