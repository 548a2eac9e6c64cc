"""Discriminative training of one mixture a class, by extended Baum-Welch on whole-segment posteriors.

A segment's score under a class is `scale` times its mean frame log-likelihood. A criterion is a function of a
segment's scores. Its slope for a class says how much the segment pulls that class's Gaussians toward it (the numerator
statistics) or pushes them away (the denominator). See Burget, Matějka and Černocký 2006.
"""

from collections.abc import Callable, Sequence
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
_NEGLIGIBLE_SLOPE = 1e-3


def mutual_information(scores: np.ndarray, label: int) -> tuple[float, np.ndarray]:
    """MMI: the log-posterior of the right class, and its slope for each score."""
    log_posteriors = log_softmax(scores)
    return log_posteriors[label], (np.arange(len(scores)) == label) - np.exp(log_posteriors)


def expected_accuracy(scores: np.ndarray, label: int) -> tuple[float, np.ndarray]:
    """MWE: the posterior of the right class, which is one minus the expected segment error, and its slopes."""
    log_posterior, slopes = mutual_information(scores, label)
    return np.exp(log_posterior), np.exp(log_posterior) * slopes


def classification_margin(scores: np.ndarray, label: int) -> tuple[float, np.ndarray]:
    """MCE: a sigmoid of the right class's lead over its rivals' mean likelihood, and its slopes."""
    head_start = np.log(len(scores) - 1) * (np.arange(len(scores)) == label)
    return expected_accuracy(scores + head_start, label)


CRITERIA: dict[Criterion, Callable[[np.ndarray, int], tuple[float, np.ndarray]]] = {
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

    criterion: Criterion = "mmi"
    scale: float = 6.0
    segment: int = 100
    smoothing: float = 50.0
    equalise: bool = True


@dataclass(frozen=True, eq=False)
class _Pass:
    """The criterion summed over weighted frames, and the numerator's and denominator's sums, stacked."""

    value: float
    sums: np.ndarray

    def __add__(self, other: "_Pass") -> "_Pass":
        return _Pass(self.value + other.value, self.sums + other.sums)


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
        parts = zip(bank.mixtures, *map(bank.to_statistics, best.sums), priors, floors, strict=True)
        trial = GmmBank(
            [extended_baum_welch(gmm, pull + prior, push, damping, floor) for gmm, pull, push, prior, floor in parts]
        )
        outcome = measure(trial)
        if outcome.value >= best.value:
            bank, best = trial, outcome
        else:
            damping *= 2
        history.append(best.value)
    return list(bank.mixtures), [float(value / frames.sum()) for value in history]


def _accumulate(bank: GmmBank, objective: Objective, weights: np.ndarray, task: tuple[Utterances, np.ndarray]) -> _Pass:
    value, sums = 0.0, np.stack([bank.no_sums(), bank.no_sums()])
    for utterance, label in zip(*task, strict=True):
        for segment in np.array_split(utterance, max(1, round(len(utterance) / objective.segment))):
            alignment = bank.align(segment)
            scores = objective.scale * alignment.log_likelihoods.mean(axis=1, dtype=float)
            reward, slopes = CRITERIA[objective.criterion](scores, label)
            value += weights[label] * len(segment) * reward
            moved = np.flatnonzero(np.abs(slopes) > _NEGLIGIBLE_SLOPE)
            strengths = (weights[label] * np.abs(slopes[moved, None])).astype(np.float32)
            for mixture, part in zip(moved, alignment.sums(strengths, moved), strict=True):
                sums[int(slopes[mixture] < 0), mixture] += part
    return _Pass(value, sums)


def extended_baum_welch(
    gmm: Gmm, numerator: Statistics, denominator: Statistics, damping: float, floor: np.ndarray
) -> Gmm:
    """One update of the means and variances: the M-step on numerator − denominator + D frames of the present Gaussian.

    D is `damping` times the larger of the denominator's count and the least D that keeps the variances positive.
    """
    net = numerator + denominator * -1
    count = net.occupancy[:, None]
    first = net.first - count * gmm.means
    second = net.second - gmm.means * (net.first + first)
    # The new variance is positive where variance × D² + (second + count × variance) × D + count × second − first² is.
    linear = second + count * gmm.variances
    root = np.sqrt((second - count * gmm.variances) ** 2 + 4 * gmm.variances * first**2)
    least = ((root - linear) / (2 * gmm.variances)).max(axis=1)
    moved = gmm.updated(net + gmm.pseudo_statistics(damping * np.maximum(denominator.occupancy, least)), floor)
    return Gmm(gmm.weights, moved.means, moved.variances)
