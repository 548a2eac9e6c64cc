"""What the systems keep of the encoder's outputs, for each window of speech."""

import numpy as np

from isogloss.corpus.audio import Audio, Seconds
from isogloss.features.encoder.network import FRAME, run_encoder
from isogloss.features.encoder.weights import Checkpoint
from isogloss.features.store import Feature
from isogloss.runtime.cache import Arrays

WINDOW: Seconds = 6.0
"""Attention costs the square of the length, and longer windows are no more accurate once they are averaged."""

MARGIN: Seconds = 0.25
"""The detector misses soft beginnings and ends, which in a short clip are much of the evidence."""

_FRAMES_A_STEP = 5
STEP: Seconds = _FRAMES_A_STEP * FRAME


def encoding(encoder: Checkpoint) -> Feature:
    return Feature(pooled_encoding, {"encoder": encoder}, window=WINDOW, margin=MARGIN, revision=4)


def pooled_encoding(audio: Audio, *, encoder: Checkpoint) -> Arrays:
    """`logits` and `summary`; the means over time of the `neurons` and the `frames`; and the frames' `track`.

    The track has a row for each `STEP`, so that evidence can be placed in time without running the encoder again.
    """
    logits, summary, neurons, frames = run_encoder(encoder, audio, ["logits", "summary", "neurons", "frames"])
    count = max(1, round(audio.duration / FRAME))
    frames, steps = frames[0, :count], np.arange(0, count, _FRAMES_A_STEP)
    return {
        "logits": logits,
        "summary": summary,
        "neurons": neurons[0, :count].mean(axis=0),
        "frames": frames.mean(axis=0),
        "track": (np.add.reduceat(frames, steps) / np.diff(steps, append=count)[:, None]).astype(np.float16),
    }
