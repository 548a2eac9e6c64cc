"""A system that hears only melody, tempo, rhythm and pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import Linear, Scaler
from isogloss.features.excerpt import Excerpt
from isogloss.features.pitch import CANDIDATES, find_range, follow_pitch
from isogloss.features.prosody import measure_prosody
from isogloss.features.store import Feature
from isogloss.runtime.modelfile import State
from isogloss.systems.protocol import LabelledExcerpts, System

_FARTHEST = 4.0  # Standard deviations. One wild measure, such as a minute's pause, must not decide alone.


@dataclass(kw_only=True)
class Prosody(System):
    """Logistic regression, with the cost `C`, on the measures of `features.prosody`."""

    C: float = 0.3

    method = "logistic regression on pitch range, rate (after de Jong and Wempe 2009), rhythm and pauses"

    def features(self) -> Sequence[Feature]:
        return [CANDIDATES]

    def fit(self, data: LabelledExcerpts) -> None:
        measures = np.array([_measures(excerpt) for excerpt in data.excerpts])
        self._scaler = Scaler.fit(measures)
        self._classifier = Linear.fit_logistic(self._scaled(measures), data.labels, cost=self.C)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self._classifier.scores(self._scaled(np.array([_measures(excerpt) for excerpt in excerpts])))

    def _scaled(self, measures: np.ndarray) -> np.ndarray:
        return self._scaler(measures).clip(-_FARTHEST, _FARTHEST)

    def state(self) -> State:
        return {"scaler": self._scaler.state(), "classifier": self._classifier.state()}

    def restore(self, state: State) -> None:
        self._scaler, self._classifier = Scaler.restore(state["scaler"]), Linear.restore(state["classifier"])


def _measures(excerpt: Excerpt) -> list[float]:
    candidates = CANDIDATES.of(excerpt)
    return list(measure_prosody(follow_pitch(candidates, find_range([follow_pitch(candidates)]))).values())
