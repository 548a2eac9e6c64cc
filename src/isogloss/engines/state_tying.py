"""Decision trees that tie the states of triphones (Young, Odell and Woodland 1994)."""

import heapq
from itertools import count

import numpy as np

_VARIANCE_FLOOR = 0.01


def tie_states(
    contexts: np.ndarray, sums: np.ndarray, questions: np.ndarray, *, leaves: int, least_frames: int
) -> np.ndarray:
    """Grow a tree for each state of each phone, always making the split that gains the most likelihood.

    `contexts` holds rows of phone, state, left phone and right phone, and `sums` their frames' sums of 1, x and x².
    `questions` is a mask, classes × phones. Returns the leaf of every phone × state × left × right, seen or not.
    """
    phones, states = questions.shape[1], contexts[:, 1].max() + 1
    table = np.arange(phones * states).reshape(phones, states, 1, 1) + np.zeros((phones, phones), int)
    splits: list[tuple[float, int, int, int, np.ndarray]] = []

    def offer(leaf: int, rows: np.ndarray) -> None:
        answers = np.vstack([questions[:, contexts[rows, 2]], questions[:, contexts[rows, 3]]])
        whole = sums[rows].sum(axis=0, keepdims=True)
        yes = answers.astype(float) @ sums[rows]
        allowed = np.flatnonzero((yes[:, 0] >= least_frames) & (whole[0, 0] - yes[:, 0] >= least_frames))
        if len(allowed):
            gains = _likelihood(yes[allowed]) + _likelihood(whole - yes[allowed]) - _likelihood(whole)
            side, question = divmod(int(allowed[gains.argmax()]), len(questions))
            heapq.heappush(splits, (-gains.max(), leaf, side, question, rows))

    roots = contexts[:, 0] * states + contexts[:, 1]
    for root in np.unique(roots):
        offer(root, np.flatnonzero(roots == root))
    for new in count(phones * states):
        if new >= leaves or not splits:
            break
        _, leaf, side, question, rows = heapq.heappop(splits)
        members = questions[question]
        tree = table[contexts[rows[0], 0], contexts[rows[0], 1]]
        tree[(tree == leaf) & (members[None, :] if side else members[:, None])] = new
        says_yes = members[contexts[rows, 2 + side]]
        offer(leaf, rows[~says_yes])
        offer(new, rows[says_yes])
    return table


def _likelihood(sums: np.ndarray) -> np.ndarray:
    """The log-likelihood of each row's frames under one Gaussian, but for a constant a frame."""
    means, squares = np.hsplit(sums[:, 1:] / sums[:, :1], 2)
    return -0.5 * sums[:, 0] * np.log(np.maximum(squares - means**2, _VARIANCE_FLOOR)).sum(axis=1)
