"""Lattices for counting: rich in alternatives, and cheap.

A recogniser's own lattice follows three states a phone every 10 ms, to place their edges. Counts need no edges, so
here a phone is one state and a step is 30 ms. Any phone may follow any other, so that the phonotactics of the
recogniser's own language do not colour the counts.
"""

from functools import cache

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.engines.hmm import HmmGraph, forward_backward, viterbi
from isogloss.engines.hmm_graphs import loop_graph
from isogloss.engines.lattice import Lattice, draw_lattice
from isogloss.engines.lattice_counts import single_path
from isogloss.features.cepstra import HOP
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.context import STEP
from isogloss.phonetics.recogniser.inventory import STATES

STEP_SECONDS: Seconds = STEP * HOP

# Chosen on twelve Common Voice languages that the benchmarks do not test.
_SCALE, _PENALTY, _BEAM, _FLOOR = 0.75, 1.3, 8.0, 0.007


def decode_lattices(spectra: np.ndarray, recogniser: Recogniser) -> tuple[Lattice, Lattice]:
    """The lattice of some spectra, which must last a step or more, and its best path alone."""
    size = len(recogniser.phones)
    posteriors = np.exp(recogniser.log_posteriors(spectra, 0, len(spectra) // STEP * STEP))
    by_phone = np.einsum("tfps->tp", posteriors.reshape(-1, STEP, size, STATES)) / STEP
    priors = np.exp(recogniser.log_priors).reshape(size, STATES).sum(axis=1)
    scores = (_SCALE * np.log(by_phone / priors + 1e-9)).astype(np.float32)
    best = viterbi(_loop(size), scores, beam=_BEAM)
    lattice = draw_lattice(forward_backward(_loop(size), scores, beam=_BEAM), best, floor=_FLOOR)
    return lattice, single_path(*best.visits())


@cache
def _loop(size: int) -> HmmGraph:
    return loop_graph([[phone] for phone in range(size)], np.where(np.eye(size, dtype=bool), -np.inf, -_PENALTY))
