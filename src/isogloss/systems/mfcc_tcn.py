"""A temporal convolutional network on pieces of speech."""

from collections.abc import Sequence
from dataclasses import dataclass

from isogloss.engines.network import Activation, BatchNorm, Conv, Dense, Dropout, Layer, Residual, Statistics
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_networks import SequenceSystem


@dataclass(kw_only=True)
class MfccTcn(SequenceSystem):
    """Residual `blocks` of `channels`, in steps of 30 ms, each dilated twice as far as the last; pooled over time."""

    channels: int = 64
    blocks: int = 3

    method = "a temporal convolutional network (Bai, Kolter and Koltun 2018) on pieces of cepstra"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, channels=(1, 1024), blocks=(1, 8))

    def layers(self) -> Sequence[Layer]:
        steps = Conv(self.channels, width=5, stride=3), Activation()
        blocks = (layer for depth in range(self.blocks) for layer in (BatchNorm(), Residual(2**depth)))
        return *steps, *blocks, Statistics(), Dropout(self.dropout), Dense(32), Activation()
