"""What a system that measures coarticulation offers the analysis of it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from isogloss.features.excerpt import Excerpt

if TYPE_CHECKING:
    from isogloss.phonetics.articulation.spreading import Spreading


@runtime_checkable
class MeasuresOverlaps(Protocol):
    @property
    def overlapping_features(self) -> tuple[str, ...]:
        """The names of the features."""

    def overlaps(self, excerpts: Sequence[Excerpt]) -> "list[Spreading]":
        """How far each feature spreads into each phone of each excerpt, with the controls."""
