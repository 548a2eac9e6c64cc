"""Segments to samples, at the recording's own rate. `load`, `load_all` and `stream` give the same samples."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.corpus.mixing import pick_channel
from isogloss.corpus.recording import Recording, TruncatedError, open_recording
from isogloss.corpus.sampling import Probe, pieces, probe, probe_remains
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import RowError

__all__ = ["Probe", "duration_of", "glimpses", "load", "load_all", "probe", "stream"]

# Times that people round up, or that were taken on another encoding, may overshoot the end by this much.
_OVERSHOOT: Seconds = 0.5


@dataclass
class _Collector:
    """Gathers one segment's samples as blocks go by."""

    segment: Segment
    rate: int
    parts: list[np.ndarray] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.first = to_samples(self.segment.start, self.rate)
        self.last = sys.maxsize if self.segment.end is None else to_samples(self.segment.end, self.rate)

    def add(self, position: int, samples: np.ndarray) -> None:
        part = samples[:, max(0, self.first - position) : max(0, self.last - position)]
        if part.shape[1]:
            self.parts.append(pick_channel(part, self.segment.channel, self.segment.path))

    def take(self) -> np.ndarray:
        parts, self.parts = self.parts, []
        return np.concatenate(parts) if parts else np.empty(0, np.float32)


def load(segment: Segment) -> Audio:
    """A segment's audio. Raises `RowError` with the cause if there is none."""
    ((_, audio),) = load_all([segment])
    if isinstance(audio, RowError):
        raise audio
    return audio


def load_all(segments: Sequence[Segment]) -> Iterator[tuple[Segment, Audio | RowError]]:
    """Each of one recording's segments with its audio or the reason for none, in one pass, as each is complete."""
    yield from ((segment, RowError(segment.fault)) for segment in segments if segment.fault)
    segments = [segment for segment in segments if not segment.fault]
    pending = dict(enumerate(segments))
    if not pending:
        return
    try:
        with open_recording(segments[0].path) as recording:
            for index, outcome in _collect(recording, segments):
                yield pending.pop(index), outcome
    except RowError as error:
        yield from ((segment, error) for segment in pending.values())


def _collect(recording: Recording, segments: Sequence[Segment]) -> Iterator[tuple[int, Audio | RowError]]:
    waiting: deque[tuple[int, _Collector]] = deque()
    for index, segment in sorted(enumerate(segments), key=lambda pair: pair[1].start):
        if fault := _request_fault(segment, recording.channels, recording.rate):
            yield index, fault
        else:
            waiting.append((index, _Collector(segment, recording.rate)))
    if not waiting:
        return
    active: dict[int, _Collector] = {}
    reached = 0
    for position, samples in recording.blocks(waiting[0][1].first):
        reached = position + samples.shape[1]
        while waiting and waiting[0][1].first < reached:
            active.update([waiting.popleft()])
        for index, collector in list(active.items()):
            collector.add(position, samples)
            if collector.last <= reached:
                yield index, Audio(active.pop(index).take(), recording.rate)
        if not waiting and not active:
            return
    for index, collector in [*active.items(), *waiting]:
        yield index, _span_fault(collector.segment, reached / recording.rate) or Audio(collector.take(), recording.rate)


def stream(segment: Segment, block: Seconds) -> Iterator[Audio]:
    """A segment's audio in consecutive pieces of `block` seconds, the last one shorter, in constant memory."""
    if segment.fault:
        raise RowError(segment.fault)
    with open_recording(segment.path) as recording:
        if fault := _request_fault(segment, recording.channels, recording.rate):
            raise fault
        collector = _Collector(segment, recording.rate)
        size = max(1, to_samples(block, recording.rate))
        reached = 0
        for position, samples in recording.blocks(collector.first):
            reached = position + samples.shape[1]
            collector.add(position, samples)
            if sum(map(len, collector.parts)) >= size:
                held = collector.take()
                whole = len(held) // size * size
                collector.parts.append(held[whole:])
                yield from (Audio(piece, recording.rate) for piece in held[:whole].reshape(-1, size))
            if reached >= collector.last:
                break
        if fault := _span_fault(segment, reached / recording.rate):
            raise fault
        if len(rest := collector.take()):
            yield Audio(rest, recording.rate)


def duration_of(segment: Segment) -> Seconds:
    """How long a segment lasts, without decoding it. Raises `RowError` if the recording does not hold it."""
    if segment.fault:
        raise RowError(segment.fault)
    facts = probe_remains(segment.path)
    if facts.is_truncated and (segment.end is None or segment.end > facts.duration):
        raise TruncatedError(facts.duration)
    if fault := _request_fault(segment, facts.channels, facts.rate) or _span_fault(segment, facts.duration):
        raise fault
    return min(segment.end or facts.duration, facts.duration) - segment.start


def glimpses(segment: Segment, starts: Iterable[Seconds], length: Seconds) -> Iterator[Audio]:
    """Up to `length` seconds from each start, counted from the segment's own, in any order and only when asked for.

    They are reached by seeking, so the time taken does not grow with the recording. In lossy formats they may lie
    some milliseconds from where `load` would put them, and further when the segment is all of a long MP3 file.
    """
    end, rate = segment.start + duration_of(segment), probe_remains(segment.path).rate
    spans = ((min(segment.start + start, end), min(segment.start + start + length, end)) for start in starts)
    for samples in pieces(segment.path, spans, (segment.start, end)):
        yield Audio(pick_channel(samples, segment.channel, segment.path), rate)


def _request_fault(segment: Segment, channels: int, rate: int) -> RowError | None:
    if segment.channel is not None and not 1 <= segment.channel <= channels:
        return RowError(f"has no channel {segment.channel}: it has {channels}, counted from 1")
    if segment.start < 0:
        return RowError(f"the segment starts at a negative time, {segment.start:g} s")
    if segment.end is not None and to_samples(segment.end, rate) <= to_samples(segment.start, rate):
        return RowError(f"the segment ends at {segment.end:g} s, which is not after its start at {segment.start:g} s")
    return None


def _span_fault(segment: Segment, duration: Seconds) -> RowError | None:
    if segment.start >= duration:
        return RowError(f"the segment starts at {segment.start:g} s, but the recording lasts {duration:.2f} s")
    if segment.end is not None and segment.end > duration + _OVERSHOOT:
        return RowError(f"the segment ends at {segment.end:g} s, but the recording lasts {duration:.2f} s")
    return None
