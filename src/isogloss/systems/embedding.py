"""Pooled encoder layers and language logits, with a regularised back end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import Linear, Scaler
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.modelfile import State
from isogloss.systems.encoder_system import EncoderSystem
from isogloss.systems.protocol import LabelledExcerpts


@dataclass
class Embedding(EncoderSystem):
    def _vectors(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array([self.pooled(excerpt, "mean", "summary") for excerpt in excerpts])

    def fit(self, data: LabelledExcerpts) -> None:
        vectors = self._vectors(data.excerpts)
        self.scaler = Scaler.fit(vectors)
        self.linear = Linear.fit_logistic(self.scaler(vectors), data.labels)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self.linear.scores(self.scaler(self._vectors(excerpts)))

    def state(self) -> State:
        return {"scaler": self.scaler.state(), "linear": self.linear.state()}

    def restore(self, state: State) -> None:
        self.refuse_folder()
        self.scaler, self.linear = Scaler.restore(state["scaler"]), Linear.restore(state["linear"])
