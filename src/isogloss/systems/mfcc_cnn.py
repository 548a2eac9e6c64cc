"""The convolutional network of Lu and Zhu (2019)."""

from collections.abc import Sequence
from dataclasses import dataclass

from isogloss.engines.network import Activation, Conv, Dense, Dropout, Flatten, Layer, MaxPool
from isogloss.systems.mfcc_networks import SequenceSystem


@dataclass(kw_only=True)
class MfccCnn(SequenceSystem):
    """Their Table 1, layer for layer: 95,553 parameters with 13 × 300 MFCCs and two classes."""

    shortest = 161  # Four convolutions and poolings leave one frame of these.
    method = "a convolutional network on pieces of cepstra (Lu and Zhu 2019)"

    def layers(self) -> Sequence[Layer]:
        def stage(channels: int) -> tuple[Layer, ...]:
            return Conv(channels), MaxPool(3), Activation()  # Pooling first gives the same values for less work.

        drop = Dropout(self.dropout)
        return *stage(128), *stage(128), drop, *stage(64), *stage(64), drop, Flatten(), Dense(32), Activation(), drop
