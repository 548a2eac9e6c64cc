"""Synthetic vowels whose pitch is known, and small corpora of them."""

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Audio
from isogloss.corpus.wav import write_wav

RATE = 16_000


def vowel(hertz, seconds=0.3):
    """Six harmonics whose pitch passes through the given values at equal steps."""
    times = np.linspace(0, 1, int(seconds * RATE))
    f0 = np.exp(np.interp(times, np.linspace(0, 1, len(hertz)), np.log(hertz)))
    phase = 2 * np.pi * np.cumsum(f0) / RATE
    return 0.2 * sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 7))


def silence(seconds):
    return np.zeros(int(seconds * RATE))


def sound(*parts):
    return Audio(np.concatenate(parts).astype(np.float32), RATE)


def write_tokens(folder, shapes, voices=(110, 170, 240), each=8, extra=()):
    """A manifest of `each` token of every shape (semitones by tone) in every voice, and then of the `extra` ones.

    An extra token is its text, its tone and its samples, and is given to the first speaker.
    """
    random, rows = np.random.default_rng(0), []
    for voice in voices:
        tokens = [
            (f"{tone}{word}", tone, vowel(voice * 2 ** (random.normal(shape, 0.3) / 12), random.uniform(0.2, 0.25)))
            for word in range(each)
            for tone, shape in shapes.items()
        ]
        tokens += extra if voice == voices[0] else ()
        path, start = folder / f"{voice}.wav", 0
        write_wav(path, sound(*(samples for _, _, samples in tokens)))
        for text, tone, samples in tokens:
            rows.append((str(path), start / RATE, (start + len(samples)) / RATE, f"v{voice}", text, tone))
            start += len(samples)
    return pd.DataFrame(rows, columns=["path", "start", "end", "speaker", "text", "tone"])
