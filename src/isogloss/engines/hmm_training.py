"""Baum-Welch for tied states with Gaussian mixtures: a map from utterances to additive statistics, and a sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from isogloss.engines.gmm import Gmm, GmmBank, Statistics
from isogloss.engines.hmm import BestPath, HmmGraph, NoPathError, forward_backward, viterbi
from isogloss.runtime.parallel import parallel_sum

Utterance = tuple[HmmGraph, np.ndarray]
"""A graph without durations, and its frames × dimensions."""

BEAM = 200.0

_BATCH = 16
_VARIANCE_FLOOR = 0.01
_FRAMES_A_COMPONENT = 60
_STAY_LIMITS = (0.1, 0.95)
_LEAST_POSTERIOR = 1e-4


@dataclass(frozen=True, eq=False)
class HmmStatistics:
    """For each emission that was met, its mixture's statistics; and for every emission, its frames and self-loops."""

    mixtures: dict[int, Statistics]
    frames: np.ndarray
    stays: np.ndarray
    log_likelihood: float = 0.0

    def __add__(self, other: "HmmStatistics") -> "HmmStatistics":
        shared = {key: self.mixtures[key] + other.mixtures[key] for key in self.mixtures.keys() & other.mixtures.keys()}
        return HmmStatistics(
            self.mixtures | other.mixtures | shared,
            self.frames + other.frames,
            self.stays + other.stays,
            self.log_likelihood + other.log_likelihood,
        )


@dataclass(frozen=True, eq=False)
class GmmHmm:
    """A mixture and a self-loop probability for each emission. Graphs bring the rest."""

    mixtures: tuple[Gmm, ...]
    stay: np.ndarray
    variance_floor: np.ndarray

    @classmethod
    def flat(cls, emissions: int, frames: np.ndarray) -> "GmmHmm":
        """The flat start: every emission is the one Gaussian of some sample frames."""
        variance = np.maximum(frames.var(axis=0, dtype=float), 1e-6)
        everything = Gmm.single(frames.mean(axis=0, dtype=float), variance)
        return cls((everything,) * emissions, np.full(emissions, 0.6), _VARIANCE_FLOOR * variance)

    @cached_property
    def bank(self) -> GmmBank:
        return GmmBank(self.mixtures)

    def best_path(self, graph: HmmGraph, frames: np.ndarray, *, beam: float = BEAM) -> BestPath:
        """Viterbi through a graph without durations."""
        compact, used = graph.timed(self.stay).compacted()
        best = viterbi(compact, self.bank.take(used).log_likelihoods(frames), beam=beam)
        return BestPath(graph, best.states, best.score)

    def statistics(self, utterances: Sequence[Utterance], *, beam: float = BEAM, scale: float = 1.0) -> HmmStatistics:
        """The E-step, with log-likelihoods multiplied by `scale`. An utterance with no path counts for nothing."""
        count = len(self.mixtures)
        stays, log_likelihood = np.zeros(count), 0.0
        heard = []
        for graph, frames in utterances:
            compact, used = graph.timed(self.stay).compacted()
            try:
                posteriors = forward_backward(compact, scale * self.bank.take(used).log_likelihoods(frames), beam=beam)
            except NoPathError:
                continue
            loops = graph.sources == graph.targets
            stays += np.bincount(graph.emissions[graph.sources[loops]], posteriors.arc_counts[loops], count)
            log_likelihood += posteriors.log_likelihood
            occupancy = posteriors.pooled(compact.emissions, len(used))
            times, columns = np.nonzero(occupancy > _LEAST_POSTERIOR)
            heard.append((used[columns], frames[times], occupancy[times, columns]))
        if not heard:
            return HmmStatistics({}, np.zeros(count), stays)
        emissions, frames, weights = map(np.concatenate, zip(*heard, strict=True))
        mixtures = self.mixture_statistics(emissions, frames, weights)
        return HmmStatistics(mixtures, np.bincount(emissions, weights, count), stays, log_likelihood)

    def mixture_statistics(
        self, emissions: np.ndarray, frames: np.ndarray, weights: np.ndarray
    ) -> dict[int, Statistics]:
        """Each emission's statistics, from frames that count for it with the given weights."""
        order = np.argsort(emissions, kind="stable")
        met, starts = np.unique(emissions[order], return_index=True)
        return {
            int(emission): self.mixtures[emission].statistics(frames[rows], weights[rows])
            for emission, rows in zip(met, np.split(order, starts[1:]), strict=True)
        }

    def updated(self, statistics: HmmStatistics, *, components: int = 1) -> "GmmHmm":
        """The M-step, after which mixtures are split up to `components`, as far as their frames allow."""
        mixtures = list(self.mixtures)
        for emission, sums in statistics.mixtures.items():
            affordable = min(components, int(statistics.frames[emission] // _FRAMES_A_COMPONENT))
            mixtures[emission] = mixtures[emission].updated(sums, self.variance_floor).split(affordable)
        stay = np.clip((statistics.stays + self.stay) / (statistics.frames + 1), *_STAY_LIMITS)
        return GmmHmm(tuple(mixtures), stay, self.variance_floor)

    def state(self) -> dict[str, Any]:
        return {"mixtures": [gmm.state() for gmm in self.mixtures], "stay": self.stay, "floor": self.variance_floor}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "GmmHmm":
        return cls(tuple(Gmm(**arrays) for arrays in state["mixtures"]), state["stay"], state["floor"])


def baum_welch(
    model: GmmHmm,
    utterances: Sequence[Utterance],
    components: Sequence[int],
    *,
    beam: float = BEAM,
    scale: float = 1.0,
) -> tuple[GmmHmm, list[float]]:
    """One iteration for each entry of `components`, which is the size that mixtures may grow to after it.

    Returns the model and each iteration's log-likelihood a frame. If slices of `utterances` load lazily, memory does
    not grow with their number. Raises `NoPathError` if no utterance has a path.
    """
    batches = [utterances[start : start + _BATCH] for start in range(0, len(utterances), _BATCH)]
    history = []
    for size in components:
        expect = partial(model.statistics, beam=beam, scale=scale)
        statistics = parallel_sum(expect, batches, description="Baum-Welch")
        if not statistics.mixtures:
            raise NoPathError
        history.append(statistics.log_likelihood / statistics.frames.sum())
        model = model.updated(statistics, components=size)
    return model, history
