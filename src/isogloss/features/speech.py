"""Where a recording holds speech, by Silero VAD."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isogloss.corpus.audio import Audio, Seconds, Span
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.runtime.inference import InferenceSession, open_session

BLOCK: Seconds = 32.0
"""The level is normalised, and the detector run, a block at a time. A block is a whole number of frames."""

_FRAME, _CONTEXT = 512, 64
_FRAME_DURATION: Seconds = _FRAME / SPEECH_RATE
_ONSET, _OFFSET = 0.5, 0.25
_SHORTEST_SPEECH: Seconds = 0.15
_SHORTEST_PAUSE: Seconds = 0.3
_MARGIN: Seconds = 0.1


@cache
def _detector() -> InferenceSession:
    return open_session(Path(__file__).parent / "data" / "silero_vad.onnx")


def detect_speech(audio: Audio) -> tuple[Span, ...]:
    """The stretches of speech, in seconds. Silence, noise and tones have none."""
    starts = np.arange(0, audio.duration, BLOCK)
    return detect_speech_in_blocks(audio.cut(start, start + BLOCK) for start in starts)


def detect_speech_in_blocks(blocks: Iterable[Audio]) -> tuple[Span, ...]:
    """The same for a recording that arrives in blocks of `BLOCK` seconds, which are not kept."""
    state = dict.fromkeys(("h", "c"), np.zeros((1, 1, 128), np.float32))
    context = np.zeros(_CONTEXT, np.float32)
    probabilities, duration = [np.zeros(0, np.float32)], 0.0
    for block in blocks:
        duration += block.duration
        samples = normalise_level(block.resampled(SPEECH_RATE)).samples
        if len(samples):
            padded = np.concatenate([context, samples, np.zeros(-len(samples) % _FRAME, np.float32)])
            frames = np.ascontiguousarray(sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME])
            chances, state["h"], state["c"] = _detector().run(None, {"input": frames, **state})
            probabilities.append(chances)
            context = padded[-_CONTEXT:]
    return _stretches(np.concatenate(probabilities), duration)


def _stretches(probabilities: np.ndarray, duration: Seconds) -> tuple[Span, ...]:
    """Runs above the lower threshold that reach the higher one, bridged over short pauses and given a margin."""
    runs = np.flatnonzero(np.diff(probabilities > _OFFSET, prepend=False, append=False)).reshape(-1, 2)
    bridged: list[Span] = []
    for first, stop in runs.tolist():
        if probabilities[first:stop].max() > _ONSET:
            start, end = first * _FRAME_DURATION, stop * _FRAME_DURATION
            if bridged and start - bridged[-1][1] < _SHORTEST_PAUSE:
                start = bridged.pop()[0]
            bridged.append((start, end))
    return tuple(
        (round(max(start - _MARGIN, 0.0), 3), round(min(end + _MARGIN, duration), 3))
        for start, end in bridged
        if end - start >= _SHORTEST_SPEECH
    )
