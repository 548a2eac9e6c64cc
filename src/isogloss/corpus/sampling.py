"""Looking at a recording without decoding all of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from isogloss.corpus.audio import Hertz, Seconds, Span, to_samples
from isogloss.corpus.recording import Block, TruncatedError, open_recording, unreadable
from isogloss.runtime.cache import file_signature

Signature = tuple[int, ...]

_LONG: Seconds = 600.0
_OVERVIEW_PIECES = 40
_OVERVIEW_PIECE: Seconds = 1.5


@dataclass(frozen=True)
class Probe:
    """A recording's rate, number of channels and duration. If it `is_truncated`, that is where it breaks off."""

    rate: Hertz
    channels: int
    duration: Seconds
    is_truncated: bool
    can_seek: bool


def signature(path: Path) -> Signature:
    """Numbers that change whenever the file does, to key what is remembered about it."""
    try:
        return file_signature(path)
    except OSError as error:
        raise unreadable(error) from error


def probe(path: Path) -> Probe:
    """Describe a recording without decoding it. Raises `RowError` if it is unreadable, empty or truncated."""
    facts = probe_remains(path)
    if facts.is_truncated:
        raise TruncatedError(facts.duration)
    return facts


def probe_remains(path: Path) -> Probe:
    """As `probe`, but a truncated file is described as far as it goes."""
    return _probe(path, signature(path))


@lru_cache(maxsize=1 << 17)
def _probe(path: Path, _signature: Signature) -> Probe:
    with open_recording(path) as recording:
        try:
            duration, is_truncated = recording.measure(), False
        except TruncatedError as error:
            duration, is_truncated = error.duration, True
        return Probe(recording.rate, recording.channels, duration, is_truncated, recording.can_seek)


def pieces(path: Path, spans: Iterable[Span], within: Span) -> Iterator[np.ndarray]:
    """Channels × samples for each span, reached by seeking. A span past the end gives no samples.

    The spans sample the stretch `within`. If that is all of a long recording, it matters little where they land.
    """
    facts = probe_remains(path)
    is_whole = within[1] - within[0] >= max(facts.duration, _LONG)
    with open_recording(path, rough_seeks=is_whole) as recording:
        for start, end in spans:
            first, last = to_samples(start, recording.rate), to_samples(end, recording.rate)
            if facts.can_seek:
                yield _gather(recording.blocks_near(start), first, last, recording.channels)
            else:
                with open_recording(path) as again:
                    yield _gather(again.blocks(), first, last, recording.channels)


def _gather(blocks: Iterator[Block], first: int, last: int, channels: int) -> np.ndarray:
    parts = [np.empty((channels, 0), np.float32)]
    for position, samples in blocks:
        if position + samples.shape[1] > first:
            parts.append(samples[:, max(0, first - position) : max(0, last - position)])
        if position + samples.shape[1] >= last:
            break
    return np.concatenate(parts, axis=1)


def overview(path: Path, start: Seconds, end: Seconds) -> np.ndarray:
    """Channels × samples: all of a stretch, or a minute of it, in evenly spread pieces where seeking is possible."""
    if end - start <= _OVERVIEW_PIECES * _OVERVIEW_PIECE or not probe_remains(path).can_seek:
        spans = [(start, min(end, start + _OVERVIEW_PIECES * _OVERVIEW_PIECE))]
    else:
        spans = [(at, at + _OVERVIEW_PIECE) for at in np.linspace(start, end - _OVERVIEW_PIECE, _OVERVIEW_PIECES)]
    return np.concatenate(list(pieces(path, spans, (start, end))), axis=1)
