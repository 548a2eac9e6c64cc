"""One sparse-graph HMM engine: Viterbi and forward-backward, with beams and tied states.

The searches take a graph and `scores`, frames × emissions, of log-likelihoods. They do not know what made the scores.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from isogloss.engines import hmm_kernels


class NoPathError(Exception):
    """No path through the graph has as many frames as the scores."""


@dataclass(frozen=True, eq=False)
class HmmGraph:
    """States that each hear one frame, and weighted arcs between them. All weights are natural logarithms.

    State s is scored by column `emissions[s]`, so states with the same emission are tied. Its arcs are
    `offsets[s]:offsets[s + 1]` of `targets` and `weights`. `units[s]` is the left-to-right chain (a phone, as a rule)
    that it belongs to.
    """

    emissions: np.ndarray
    units: np.ndarray
    offsets: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    initial: np.ndarray
    final: np.ndarray

    @classmethod
    def from_arcs(
        cls,
        emissions: ArrayLike,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike,
        *,
        initial: ArrayLike,
        final: ArrayLike,
        units: ArrayLike | None = None,
    ) -> "HmmGraph":
        """Any graph, from arcs in any order, self-loops among them. By default each state is a unit of its own.

        `initial` and `final` hold a weight for each state: minus infinity where no path may start or end.
        """
        emissions, sources, targets = (np.asarray(part, np.int32) for part in (emissions, sources, targets))
        initial, final = np.array(initial, float), np.array(final, float)
        size = len(emissions)
        ends = np.concatenate([sources, targets])
        if np.any((ends < 0) | (ends >= size)) or np.any(emissions < 0) or not size == len(initial) == len(final):
            raise ValueError("The arcs, emissions, initial and final weights do not describe the same states.")
        order, offsets = _group(sources, size)
        units = np.asarray(np.arange(size) if units is None else units, np.int32)
        return cls(emissions, units, offsets, targets[order], np.asarray(weights, float)[order], initial, final)

    @cached_property
    def sources(self) -> np.ndarray:
        """The state that each arc leaves."""
        return np.repeat(np.arange(len(self.emissions), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def steps_to_end(self) -> np.ndarray:
        """The fewest further frames that a path needs from each state. Beams keep only states that can finish."""
        possible = self.weights > -np.inf
        order, offsets = _group(self.targets[possible], len(self.emissions))
        return hmm_kernels.steps_from(np.flatnonzero(self.final > -np.inf), offsets, self.sources[possible][order])

    def timed(self, stay: np.ndarray) -> "HmmGraph":
        """Add durations to the arcs: `stay` is each emission's probability of lasting one more frame."""
        chance = stay[self.emissions[self.sources]]
        return replace(self, weights=self.weights + np.log(np.where(self.sources == self.targets, chance, 1 - chance)))

    def compacted(self) -> tuple["HmmGraph", np.ndarray]:
        """This graph over only the emissions that it uses, and which those are: the others need no scores."""
        used, emissions = np.unique(self.emissions, return_inverse=True)
        return replace(self, emissions=emissions.astype(np.int32)), used


@dataclass(frozen=True, eq=False)
class BestPath:
    """The likeliest state at each frame."""

    graph: HmmGraph
    states: np.ndarray
    score: float

    @property
    def emissions(self) -> np.ndarray:
        return self.graph.emissions[self.states]

    def visits(self) -> tuple[np.ndarray, np.ndarray]:
        """The units that the path passes through, and the frames at their edges: one more edge than units."""
        units = self.graph.units[self.states]
        starts = np.flatnonzero(np.concatenate([[True], (np.diff(units) != 0) | (np.diff(self.states) < 0)]))
        return units[starts], np.append(starts, len(units))


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The probability of being in `states[i]` at `frames[i]`, for all that the beam kept, ordered by frame.

    `arc_counts` is how often each of the graph's arcs is expected to be taken. `before` and `after` are the scaled
    forward probabilities, without and with the frame itself, from which lattices are drawn.
    """

    graph: HmmGraph
    log_likelihood: float
    first: np.ndarray
    states: np.ndarray
    probabilities: np.ndarray
    arc_counts: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @cached_property
    def frames(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def pooled(self, groups: np.ndarray, count: int) -> np.ndarray:
        """Frames × `count` probabilities, given each state's group, such as its emission or its unit."""
        cells = self.frames * count + groups[self.states]
        return np.bincount(cells, self.probabilities, (len(self.first) - 1) * count).reshape(-1, count)


def viterbi(graph: HmmGraph, scores: np.ndarray, *, beam: float = np.inf) -> BestPath:
    """The best path, dropping at each frame the states that are more than `beam` behind the best.

    Memory is 8 bytes for each state that the beam keeps at each frame. Raises `NoPathError` only if there is no path
    at all: a beam that loses every path is lifted.
    """
    scores = _checked(graph, scores)
    arcs = graph.offsets, graph.targets, graph.weights
    for width in dict.fromkeys([float(beam), np.inf]):
        states, score = hmm_kernels.best_path(
            *arcs, graph.initial, graph.final, graph.steps_to_end, graph.emissions, scores, width
        )
        if score > -np.inf:
            return BestPath(graph, states, score)
    raise NoPathError


def forward_backward(graph: HmmGraph, scores: np.ndarray, *, beam: float = np.inf) -> Posteriors:
    """State posteriors summed over all paths within the beam, which acts as in `viterbi`.

    The sums are scaled probabilities, several times faster than logarithms. Their range makes 660 the widest beam.
    """
    scores = _checked(graph, scores)
    arcs = graph.offsets, graph.targets, np.exp(graph.weights)
    for width in dict.fromkeys([float(beam), np.inf]):
        first, states, before, after, log_scale = hmm_kernels.forward(
            *arcs, np.exp(graph.initial), graph.steps_to_end, graph.emissions, scores, width
        )
        ending = after[first[-2] :] * np.exp(graph.final[states[first[-2] :]])
        if (total := ending.sum()) > 0:
            posteriors, counts = hmm_kernels.backward(*arcs, first, states, before, after, ending / total)
            return Posteriors(graph, float(log_scale + np.log(total)), first, states, posteriors, counts, before, after)
    raise NoPathError


def _group(keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    return np.argsort(keys, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=size))])


def _checked(graph: HmmGraph, scores: np.ndarray) -> np.ndarray:
    if not len(scores) or not len(graph.emissions):
        raise NoPathError
    if scores.shape[1] <= graph.emissions.max():
        raise ValueError(f"The graph needs {graph.emissions.max() + 1} columns of scores, not {scores.shape[1]}.")
    if not scores.max() < np.inf:
        raise ValueError("Scores must be numbers below infinity.")
    return np.require(scores, np.float32, ["C", "W"])
