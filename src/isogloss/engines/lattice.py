"""Lattices: the units that may have been said between any two times, each with its posterior."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from isogloss.engines.hmm import BestPath, Posteriors
from isogloss.engines.hmm_kernels import Array, with_room


@dataclass(frozen=True, eq=False)
class Lattice:
    """Arcs from frame `starts` to frame `ends`, ordered by start. Every arc lies on a path from first frame to last.

    The nodes are frames. A path's probability is the product, over its arcs, of the arc's share of the posteriors
    that leave its start. As much enters each inner node as leaves it, and 1 leaves the first.
    """

    starts: Array
    ends: Array
    labels: Array
    posteriors: Array


def draw_lattice(posteriors: Posteriors, best: BestPath, *, floor: float = 1e-3, resolution: int = 1) -> Lattice:
    """The visits to units whose posterior reaches `floor`, and those of the best path, in a graph made of units.

    With no floor the posteriors are exact. Times are rounded down to multiples of `resolution` frames, which pools arcs
    that differ only by a little; no unit may be shorter than that. The labels are the graph's units.
    """
    graph, frames = posteriors.graph, len(best.states)
    inside = graph.units[graph.sources] == graph.units[graph.targets]
    stay, advance = (
        np.bincount(
            graph.sources, np.exp(graph.weights) * inside * (graph.targets == graph.sources + step), len(graph.units)
        )
        for step in (0, 1)
    )
    tokens = posteriors.first, posteriors.states, posteriors.before, posteriors.after, posteriors.probabilities
    least = max(floor / (5 * resolution**2), 1e-12)
    visits = _visits(graph.units, np.bincount(graph.units), stay, advance, *tokens, least).reshape(-1, 4)
    units, edges = best.visits()
    visits = np.concatenate([visits, np.column_stack([edges[:-1], edges[1:], units, np.zeros(len(units))])])
    starts, ends, labels = visits[:, :3].T.astype(int)
    starts, ends = starts - starts % resolution, np.where(ends < frames, ends - ends % resolution, frames)
    shape = (frames, frames + 1, int(graph.units.max()) + 1)
    arcs, pooled = np.unique(np.ravel_multi_index((starts, ends, labels), shape), return_inverse=True)
    mass = np.bincount(pooled, visits[:, 3])
    mass[pooled[-len(units) :]] = np.maximum(mass[pooled[-len(units) :]], floor)
    starts, ends, labels = (np.ascontiguousarray(part, np.int32) for part in np.unravel_index(arcs, shape))
    mass = _balanced(starts, ends, np.where(mass >= floor, mass, 0), frames).astype(np.float32)
    kept = mass > 0
    return Lattice(starts[kept], ends[kept], labels[kept], mass[kept])


@njit(cache=True, nogil=True)
def _visits(
    units: Array,
    lengths: Array,
    stay: Array,
    advance: Array,
    first: Array,
    states: Array,
    before: Array,
    after: Array,
    posteriors: Array,
    least: float,
) -> Array:
    """Start, end, unit and posterior of each visit, end to end.

    Given the frames, the states still form a Markov chain. So whatever enters a unit at one frame can be followed
    down the unit until it has all left, or less than `least` remains.
    """
    found, filled = np.empty(0), 0
    # A row for each visit in progress: its start, its unit's first state, and its mass in each of the unit's states.
    width = 2 + lengths.max()
    rows, used = np.empty(0), 0
    # A state's share of the last frame, times an arc's probability, times its target's gain, is the chance of that arc.
    share, earlier, gain = np.zeros(len(units)), np.zeros(len(units)), np.zeros(len(units))
    frames = len(first) - 1
    for frame in range(frames + 1):
        now = range(first[frame], first[min(frame + 1, frames)])
        for token in now:
            gain[states[token]] = posteriors[token] / before[token]
        found, rows = with_room(found, filled + 2 * used), with_room(rows, used + width * len(now))
        kept = 0
        for row in range(0, used, width):
            start, head = rows[row], int(rows[row + 1])
            was = remains = advanced = 0.0
            for position in range(lengths[units[head]]):
                state, mass = head + position, rows[row + 2 + position]
                rows[kept + 2 + position] = (advanced + mass * share[state] * stay[state]) * gain[state]
                advanced = mass * share[state] * advance[state]
                was, remains = was + mass, remains + rows[kept + 2 + position]
            if was - remains > least:
                found[filled], found[filled + 1], found[filled + 2] = start, frame, units[head]
                found[filled + 3] = was - remains
                filled += 4
            if remains > least:
                rows[kept], rows[kept + 1] = start, head
                kept += width
        used = kept
        for token in now:
            state = states[token]
            entering = (before[token] - earlier[state] * stay[state]) * gain[state]
            if entering > least and (state == 0 or units[state - 1] != units[state]):
                rows[used : used + width] = 0
                rows[used], rows[used + 1], rows[used + 2] = frame, state, entering
                used += width
        for token in range(first[max(frame - 1, 0)], first[frame]):
            share[states[token]] = earlier[states[token]] = 0
        for token in now:
            gain[states[token]], earlier[states[token]] = 0, after[token]
            share[states[token]] = after[token] / posteriors[token] if posteriors[token] > 1e-15 else 0
    return found[:filled]


@njit(cache=True, nogil=True)
def _balanced(starts: Array, ends: Array, mass: Array, frames: int) -> Array:
    """Drop the arcs that pruning left stranded, and share each node's inflow among the arcs that still leave it."""
    leaving, arriving = np.zeros(frames + 1), np.zeros(frames + 1)
    leaving[frames] = arriving[0] = 1
    for arc in range(len(mass) - 1, -1, -1):
        if leaving[ends[arc]] == 0:
            mass[arc] = 0
        leaving[starts[arc]] += mass[arc]
    for arc in range(len(mass)):
        if mass[arc] > 0:
            mass[arc] *= arriving[starts[arc]] / leaving[starts[arc]]
            arriving[ends[arc]] += mass[arc]
    return mass
