"""What a system that hears sequences of phones offers their analysis."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from isogloss.engines.lattice_counts import Trigrams
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.phonotactics import Tokeniser


@runtime_checkable
class WeighsSequences(Protocol):
    @property
    def tokenisers(self) -> Sequence[Tokeniser]:
        """The recognisers that it hears through."""

    def weigh_trigrams(self, excerpt: Excerpt) -> list[tuple[Trigrams, np.ndarray]]:
        """For each tokeniser, its trigrams, and what one occurrence of each adds to each class's score."""
