"""What the systems that hear which phones follow which have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from isogloss.engines.lattice_counts import Trigrams, spread_over_frames
from isogloss.features.augment import parse_views
from isogloss.features.excerpt import Excerpt, View
from isogloss.features.store import Feature
from isogloss.phonetics.phonotactics import Counting, Tokeniser
from isogloss.phonetics.phonotactics.lattices import STEP_SECONDS
from isogloss.phonetics.recogniser import SHIPPED, Recogniser
from isogloss.runtime.modelfile import State
from isogloss.systems.protocol import System

ALL_SHIPPED = "+".join(SHIPPED)


@dataclass(kw_only=True)
class Phonotactic(System):
    """A system whose score is, summed over its recognisers, the mean weight of the trigrams that each hears.

    `counts` come from the whole `lattice` or from its best `string`. `adapt` fits the recognisers' input to each
    excerpt's voice and channel. A model carries its recognisers, so it needs neither their files nor their version.
    """

    counts: Counting = "lattice"
    adapt: bool = False
    augment: str = "none"

    _naming_option: ClassVar[str] = "recognisers"

    @abstractmethod
    def _sources(self) -> Sequence[str]:
        """The recognisers' names or files."""

    @abstractmethod
    def _weigh(self, index: int, trigrams: Trigrams) -> np.ndarray:
        """Trigrams × classes, for the counts that one of the `tokenisers` gave."""

    @cached_property
    def tokenisers(self) -> Sequence[Tokeniser]:
        tokenisers: dict[str, Tokeniser] = {}
        for source in dict.fromkeys(map(str.strip, self._sources())):
            recogniser, name = Recogniser.load(source), Path(source).stem
            while name in tokenisers or (name in SHIPPED and name != source):
                name += "-own"
            tokenisers[name] = Tokeniser(name, recogniser, self.counts, self.adapt)
        return list(tokenisers.values())

    def features(self) -> Sequence[Feature]:
        return [tokeniser.feature for tokeniser in self.tokenisers]

    def training_views(self) -> Sequence[View]:
        return parse_views(self.augment)

    def weigh_trigrams(self, excerpt: Excerpt) -> list[tuple[Trigrams, np.ndarray]]:
        """For each tokeniser, its trigrams, and what one occurrence of each adds to each class's score."""
        weighed = []
        for index, tokeniser in enumerate(self.tokenisers):
            trigrams = tokeniser.trigrams(excerpt)
            weights = self._weigh(index, trigrams)
            weighed.append((trigrams, (weights - weights.mean(axis=1, keepdims=True)) / max(trigrams.counts.sum(), 1)))
        return weighed

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        return np.array(
            [sum(trigrams.counts @ weights for trigrams, weights in self.weigh_trigrams(one)) for one in excerpts]
        )

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
        shares = np.sum(
            [
                spread_over_frames(tokeniser.lattice(excerpt), tokeniser.size, trigrams.keys, weights)
                for tokeniser, (trigrams, weights) in zip(self.tokenisers, self.weigh_trigrams(excerpt), strict=True)
            ],
            axis=0,
        )
        return excerpt.segment_times((np.arange(len(shares)) + 0.5) * STEP_SECONDS), shares * len(shares)

    def options_to_save(self) -> dict[str, object]:
        names = "+".join(tokeniser.name for tokeniser in self.tokenisers)
        return super().options_to_save() | {self._naming_option: names}

    def state(self) -> State:
        return {"recognisers": {tokeniser.name: tokeniser.recogniser.state() for tokeniser in self.tokenisers}}

    def restore(self, state: State) -> None:
        self.tokenisers = [
            Tokeniser(name, Recogniser.restore(carried), self.counts, self.adapt)
            for name, carried in state["recognisers"].items()
        ]


@dataclass(kw_only=True)
class ParallelPhonotactic(Phonotactic):
    """`recognisers` are shipped ones, or files that `phones train` wrote, joined by `+`."""

    recognisers: str = ALL_SHIPPED

    def _sources(self) -> Sequence[str]:
        return self.recognisers.split("+")
