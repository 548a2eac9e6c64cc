"""The usual shapes of graph, made of units: left-to-right chains of states with self-loops."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from isogloss.engines.hmm import HmmGraph

Unit = Sequence[int]
"""The emissions of a chain's states, in order."""


def unit_graph(
    units: Sequence[Unit],
    sources: ArrayLike,
    targets: ArrayLike,
    weights: ArrayLike,
    *,
    initial: ArrayLike,
    final: ArrayLike,
) -> HmmGraph:
    """Expand a graph of units into states. Arcs inside a unit weigh nothing until `HmmGraph.timed` adds durations."""
    lengths = np.fromiter(map(len, units), int, len(units))
    lasts = np.cumsum(lengths) - 1
    firsts = lasts - lengths + 1
    states = np.arange(lengths.sum())
    inner = np.delete(states, lasts)
    starts, ends = np.full((2, len(states)), -np.inf)
    starts[firsts], ends[lasts] = initial, final
    return HmmGraph.from_arcs(
        np.fromiter(chain.from_iterable(units), np.int32, len(states)),
        np.concatenate([states, inner, lasts[np.asarray(sources, int)]]),
        np.concatenate([states, inner + 1, firsts[np.asarray(targets, int)]]),
        np.concatenate([np.zeros(len(states) + len(inner)), np.asarray(weights, float)]),
        initial=starts,
        final=ends,
        units=np.repeat(np.arange(len(units)), lengths),
    )


def loop_graph(units: Sequence[Unit], weights: ArrayLike) -> HmmGraph:
    """Any unit may follow any other. `weights` is from × to, or one weight for entering each unit, or one for all."""
    table = np.broadcast_to(np.asarray(weights, float), (len(units), len(units)))
    sources, targets = np.nonzero(table > -np.inf)
    initial = weights if np.ndim(weights) < 2 else 0.0
    return unit_graph(units, sources, targets, table[sources, targets], initial=initial, final=0.0)


@dataclass(frozen=True)
class Slot:
    """One place in a sequence, such as a word or a pause, and the runs of units that may fill it.

    Filling it weighs `weight`. An optional slot may be passed over, which weighs nothing.
    """

    alternatives: Sequence[Sequence[Unit]]
    optional: bool = False
    weight: float = 0.0


def sequence_graph(slots: Sequence[Slot]) -> tuple[HmmGraph, np.ndarray]:
    """The slots in order. Also returns each unit's place: units × (slot, alternative, position in the alternative)."""
    start = -1
    units: list[Unit] = []
    places: list[tuple[int, int, int]] = []
    links: list[tuple[int, int, float]] = []
    open_ends = [start]
    for slot_number, slot in enumerate(slots):
        ends = list(open_ends) if slot.optional else []
        for choice, run in enumerate(slot.alternatives):
            head = len(units)
            units += run
            places += [(slot_number, choice, position) for position in range(len(run))]
            links += [(end, head, slot.weight) for end in open_ends]
            links += [(unit, unit + 1, 0.0) for unit in range(head, len(units) - 1)]
            ends.append(len(units) - 1)
        open_ends = ends
    table = np.array(links)
    sources, targets, weights = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2]
    initial, final = np.full((2, len(units)), -np.inf)
    inner = sources != start
    initial[targets[~inner]] = weights[~inner]
    final[[end for end in open_ends if end != start]] = 0.0
    graph = unit_graph(units, sources[inner], targets[inner], weights[inner], initial=initial, final=final)
    return graph, np.array(places)
