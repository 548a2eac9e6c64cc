"""Placing the words of one piece of a recording, and judging how well they fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.engines.hmm import BestPath, forward_backward, viterbi
from isogloss.engines.hmm_graphs import unit_graph
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.recogniser.inventory import STATES
from isogloss.phonetics.transcript import Word

_BEAM = 250.0
_FILLER_COST = 5.0
_EDGE_SCALE = 0.4


@dataclass(frozen=True, eq=False)
class Placement:
    """For each phone, its word, that word's variant, its edges in frames and its misfit; and each frame's emission.

    A frame's misfit is how far, in log posterior, its phone falls short of the phone that the recogniser prefers.
    """

    words: np.ndarray
    variants: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    misfits: np.ndarray
    emissions: np.ndarray


def place(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word]) -> Placement:
    """Raises `NoPathError` if there are too few frames for the words."""
    log_posteriors = hearing.recogniser.log_posteriors(spectra)
    scores = hearing.scores(spectra, log_posteriors, _FILLER_COST)
    graph, places = hearing.graph(words)
    best = viterbi(graph, scores, beam=_BEAM)
    units, edges = best.visits()
    slots, variants, _ = places[units].T
    spoken = np.flatnonzero(slots % 2)
    misfits = np.add.reduceat(_misfits(hearing, log_posteriors, best.emissions), edges[:-1]) / np.diff(edges)
    edges = _expected_edges(hearing, best, scores)
    return Placement(
        slots[spoken] // 2, variants[spoken], edges[spoken], edges[spoken + 1], misfits[spoken], best.emissions
    )


def _misfits(hearing: Hearing, log_posteriors: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    phones = np.append(hearing.columns, 0)[emissions] // STATES
    own = log_posteriors.reshape(len(phones), -1, STATES)[np.arange(len(phones)), phones]
    return log_posteriors.max(axis=1) - own.max(axis=1)


def _expected_edges(hearing: Hearing, best: BestPath, scores: np.ndarray) -> np.ndarray:
    """Each edge's mean over all timings of the best path's units, which errs less than the best timing does.

    The units follow one another, so an edge is the sum of the expected durations before it.
    """
    units = best.graph.emissions.reshape(-1, STATES)[best.visits()[0]]
    order = np.arange(len(units))
    only_first = np.where(order == 0, 0.0, -np.inf)
    chain = unit_graph(units.tolist(), order[:-1], order[1:], order[1:] * 0, initial=only_first, final=only_first[::-1])
    posteriors = forward_backward(chain.timed(hearing.stay), _EDGE_SCALE * scores, beam=_EDGE_SCALE * _BEAM)
    return np.append(0, np.bincount(chain.units[posteriors.states], posteriors.probabilities).cumsum())
