"""Short MP3 clips of rows, for a report that is to be heard away from the corpus."""

import io
from collections.abc import Iterator, Sequence

import av
import numpy as np

from isogloss.corpus.audio import Audio, Seconds, to_samples
from isogloss.corpus.decoding import glimpses
from isogloss.corpus.segment import Segment
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.runtime.errors import RowError
from isogloss.runtime.parallel import parallel_map

LONGEST_CLIP: Seconds = 4.0

_SEARCHED: Seconds = 8.0
_LEAD_IN: Seconds = 0.2
_BIT_RATE = 32_000
_BATCH = 32


def clips(segments: Sequence[Segment], most_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Positions and clips, in order, until the next would pass `most_bytes`. Unreadable segments are passed over."""
    for first in range(0, len(segments), _BATCH):
        for position, clip in enumerate(list(parallel_map(_clip, segments[first : first + _BATCH])), first):
            most_bytes -= len(clip)
            if most_bytes < 0:
                return
            if clip:
                yield position, clip


def _clip(segment: Segment) -> bytes:
    try:
        (audio,) = glimpses(segment, [0.0], _SEARCHED)
    except RowError:
        return b""
    return _mp3(normalise_level(_first_sound(audio).resampled(SPEECH_RATE))) if len(audio.samples) else b""


def _first_sound(audio: Audio) -> Audio:
    """The clip starts shortly before the first loud sample, so that it is not spent on a leading silence."""
    size = to_samples(LONGEST_CLIP, audio.rate)
    levels = np.abs(audio.samples)
    onset = int(np.argmax(levels >= 0.2 * levels.max())) - to_samples(_LEAD_IN, audio.rate)
    start = max(0, min(onset, len(levels) - size))
    return Audio(audio.samples[start : start + size], audio.rate)


def _mp3(audio: Audio) -> bytes:
    """MP3 is the one compressed format that every browser plays."""
    frame = av.AudioFrame.from_ndarray(audio.samples.clip(-1, 1)[None], format="fltp", layout="mono")
    frame.sample_rate = audio.rate
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("mp3", audio.rate, {"compression_level": "7"}, layout="mono", bit_rate=_BIT_RATE)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
