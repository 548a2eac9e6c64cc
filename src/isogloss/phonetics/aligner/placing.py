"""Placing the words of one piece of a recording, and judging how well they fit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.engines.hmm import BestPath, forward_backward, viterbi
from isogloss.engines.hmm_graphs import unit_graph
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.aligner.pieces import Piece
from isogloss.phonetics.recogniser.inventory import STATES, fewest_phones
from isogloss.phonetics.transcript import Word

_BEAM = 250.0
_FILLER_COST = 4.5
_EDGE_SCALE = 0.4
_BLOCK = 3000
_LONGEST_PIECE = 30_000
_FEWEST_FRAMES_A_PHONE = 4.5
_EDGE_WORDS = 20


class Placement(NamedTuple):
    """For each phone, its word, that word's variant, its edges in frames and its misfit.

    A frame's misfit is how far, in log posterior, its phone falls short of the phone that the recogniser prefers.
    `unexplained` lists the frames that sound like speech and that went to the filler.
    """

    words: np.ndarray
    variants: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    misfits: np.ndarray
    unexplained: np.ndarray


def place(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word], *, optional: bool = False) -> Placement:
    """Raises `NoPathError` if there are too few frames for the words. With `optional`, any may be left out."""
    log_posteriors = hearing.recogniser.log_posteriors(spectra)
    scores = hearing.scores(spectra, log_posteriors, _FILLER_COST)
    graph, places = hearing.graph(words, optional=optional)
    best = viterbi(graph, scores, beam=_BEAM)
    units, edges = best.visits()
    slots, variants, _ = places[units].T
    spoken = np.flatnonzero(slots % 2)
    misfits = np.add.reduceat(_misfits(hearing, log_posteriors, best.emissions), edges[:-1]) / np.diff(edges)
    filled = np.flatnonzero(best.emissions == hearing.filler)
    unexplained = filled[_is_speech(log_posteriors[filled])]
    edges = _expected_edges(hearing, best, scores)
    return Placement(
        slots[spoken] // 2, variants[spoken], edges[spoken], edges[spoken + 1], misfits[spoken], unexplained
    )


def place_piece(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word], piece: Piece) -> Placement:
    """One piece of a long row, counted from the row's first word and frame.

    Where a piece holds more words than anyone could say in its time, a passage was not spoken. Then only the words at
    its two ends are looked for.
    """
    spectra, chosen = spectra[piece.frames], np.arange(piece.words.start, piece.words.stop)
    crowded = _FEWEST_FRAMES_A_PHONE * fewest_phones(words[piece.words]) > len(spectra)
    if crowded:
        chosen = np.union1d(chosen[:_EDGE_WORDS], chosen[-_EDGE_WORDS:])
    if len(chosen) and STATES <= len(spectra) <= _LONGEST_PIECE:
        found = place(hearing, spectra, [words[word] for word in chosen], optional=crowded)
    else:
        found = _place_nothing(hearing, spectra)
    frames = {name: getattr(found, name) + piece.frames.start for name in ("starts", "ends", "unexplained")}
    return found._replace(words=chosen[found.words], **frames)


def _place_nothing(hearing: Hearing, spectra: np.ndarray) -> Placement:
    """A stretch of any length without words: all of its speech is unexplained."""
    blocks = (spectra[start : start + _BLOCK] for start in range(0, len(spectra), _BLOCK))
    speech = np.concatenate([_is_speech(hearing.recogniser.log_posteriors(block)) for block in blocks])
    none = np.empty(0, int)
    return Placement(none, none, none, none, none, np.flatnonzero(speech))


def _is_speech(log_posteriors: np.ndarray) -> np.ndarray:
    return log_posteriors.argmax(axis=1) >= STATES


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
