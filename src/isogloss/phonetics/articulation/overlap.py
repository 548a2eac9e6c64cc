"""Overlap networks: the left neighbour's values leave a unit, each on its own clock, and the right one's arrive.

A state's place is its mask times two, plus its side. Each half of a network is one Markov chain, read from the
unit's edge inward: it starts at any state, and drops one feature or several at each move, until only the target is
left. The right half is that chain backwards in time.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

import numpy as np

from isogloss.engines.context_graphs import Link, Network
from isogloss.phonetics.articulation.bundles import LEFT, RIGHT, Bundles
from isogloss.phonetics.articulation.effects import additive_means
from isogloss.phonetics.articulation.featureset import FeatureSet, Unit
from isogloss.phonetics.articulation.rules import Rule
from isogloss.phonetics.articulation.topology import StatePath, Topology
from isogloss.runtime.modelfile import State

_LEAST_FRAMES = 10
_UNSEEN_MOVE = 0.5
_LONGEST_FIRST_OVERLAP = 0.45
_LONGEST_FIRST_FRAMES = 8


@dataclass(frozen=True)
class _Half:
    """States from the edge inward, the target last: their masks and bundles, moves, and the ways in from the edge."""

    masks: list[int]
    bundles: list[int]
    moves: list[Link]
    doors: list[Link]


@dataclass(frozen=True, eq=False)
class OverlapTopology(Topology):
    """`frames` counts each bundle's training frames; one with none has no state, so its frames back off.

    `moves` holds rows of the bundle left, the bundle entered and a count. The edge of a unit counts as a bundle too:
    the widest that its neighbour allows, plus the number of bundles. `move_weight` scales their log-probabilities.
    """

    bundles: Bundles
    frames: np.ndarray
    moves: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), int))
    move_weight: float = 1.0

    @classmethod
    def create(cls, phones: Sequence[str], table: FeatureSet, rules: Sequence[Rule] = ()) -> "OverlapTopology":
        """Every state that the table and the rules allow."""
        bundles = Bundles(table.features, [unit for phone in phones for unit in table.units_of(phone)], rules)
        return cls(bundles, np.ones(len(bundles), int))

    @cached_property
    def phones(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(dict.fromkeys(unit.phone for unit in self.bundles.units))

    @cached_property
    def owners(self) -> np.ndarray:
        return np.array([self.phones.index(unit.phone) for unit in self.bundles.units])

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.frames))

    @property
    def branch_parameters(self) -> int:
        return len(self.moves)

    @cached_property
    def exists(self) -> np.ndarray:
        """Side × unit × neighbour × mask: the states that are allowed and trained."""
        return self.bundles.allowed & (self.frames[self.bundles.numbers] > 0)

    @cached_property
    def _emission_of(self) -> np.ndarray:
        return np.cumsum(self.frames > 0) - 1

    @cached_property
    def _backed_off(self) -> np.ndarray:
        return np.take_along_axis(self.bundles.numbers, self.bundles.backed_off(self.frames), axis=-1)

    @cached_property
    def _edge_of(self) -> np.ndarray:
        return np.take_along_axis(self.bundles.numbers, self.bundles.widest[..., None], -1)[..., 0] + len(self.frames)

    @cached_property
    def _move_counts(self) -> dict[tuple[int, int], int]:
        return {(source, target): count for source, target, count in self.moves.tolist()}

    @cached_property
    def _halves(self) -> dict[tuple[int, int, tuple[int, ...]], _Half]:
        return {}

    def network(self, unit: int, lefts: tuple[int, ...], rights: tuple[int, ...]) -> Network:
        left, right = self._half(LEFT, unit, lefts), self._half(RIGHT, unit, rights)
        last = len(left.masks) + len(right.masks) - 2
        places = [2 * mask for mask in left.masks] + [2 * mask + RIGHT for mask in right.masks[-2::-1]]
        states = list(zip(self._emission_of[left.bundles + right.bundles[-2::-1]].tolist(), places, strict=True))
        exits = [(neighbour, last - state, weight) for neighbour, state, weight in right.doors]
        if self.bundles.units[unit].is_momentary:
            return Network.of(states, [], [(other, state, 0.0) for other in lefts for state in range(last + 1)], exits)
        arcs = [(state, state, 0.0) for state in range(last + 1)] + left.moves
        arcs += [(last - inner, last - outer, weight) for outer, inner, weight in right.moves]
        return Network.of(states, arcs, left.doors, exits)

    def _half(self, side: int, unit: int, neighbours: tuple[int, ...]) -> _Half:
        if (side, unit, neighbours) not in self._halves:
            self._halves[side, unit, neighbours] = self._build_half(side, unit, neighbours)
        return self._halves[side, unit, neighbours]

    def _build_half(self, side: int, unit: int, neighbours: tuple[int, ...]) -> _Half:
        # A state is known by its bundle and all that may follow it, so neighbours share states where rules allow.
        mask_of: dict[tuple[int, ...], int] = {}
        inward: dict[tuple[int, ...], list[tuple[int, ...]]] = {}
        reached = []
        for neighbour in neighbours:
            masks = np.flatnonzero(self.exists[side, unit, neighbour])[::-1].tolist()
            numbers = self.bundles.numbers[side, unit, neighbour].tolist()
            keys = {mask: tuple(numbers[other] for other in masks if other & mask == other) for mask in masks}
            for mask, key in keys.items():
                mask_of[key] = mask
                inward[key] = [keys[other] for other in masks if other & mask == other != mask]
            reached.append(list(keys.values()))
        order = sorted(mask_of, key=lambda key: -mask_of[key])
        state_of = {key: state for state, key in enumerate(order)}

        def branches(origin: int, source: int, targets: list[tuple[int, ...]]) -> list[Link]:
            counts = [self._move_counts.get((source, key[0]), 0) + _UNSEEN_MOVE for key in targets]
            total = sum(counts)
            weights = [self.move_weight * math.log(count / total) for count in counts]
            return [(origin, state_of[key], weight) for key, weight in zip(targets, weights, strict=True)]

        moves = [move for key in order for move in branches(state_of[key], key[0], inward[key])]
        doors = [
            door
            for neighbour, keys in zip(neighbours, reached, strict=True)
            for door in branches(neighbour, int(self._edge_of[side, unit, neighbour]), keys)
        ]
        return _Half([mask_of[key] for key in order], [key[0] for key in order], moves, doors)

    def bootstrap(self, phones: np.ndarray, edges: np.ndarray, level: np.ndarray, seed: int) -> StatePath:
        """Split each phone into its units, and give each overlap a random length."""
        units = np.array([unit for phone in phones for unit in self.units_of[phone]])
        starts, lags = self._unit_starts(phones, edges, np.diff(level, prepend=level[0]))
        momentary = np.array([unit.is_momentary for unit in self.bundles.units])[units]
        starts[momentary] = np.r_[starts[1:], len(level)][momentary] - 1
        nodes = np.searchsorted(starts, np.arange(len(level)), side="right") - 1
        durations = np.diff(starts, append=len(level))
        longest = np.minimum(_LONGEST_FIRST_OVERLAP * (durations - lags), _LONGEST_FIRST_FRAMES)
        lengths = longest[:, None] * np.random.default_rng(seed).random((2, len(units), len(self.bundles.features)))
        lengths[LEFT] += lags[:, None]
        elapsed = np.arange(len(level)) - starts[nodes]
        inside = np.stack([elapsed, durations[nodes] - 1 - elapsed])[..., None] < lengths[:, nodes]
        path = StatePath(units, nodes, elapsed)
        masks = (
            inside @ (1 << np.arange(inside.shape[-1]))
            & self.bundles.widest[[[LEFT], [RIGHT]], units, path.neighbours][:, nodes]
        )
        places = np.where(masks[LEFT] > 0, 2 * masks[LEFT], (2 * masks[RIGHT] + RIGHT) * (masks[RIGHT] > 0))
        return replace(path, places=places)

    def _unit_starts(self, phones: np.ndarray, edges: np.ndarray, rise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's first frame, and how many it took over from a stop. A closure ends where energy rises most."""
        starts: list[int] = []
        lags: list[int] = []
        lag = 0
        for phone, start, end in zip(phones.tolist(), edges[:-1].tolist(), edges[1:].tolist(), strict=True):
            parts = [self.bundles.units[unit] for unit in self.units_of[phone]]
            own = [start + round(index * (end - start) / len(parts)) for index in range(len(parts))]
            if parts[0].part == "closure" and len(parts) == 2 and end - start > 1:
                own[1] = start + 1 + int(rise[start + 1 : end].argmax())
            starts += [start - lag, *own[1:]]
            lags += [lag] + [0] * (len(parts) - 1)
            lag = max(end - own[-1] - 1, 0) if parts[-1].is_momentary else 0
        return np.array(starts), np.array(lags)

    def _bundles_along(self, path: StatePath) -> np.ndarray:
        mask, side = np.divmod(path.places, 2)
        return self._backed_off[side, path.units[path.nodes], path.neighbours[side, path.nodes], mask]

    def emissions(self, path: StatePath) -> np.ndarray:
        return self._emission_of[self._bundles_along(path)]

    def tied(self, paths: Sequence[StatePath], frames: Sequence[np.ndarray], states: int) -> "OverlapTopology":
        """Keep the targets and the commonest other bundles."""
        counts = np.bincount(np.concatenate([self._bundles_along(path) for path in paths]), minlength=len(self.frames))
        targets = np.isin(np.arange(len(counts)), self.bundles.numbers[..., 0])
        others = np.flatnonzero(~targets & (counts >= _LEAST_FRAMES))
        kept = targets.copy()
        kept[others[np.argsort(-counts[others], kind="stable")[: max(states - targets.sum(), 0)]]] = True
        return replace(self, frames=np.where(kept, np.maximum(counts, 1), 0))

    def smoothed_means(self, counts: np.ndarray, means: np.ndarray, stage: int) -> np.ndarray:
        return additive_means(self.bundles, np.flatnonzero(self.frames), counts, means, stage)

    def with_branches(self, paths: Sequence[StatePath]) -> "OverlapTopology":
        width = len(self.frames)
        keys, counts = np.unique(
            np.concatenate([self._moves_along(path) @ [width, 1] for path in paths]), return_counts=True
        )
        return replace(self, moves=np.column_stack([*np.divmod(keys, width), counts]))

    def _moves_along(self, path: StatePath) -> np.ndarray:
        """Rows of the bundle left and the bundle entered, going inward from each edge of each unit."""
        runs = path.run_starts
        bundles, nodes, places = self._bundles_along(path)[runs], path.nodes[runs], path.places[runs]
        targets = self.bundles.numbers[LEFT, path.units[nodes], 0, 0]
        moves = []
        for side, inward in ((LEFT, slice(None)), (RIGHT, slice(None, None, -1))):
            node, entered = nodes[inward], np.where(places % 2 == side, bundles, targets)[inward]
            at_edge = np.r_[True, np.diff(node) != 0]
            left = np.where(
                at_edge, self._edge_of[side, path.units[node], path.neighbours[side, node]], np.roll(entered, 1)
            )
            moves.append(np.column_stack([left, entered])[left != entered])
        return np.concatenate(moves)

    def state(self) -> State:
        bundles = self.bundles
        rules = [asdict(rule) for rule in bundles.rules]
        return {
            "features": bundles.features,
            "units": bundles.units,
            "rules": rules,
            "frames": self.frames,
            "moves": self.moves,
            "move_weight": self.move_weight,
        }

    @classmethod
    def restore(cls, state: State) -> "OverlapTopology":
        units = [Unit(phone, part, tuple(values)) for phone, part, values in state["units"]]
        bundles = Bundles(tuple(state["features"]), units, [Rule(**rule) for rule in state["rules"]])
        if len(bundles) != len(state["frames"]):
            raise ValueError("The counts are not those of these units.")
        return cls(bundles, state["frames"], state["moves"], state["move_weight"])
