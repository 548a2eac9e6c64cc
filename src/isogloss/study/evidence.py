"""A model's evidence over time."""

from collections.abc import Collection

import numpy as np

from isogloss.features.excerpt import Excerpt
from isogloss.study.fusion import Fusion
from isogloss.study.scoring import window_of
from isogloss.systems.protocol import System, Traces


def can_trace(systems: Collection[System]) -> bool:
    return any(isinstance(system, Traces) for system in systems)


def fused_evidence(systems: Collection[System], fusion: Fusion, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray]:
    """Frames' times from the segment's start, and frames × classes whose mean is about the calibrated score.

    Only the systems that trace their evidence contribute, on the first one's frames.
    """
    windows = excerpt.windows(window_of(systems))
    traces = []
    for system, scale in zip(systems, fusion.scales(np.array([excerpt.speech_duration]))[0], strict=True):
        if isinstance(system, Traces):
            times, scores = map(np.concatenate, zip(*map(system.evidence, windows), strict=True))
            traces.append((times, scale * (scores - scores.mean(axis=1, keepdims=True))))
    frames = traces[0][0]
    resampled = [[np.interp(frames, times, column) for column in scores.T] for times, scores in traces]
    return frames, np.sum(resampled, axis=0).T + fusion.offsets
