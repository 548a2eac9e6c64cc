"""Back-off n-gram models with Witten-Bell discounting, from whole or fractional counts.

Symbols are integers below `size`. Symbol 0 is the boundary: in a history it starts a sentence and hides all before it,
and when predicted it ends one. N-grams are the rows of an integer array, the predicted symbol last.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State

BOUNDARY = 0


class Level(NamedTuple):
    """The n-grams of one length, as sorted keys, and the natural log of a value for each."""

    keys: np.ndarray
    logs: np.ndarray

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `keys` are here, and their values, with zeros for the rest."""
        if not len(self.keys):
            return np.zeros(len(keys), bool), np.zeros((len(keys), *self.logs.shape[1:]), self.logs.dtype)
        places = np.searchsorted(self.keys[:-1], keys)
        found, logs = self.keys[places] == keys, self.logs.take(places, axis=0)
        logs[~found] = 0
        return found, logs


@dataclass(frozen=True, eq=False)
class NgramModel:
    """`probabilities[n]` and `backoffs[n]` hold n-grams of n + 1 symbols. Every symbol has a unigram.

    An n-gram that is not listed has its history's back-off weight times the probability of its shorter form. Values
    may have a second axis, which holds several models over the same n-grams.
    """

    probabilities: Sequence[Level]
    backoffs: Sequence[Level]

    @property
    def size(self) -> int:
        return len(self.probabilities[0].keys)

    @property
    def order(self) -> int:
        return len(self.probabilities)

    @classmethod
    def fit(cls, grams: np.ndarray, counts: np.ndarray, size: int) -> "NgramModel":
        """Estimate from `grams`, which may repeat, and `counts`, one for each or n-grams × models.

        p(w | h) = (c(h w) + t(h) p(w | shorter h)) / (c(h) + t(h)), and the unigram leans on a uniform distribution
        in the same way (Witten and Bell 1991). t(h) is the number of different symbols seen after h. One that was
        seen less than once adds only its fraction, so a count near zero changes the model by next to nothing.
        """
        columns = np.asarray(counts, np.result_type(counts, np.float32))
        tiny = np.finfo(columns.dtype).eps
        probabilities: list[Level] = []
        backoffs: list[Level] = []
        for keys, seen in _count_levels(grams, columns, size):
            histories, history_of = np.unique(keys // size, return_inverse=True)
            kinds = add_rows(np.minimum(seen, 1), history_of, len(histories)) + tiny
            totals = add_rows(seen, history_of, len(histories)) + kinds
            shorter: np.ndarray | float = 1 / size
            if probabilities:
                below = probabilities[-1]
                shorter = np.exp(below.logs)[np.searchsorted(below.keys, keys % size ** len(probabilities))]
                backoffs.append(Level(histories, np.log(kinds / totals)))
            probabilities.append(Level(keys, np.log((seen + kinds[history_of] * shorter) / totals[history_of])))
        return cls(probabilities, backoffs)

    def log_probabilities(self, grams: np.ndarray) -> np.ndarray:
        """The natural log of each n-gram's last symbol's probability, given the others. They may be of any length."""
        length = min(self.order, grams.shape[1])
        keys = encode(grams[:, -length:], self.size)
        listed, logs = self.probabilities[length - 1].find(keys)
        if not listed.all():
            _, weights = self.backoffs[length - 2].find(keys[~listed] // self.size)
            logs[~listed] = weights + self.log_probabilities(grams[~listed, 1 - length :])
        return logs

    def table(self, length: int) -> np.ndarray:
        """The log-probabilities of all n-grams of this length, with an axis for each symbol. For small vocabularies."""
        logs = self.log_probabilities(decode(np.arange(self.size**length), self.size, length))
        return logs.reshape((self.size,) * length + logs.shape[1:])

    def less(self, other: "NgramModel", weight: float) -> "NgramModel":
        """What gives these log-probabilities less `weight` times those of a model that lists the same n-grams."""
        parts = (self.probabilities, other.probabilities), (self.backoffs, other.backoffs)
        return NgramModel(
            *([Level(own.keys, own.logs - weight * its.logs) for own, its in zip(*part, strict=True)] for part in parts)
        )

    def one_of_several(self, index: int) -> "NgramModel":
        parts = (self.probabilities, self.backoffs)
        return NgramModel(*([Level(keys, logs[:, index]) for keys, logs in levels] for levels in parts))

    def without_redundant(self) -> "NgramModel":
        """One model of order 2 or more, less its longest n-grams that have just the probability of backing off."""
        *shorter, (keys, logs) = self.probabilities
        backed_off = NgramModel([*shorter, Level(keys[:0], logs[:0])], self.backoffs)
        needed = np.abs(logs - backed_off.log_probabilities(decode(keys, self.size, self.order))) > 1e-5
        return NgramModel([*shorter, Level(keys[needed], logs[needed])], self.backoffs)

    def state(self) -> State:
        return {"probabilities": list(self.probabilities), "backoffs": list(self.backoffs)}

    @classmethod
    def restore(cls, state: State) -> "NgramModel":
        return cls(*([Level(*level) for level in state[part]] for part in ("probabilities", "backoffs")))


def sentence_grams(sentences: Iterable[Sequence[int] | np.ndarray], order: int) -> np.ndarray:
    """An n-gram for each symbol of each sentence, and one for its end."""
    start = np.full(order - 1, BOUNDARY)
    padded = (np.concatenate([start, sentence, [BOUNDARY]]).astype(int) for sentence in sentences)
    return np.concatenate([np.empty((0, order), int), *(sliding_window_view(symbols, order) for symbols in padded)])


def encode(grams: np.ndarray, size: int) -> np.ndarray:
    """One integer for each n-gram, which sorts as the n-grams do."""
    if size ** grams.shape[1] > np.iinfo(np.int64).max:
        raise IsoglossError(f"{size:,} words are too many for {grams.shape[1]}-grams: use a lower order.")
    return np.asarray(np.ravel_multi_index(tuple(grams.T), (size,) * grams.shape[1]))


def decode(keys: np.ndarray, size: int, length: int) -> np.ndarray:
    """The n-grams that `encode` gave these keys."""
    return np.column_stack(np.unravel_index(keys, (size,) * length))


def add_rows(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows in each of `count` groups."""
    from scipy.sparse import csc_array

    members = np.ones(len(groups), values.dtype), groups, np.arange(len(groups) + 1)
    return np.asarray(csc_array(members, shape=(count, len(groups))) @ values)


def _count_levels(grams: np.ndarray, counts: np.ndarray, size: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The keys and counts of each length, shortest first. A history is listed one level down, as ARPA files need."""
    levels: list[tuple[np.ndarray, np.ndarray]] = []
    histories = np.empty(0, int)
    for length in range(grams.shape[1], 0, -1):
        # No n-gram reaches back across a boundary. Those that would are summed in a last, spare row.
        whole = (grams[:, -length:][:, 1:-1] != BOUNDARY).all(axis=1)
        own = encode(grams[:, -length:], size)
        implied = np.arange(size) if length == 1 else histories
        keys, places = np.unique(np.append(own[whole], implied), return_inverse=True)
        rows = np.full(len(own), len(keys))
        rows[whole] = places[: whole.sum()]
        levels.append((keys, add_rows(counts, rows, len(keys) + 1)[:-1]))
        histories = keys // size
    return levels[::-1]
