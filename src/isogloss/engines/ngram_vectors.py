"""Trigram counts as weighted vectors of unigram, bigram and trigram frequencies, for a linear classifier.

A frequency is divided by the root of its mean, which makes the dot product a log-likelihood ratio to first order
(Campbell et al. 2004). Taking the root of that keeps one chance occurrence of a rare n-gram from deciding alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isogloss.engines.lattice_counts import ORDER, Trigrams
from isogloss.engines.stored import Stored

_RAREST = 1e-4


@dataclass(frozen=True, eq=False)
class NgramVectors(Stored):
    """`chosen` numbers the n-grams that get a dimension, the shorter before the longer, and `means` are their rates."""

    size: np.ndarray
    chosen: np.ndarray
    means: np.ndarray

    @classmethod
    def fit(cls, rows: Iterable[Trigrams], size: int, *, most: int) -> "NgramVectors":
        """Keep the `most` commonest n-grams of each length."""
        totals = np.zeros(size**ORDER)
        for keys, counts in rows:
            totals[keys] += counts
        totals /= max(totals.sum(), 1)
        rates = np.bincount(_numbers(np.arange(len(totals)), size).ravel(), np.tile(totals, ORDER))
        firsts = _firsts(size)
        parts = zip(firsts, np.split(rates, firsts[1:]), strict=True)
        chosen = np.concatenate([first + np.argsort(-part, kind="stable")[:most] for first, part in parts])
        return cls(np.array(size), chosen, rates[chosen].astype(np.float32))

    def vector(self, trigrams: Trigrams) -> np.ndarray:
        """Of length 1, or all zeros if there are no phones."""
        return self._scaled(self._rates(trigrams)[1])

    def weights(self, trigrams: Trigrams, coefficients: np.ndarray) -> np.ndarray:
        """Trigrams × columns: `vector @ coefficients` shared out, so that the mean over occurrences equals it."""
        dimensions, rates = self._rates(trigrams)
        gains = np.append(self._scaled(rates) / np.maximum(rates, 1e-30), np.float32(0))
        return np.asarray(np.einsum("og,ogc->gc", gains[dimensions], coefficients.take(dimensions, 0, mode="clip")))

    def _rates(self, trigrams: Trigrams) -> tuple[np.ndarray, np.ndarray]:
        """The dimensions of each trigram's endings (one past the last if there is none), and each dimension's rate."""
        dimensions = self._dimension_of[_numbers(trigrams.keys, int(self.size))]
        counts = np.bincount(dimensions.ravel(), np.tile(trigrams.counts, ORDER), len(self.chosen) + 1)
        return dimensions, (counts[:-1] / max(trigrams.counts.sum(), 1)).astype(np.float32)

    def _scaled(self, rates: np.ndarray) -> np.ndarray:
        vector = np.sqrt(rates / np.sqrt(self.means + _RAREST))
        return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-12))

    @cached_property
    def _dimension_of(self) -> np.ndarray:
        dimensions = np.full(_firsts(int(self.size))[-1] + int(self.size) ** ORDER, len(self.chosen), np.int32)
        dimensions[self.chosen] = np.arange(len(self.chosen))
        return dimensions


def _firsts(size: int) -> np.ndarray:
    """The number of the first n-gram of each length."""
    return np.cumsum([0, *(size**length for length in range(1, ORDER))])


def _numbers(keys: np.ndarray, size: int) -> np.ndarray:
    """Lengths × trigrams: the numbers of each trigram's last symbol, its last two, and all three."""
    return np.array([first + keys % size**length for length, first in enumerate(_firsts(size), 1)])
