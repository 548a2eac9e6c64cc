"""Evidence over time, gathered into words, phones or other stretches."""

from collections.abc import Sequence

import numpy as np

from isogloss.corpus.audio import Seconds, Span

_LONE_FRAME: Seconds = 0.1


def frame_spans(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where frames start and end, from their centres. Each reaches halfway to the next, but not across a pause."""
    gaps = np.diff(times)
    reach = (np.median(gaps) if len(gaps) else _LONE_FRAME) / 2
    halves = np.where(gaps < 3 * reach, gaps / 2, reach)
    return times - np.append(reach, halves), times + np.append(halves, reach)


def gather(times: np.ndarray, evidence: np.ndarray, spans: Sequence[Span]) -> tuple[np.ndarray, np.ndarray]:
    """The mean evidence in each span, spans × classes, and the seconds of it that were heard. With none it is zero."""
    starts, ends = frame_spans(times)
    knots = np.maximum.accumulate(np.column_stack([starts, ends]).ravel())
    amounts = np.column_stack([np.ones(len(times)), evidence]) * (ends - starts)[:, None]
    running = np.repeat(np.vstack([np.zeros(amounts.shape[1]), amounts.cumsum(axis=0)]), 2, axis=0)[1:-1]
    edges = np.reshape(spans, (-1, 2))
    heard, *sums = (np.diff(np.interp(edges, knots, column))[:, 0] for column in running.T)
    return np.column_stack(sums) / np.maximum(heard, 1e-6)[:, None], heard
