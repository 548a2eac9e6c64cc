"""What every system is, and what a system may offer beyond its scores."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.engines.splits import assign_folds
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.store import Feature
from isogloss.runtime.modelfile import State


@dataclass(frozen=True)
class LabelledExcerpts:
    """Excerpts with their classes, as indices into `classes`, and the units that must not be split."""

    excerpts: Sequence[Excerpt]
    labels: np.ndarray
    units: np.ndarray
    classes: Sequence[str]
    seed: int = 0

    def __len__(self) -> int:
        return len(self.excerpts)

    def take(self, mask: np.ndarray) -> "LabelledExcerpts":
        excerpts = [self.excerpts[index] for index in np.flatnonzero(mask)]
        return replace(self, excerpts=excerpts, labels=self.labels[mask], units=self.units[mask])

    @property
    def is_original(self) -> np.ndarray:
        """Which excerpts are not augmented copies."""
        return np.array([not excerpt.view.steps for excerpt in self.excerpts], bool)

    @property
    def weights(self) -> np.ndarray:
        """Weights with mean 1 under which the classes weigh equally."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.mean()

    def inner_splits(self, folds: int = 4) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of excerpts to fit on and of original excerpts to check on, split by unit. A search takes the first.

        A class with one unit is always fitted on, so there may be no split at all.
        """
        fold_of = assign_folds(self.labels, self.units, folds, self.seed)
        for label in np.unique(self.labels):
            if len(np.unique(fold_of[self.labels == label])) == 1:
                fold_of[np.isin(self.units, self.units[self.labels == label])] = -1
        for fold in np.unique(fold_of[fold_of >= 0]):
            yield fold_of != fold, (fold_of == fold) & self.is_original


class System(ABC):
    """A recogniser. Subclasses are dataclasses whose `__init__` fields are the options of a `SPEC`.

    Options are `bool`, `int`, `float`, `str` or a `Literal` of strings. What `fit` learns is kept apart from them.
    """

    needs_speech: ClassVar[bool] = True
    """Whether the speech detector chooses what the system hears. Short tokens must not depend on it."""

    normalises_by_speaker: ClassVar[bool] = False
    """Whether `score` pools the excerpts of one speaker, and so must be given them together."""

    window: ClassVar[Seconds] = 60.0
    """The most speech in one excerpt. Longer rows are cut into windows."""

    method: ClassVar[str] = ""
    """A phrase with its citation, for the report's paragraph on methods."""

    @abstractmethod
    def features(self) -> Sequence[Feature]:
        """All that `fit` and `score` will ask for, so that one pass over the audio can compute it."""

    def training_views(self) -> Sequence[View]:
        """Each view adds an augmented copy of every training excerpt."""
        return ()

    @abstractmethod
    def fit(self, data: LabelledExcerpts) -> None:
        """Learn from `data`, in which every class occurs. Classes weigh equally, however many excerpts they have."""

    @abstractmethod
    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Finite log-likelihoods, excerpts × classes, up to a scale and an offset that calibration supplies.

        They are averages over time, not sums: calibration also supplies the growth with duration.
        """

    @abstractmethod
    def state(self) -> State:
        """What `fit` learned."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take up what `state` returned, in place of `fit`."""


@runtime_checkable
class Embeds(Protocol):
    """A system with a space of its own in which excerpts can be mapped."""

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Excerpts × dimensions."""


@runtime_checkable
class Traces(Protocol):
    """A system that can say when it heard its evidence."""

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        """Frames' centres in seconds from the segment's start, and frames × classes whose mean is about the score."""
