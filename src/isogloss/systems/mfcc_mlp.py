"""A multilayer perceptron on pieces of speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.network import Activation, Dense, Dropout, Layer, Network
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_networks import Neural
from isogloss.systems.mfcc_vectors import VectorSystem
from isogloss.systems.protocol import LabelledExcerpts


@dataclass(kw_only=True)
class MfccMlp(VectorSystem, Neural):
    """One hidden layer of rectified `units`."""

    units: int = 100

    classifier_type = Network
    method = "a multilayer perceptron on pieces of cepstra (after Lu and Zhu 2019)"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, units=(1, 4096))

    def layers(self) -> Sequence[Layer]:
        return (
            Dropout(self.dropout),
            Dense(self.units),
            Activation(),
            Dropout(self.dropout),
        )

    def fit_vectors(self, vectors: np.ndarray, owners: np.ndarray, data: LabelledExcerpts) -> Network:
        return self.train(vectors.astype(np.float32).__getitem__, owners, data, None)
