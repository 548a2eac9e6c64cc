"""The networks of a string of phones, lettered and in words, for drawing and for checking a table or rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from isogloss.phonetics.articulation.bundles import LEFT, RIGHT
from isogloss.phonetics.articulation.featureset import SILENCE, FeatureSet, Unit
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.rules import Rule


@dataclass(frozen=True)
class SketchedState:
    """`step` is the number of overlapping features: negative from the left, positive from the right."""

    letter: str
    step: int
    values: tuple[str, ...]


@dataclass(frozen=True)
class Sketch:
    """One unit in its context: its states from left to right, and the arcs between them, without the self-loops."""

    unit: Unit
    states: tuple[SketchedState, ...]
    arcs: tuple[tuple[int, int], ...]

    @property
    def name(self) -> str:
        return f"{self.unit.phone} {self.unit.part}".strip()


def sketch(phones: Sequence[str], table: FeatureSet, rules: Sequence[Rule] = ()) -> list[Sketch]:
    """The network of each unit of `phones`, said between two silences."""
    topology = OverlapTopology.create(list(dict.fromkeys([SILENCE, *phones])), table, rules)
    units = [0, *(unit for phone in phones for unit in topology.units_of[topology.phones.index(phone)]), 0]
    return [_sketch(topology, *context) for context in zip(units, units[1:], units[2:], strict=False)]


def _sketch(topology: OverlapTopology, left: int, unit: int, right: int) -> Sketch:
    network, bundles = topology.network(unit, (left,), (right,)), topology.bundles
    masks, sides = np.divmod(network.states[:, 1], 2)
    steps = bundles.bits[masks].sum(axis=1) * np.where(sides == RIGHT, 1, -1)
    order = np.lexsort((masks, steps)).tolist()
    states = tuple(
        SketchedState(
            _letters(rank),
            int(steps[state]),
            bundles.describe(sides[state], unit, left if sides[state] == LEFT else right, masks[state]),
        )
        for rank, state in enumerate(order)
    )
    arcs = sorted((order.index(source), order.index(target)) for source, target, _ in network.arcs if source != target)
    return Sketch(bundles.units[unit], states, tuple(arcs))


def _letters(rank: int) -> str:
    """A to Z, then AA, AB and so on."""
    first, last = divmod(rank, len(ascii_uppercase))
    return (_letters(first - 1) if first else "") + ascii_uppercase[last]
