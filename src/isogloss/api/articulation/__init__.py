"""Articulatory HMMs: training, recognition, comparisons, statistics of coarticulation, and pictures."""

from isogloss.api.articulation.comparing import compare_articulation
from isogloss.api.articulation.decoding import decode_articulation
from isogloss.api.articulation.drawing import draw_articulation
from isogloss.api.articulation.statistics import articulation_stats
from isogloss.api.articulation.training import train_articulation

__all__ = [
    "articulation_stats",
    "compare_articulation",
    "decode_articulation",
    "draw_articulation",
    "train_articulation",
]
