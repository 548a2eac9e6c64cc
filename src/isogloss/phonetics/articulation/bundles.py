"""Every state that a unit can be in beside every neighbour, and which of those states are the same bundle.

A state is a unit's targets, overlapped from one side by some of a neighbour's values. Which features overlap is a
mask, with a bit for each; mask 0 is the target itself. Arrays here are side × unit × neighbour × mask.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.phonetics.articulation.featureset import Unit
from isogloss.phonetics.articulation.rules import ANY, SIDES, Rule, matches

LEFT, RIGHT = 0, 1


@dataclass(frozen=True, eq=False)
class Bundles:
    """The states that `units` allow under `rules`."""

    features: tuple[str, ...]
    units: Sequence[Unit]
    rules: Sequence[Rule] = ()

    @cached_property
    def bits(self) -> np.ndarray:
        """Masks × features."""
        return (np.arange(1 << len(self.features))[:, None] >> np.arange(len(self.features)) & 1).astype(bool)

    @cached_property
    def values(self) -> np.ndarray:
        """Units × features."""
        return np.array([unit.values for unit in self.units])

    @cached_property
    def differing(self) -> np.ndarray:
        """Unit × neighbour × feature: whether the neighbour has a value to spread. Zero never spreads."""
        return (self.values[None] != 0) & (self.values[None] != self.values[:, None])

    @cached_property
    def allowed(self) -> np.ndarray:
        """Which states exist."""
        possible = ~(self.bits & ~self.differing[:, :, None]).any(axis=-1)
        allowed = np.stack([possible, possible])
        allowed[LEFT, [unit.is_momentary for unit in self.units], :, 1:] = False
        for rule in self.rules:
            units, neighbours = (
                np.array([matches(names, unit.phone) for unit in self.units])
                for names in (rule.phones, rule.neighbours)
            )
            applies = units[:, None] & neighbours
            overlaps = self.bits.any(axis=1) if rule.feature == ANY else self.bits[:, self.features.index(rule.feature)]
            if rule.than is not None:
                longer = self.features.index(rule.than)
                applies &= self.differing[:, :, longer]
                overlaps = overlaps & ~self.bits[:, longer]
            allowed[[rule.side in (side, ANY) for side in SIDES]] &= ~(applies[:, :, None] & overlaps)
        return allowed

    @cached_property
    def widest(self) -> np.ndarray:
        """Side × unit × neighbour: the mask of all features that can spread."""
        return np.bitwise_or.reduce(self.allowed * np.arange(len(self.bits)), axis=-1)

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each state's bundle, or -1 where it does not exist. A bundle is targets, a side and the values from it."""
        side, unit, neighbour, mask = np.nonzero(self.allowed)
        momentary = np.array([unit.is_momentary for unit in self.units])
        spread = self.values[neighbour] * self.bits[mask]
        keys = np.column_stack([self.values[unit], momentary[unit], side * (mask > 0), spread])
        numbers = np.full(self.allowed.shape, -1)
        numbers[self.allowed] = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        return numbers

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1

    def describe(self, side: int, unit: int, neighbour: int, mask: int) -> tuple[str, ...]:
        """A state's values as the literature writes them, such as `0 L(1) 9 1 L(2)`."""
        return tuple(
            f"{'LR'[side]}({theirs})" if overlaps else str(own)
            for own, theirs, overlaps in zip(self.values[unit], self.values[neighbour], self.bits[mask], strict=True)
        )

    def backed_off(self, frames: np.ndarray) -> np.ndarray:
        """For each state, the mask of the fullest state within it whose bundle has `frames`: the target at worst."""
        seen = np.where(self.allowed, frames[self.numbers], 0)
        merit = np.where(seen > 0, seen + self.bits.sum(axis=1) * (frames.max() + 1), 0)
        best = np.where(seen > 0, np.arange(len(self.bits)), 0)
        for mask, bits in enumerate(self.bits):
            for smaller in mask - (1 << np.flatnonzero(bits)):
                better = merit[..., smaller] > merit[..., mask]
                merit[..., mask][better], best[..., mask][better] = (
                    merit[..., smaller][better],
                    best[..., smaller][better],
                )
        return best
