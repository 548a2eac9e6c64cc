"""Graphs whose units depend on their neighbours: each unit becomes a small network, joined to the others by context."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from isogloss.engines.hmm import HmmGraph

START, END = -1, -2
"""In a link, the start and the end of the whole graph."""

Link = tuple[int, int, float]
"""A source, a target and a log-weight."""


@dataclass(frozen=True, eq=False)
class Network:
    """The states of one unit in some contexts. Arcs lead only to later states, or to the same one.

    `states` holds each state's emission and its place, a number that means something to the network's maker. `arcs`
    are rows of source, target and weight. `entries` and `exits` are rows of neighbour, state and weight, in order of
    neighbour: how the network is entered after each left neighbour, and left before each right one.
    """

    states: np.ndarray
    arcs: np.ndarray
    entries: np.ndarray
    exits: np.ndarray

    @classmethod
    def of(
        cls, states: Sequence[tuple[int, int]], arcs: Sequence[Link], entries: Sequence[Link], exits: Sequence[Link]
    ) -> "Network":
        return cls(
            np.array(states), *(np.array(rows, float).reshape(-1, 3) for rows in (arcs, sorted(entries), sorted(exits)))
        )


Expand = Callable[[int, tuple[int, ...], tuple[int, ...]], Network]
"""The network of a unit, given its possible left and right neighbours."""


def in_context(
    units: Sequence[int], links: Sequence[Link], expand: Expand, *, edge: int = 0
) -> tuple[HmmGraph, np.ndarray]:
    """Expand a graph whose node n is the unit `units[n]`. Beyond `START` and `END` lies the unit `edge`.

    Returns the graph, whose `units` are the nodes, and each state's place.
    """
    named = [*units, edge, edge]
    lefts, rights = defaultdict(set), defaultdict(set)
    for source, target, _ in links:
        lefts[target].add(named[source])
        rights[source].add(named[target])
    networks = [expand(unit, tuple(sorted(lefts[n])), tuple(sorted(rights[n]))) for n, unit in enumerate(units)]
    table = np.array(links)
    sources, targets = table[:, :2].T.astype(int)
    return _join(networks, sources, targets, table[:, 2], np.take(named, sources), np.take(named, targets))


def in_sequence(networks: Sequence[Network]) -> tuple[HmmGraph, np.ndarray]:
    """Networks that were each made for one left and one right neighbour, one after another."""
    sources, targets = np.array(list(pairwise([START, *range(len(networks)), END]))).T
    lefts = np.array([*(network.entries[0, 0] for network in networks), 0])
    rights = np.array([0, *(network.exits[0, 0] for network in networks)])
    return _join(networks, sources, targets, np.zeros(len(sources)), lefts, rights)


def _join(
    networks: Sequence[Network],
    sources: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    lefts: np.ndarray,
    rights: np.ndarray,
) -> tuple[HmmGraph, np.ndarray]:
    """For each link, connect the source's exits toward `rights` with the target's entries from `lefts`."""
    states, nodes = _stacked([network.states for network in networks])
    firsts = np.searchsorted(nodes, np.arange(len(networks)))
    arcs, owners = _stacked([network.arcs for network in networks])
    arcs[:, :2] += firsts[owners, None]

    link, leaving, cost = _doors([network.exits for network in networks], firsts, sources, rights, START)
    through, entering, further = _doors(
        [network.entries for network in networks], firsts, targets[link], lefts[link], END
    )
    leaving, cost = leaving[through], (weights[link] + cost)[through] + further

    initial, final = np.full((2, len(states)), -np.inf)
    starts, ends = leaving == START, entering == END
    np.maximum.at(initial, entering[starts], cost[starts])
    np.maximum.at(final, leaving[ends], cost[ends])
    arcs = np.vstack([arcs, np.column_stack([leaving, entering, cost])[~starts & ~ends]])
    graph = HmmGraph.from_arcs(states[:, 0], *arcs.T, initial=initial, final=final, units=nodes)
    return graph, states[:, 1]


def _stacked(tables: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All rows, and the table that each came from."""
    return np.concatenate(tables), np.repeat(np.arange(len(tables)), [len(table) for table in tables])


def _doors(
    tables: Sequence[np.ndarray], firsts: np.ndarray, nodes: np.ndarray, neighbours: np.ndarray, outside: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every entry or exit that matches a node and a neighbour: which of them it matches, its state and its weight."""
    rows, owners = _stacked(tables)
    width = rows[:, 0].max() + 1
    keys = np.r_[-1, owners * width + rows[:, 0]]
    states, weights = np.r_[outside, firsts[owners] + rows[:, 1]].astype(int), np.r_[0, rows[:, 2]]
    wanted = np.where(nodes == outside, -1, nodes * width + neighbours)
    begins = np.searchsorted(keys, wanted)
    counts = np.searchsorted(keys, wanted, side="right") - begins
    matches = np.repeat(np.arange(len(wanted)), counts)
    found = np.arange(len(matches)) + (begins - np.cumsum(counts) + counts)[matches]
    return matches, states[found], weights[found]
