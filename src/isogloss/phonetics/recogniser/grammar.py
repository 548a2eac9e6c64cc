"""The phone trigram that guides decoding, as a graph."""

from collections.abc import Iterable

import numpy as np

from isogloss.engines.hmm import HmmGraph
from isogloss.engines.hmm_graphs import unit_graph
from isogloss.engines.ngram import NgramModel
from isogloss.phonetics.recogniser.inventory import STATES

_MOST_HISTORIES = 1200


def count_trigrams(strings: Iterable[np.ndarray]) -> np.ndarray:
    """Rows of three phones and a count. Each string follows silence, which is phone 0."""
    padded = (np.concatenate([[0, 0], string]) for string in strings)
    triples = np.concatenate([np.column_stack([string[:-2], string[1:-1], string[2:]]) for string in padded])
    return np.column_stack(np.unique(triples, axis=0, return_counts=True)).astype(np.int32)


def trigram_graph(trigrams: np.ndarray, size: int, *, weight: float, bonus: float) -> tuple[HmmGraph, np.ndarray]:
    """A loop over `size` phones, and the phone of each unit. Entering a phone weighs `weight` × log p + `bonus`.

    A unit is a phone after one particular phone, for the commonest such pairs, or else a phone after any.
    """
    model = NgramModel.fit(trigrams[:, :3], trigrams[:, 3].astype(float), size)
    histories = np.bincount(trigrams[:, 0] * size + trigrams[:, 1], trigrams[:, 3])
    common = np.argsort(-histories, kind="stable")[: min(_MOST_HISTORIES, np.count_nonzero(histories))]
    earlier, later = np.divmod(common, size)
    phones = np.concatenate([np.arange(size), later])
    unit_of_pair = np.tile(np.arange(size), (size, 1))
    unit_of_pair[earlier, later] = size + np.arange(len(common))
    weights = weight * np.vstack([model.table(2), model.table(3)[earlier, later]]) + bonus
    initial = np.concatenate([[0.0], weights[0, 1:], np.full(len(common), -np.inf)])
    units = (STATES * phones[:, None] + np.arange(STATES)).tolist()
    sources = np.repeat(np.arange(len(phones)), size)
    return unit_graph(units, sources, unit_of_pair[phones].ravel(), weights.ravel(), initial=initial, final=0.0), phones
