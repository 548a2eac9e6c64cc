"""A system that hears only melody, tempo, rhythm and pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.classifiers import Linear, Scaler
from isogloss.features.excerpt import Excerpt
from isogloss.features.prosody import PROSODY
from isogloss.features.store import Feature
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.protocol import LabelledExcerpts, System

_FARTHEST = 4.0  # Standard deviations. One wild measure, such as a minute's pause, must not decide alone.


@dataclass(kw_only=True)
class Prosody(System):
    """Logistic regression, with the cost `C`, on the measures of `features.prosody`."""

    C: float = 0.03

    fits_quickly = True
    method = "logistic regression on pitch range, speech rate, rhythm and pauses"

    def __post_init__(self) -> None:
        check_ranges(self, C=(1e-6, 1e6))

    def features(self) -> Sequence[Feature]:
        return [PROSODY]

    def fit(self, data: LabelledExcerpts) -> None:
        measures = np.array(PROSODY.over(data.excerpts, "measures"))
        self._scaler = Scaler.fit(measures)
        self._classifier = Linear.fit_logistic(self._scaled(measures), data.labels, cost=self.C)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return self._classifier.scores(self._scaled(np.array(PROSODY.over(excerpts, "measures"))))

    def _scaled(self, measures: np.ndarray) -> np.ndarray:
        return self._scaler(measures).clip(-_FARTHEST, _FARTHEST)

    def state(self) -> State:
        return {"scaler": self._scaler.state(), "classifier": self._classifier.state()}

    def restore(self, state: State) -> None:
        self._scaler, self._classifier = Scaler.restore(state["scaler"]), Linear.restore(state["classifier"])
