"""What every system is, and what a system may offer beyond its scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol, cast, runtime_checkable

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.splits import NO_FOLD, assign_folds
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
        excerpts = [self.excerpts[index] for index in np.flatnonzero(mask).tolist()]
        return replace(self, excerpts=excerpts, labels=self.labels[mask], units=self.units[mask])

    @property
    def is_original(self) -> np.ndarray:
        """Which excerpts are not augmented copies."""
        return np.array([not excerpt.view.steps for excerpt in self.excerpts], bool)

    @property
    def weights(self) -> np.ndarray:
        """Weights with mean 1 under which the classes weigh equally."""
        return balanced_weights(self.labels)

    def inner_folds(self, folds: int = 4) -> np.ndarray:
        """Each excerpt's fold in a split by unit. The units of a class with only one get `NO_FOLD`."""
        fold_of = assign_folds(self.labels, self.units, folds, self.seed)
        for label in np.unique(self.labels):
            if len(np.unique(fold_of[self.labels == label])) == 1:
                fold_of[np.isin(self.units, self.units[self.labels == label])] = NO_FOLD
        return fold_of

    def inner_split(self, folds: int = 4) -> tuple[np.ndarray, np.ndarray] | None:
        """Masks of excerpts to fit on and of original excerpts to check on, if any unit can be held out."""
        fold_of = self.inner_folds(folds)
        if (fold_of == NO_FOLD).all():
            return None
        held_out = fold_of == fold_of[fold_of != NO_FOLD].min()
        return ~held_out, held_out & self.is_original


class System(ABC):
    """A recogniser. Subclasses are dataclasses whose `__init__` fields are the options of a `SPEC`.

    Options are `bool`, `int`, `float`, `str` or a `Literal` of strings. What `fit` learns is kept apart from them.
    """

    needs_speech: ClassVar[bool] = True
    """Whether the speech detector chooses what the system hears. Short tokens must not depend on it."""

    normalises_by_speaker: ClassVar[bool] = False
    """Whether `score` pools the excerpts of one speaker, and so must be given them together."""

    fits_quickly: ClassVar[bool] = False
    """Whether a fit takes milliseconds on a small corpus, so that a study may refit unasked."""

    window: ClassVar[Seconds] = 60.0
    """The speech in one excerpt: longer rows are cut into windows. Fused systems all get the longest of theirs."""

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

    def options_to_save(self) -> dict[str, object]:
        """Every option, so that a saved model outlives a change of defaults. None may name a file to read."""
        return {option.name: getattr(self, option.name) for option in fields(cast(Any, self)) if option.init}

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


@runtime_checkable
class Doubts(Protocol):
    """A system that can tell a good fit to a class from merely the least bad one."""

    def familiarity(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Excerpts × classes: higher the more an excerpt resembles what that class was trained on."""
