"""A recurrent network on pieces of speech."""

from collections.abc import Sequence
from dataclasses import dataclass

from isogloss.engines.network import Activation, BatchNorm, Conv, Dense, Dropout, Layer, Lstm, Statistics
from isogloss.runtime.ranges import check_ranges
from isogloss.systems.mfcc_networks import SequenceSystem


@dataclass(kw_only=True)
class MfccLstm(SequenceSystem):
    """An LSTM of `units` reads the piece in steps of 30 ms, and its states are pooled over time."""

    units: int = 64

    method = "a long short-term memory (Hochreiter and Schmidhuber 1997) on pieces of cepstra"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, units=(1, 1024))

    def layers(self) -> Sequence[Layer]:
        steps = Conv(self.units, width=5, stride=3), BatchNorm(), Activation()
        return *steps, Lstm(self.units), Statistics(), Dropout(self.dropout), Dense(32), Activation()
