"""The conventional HMMs that the articulatory ones are compared with: three states a phone, alone or in context."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from isogloss.engines.context_graphs import Network
from isogloss.engines.state_tying import tie_states
from isogloss.phonetics import chart, ipa
from isogloss.phonetics.articulation.topology import StatePath, Topology
from isogloss.runtime.modelfile import State

STATES = 3
_LEAST_FRAMES = 25


@dataclass(frozen=True, eq=False)
class TriphoneTopology(Topology):
    """`leaves` gives the emission of each phone × state × left phone × right phone."""

    phones: tuple[str, ...]
    leaves: np.ndarray
    uses_context: bool

    @classmethod
    def create(cls, phones: Sequence[str], *, uses_context: bool) -> "TriphoneTopology":
        """States that ignore their context. With `uses_context`, `tied` grows decision trees."""
        roots = np.arange(len(phones) * STATES).reshape(-1, STATES, 1, 1)
        return cls(tuple(phones), roots + np.zeros((len(phones), len(phones)), int), uses_context)

    @property
    def owners(self) -> np.ndarray:
        return np.arange(len(self.phones))

    @cached_property
    def size(self) -> int:
        return int(self.leaves.max()) + 1

    def network(self, unit: int, lefts: tuple[int, ...], rights: tuple[int, ...]) -> Network:
        """Each context's chain. States with the same emission and the same ways onward are one."""
        chains = self.leaves[unit].take(lefts, axis=1).take(rights, axis=2).transpose(1, 2, 0).tolist()
        layers: list[dict[tuple[int, frozenset[int]], int]] = [{} for _ in range(STATES)]
        doors = []
        for left, by_right in zip(lefts, chains, strict=True):
            onward = [(tuple(chain), right) for chain, right in zip(by_right, rights, strict=True)]
            for layer in reversed(layers):
                groups = defaultdict(set)
                for prefix, following in onward:
                    groups[prefix].add(following)
                onward = [
                    (prefix[:-1], layer.setdefault((prefix[-1], frozenset(group)), len(layer)))
                    for prefix, group in groups.items()
                ]
            doors += [(left, state, 0.0) for _, state in onward]
        states: list[tuple[int, int]] = []
        arcs, exits = [], []
        for place, layer in enumerate(layers):
            next_layer = len(states) + len(layer)
            for state, (emission, group) in enumerate(layer, len(states)):
                states.append((emission, place))
                arcs.append((state, state, 0.0))
                if place < STATES - 1:
                    arcs += [(state, next_layer + following, 0.0) for following in group]
                else:
                    exits += [(right, state, 0.0) for right in group]
        return Network.of(states, arcs, doors, exits)

    def bootstrap(self, phones: np.ndarray, edges: np.ndarray, level: np.ndarray, seed: int) -> StatePath:
        return StatePath(phones, *even_states(edges))

    def _contexts(self, path: StatePath) -> tuple[np.ndarray, ...]:
        return path.units[path.nodes], path.places, *path.neighbours[:, path.nodes]

    def emissions(self, path: StatePath) -> np.ndarray:
        return self.leaves[self._contexts(path)]

    def tied(self, paths: Sequence[StatePath], frames: Sequence[np.ndarray], states: int) -> "TriphoneTopology":
        if not self.uses_context:
            return self
        keys = [np.ravel_multi_index(self._contexts(path), self.leaves.shape) for path in paths]
        seen = np.unique(np.concatenate(keys))
        sums = np.zeros((len(seen), 1 + 2 * frames[0].shape[1]))
        for path, key, values in zip(paths, keys, frames, strict=True):
            runs = path.run_starts
            powers = np.column_stack([np.ones(len(values)), values, values**2])
            np.add.at(sums, np.searchsorted(seen, key[runs]), np.add.reduceat(powers, runs))
        contexts = np.column_stack(np.unravel_index(seen, self.leaves.shape))
        spoken = contexts[:, 0] > 0  # Silence has no context, as is usual.
        questions = _questions(self.phones)
        leaves = tie_states(contexts[spoken], sums[spoken], questions, leaves=states, least_frames=_LEAST_FRAMES)
        return replace(self, leaves=leaves)

    def state(self) -> State:
        return {"phones": self.phones, "leaves": self.leaves.astype(np.int32), "uses_context": self.uses_context}

    @classmethod
    def restore(cls, state: State) -> "TriphoneTopology":
        return cls(tuple(state["phones"]), state["leaves"].astype(int), state["uses_context"])


def _questions(phones: Sequence[str]) -> np.ndarray:
    """Classes × phones: each phone alone, the classes of the IPA's charts, and all that two of those have in common."""
    classes: dict[object, np.ndarray] = defaultdict(lambda: np.zeros(len(phones), bool))
    for number, phone in enumerate(phones[1:], 1):
        for end in (0, -1):
            for name in _classes(ipa.letters(phone)[end]):
                classes[end, name][number] = True
    single = np.array([np.ones(len(phones), bool), *classes.values()])
    pairs = (single[:, None] & single).reshape(-1, len(phones))
    return np.unique(np.vstack([pairs, np.eye(len(phones), dtype=bool)]), axis=0)


def _classes(letter: str) -> list[object]:
    if letter in chart.VOWELS:
        height, backness, rounded = chart.VOWELS[letter]
        return [
            "vowel",
            "voiced",
            "sonorant",
            ("close", height < 1.5),
            ("front", backness < 1),
            ("rounded", rounded),
            ("open", height > 2),
        ]
    place, manner, voiced = chart.CONSONANTS[letter]
    articulator = int(np.searchsorted([2, 6], chart.PLACES.index(place), side="right"))
    is_obstruent = manner in ("stop", "fricative")
    return [
        "consonant",
        place,
        manner,
        articulator,
        "voiced" if voiced else "voiceless",
        "obstruent" if is_obstruent else "sonorant",
    ]


def even_states(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the position of its phone, and which third of that phone it lies in."""
    lengths = np.diff(edges)
    nodes = np.repeat(np.arange(len(lengths)), lengths)
    return nodes, STATES * (np.arange(len(nodes)) - edges[nodes]) // lengths[nodes]
