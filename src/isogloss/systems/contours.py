"""What the systems that hear pitch contours share, and what they offer the analyses of tone."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from isogloss.features.contour_set import SAMPLES, ContourSet
from isogloss.features.contour_steps import as_one_voice, scale_each, stylise
from isogloss.features.excerpt import Excerpt
from isogloss.features.speaker_pitch import TOKEN_CANDIDATES
from isogloss.features.store import Feature
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.protocol import LabelledExcerpts, System

Scorer = Callable[[ContourSet], np.ndarray]

_MOST_SKEW = 0.4


@runtime_checkable
class HearsContours(Protocol):
    """A system whose input is a contour, which an analysis may draw or alter."""

    def contours(self, excerpts: Sequence[Excerpt]) -> ContourSet:
        """The contours as the system hears them."""

    def scorer(self, contours: ContourSet) -> Scorer:
        """A function that scores these contours as `score` would, or altered copies of them in the same way."""


@dataclass(kw_only=True)
class ContourSystem(System):
    """Pitch is measured within each `speaker`'s range, from 0 to 1 in each `token`, or in plain `hertz`.

    With fewer `points` than samples, contours are stylised. `cues` adds intensity, creak and duration to pitch.
    `augment` is the strength of the changes to range and timing in training, and 0 for none.
    """

    scale: Literal["speaker", "token", "hertz"] = "speaker"
    points: int = SAMPLES
    cues: bool = True
    augment: float = 1.0

    needs_speech = False
    normalises_by_speaker = True

    def __post_init__(self) -> None:
        check_ranges(self, points=(2, SAMPLES), augment=(0, 3))
        self._usual_shares: np.ndarray

    @abstractmethod
    def fit_contours(self, contours: ContourSet, data: LabelledExcerpts) -> None:
        """Learn to score tokens both within their speaker's range and alone."""

    @abstractmethod
    def scorer(self, contours: ContourSet) -> Scorer:
        """As in `HearsContours`. Its log-likelihoods are on one scale whether or not a token is alone."""

    def features(self) -> Sequence[Feature]:
        return [TOKEN_CANDIDATES]

    def fit(self, data: LabelledExcerpts) -> None:
        contours = self.prepare(data.excerpts)
        self.fit_contours(contours, data)
        self._usual_shares = self._shapes(contours).mean(axis=0)

    def contours(self, excerpts: Sequence[Excerpt]) -> ContourSet:
        """A speaker who said mostly one tone has not shown a range, so those tokens stand alone."""
        contours = self.prepare(excerpts)
        if self.scale != "speaker" or not contours.speakers():
            return contours
        shapes, skewed = self._shapes(contours), np.zeros(len(contours), bool)
        for rows in contours.speakers():
            skewed[rows] = np.abs(shapes[rows].mean(axis=0) - self._usual_shares).sum() / 2 > _MOST_SKEW
        return contours.alone(skewed)

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        contours = self.contours(excerpts)
        return self.scorer(contours)(contours)

    def state(self) -> State:
        return {"usual_shares": self._usual_shares}

    def restore(self, state: State) -> None:
        self._usual_shares = state["usual_shares"]

    def prepare(self, excerpts: Sequence[Excerpt]) -> ContourSet:
        contours = ContourSet.of(excerpts)
        if self.scale != "speaker":
            contours = scale_each(contours) if self.scale == "token" else as_one_voice(contours)
        return stylise(contours, self.points) if self.points < SAMPLES else contours

    def _shapes(self, contours: ContourSet) -> np.ndarray:
        """Tokens × classes: 1 for the class that a token's shape alone suggests."""
        alone = contours.alone()
        scores = self.scorer(alone)(alone)
        return np.eye(scores.shape[1])[scores.argmax(axis=1)]
