"""From calibrated likelihoods to answers: the classes in question, their priors and the costs of missing them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from isogloss.engines.softmax import log_sum_exp, softmax
from isogloss.runtime.errors import IsoglossError

UNKNOWN = "unknown"
"""The label of speech that fits no class. A model trained with background rows has it as a class of its own."""

NO_SPEECH = "no-speech"

Names = Sequence[str] | str | None

_OUTSIDE_PRIOR = 0.2


def read_names(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else map(str, names or ())
    return [part.strip() for part in parts if part.strip()]


def _read_weights(weights: Mapping[str, float] | Names) -> dict[str, float]:
    if isinstance(weights, Mapping):
        return {str(name): float(weight) for name, weight in weights.items()}
    try:
        pairs = [entry.rsplit("=", 1) for entry in read_names(weights)]
        return {name.strip(): float(weight) for name, weight in pairs}
    except ValueError as error:
        raise IsoglossError(f"Priors and costs are written CLASS=NUMBER,CLASS=NUMBER, not '{weights}'.") from error


def find_class(name: str, classes: Sequence[str]) -> int | None:
    """A class as people type it: in any letter case, or as a locale (`sv-SE`) where the class is its language."""
    if name in classes:
        return classes.index(name)
    folded = [label.casefold() for label in classes]
    typed = name.strip().casefold()
    language, dash, region = typed.replace("_", "-").partition("-")
    for form in (typed, language) if dash and len(language) <= 3 and len(region) == 2 else (typed,):
        if folded.count(form) == 1:
            return folded.index(form)
    return None


def _indices(names: Iterable[str], classes: Sequence[str]) -> list[int]:
    indices = []
    for name in names:
        index = find_class(name, classes)
        if index is None or classes[index] == UNKNOWN:
            known = ", ".join(label for label in classes if label != UNKNOWN)
            raise IsoglossError(f"The model has no class '{name}': choose from {known}.")
        indices.append(index)
    return indices


@dataclass(frozen=True)
class Decisions:
    """For each row: the best class, every class's probability (0 if it is not in question), and whether to abstain."""

    best: np.ndarray
    probabilities: np.ndarray
    unknown: np.ndarray

    @property
    def probability(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.best)), self.best]


@dataclass(frozen=True)
class Policy:
    """`priors` and `costs` are relative weights by class, 1 where none is given. An empty `among` means all classes."""

    among: Sequence[str] = ()
    priors: Mapping[str, float] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(0 < weight < math.inf for weight in (*self.priors.values(), *self.costs.values())):
            raise IsoglossError("Priors and costs must be numbers above zero; leave a class out with --among.")

    @classmethod
    def read(
        cls, among: Names = None, priors: Mapping[str, float] | Names = None, costs: Mapping[str, float] | Names = None
    ) -> "Policy":
        """From lists and mappings, or from text as it is typed: `en,de` and `en=0.7,de=0.3`."""
        return cls(read_names(among), _read_weights(priors), _read_weights(costs))

    def check(self, classes: Sequence[str]) -> None:
        _indices([*self.among, *self.priors, *self.costs], classes)

    def within(self, classes: Sequence[str]) -> "Policy":
        """This policy without what it says of any other classes."""
        among = [name for name in self.among if find_class(name, classes) is not None]
        priors, costs = (
            {name: weight for name, weight in weights.items() if find_class(name, classes) is not None}
            for weights in (self.priors, self.costs)
        )
        return Policy(among, priors, costs)

    def in_question(self, classes: Sequence[str]) -> np.ndarray:
        if self.among:
            return np.isin(np.arange(len(classes)), _indices(self.among, classes))
        return np.array([label != UNKNOWN for label in classes])

    def log_priors(self, classes: Sequence[str]) -> np.ndarray:
        """Weights that sum to 1 or less are probabilities: the classes that are not named share the rest."""
        inside, named = self.in_question(classes), _indices(self.priors, classes)
        unnamed = len(set(np.flatnonzero(inside).tolist()) - set(named))
        total = sum(self.priors.values())
        priors = np.full(len(classes), max(1 - total, 1e-6) / unnamed if unnamed and 0 < total <= 1 + 1e-6 else 1.0)
        priors[named] = list(self.priors.values())
        return np.log(priors / priors[inside].sum())

    def decide(self, classes: Sequence[str], log_likelihoods: np.ndarray, novel: np.ndarray) -> Decisions:
        """Choose the class of least expected cost.

        A row is unknown if it is `novel`, or if the classes not in question, which share a prior of one in five, are
        together more probable than those that are.
        """
        inside = self.in_question(classes)
        joint = np.where(inside, log_likelihoods + self.log_priors(classes), -np.inf)
        outside = log_sum_exp(log_likelihoods[:, ~inside]) - np.log(max((~inside).sum(), 1))
        elsewhere = outside + np.log(_OUTSIDE_PRIOR) > log_sum_exp(joint) + np.log(1 - _OUTSIDE_PRIOR)
        costs = np.ones(len(classes))
        costs[_indices(self.costs, classes)] = list(self.costs.values())
        return Decisions((joint + np.log(costs)).argmax(axis=1), softmax(joint), novel | elsewhere)
