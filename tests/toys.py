"""A corpus of hums and two systems that are quick to fit, for testing the path that every system takes."""

import sys
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Audio
from isogloss.corpus.wav import write_wav
from isogloss.features.excerpt import View
from isogloss.features.store import Feature
from isogloss.runtime.errors import NoSpeechError
from isogloss.systems.protocol import System
from isogloss.systems.registry import SYSTEMS

RATE = 8000
PITCHES = {"high": 700, "low": 300, "mid": 500}


def two_peaks(audio):
    """The frequency of the loudest tone under 1 kHz, which tells the class, and over it, which tells the speaker."""
    if not audio.samples.any():
        raise NoSpeechError("no speech")
    spectrum = np.abs(np.fft.rfft(audio.samples, RATE))
    return {"peaks": np.array([spectrum[:1000].argmax(), spectrum[1000:].argmax()], float)}


def halved(audio, random):
    return Audio(audio.samples / 2, audio.rate)


PEAKS = Feature(two_peaks, scope="row")


@dataclass
class Nearest(System):
    """The distance to each class's nearest training row, by the class's tone or by the speaker's."""

    peak: int = 0
    augment: bool = False

    needs_speech: ClassVar[bool] = False

    def features(self):
        return [PEAKS]

    def training_views(self):
        return [View((halved,))] * self.augment

    def fit(self, data):
        self.points, self.labels = self._points(data.excerpts), data.labels
        self.heard = data.excerpts

    def score(self, excerpts):
        distances = np.abs(self._points(excerpts)[:, None] - self.points)
        return -np.sqrt(
            np.stack([distances[:, self.labels == label].min(axis=1) for label in np.unique(self.labels)], 1)
        )

    def _points(self, excerpts):
        return np.array(list(PEAKS.over(excerpts, "peaks")))[:, self.peak]

    def state(self):
        return {"points": self.points, "labels": self.labels}

    def restore(self, state):
        self.points, self.labels = state["points"], state["labels"]


def register(patch):
    patch.setitem(SYSTEMS, "nearest", "toys.Nearest")
    patch.setitem(sys.modules, "isogloss.systems.toys", sys.modules[__name__])


def hum(pitch, voice=2000, seconds=0.4):
    times = np.arange(int(seconds * RATE)) / RATE
    return Audio((0.3 * np.sin(2 * np.pi * pitch * times) + 0.2 * np.sin(2 * np.pi * voice * times)).astype("f4"), RATE)


def write_corpus(folder, speakers=12, rows=3, spread=45):
    """`speakers` of each class. Their own tones are in no order, so only a leak could tell a class from them."""
    random = np.random.default_rng(0)
    voices = iter(1100 + 25 * random.permutation(speakers * len(PITCHES)))
    table = []
    for label, pitch in PITCHES.items():
        for speaker, voice in zip(range(speakers), voices, strict=False):
            for row in range(rows):
                path = f"{label}{speaker}-{row}.wav"
                write_wav(folder / path, hum(pitch + random.normal(0, spread), voice, 0.4 + random.random() / 10))
                table.append({"path": path, "pitch": label, "speaker": f"{label}{speaker}", "take": str(row)})
    pd.DataFrame(table).to_csv(folder / "hums.csv", index=False)
    return folder / "hums.csv"
