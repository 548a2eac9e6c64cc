"""An excerpt as a few factors of total variability."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from isogloss.engines.classifiers import Linear
from isogloss.engines.nuisance import fit_whitened_gaussians
from isogloss.engines.total_variability import TotalVariability
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.acoustic import StatisticsSystem, centred_to_unit_length
from isogloss.systems.background import Background
from isogloss.systems.protocol import LabelledExcerpts

_MOST_MOMENTS = 256 * 400**2  # Training holds factors × factors for each component.
_MOST_ITERATIONS = 100


@dataclass
class Ivector(StatisticsSystem):
    """`factors` is the i-vector's size, and `shrinkage=1` switches the within-class covariance normalisation off."""

    factors: int = 100
    iterations: int = 3
    shrinkage: float = 0.3

    method: ClassVar[str] = (
        "i-vectors (Dehak et al. 2011), with length and within-class covariance normalisation and a Gaussian back end"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("factors", self.factors, most=math.isqrt(_MOST_MOMENTS // max(self.components, 256)))
        positive("iterations", self.iterations, most=_MOST_ITERATIONS)
        positive("shrinkage", self.shrinkage, most=1)

    def fit(self, data: LabelledExcerpts) -> None:
        statistics = list(map(_first_order, self.fit_statistics(data)))
        self.model = TotalVariability.fit(statistics, self.factors, iterations=self.iterations, seed=data.seed)
        vectors = np.array([self.model.ivector(excerpt) for excerpt in statistics])
        self.centre = vectors.mean(axis=0)
        self.whitening, self.linear = fit_whitened_gaussians(
            centred_to_unit_length(vectors, self.centre), data.labels, shrinkage=self.shrinkage
        )

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self.linear.scores(self.embed(excerpts))

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        vectors = np.array([self.model.ivector(_first_order(self.statistics(excerpt))) for excerpt in excerpts])
        return centred_to_unit_length(vectors, self.centre) @ self.whitening

    def state(self) -> State:
        fitted = {"centre": self.centre, "whitening": self.whitening, "linear": self.linear.state()}
        return {"background": self.background.state(), "loadings": self.model.loadings, **fitted}

    def restore(self, state: State) -> None:
        self.background = Background.restore(self.steps, state["background"])
        self.model = TotalVariability(state["loadings"])
        self.centre, self.whitening, self.linear = state["centre"], state["whitening"], Linear.restore(state["linear"])


def _first_order(statistics: np.ndarray) -> np.ndarray:
    return statistics[:, : 1 + statistics.shape[1] // 2]
