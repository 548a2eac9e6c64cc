"""Gradient-boosted trees on pieces of speech."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.boosting import Boosting
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_vectors import VectorSystem
from isogloss.systems.protocol import LabelledExcerpts


@dataclass(kw_only=True)
class MfccBoost(VectorSystem):
    """`trees` of a `depth`, learned at a `rate`. Each split chooses among a random `share` of the dimensions."""

    trees: int = 200
    depth: int = 3
    rate: float = 0.1
    share: float = 0.02

    classifier_type = Boosting
    method = "gradient-boosted trees on pieces of cepstra (after Lu and Zhu 2019)"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, trees=(1, 10_000), depth=(1, 10), rate=(1e-4, 1), share=(1e-4, 1))

    def fit_vectors(self, vectors: np.ndarray, owners: np.ndarray, data: LabelledExcerpts) -> Boosting:
        return Boosting.fit(
            vectors,
            data.labels[owners],
            trees=self.trees,
            depth=self.depth,
            rate=self.rate,
            share=self.share,
            seed=data.seed,
        )
