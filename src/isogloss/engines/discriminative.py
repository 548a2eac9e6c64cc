"""Discriminative training of one mixture a class, by extended Baum-Welch on whole-segment posteriors.

A segment's score under a class is `scale` times its mean frame log-likelihood. A criterion is a function of a
segment's scores. Its slope for a class says how much the segment pulls that class's Gaussians toward it (the numerator
statistics) or pushes them away (the denominator). See Burget, Matějka and Černocký 2006.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from isogloss.engines.em import Utterances, batches, variance_floor
from isogloss.engines.gmm import Gmm, GmmBank, Statistics
from isogloss.engines.softmax import log_softmax
from isogloss.runtime.parallel import parallel_sum

Criterion = Literal["mmi", "mce", "mwe"]

_FIRST_DAMPING = 2.0
_NEGLIGIBLE_SLOPE = 1e-9  # Smaller ones would make denormal numbers, which are slow.
_BLOCK = 256


Rewards = tuple[np.ndarray, np.ndarray]
"""Segments' rewards and their slopes, given scores and a mask of the right classes, both segments × classes."""


def mutual_information(scores: np.ndarray, right: np.ndarray) -> Rewards:
    """MMI: the log-posterior of the right class."""
    log_posteriors = log_softmax(scores)
    return log_posteriors[right], right - np.exp(log_posteriors)


def expected_accuracy(scores: np.ndarray, right: np.ndarray) -> Rewards:
    """MWE: the posterior of the right class, which is one minus the expected segment error."""
    log_posteriors, slopes = mutual_information(scores, right)
    return np.exp(log_posteriors), np.exp(log_posteriors)[:, None] * slopes


def classification_margin(scores: np.ndarray, right: np.ndarray) -> Rewards:
    """MCE: a sigmoid of the right class's lead over its rivals' mean likelihood."""
    return expected_accuracy(scores + np.log(scores.shape[1] - 1) * right, right)


CRITERIA: dict[Criterion, Callable[[np.ndarray, np.ndarray], Rewards]] = {
    "mmi": mutual_information,
    "mce": classification_margin,
    "mwe": expected_accuracy,
}


@dataclass(frozen=True)
class Objective:
    """What is maximised.

    Utterances are cut into segments of about `segment` frames, short enough that some are still misjudged. With
    `equalise`, every class's segments weigh the same in all, so that the mixtures learn no priors. `smoothing` is the
    number of frames for which each starting Gaussian counts (I-smoothing, Povey and Woodland 2002).
    """

    criterion: Criterion
    scale: float
    segment: int
    smoothing: float
    equalise: bool


@dataclass(frozen=True, eq=False)
class _Pass:
    """The criterion summed over frames, the numerator's sums less the denominator's, and the latter's counts."""

    value: float
    net: np.ndarray
    pushed: np.ndarray

    def __add__(self, other: "_Pass") -> "_Pass":
        return _Pass(self.value + other.value, self.net + other.net, self.pushed + other.pushed)


def train_discriminatively(
    mixtures: Sequence[Gmm], utterances: Utterances, labels: np.ndarray, objective: Objective, *, iterations: int
) -> tuple[list[Gmm], list[float]]:
    """The mixtures with new means and variances, and the mean criterion at the start and after each iteration.

    A step that lowers the criterion is taken back, and the later steps are half as long.
    """
    frames = np.bincount(labels, [len(utterance) for utterance in utterances])
    weights = frames.mean() / frames if objective.equalise else np.ones(len(frames))
    tasks = [(utterances[batch], labels[batch]) for batch in batches(len(utterances))]
    priors = [gmm.pseudo_statistics(objective.smoothing) for gmm in mixtures]
    floors = [variance_floor(gmm) for gmm in mixtures]

    def measure(bank: GmmBank) -> _Pass:
        return parallel_sum(partial(_accumulate, bank, objective, weights), tasks)

    bank = GmmBank(mixtures)
    best, damping = measure(bank), _FIRST_DAMPING
    history = [best.value]
    for _ in range(iterations):
        parts = zip(bank.mixtures, bank.to_statistics(best.net), priors, best.pushed, floors, strict=True)
        trial = GmmBank(
            [
                extended_baum_welch(gmm, net + prior, pushed[: len(gmm)], damping, floor)
                for gmm, net, prior, pushed, floor in parts
            ]
        )
        outcome = measure(trial)
        if outcome.value >= best.value:
            bank, best = trial, outcome
        else:
            damping *= 2
        history.append(best.value)
    return list(bank.mixtures), [float(value / frames.sum()) for value in history]


def _accumulate(bank: GmmBank, objective: Objective, weights: np.ndarray, task: tuple[Utterances, np.ndarray]) -> _Pass:
    value, net = 0.0, bank.no_sums()
    pushed = np.zeros(net.shape[:2])
    for block in _blocks_of_segments(*task, objective.segment):
        alignment = bank.align(np.concatenate([segment for segment, _ in block]))
        lengths, labels = np.array([(len(segment), label) for segment, label in block]).T
        totals = np.add.reduceat(alignment.log_likelihoods.T, lengths.cumsum() - lengths, dtype=float)
        right = labels[:, None] == np.arange(len(weights))
        rewards, slopes = CRITERIA[objective.criterion](objective.scale * totals / lengths[:, None], right)
        slopes[np.abs(slopes) < _NEGLIGIBLE_SLOPE] = 0
        pulls = (weights[labels] * slopes.T).astype(np.float32).repeat(lengths, axis=1)
        value += (weights[labels] * lengths) @ rewards
        pushed += alignment.counts(np.maximum(-pulls, 0))
        net += alignment.sums(pulls)
    return _Pass(value, net, pushed)


def _blocks_of_segments(
    utterances: Utterances, labels: np.ndarray, length: int
) -> Iterator[list[tuple[np.ndarray, int]]]:
    """Segments with their labels, enough at a time to make a matrix product worth its start."""
    block, frames = [], 0
    for utterance, label in zip(utterances, labels, strict=True):
        for segment in np.array_split(utterance, max(1, round(len(utterance) / length))):
            block.append((segment, label))
            frames += len(segment)
            if frames >= _BLOCK:
                yield block
                block, frames = [], 0
    if block:
        yield block


def extended_baum_welch(gmm: Gmm, net: Statistics, pushed: np.ndarray, damping: float, floor: np.ndarray) -> Gmm:
    """New means and variances: the M-step on `net`, numerator − denominator, plus D frames of each Gaussian.

    D is `damping` times the larger of the denominator's count, `pushed`, and the least D that keeps variances positive.
    """
    count = net.occupancy[:, None]
    first = net.first - count * gmm.means
    second = net.second - gmm.means * (net.first + first)
    # The new variance is positive where variance × D² + (second + count × variance) × D + count × second − first² is.
    linear = second + count * gmm.variances
    root = np.sqrt((second - count * gmm.variances) ** 2 + 4 * gmm.variances * first**2)
    least = ((root - linear) / (2 * gmm.variances)).max(axis=1)
    moved = gmm.updated(net + gmm.pseudo_statistics(damping * np.maximum(pushed, least)), floor)
    return Gmm(gmm.weights, moved.means, moved.variances)
