"""How far each feature spreads into each phone along the best path, and how far it seems to where it cannot.

The control asks the model the same question with a false premise. Where a neighbour has nothing to spread, the model
is told that it is the most similar unit that has: /n/ for /d/, say, or /p/ for /b/. Whatever overlap it then finds is
an artefact of the model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.phonetics import ipa
from isogloss.phonetics.articulation.bundles import LEFT, RIGHT
from isogloss.phonetics.articulation.model import ArticulationModel
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.speech import Transcription, level_of
from isogloss.phonetics.articulation.topology import StatePath
from isogloss.runtime.errors import IsoglossError

_MOST_OTHER_DIFFERENCES = 1


@dataclass(frozen=True, eq=False)
class Spreading:
    """One row's overlaps, in frames. Arrays are phone × side × feature, over the phones and pauses of `transcription`.

    `edges` are those of the phones along `path`. `possible` is false where the network offers no overlap, and
    `control` is NaN where there is no control.
    """

    transcription: Transcription
    path: StatePath
    edges: np.ndarray
    frames: np.ndarray
    possible: np.ndarray
    control: np.ndarray


@dataclass(frozen=True, eq=False)
class Gauge:
    """Measures overlaps with an articulatory model."""

    model: ArticulationModel
    topology: OverlapTopology

    @classmethod
    def of(cls, model: ArticulationModel) -> "Gauge":
        model = model.timing or model
        if not isinstance(model.topology, OverlapTopology):
            raise IsoglossError(f"A {model.kind} model has no overlapping features: train an articulatory one.")
        return cls(model, model.topology)

    @property
    def features(self) -> tuple[str, ...]:
        return self.topology.bundles.features

    @cached_property
    def _possible(self) -> np.ndarray:
        """Side × unit × neighbour × feature."""
        return self.topology.exists @ self.topology.bundles.bits

    @cached_property
    def stand_ins(self) -> np.ndarray:
        """Side × unit × neighbour × feature: the unit that the control puts in the neighbour's place, or -1."""
        bundles = self.topology.bundles
        differs = bundles.values[:, None] != bundles.values[None]
        kinds = np.array(
            [
                ipa.is_vowel(unit.phone) if owner else -1
                for unit, owner in zip(bundles.units, self.topology.owners, strict=True)
            ]
        )
        elsewhere = differs.sum(axis=-1, keepdims=True) - differs
        alike = (kinds[:, None] == kinds)[..., None] & (elsewhere <= _MOST_OTHER_DIFFERENCES)
        commonness = self.topology.frames[bundles.numbers[LEFT, :, 0, 0]]
        merit = np.where(
            alike, _MOST_OTHER_DIFFERENCES + 1 - elsewhere + (commonness / (commonness.max() + 1))[:, None], 0
        )
        offers = self._possible[:, :, None] * merit.astype(np.float32)
        return np.where((offers.max(axis=3) > 0) & ~bundles.differing, offers.argmax(axis=3), -1)

    def measure(self, cepstra: np.ndarray, transcription: Transcription, *, controls: bool = True) -> Spreading:
        frames = self.model.front_end.frames(cepstra)
        path = self.model.align(frames, level_of(cepstra), transcription)
        firsts = np.flatnonzero(np.diff(self.topology.owners, prepend=-1)[path.units] > 0)
        outer = np.column_stack([firsts, np.r_[firsts[1:], len(path.units)] - 1])
        sides = np.array([LEFT, RIGHT])
        contexts = sides, path.units[outer], path.neighbours[sides, outer]
        stand_ins = self.stand_ins[contexts]
        control = np.full(stand_ins.shape, np.nan)
        for side, feature in np.argwhere((stand_ins >= 0).any(axis=0)) if controls else ():
            chosen = stand_ins[:, side, feature] >= 0
            neighbours = path.neighbours
            neighbours[side, outer[chosen, side]] = stand_ins[chosen, side, feature]
            misled = self.model.realign(frames, path, neighbours)
            control[chosen, side, feature] = self._overlaps(misled)[outer[chosen, side], side, feature]
        edges = path.edges[np.r_[firsts, -1]]
        return Spreading(
            transcription, path, edges, self._overlaps(path)[outer, sides], self._possible[contexts], control
        )

    def _overlaps(self, path: StatePath) -> np.ndarray:
        """Node × side × feature."""
        masks, sides = np.divmod(path.places, 2)
        overlaps = self.topology.bundles.bits[masks][:, None] & (sides[:, None] == [LEFT, RIGHT])[..., None]
        return np.add.reduceat(overlaps.astype(np.int32), path.edges[:-1])

    def tiers(self, path: StatePath) -> dict[str, list[tuple[int, int, str]]]:
        """For each feature, the runs of frames with one value, written `2`, `L(2)` or `R(2)`."""
        bundles, starts = self.topology.bundles, path.run_starts
        masks, sides = np.divmod(path.places[starts], 2)
        nodes = path.nodes[starts]
        states = zip(sides, path.units[nodes], path.neighbours[sides, nodes], masks, strict=True)
        tiers = {}
        for name, labels in zip(self.features, np.array([bundles.describe(*state) for state in states]).T, strict=True):
            changes = np.r_[True, labels[1:] != labels[:-1]]
            edges = [*starts[changes].tolist(), len(path.nodes)]
            tiers[name] = list(zip(edges, edges[1:], labels[changes].tolist(), strict=False))
        return tiers
