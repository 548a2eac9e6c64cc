"""Phone error and classification error."""

from collections.abc import Sequence

import numpy as np

from isogloss.phonetics.recogniser.inventory import STATES


def edit_distance(reference: Sequence[str], heard: Sequence[str]) -> int:
    """The fewest substitutions, insertions and deletions that turn one string of phones into the other."""
    steps, others = np.arange(len(heard) + 1), np.array(heard, str)
    costs = steps
    for phone in reference:
        costs = np.concatenate([costs[:1] + 1, np.minimum(costs[1:] + 1, costs[:-1] + (others != phone))])
        costs = np.minimum.accumulate(costs - steps) + steps
    return int(costs[-1])


def classify(log_posteriors: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Which phone lies between each start and end frame: the one, silence apart, whose frames are likeliest."""
    by_phone = np.logaddexp.reduce(log_posteriors.reshape(len(log_posteriors), -1, STATES), axis=2)
    totals = np.pad(by_phone[:, 1:].cumsum(axis=0, dtype=float), ((1, 0), (0, 0)))
    return 1 + (totals[ends] - totals[starts]).argmax(axis=1)
