"""A support vector machine on pieces of speech."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.svm import Svm
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_vectors import VectorSystem
from isogloss.systems.protocol import LabelledExcerpts

_MOST_PIECES = 20_000  # The time to fit grows with their square.


@dataclass(kw_only=True)
class MfccSvm(VectorSystem):
    """`C` is the cost of an error, and `gamma` multiplies the usual sharpness of the Gaussian kernel."""

    C: float = 3.0
    gamma: float = 0.3

    classifier_type = Svm
    method = "a support vector machine on pieces of cepstra (after Lu and Zhu 2019)"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, C=(1e-6, 1e6), gamma=(1e-6, 1e6))

    def fit_vectors(self, vectors: np.ndarray, owners: np.ndarray, data: LabelledExcerpts) -> Svm:
        if len(vectors) > _MOST_PIECES:
            raise IsoglossError(
                f"mfcc-svm takes up to {_MOST_PIECES:,} training pieces, not {len(vectors):,}: use mfcc-mlp instead."
            )
        return Svm.fit(vectors, data.labels[owners], cost=self.C, gamma=self.gamma)
