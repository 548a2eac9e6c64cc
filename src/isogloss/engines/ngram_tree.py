"""Binary decision trees over the history, as language models (Navrátil 2006).

Each node asks whether the symbol at one place in the history is in a set, and each leaf predicts the next symbol.
Histories that behave alike share a leaf, where an n-gram model must learn each of them alone. The questions are chosen
on all classes' counts together, and each class then adapts the distributions from the root down.
"""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.ngram import add_rows, encode
from isogloss.engines.stored import Stored

_STARTS, _ROUNDS = 2, 6
_BACKGROUND_RELEVANCE = 20.0


@dataclass(frozen=True, eq=False)
class HistoryTrees(Stored):
    """`leaf_of` is trees × histories, by their keys. `logs` is leaves × symbols × classes of log-probabilities."""

    leaf_of: np.ndarray
    logs: np.ndarray

    @classmethod
    def fit(
        cls, grams: np.ndarray, counts: np.ndarray, size: int, *, trees: int, least: float, relevance: float, seed: int
    ) -> "HistoryTrees":
        """From n-grams and their counts, n-grams × classes. The trees differ by where their searches start.

        No leaf holds under `least` counts. At each node, what a class has learned so far weighs `relevance` counts.
        """
        random, pooled = np.random.default_rng(seed), counts.sum(axis=1)
        histories = np.indices((size,) * (grams.shape[1] - 1)).reshape(grams.shape[1] - 1, -1)
        leaf_of = np.zeros((trees, histories.shape[1]), np.int32)
        leaves: list[np.ndarray] = []
        for tree in range(trees):
            uniform = np.full((size, counts.shape[1] + 1), 1 / size)
            nodes = [(np.arange(len(grams)), np.arange(histories.shape[1]), uniform)]
            while nodes:
                rows, members, parent = nodes.pop()
                own = _adapt(parent, add_rows(counts[rows], grams[rows, -1], size), relevance)
                question = _best_question(grams[rows], pooled[rows], size, least, random)
                if question is None:
                    leaf_of[tree, members] = len(leaves)
                    leaves.append(np.log(own[:, 1:]))
                    continue
                place, chosen = question
                for side in (chosen, ~chosen):
                    nodes.append((rows[side[grams[rows, place]]], members[side[histories[place, members]]], own))
        return cls(leaf_of, np.array(leaves, np.float32))

    def log_probabilities(self, grams: np.ndarray) -> np.ndarray:
        """N-grams × classes: the mean over the trees."""
        leaves = self.leaf_of[:, encode(grams[:, :-1], self.logs.shape[1])]
        return np.asarray(self.logs[leaves, grams[:, -1]].mean(axis=0))


def _adapt(parent: np.ndarray, counts: np.ndarray, relevance: float) -> np.ndarray:
    """A node's distributions as columns: the background's, then each class's.

    A class starts from the node's background, departing from it as it did from the parent's.
    """
    background = _leaning(counts.sum(axis=1, keepdims=True), parent[:, :1], _BACKGROUND_RELEVANCE)
    expected = background * parent[:, 1:] / parent[:, :1]
    return np.hstack([background, _leaning(counts, expected / expected.sum(axis=0), relevance)])


def _leaning(counts: np.ndarray, prior: np.ndarray, relevance: float) -> np.ndarray:
    return np.asarray((counts + relevance * prior) / (counts.sum(axis=0) + relevance))


def _best_question(
    grams: np.ndarray, counts: np.ndarray, size: int, least: float, random: np.random.Generator
) -> tuple[int, np.ndarray] | None:
    """The place in the history, and the mask of symbols, after which the next symbol is least uncertain.

    From a random split, each symbol moves to the side that predicts its followers better, until none does.
    """
    best, question = -np.inf, None
    for place in range(grams.shape[1] - 1 if counts.sum() >= 2 * least else 0):
        followers = np.bincount(grams[:, place] * size + grams[:, -1], counts, size * size).reshape(size, size)
        chosen = random.random((_STARTS, size)) < 0.5
        for _ in range(_ROUNDS):
            asked = chosen
            sides = np.stack([asked, ~asked]) @ followers
            logs = np.log((sides + 1e-3) / (sides + 1e-3).sum(axis=2, keepdims=True))
            chosen = (logs[0] - logs[1]) @ followers.T > 0
            if np.array_equal(chosen, asked):
                break
        fits = np.where(sides.sum(axis=2).min(axis=0) >= least, (sides * logs).sum(axis=(0, 2)), -np.inf)
        if fits.max() > best:
            best, question = fits.max(), (place, asked[fits.argmax()])
    return question
