"""Phone recognisers followed by support vector machines on weighted n-gram frequencies."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import Linear
from isogloss.engines.lattice_counts import Trigrams
from isogloss.engines.ngram_vectors import NgramVectors
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.phonotactic import ParallelPhonotactic
from isogloss.systems.protocol import LabelledExcerpts

_MOST_NGRAMS = 50_000


@dataclass(kw_only=True)
class PhoneSvm(ParallelPhonotactic):
    """One linear machine for each class, with the cost `C`, on each recogniser's `ngrams` commonest of each length."""

    C: float = 1.0
    ngrams: int = 4000

    method = "phone recognisers followed by support vector machines on n-gram frequencies (after Campbell et al. 2004)"

    def __post_init__(self) -> None:
        positive("C", self.C)
        positive("ngrams", self.ngrams, most=_MOST_NGRAMS)

    def fit(self, data: LabelledExcerpts) -> None:
        self._spaces, vectors = [], []
        for tokeniser in self.tokenisers:
            rows = [tokeniser.trigrams(excerpt) for excerpt in data.excerpts]
            space = NgramVectors.fit(rows, tokeniser.size, most=self.ngrams)
            self._spaces.append(space)
            vectors.append(np.array([space.vector(row) for row in rows]))
        joined = np.hstack(vectors)
        # The vectors all lie close together. Without this, the penalty would hold back the offsets.
        centre = joined.mean(axis=0)
        joined -= centre
        machine = Linear.fit_svm(joined, data.labels, cost=self.C / len(vectors))
        self._machine = Linear(machine.coefficients.astype(np.float32), machine.scores(-centre))

    def _weigh(self, index: int, trigrams: Trigrams) -> np.ndarray:
        edges = np.cumsum([len(space.chosen) for space in self._spaces])
        weights = self._spaces[index].weights(trigrams, np.split(self._machine.coefficients, edges)[index])
        return np.asarray(weights + self._machine.offsets / len(self._spaces))

    def state(self) -> State:
        return super().state() | {"spaces": [space.state() for space in self._spaces], "machine": self._machine.state()}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._spaces = [NgramVectors.restore(space) for space in state["spaces"]]
        self._machine = Linear.restore(state["machine"])
