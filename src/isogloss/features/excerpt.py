"""What a system hears of a row: some of its speech, perhaps through an augmentation."""

import math
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar, cast

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, Span
from isogloss.corpus.segment import Segment
from isogloss.runtime import cache

Result = TypeVar("Result")
Augmentation = Callable[[Audio, np.random.Generator], Audio]


@dataclass(frozen=True)
class View:
    """Augmentations applied in order. The seed and the samples alone decide the outcome."""

    steps: tuple[Augmentation, ...] = ()
    seed: int = 0

    def apply(self, audio: Audio) -> Audio:
        if self.steps:
            random = np.random.default_rng([self.seed, zlib.crc32(audio.samples.tobytes())])
            for step in self.steps:
                audio = step(audio, random)
        return audio

    @property
    def key(self) -> tuple[object, ...]:
        return (self.seed, *(step.__name__ for step in self.steps)) if self.steps else ()


@dataclass(frozen=True)
class Excerpt:
    """Stretches of a segment's speech, in seconds from the segment's start. With none, the whole segment counts.

    `audio` holds the segment's samples when they are already in memory. Such an excerpt bypasses the cache on disk.
    `limits` mark where a crop or a window cut through speech: nothing beyond them may be heard.
    """

    segment: Segment
    speech: tuple[Span, ...] = ()
    view: View = field(default_factory=View)
    audio: Audio | None = None
    limits: Span = (0.0, math.inf)
    _memory: dict[Hashable, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def speech_duration(self) -> Seconds:
        return sum(end - start for start, end in self.speech)

    def between(self, first: Seconds, last: Seconds) -> "Excerpt":
        """The part between two times in the joined speech."""
        kept, heard = [], 0.0
        earliest, latest = self.limits
        for start, end in self.speech:
            span = round(start + max(first - heard, 0), 3), round(min(end, start + last - heard), 3)
            if span[1] > span[0]:
                kept.append(span)
                earliest = span[0] if span[0] > round(start, 3) else earliest
                latest = span[1] if span[1] < round(end, 3) else latest
            heard += end - start
        return replace(self, speech=tuple(kept), limits=(earliest, latest))

    def widened(self, margin: Seconds) -> "Excerpt":
        """With up to `margin` more of the pause on either side of each stretch."""
        spans: list[Span] = []
        for start, end in self.speech:
            opens = spans.pop()[0] if spans and start - margin <= spans[-1][1] else max(start - margin, self.limits[0])
            spans.append((round(opens, 3), round(min(end + margin, self.limits[1]), 3)))
        return replace(self, speech=tuple(spans))

    def windows(self, length: Seconds) -> "list[Excerpt]":
        """Consecutive parts with `length` seconds of speech. A rest under a third of that joins the last part."""
        count = math.ceil(self.speech_duration / length - 1 / 3)
        if count <= 1:
            return [self]
        edges = [index * length for index in range(count)] + [math.inf]
        return [self.between(first, last) for first, last in pairwise(edges)]

    def segment_times(self, times: np.ndarray) -> np.ndarray:
        """Turn times in the joined speech into times from the segment's start."""
        if not self.speech:
            return times
        starts, ends = np.array(self.speech).T
        joined_starts = np.cumsum(ends - starts) - (ends - starts)
        stretch = np.maximum(np.searchsorted(joined_starts, times, side="right") - 1, 0)
        return starts[stretch] + times - joined_starts[stretch]

    @cached_property
    def source_key(self) -> str:
        """A digest of the recording's contents and the part of it that the segment names."""
        segment = self.segment
        return cache.digest(cache.file_digest(segment.path), segment.start, segment.end, segment.channel)

    def remembered(self, name: Hashable, compute: Callable[[], Result]) -> Result:
        """A value that is computed once for these stretches, however often they are cut from the same row."""
        key = name, self.speech, self.view
        if key not in self._memory:
            self._memory[key] = compute()
        return cast(Result, self._memory[key])
