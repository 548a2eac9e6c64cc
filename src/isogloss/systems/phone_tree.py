"""Phone recognisers followed by binary decision trees over the history."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.lattice_counts import ORDER, Trigrams, stack_counts
from isogloss.engines.ngram import decode
from isogloss.engines.ngram_tree import HistoryTrees
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.phonotactic import ParallelPhonotactic
from isogloss.systems.protocol import LabelledExcerpts

_MOST_TREES = 64
_MOST_LEAVES = 2000


@dataclass(kw_only=True)
class PhoneTree(ParallelPhonotactic):
    """Each recogniser gets `trees` trees, whose leaves hold at least `leaf` phones for each class.

    `relevance` is the number of phones at a node that weigh as much as what a class brings from the node above.
    """

    trees: int = 2
    leaf: float = 10.0
    relevance: float = 30.0

    method = "phone recognisers followed by binary decision trees, adapted to each class (after Navrátil 2006)"

    def __post_init__(self) -> None:
        positive("trees", self.trees, most=_MOST_TREES)
        positive("leaf", self.leaf)
        positive("relevance", self.relevance)

    def fit(self, data: LabelledExcerpts) -> None:
        membership = np.eye(len(data.classes), dtype=np.float32)[data.labels]
        self._trees = []
        for tokeniser in self.tokenisers:
            grams, counts = stack_counts([tokeniser.trigrams(excerpt) for excerpt in data.excerpts], tokeniser.size)
            by_class = counts.T @ (membership * data.weights[:, None].astype(np.float32))
            least = max(self.leaf * len(data.classes), by_class.sum() / _MOST_LEAVES)
            self._trees.append(
                HistoryTrees.fit(
                    grams,
                    by_class,
                    tokeniser.size,
                    trees=self.trees,
                    least=least,
                    relevance=self.relevance,
                    seed=data.seed,
                )
            )

    def _weigh(self, index: int, trigrams: Trigrams) -> np.ndarray:
        return self._trees[index].log_probabilities(decode(trigrams.keys, self.tokenisers[index].size, ORDER))

    def state(self) -> State:
        return super().state() | {"trees": [trees.state() for trees in self._trees]}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._trees = [HistoryTrees.restore(trees) for trees in state["trees"]]
