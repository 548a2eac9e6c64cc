"""Samples together with their rate."""

from dataclasses import dataclass

import numpy as np
import soxr

Seconds = float
Hertz = int
Span = tuple[Seconds, Seconds]


def to_samples(time: Seconds, rate: Hertz) -> int:
    """The number of samples nearest to a time."""
    return round(time * rate)


@dataclass(frozen=True, eq=False)
class Audio:
    """One channel of sound: float32 samples, with full scale at 1."""

    samples: np.ndarray
    rate: Hertz

    @property
    def duration(self) -> Seconds:
        return len(self.samples) / self.rate

    def resampled(self, rate: Hertz) -> "Audio":
        return self if rate == self.rate else Audio(soxr.resample(self.samples, self.rate, rate), rate)

    def cut(self, start: Seconds, end: Seconds | None = None) -> "Audio":
        stop = None if end is None else to_samples(end, self.rate)
        return Audio(self.samples[to_samples(start, self.rate) : stop], self.rate)
