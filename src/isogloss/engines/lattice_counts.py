"""Trigrams in lattices: how often each is expected to occur, and where.

Label 0 is a pause, and acts as the boundary of `engines.ngram`: the lattice starts after one and ends with one, a
label after a pause has the history (0, 0), and a pause after a pause is not counted.

Given the arc in the middle of a trigram, the label before it and the label after it are independent. So the expected
counts are one small matrix product for each middle label, and no path is ever followed.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from isogloss.engines.lattice import Lattice
from isogloss.engines.ngram import BOUNDARY, decode

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ORDER = 3


class Trigrams(NamedTuple):
    """Sorted keys, as `ngram.encode` gives them, and the expected count of each."""

    keys: np.ndarray
    counts: np.ndarray


def single_path(labels: np.ndarray, edges: np.ndarray | None = None) -> Lattice:
    """The lattice of one string, whose labels lie between `edges`, or else last a frame each."""
    edges = np.arange(len(labels) + 1) if edges is None else edges
    return Lattice(edges[:-1], edges[1:], labels, np.ones(len(labels), np.float32))


def count_trigrams(lattice: Lattice, size: int, *, floor: float = 0.0) -> Trigrams:
    """Each trigram's count on each path, weighted by the path's posterior. Counts up to `floor` are left out."""
    before, after = _neighbours(lattice, size)
    counts = np.zeros((size,) * ORDER, before.dtype)
    counts[BOUNDARY, BOUNDARY] = after[0]
    for label, arcs in _arcs_by_label(lattice):
        found = (before[lattice.starts[arcs]].T * lattice.posteriors[arcs]) @ after[lattice.ends[arcs]]
        if label == BOUNDARY:
            counts[BOUNDARY, BOUNDARY] += found.sum(axis=0)
        else:
            counts[:, label] = found
    counts[BOUNDARY, BOUNDARY, BOUNDARY] = 0
    keys = np.flatnonzero(counts > floor)
    return Trigrams(keys.astype(np.int32), counts.ravel()[keys])


def stack_counts(rows: Sequence[Trigrams], size: int) -> tuple[np.ndarray, "csr_array"]:
    """The trigrams that occur in any row, and the counts as rows × those trigrams."""
    from scipy.sparse import csr_array

    keys, counts = map(np.concatenate, zip(*rows, strict=True))
    occurs = np.zeros(size**ORDER, bool)
    occurs[keys] = True
    columns = (np.cumsum(occurs, dtype=np.int32) - 1)[keys]
    starts = np.cumsum([0, *(len(row.keys) for row in rows)], dtype=np.int32 if len(keys) < 2**31 else np.int64)
    matrix = csr_array((counts, columns, starts), shape=(len(rows), int(occurs.sum())))
    return decode(np.flatnonzero(occurs), size, ORDER), matrix


def spread_over_frames(lattice: Lattice, size: int, keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Frames × columns, which sum to the trigrams' counts times their `weights`, trigrams × columns.

    Each occurrence's weight is spread evenly over the arc in its middle. A pause has no sound to show, so a trigram
    that starts a stretch of speech is spread over its last arc.
    """
    before, after = _neighbours(lattice, size)
    grams = decode(keys, size, ORDER)
    first = np.zeros((size, weights.shape[1]))
    first[grams[grams[:, 1] == BOUNDARY, 2]] = weights[grams[:, 1] == BOUNDARY]
    steps = np.zeros((len(before), weights.shape[1]))
    for label, arcs in _arcs_by_label(lattice):
        if label != BOUNDARY:
            starts, ends, own = lattice.starts[arcs], lattice.ends[arcs], grams[:, 1] == label
            shares = before[starts][:, grams[own, 0]] * after[ends][:, grams[own, 2]]
            values = shares @ weights[own] + before[starts, BOUNDARY, None] * first[label]
            values *= (lattice.posteriors[arcs] / (ends - starts))[:, None]
            np.add.at(steps, starts, values)
            np.subtract.at(steps, ends, values)
    return np.cumsum(steps, axis=0)[:-1]


def find_sequence(lattice: Lattice, labels: Sequence[int]) -> list[tuple[int, int, float]]:
    """The first frame, the end and the posterior of each place where arcs with these labels follow each other.

    Versions that cover the middle of a likelier one are pooled with it. A pause at either end is matched by the
    lattice's edge too, and is not part of the place.
    """
    before, after = _neighbours(lattice, max(*labels, lattice.labels.max(initial=0)) + 1)
    leaving = np.bincount(lattice.starts, lattice.posteriors)
    head, *rest = (np.flatnonzero(lattice.labels == label) for label in np.trim_zeros(labels))
    starts, ends, mass = lattice.starts[head], lattice.ends[head], lattice.posteriors[head].astype(float)
    for arcs in rest:
        chains, added = np.nonzero(ends[:, None] == lattice.starts[arcs])
        mass = mass[chains] * lattice.posteriors[arcs[added]] / leaving[ends[chains]]
        starts, ends = starts[chains], lattice.ends[arcs[added]]
    mass *= before[starts, BOUNDARY] if labels[0] == BOUNDARY else 1
    mass *= after[ends, BOUNDARY] if labels[-1] == BOUNDARY else 1
    places = []
    while mass.any():
        best = mass.argmax()
        middle = (starts[best] + ends[best]) / 2
        same = (starts <= middle) & (middle <= ends)
        places.append((int(starts[best]), int(ends[best]), min(float(mass[same].sum()), 1.0)))
        mass[same] = 0
    return sorted(places)


def _neighbours(lattice: Lattice, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes × labels: given that a path passes the node, the chance of each label just before it, and just after."""
    nodes = int(lattice.ends.max(initial=0)) + 1

    def shares(node_of_arc: np.ndarray, edge: int) -> np.ndarray:
        cells = node_of_arc.astype(int) * size + lattice.labels
        mass = np.bincount(cells, lattice.posteriors, nodes * size).reshape(nodes, size)
        mass[edge, BOUNDARY] = 1
        return (mass / np.maximum(mass.sum(axis=1, keepdims=True), 1e-300)).astype(lattice.posteriors.dtype)

    return shares(lattice.ends, 0), shares(lattice.starts, -1)


def _arcs_by_label(lattice: Lattice) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(lattice.labels, kind="stable")
    labels, firsts = np.unique(lattice.labels[order], return_index=True)
    return zip(labels.tolist(), np.split(order, firsts)[1:], strict=True)
