"""What a system that trains a network offers the analysis of training curves."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from isogloss.engines.network import Epoch


@runtime_checkable
class LearnsByEpoch(Protocol):
    def history(self) -> Sequence[Epoch]:
        """The loss and accuracy after each epoch of `fit`."""
