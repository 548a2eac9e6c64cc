"""What articulatory and conventional HMMs have in common, so that they share training, search and all else."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from isogloss.engines.context_graphs import Link, Network, in_context
from isogloss.engines.hmm import HmmGraph
from isogloss.runtime.modelfile import State


@dataclass(frozen=True, eq=False)
class StatePath:
    """Units in order; and for each frame, which of them it is in and at which place in that unit's network."""

    units: np.ndarray
    nodes: np.ndarray
    places: np.ndarray

    @property
    def neighbours(self) -> np.ndarray:
        """Side × node: the unit to the left and to the right. Beyond the ends lies silence, which is unit 0."""
        return np.stack([np.r_[0, self.units[:-1]], np.r_[self.units[1:], 0]])

    @property
    def edges(self) -> np.ndarray:
        """The first frame of each node, and the number of frames."""
        return np.searchsorted(self.nodes, np.arange(len(self.units) + 1))

    @property
    def run_starts(self) -> np.ndarray:
        """The frames at which a state is entered."""
        return np.flatnonzero(np.r_[True, (np.diff(self.nodes) != 0) | (np.diff(self.places) != 0)])


class Topology(ABC):
    """The states of each phone in context, and the emission that each state uses. Phone 0 is silence."""

    phones: tuple[str, ...]

    @property
    @abstractmethod
    def owners(self) -> np.ndarray:
        """The phone of each unit. A phone's units are numbered in a row."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of emissions."""

    @property
    def branch_parameters(self) -> int:
        """The number of transition probabilities other than those of staying."""
        return 0

    @abstractmethod
    def network(self, unit: int, lefts: tuple[int, ...], rights: tuple[int, ...]) -> Network:
        """The states of a unit between any of these neighbours."""

    @abstractmethod
    def bootstrap(self, phones: np.ndarray, edges: np.ndarray, level: np.ndarray, seed: int) -> StatePath:
        """A first guess at the states, from the frames at which aligned phones start and each frame's level."""

    @abstractmethod
    def emissions(self, path: StatePath) -> np.ndarray:
        """Each frame's emission."""

    @abstractmethod
    def tied(self, paths: Sequence[StatePath], frames: Sequence[np.ndarray], states: int) -> "Topology":
        """This topology with at most `states` emissions, chosen to suit the paths."""

    def smoothed_means(self, counts: np.ndarray, means: np.ndarray, stage: int) -> np.ndarray:
        """The means to use at a `stage` of training, given each emission's own."""
        return means

    def with_branches(self, paths: Sequence[StatePath]) -> "Topology":
        """This topology with the probabilities of its branches counted from the paths."""
        return self

    @abstractmethod
    def state(self) -> State:
        """What the model file holds."""

    @cached_property
    def units_of(self) -> list[list[int]]:
        return [np.flatnonzero(self.owners == phone).tolist() for phone in range(len(self.phones))]

    @cached_property
    def _networks(self) -> dict[tuple[object, ...], Network]:
        return {}

    def cached_network(self, unit: int, lefts: tuple[int, ...], rights: tuple[int, ...]) -> Network:
        if (unit, lefts, rights) not in self._networks:
            self._networks[unit, lefts, rights] = self.network(unit, lefts, rights)
        return self._networks[unit, lefts, rights]

    def graph(self, phones: Sequence[int], links: Sequence[Link]) -> tuple[HmmGraph, np.ndarray]:
        """The untimed graph for any graph of phones, and for each of its units, the node of `phones` that it is in."""
        units = [unit for phone in phones for unit in self.units_of[phone]]
        nodes = np.repeat(np.arange(len(phones)), [len(self.units_of[phone]) for phone in phones])
        firsts = np.searchsorted(nodes, np.arange(len(phones) + 1)).tolist()
        inner = [(unit, unit + 1, 0.0) for first, end in pairwise(firsts) for unit in range(first, end - 1)]
        outer = [
            (source if source < 0 else firsts[source + 1] - 1, target if target < 0 else firsts[target], weight)
            for source, target, weight in links
        ]
        return in_context(units, inner + outer, self.cached_network)[0], nodes
