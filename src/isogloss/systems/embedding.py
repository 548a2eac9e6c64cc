"""Pooled encoder layers and the decoder's view of the language, with a regularised linear back end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from isogloss.engines.classifiers import Linear
from isogloss.engines.ridge import fit_ridge
from isogloss.engines.softmax import softmax
from isogloss.features.augment import parse_views
from isogloss.features.encoder.pooling import STEP
from isogloss.features.excerpt import Excerpt, View
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.encoder_system import EncoderSystem
from isogloss.systems.protocol import LabelledExcerpts

_MOST_VECTORS = 6000
_EXCERPTS_A_BATCH = 1000
_LOGIT_SCALE = 0.8
_LANGUAGE_WEIGHT = 0.25


@dataclass
class Embedding(EncoderSystem):
    """Ridge regression on the means of two middle layers' neurons and of the last layer, and on the decoder's state.

    The language logits are linear in that state, so the regression has them too. `augment` names the augmented
    copies, such as `telephone`; each costs one more pass of the encoder.
    """

    penalty: float = 0.2
    augment: str = "none"

    ridge: Linear = field(init=False, repr=False)
    probe: Linear = field(init=False, repr=False)
    languages: np.ndarray = field(init=False, repr=False)

    fits_quickly: ClassVar[bool] = True
    method: ClassVar[str] = "ridge regression on pooled layers of Whisper's encoder (Radford et al. 2023)"

    def __post_init__(self) -> None:
        positive("penalty", self.penalty)

    def training_views(self) -> Sequence[View]:
        return parse_views(self.augment)

    def _describe(self, excerpts: Sequence[Excerpt]) -> tuple[list[np.ndarray], np.ndarray]:
        """The blocks of the regression, ending with the last layer, and the chance of each of Whisper's languages."""
        neurons, summary, frames, logits = self.pooled(excerpts, "neurons", "summary", "frames", "logits")
        layers = np.split(neurons, neurons.shape[1] // (4 * frames.shape[1]), axis=1)
        return [*layers, summary, frames], softmax(_LOGIT_SCALE * logits)

    def fit(self, data: LabelledExcerpts) -> None:
        bundles = _bundle(data)
        blocks, chances = self._describe_bundles(data.excerpts, bundles)
        labels, units = (np.array([values[bundle[0]] for bundle in bundles]) for values in (data.labels, data.units))
        # Longer speech is a better example, but a talkative speaker is still one speaker.
        seconds = np.array([sum(data.excerpts[index].speech_duration for index in bundle) for bundle in bundles])
        weights = np.sqrt(np.maximum(seconds, 0.25) / np.bincount(units)[units])
        weights /= np.bincount(labels, weights)[labels]
        self.probe = fit_ridge(blocks[-1:], labels, weights, self.penalty)
        self.ridge = fit_ridge(blocks, labels, weights, self.penalty)
        self.languages = np.stack([chances[labels == label].mean(axis=0) for label in range(len(data.classes))])

    def _describe_bundles(
        self, excerpts: Sequence[Excerpt], bundles: list[list[int]]
    ) -> tuple[list[np.ndarray], np.ndarray]:
        means = []
        for bundle in bundles:
            blocks, chances = self._describe([excerpts[index] for index in bundle])
            means.append([values.mean(axis=0) for values in (*blocks, chances)])
        *blocks, chances = map(np.array, zip(*means, strict=True))
        return blocks, chances

    def _outputs(self, excerpts: Sequence[Excerpt]) -> tuple[np.ndarray, np.ndarray]:
        """The regression's outputs, and how much the languages that Whisper hears overlap with each class's."""
        outputs, overlaps = [], []
        for first in range(0, len(excerpts), _EXCERPTS_A_BATCH):
            blocks, chances = self._describe(excerpts[first : first + _EXCERPTS_A_BATCH])
            outputs.append(self.ridge.scores(np.hstack(blocks, dtype=float)))
            overlaps.append(chances @ np.sqrt(self.languages.T))
        return np.concatenate(outputs), np.concatenate(overlaps)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self._outputs(excerpts)[0]

    def familiarity(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        outputs, overlaps = self._outputs(excerpts)
        return np.asarray(outputs + _LANGUAGE_WEIGHT * np.log(overlaps + 1e-6))

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self.score(excerpts)

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        """The score, made to rise and fall over time as a second regression, on the last layer alone, does."""
        parts = self.encoding.parts(excerpt)
        tracks = [self.encoding.of(part)["track"] for part in parts]
        times = [
            part.segment_times((np.arange(len(track)) + 0.5) * STEP) for part, track in zip(parts, tracks, strict=True)
        ]
        trace = self.probe.scores(np.concatenate(tracks, dtype=np.float32))
        return np.concatenate(times), trace - trace.mean(axis=0) + self.score([excerpt])

    def state(self) -> State:
        return {"ridge": self.ridge.state(), "probe": self.probe.state(), "languages": self.languages}

    def restore(self, state: State) -> None:
        self.refuse_folder()
        self.ridge, self.probe = Linear.restore(state["ridge"]), Linear.restore(state["probe"])
        self.languages = state["languages"]


def _bundle(data: LabelledExcerpts) -> list[list[int]]:
    """Sets of excerpts to average, so that a large corpus's regression stays small. A usual one's are single.

    A set has one class and one view, and as few units as may be.
    """
    alike: dict[tuple[int, View], list[int]] = {}
    for index in np.argsort(data.units, kind="stable").tolist():
        alike.setdefault((data.labels[index], data.excerpts[index].view), []).append(index)
    most = max(1, _MOST_VECTORS // len(alike)) if len(data) > _MOST_VECTORS else len(data)
    sizes = [math.ceil(len(indices) / most) for indices in alike.values()]
    return [
        indices[first : first + size]
        for indices, size in zip(alike.values(), sizes, strict=True)
        for first in range(0, len(indices), size)
    ]
