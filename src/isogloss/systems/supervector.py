"""An excerpt as one long vector: how far it moves the mean and variance of each background Gaussian."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from isogloss.engines.classifiers import Linear
from isogloss.engines.nuisance import fit_projected_ridge
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import check_ranges, positive
from isogloss.systems.acoustic import StatisticsSystem, centred_to_unit_length
from isogloss.systems.background import Background
from isogloss.systems.protocol import LabelledExcerpts

_MOST_EXCERPTS = 12_000
_PRIOR_FRAMES = 2


@dataclass
class Supervector(StatisticsSystem):
    """`nuisance` is the number of directions to project out, and `penalty` the ridge of the classifier."""

    nuisance: int = 8
    penalty: float = 0.3

    method: ClassVar[str] = (
        "mean and variance supervectors of a background mixture, with nuisance attribute projection "
        "(Campbell et al. 2006) and ridge regression"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("penalty", self.penalty)
        check_ranges(self, nuisance=(0, _MOST_EXCERPTS))

    def fit(self, data: LabelledExcerpts) -> None:
        if len(data) > _MOST_EXCERPTS:
            raise IsoglossError(
                f"supervector trains on at most {_MOST_EXCERPTS:,} excerpts, augmented copies included, not "
                f"{len(data):,}: use fewer rows, or ivector or gmm-mmi."
            )
        vectors = _stacked(self.fit_statistics(data))
        self.centre = vectors.mean(axis=0)
        self.directions, self.linear = fit_projected_ridge(
            centred_to_unit_length(vectors, self.centre), data.labels, nuisance=self.nuisance, penalty=self.penalty
        )

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array([self.linear.scores(self._vector(excerpt)) for excerpt in excerpts])

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array(
            [vector - self.directions @ (vector @ self.directions) for vector in map(self._vector, excerpts)]
        )

    def _vector(self, excerpt: Excerpt) -> np.ndarray:
        return centred_to_unit_length(_stacked(self.statistics(excerpt)[None]), self.centre)[0]

    def state(self) -> State:
        fitted = {"centre": self.centre, "directions": self.directions, "linear": self.linear.state()}
        return {"background": self.background.state(), **fitted}

    def restore(self, state: State) -> None:
        self.background = Background.restore(self.steps, state["background"])
        self.centre, self.directions, self.linear = (
            state["centre"],
            state["directions"],
            Linear.restore(state["linear"]),
        )


def _stacked(statistics: np.ndarray) -> np.ndarray:
    """Each sum over the root of its count, so that all have about the same noise, and per frame of the excerpt."""
    counts = statistics[:, :, :1]
    vectors = statistics[:, :, 1:] / np.sqrt((counts + _PRIOR_FRAMES) * counts.sum(axis=1, keepdims=True))
    vectors[:, :, vectors.shape[2] // 2 :] /= 2  # Variances tell less than means.
    return vectors.reshape(len(vectors), -1)
