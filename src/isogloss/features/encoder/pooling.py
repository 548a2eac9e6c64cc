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
    return Feature(pooled_encoding, {"encoder": encoder}, window=WINDOW, margin=MARGIN, revision=3)


def pooled_encoding(audio: Audio, *, encoder: Checkpoint) -> Arrays:
    layers = range(encoder.encoder_layers // 2, encoder.encoder_layers + 1)
    logits, summary, *hidden = run_encoder(
        encoder, audio, ["logits", "summary", *(f"layer{n}" for n in layers), *(f"neurons{n}" for n in layers)]
    )
    hidden, neurons = np.concatenate(hidden[: len(layers)]), hidden[len(layers) :]
    count = max(1, round(audio.duration / FRAME))
    frames, steps = hidden[:, :count], np.arange(0, count, _FRAMES_A_STEP)
    track = np.add.reduceat(frames, steps, axis=1) / np.diff(steps, append=count)[:, None]
    return {
        "logits": logits,
        "summary": summary,
        "mean": frames.mean(axis=1),
        "spread": frames.std(axis=1),
        "neurons": np.array([layer[0, :count].mean(axis=0) for layer in neurons]),
        "tail": hidden[:, count:].mean(axis=1),
        "track": track.astype(np.float16),
    }
