"""Sounds for tests, and files of them in any format."""

import av
import numpy as np
from scipy.signal import lfilter

RATE = 16_000


def babble(seconds, seed=0, rate=RATE):
    """Syllables of buzz through random resonances, with pauses and faint noise. Samples are whole 16-bit steps."""
    random = np.random.default_rng(seed)
    parts, total = [], round(seconds * rate)
    while sum(map(len, parts)) < total:
        count = round(random.uniform(0.1, 0.25) * rate)
        sound = np.cumsum(np.linspace(*random.uniform(90, 220, 2), count) / rate) % 1 - 0.5
        for low, high in ((300, 800), (900, 2000), (2200, 3300)):
            angle = 2 * np.pi * random.uniform(low, high) / rate
            sound = lfilter([1, -1], [1, -1.94 * np.cos(angle), 0.94], sound) + sound
        sound *= np.hanning(count) * random.uniform(0.2, 0.4) / np.abs(sound).max()
        parts += [sound, np.zeros(round(random.uniform(0.01, 0.15) * rate))]
    samples = np.concatenate(parts)[:total] + random.normal(0, 3e-4, total)
    return (np.round(samples * 32768) / 32768).astype(np.float32)


def encode(path, samples, codec="pcm_s16le", rate=RATE, *, container=None, options=None, video=False, bits=None):
    """Write samples, or channels × samples, through FFmpeg."""
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 8: "7.1"}[len(channels)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container, container_options=options) as output:
        if video:
            pictures = output.add_stream("mpeg4", rate=5, width=32, height=32)
        sound = None if codec is None else output.add_stream(codec, rate=rate, layout=layout)
        if bits:
            sound.codec_context.bit_rate = bits
        for _ in range(5 * channels.shape[1] // rate if video else 0):
            output.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        if video:
            output.mux(pictures.encode(None))
        if sound is not None:
            for start in range(0, channels.shape[1], 4096):
                block = np.ascontiguousarray(channels[:, start : start + 4096].T).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(block, "flt", layout)
                frame.sample_rate, frame.pts = rate, start
                output.mux(sound.encode(frame))
            output.mux(sound.encode(None))
    return path
