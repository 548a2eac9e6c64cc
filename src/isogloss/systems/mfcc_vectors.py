"""Systems that turn each piece into one vector."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from isogloss.engines.classifiers import Scaler
from isogloss.engines.pieces import Pieces, correlations, gate, moments
from isogloss.runtime.modelfile import State
from isogloss.systems.mfcc_pieces import PieceSystem, batches
from isogloss.systems.protocol import LabelledExcerpts


@dataclass(kw_only=True)
class VectorSystem(PieceSystem):
    """`summary` says how a piece becomes a vector. `jitter` and `mask` add one changed copy of each training piece."""

    summary: Literal["flat", "moments", "correlations", "gated"] = "gated"
    deltas: int = 2
    length: int = 600

    classifier_type: ClassVar[Any]

    @abstractmethod
    def fit_vectors(self, vectors: np.ndarray, owners: np.ndarray, data: LabelledExcerpts) -> Any:
        """A fitted `classifier_type`, given standardised vectors and the position in `data` of each one's excerpt."""

    def fit_pieces(self, pieces: Pieces, data: LabelledExcerpts) -> None:
        parts, owners = [self._summarise(pieces[batch]) for batch in batches(len(pieces))], pieces.owners
        if self.jitter or self.mask:
            random = np.random.default_rng(data.seed)
            parts += [self._summarise(self.changed(pieces[batch], random)) for batch in batches(len(pieces))]
            owners = np.tile(owners, 2)
        vectors = np.concatenate(parts)
        self._scaler = Scaler.fit(vectors)
        self._classifier = self.fit_vectors(self._scaler(vectors), owners, data)

    def score_batch(self, batch: np.ndarray) -> np.ndarray:
        return self._classifier.scores(self._scaler(self._summarise(batch)))

    def _summarise(self, batch: np.ndarray) -> np.ndarray:
        if self.summary == "flat":
            return batch.reshape(len(batch), -1)
        if self.summary == "gated":
            return correlations(gate(batch, batch.shape[2] // (self.deltas + 1)))
        return moments(batch) if self.summary == "moments" else correlations(batch)

    def state(self) -> State:
        return {"scaler": self._scaler.state(), "classifier": self._classifier.state()}

    def restore(self, state: State) -> None:
        self._scaler = Scaler.restore(state["scaler"])
        self._classifier = self.classifier_type.restore(state["classifier"])
