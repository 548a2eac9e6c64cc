"""Cutting a long recording and its transcript into pieces that align in bounded memory.

A window moves through the recording, and a search that may start and end at any of the next few hundred words follows
the transcript through it. Where many phones in a row fit better than the filler does, a word edge among them is safe
to cut at. So the search finds its place again after speech that was not transcribed, or text that was not spoken.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isogloss.engines.hmm import HmmGraph, viterbi
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.recogniser.inventory import STATES
from isogloss.phonetics.transcript import Word

_WINDOW = 3000
_WORDS_AHEAD = (250, 3000)
_BEAM = 100.0
_FILLER_COST = 3.5
_SKIP_WEIGHT = -75.0
_FLANK = 15
_STEPS_WHEN_LOST = (300, 2000)


class Piece(NamedTuple):
    frames: slice
    words: slice


def cut_into_pieces(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word]) -> list[Piece]:
    """Consecutive pieces that hold every frame and every word."""
    cuts = [(0, 0)]
    start, lost = 0, False
    while len(spectra) - start > _WINDOW // 3:
        first = cuts[-1][1]
        found = _safe_cuts(hearing, spectra[start : start + _WINDOW], words[first : first + _WORDS_AHEAD[lost]])
        cuts += [(start + frame, first + word) for frame, word in found]
        if found:
            start, lost = cuts[-1][0], False
        else:
            start, lost = start + _STEPS_WHEN_LOST[lost], True
    cuts.append((len(spectra), len(words)))
    return [Piece(slice(start, stop), slice(first, last)) for (start, first), (stop, last) in pairwise(cuts)]


def _safe_cuts(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word]) -> list[tuple[int, int]]:
    """The frame and the following word of the first and the last safe cut in a window."""
    graph, places = hearing.graph(words)
    graph = _opened(graph, places[graph.units], hearing.filler)
    scores = hearing.scores(spectra, hearing.recogniser.log_posteriors(spectra), _FILLER_COST)
    units, edges = viterbi(graph, scores, beam=_BEAM).visits()
    slots, choices, positions = places[units].T
    phones = np.flatnonzero(slots % 2)
    fillers_before = np.cumsum((slots % 2 == 0) & (choices > 0))[phones]
    safe = [
        ((edges[phones[at - 1] + 1] + edges[phones[at]]) // 2, slots[phones[at]] // 2)
        for at in range(_FLANK, len(phones) - _FLANK)
        if positions[phones[at]] == 0 and fillers_before[at - _FLANK] == fillers_before[at + _FLANK]
    ]
    return [(int(frame), int(word)) for frame, word in dict.fromkeys(safe[:1] + safe[-1:])]


def _opened(graph: HmmGraph, places: np.ndarray, filler: int) -> HmmGraph:
    """The graph with an end at any state, and a leap from its first filler to any word. `places` is by state."""
    slots, _, positions = places.T
    heads = np.flatnonzero((slots % 2 == 1) & (positions == 0) & (np.arange(len(slots)) % STATES == 0))
    return HmmGraph.from_arcs(
        graph.emissions,
        np.append(graph.sources, np.full(len(heads), np.argmax(graph.emissions == filler))),
        np.append(graph.targets, heads),
        np.append(graph.weights, np.full(len(heads), _SKIP_WEIGHT)),
        initial=graph.initial,
        final=np.zeros(len(slots)),
        units=graph.units,
    )
