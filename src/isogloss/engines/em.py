"""Maximum-likelihood training of a mixture on more frames than memory holds.

A corpus is a sequence of frames × dimensions arrays, which may load them lazily. Each pass maps batches of it to
additive statistics and sums them.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from isogloss.engines.gmm import Gmm, Statistics
from isogloss.runtime.parallel import parallel_sum

Utterances = Sequence[np.ndarray]

_BATCH = 32
_PIECE = 1024
_LEAST_FRAMES_A_COMPONENT = 10
_SAMPLE_FRAMES_A_COMPONENT = 200
_SAMPLE_LIMITS = (5_000, 100_000)
_STEPS_A_SPLIT = 4
_VARIANCE_FLOOR = 0.01
_LEAST_VARIANCE = 1e-6


def batches(count: int) -> list[slice]:
    """Slices of a corpus that are worth a task each. They do not depend on the number of jobs."""
    return [slice(start, start + _BATCH) for start in range(0, count, _BATCH)]


def accumulate(gmm: Gmm, utterances: Utterances) -> Statistics:
    """The E-step over a corpus."""
    return parallel_sum(partial(_accumulate_batch, gmm), [utterances[batch] for batch in batches(len(utterances))])


def _accumulate_batch(gmm: Gmm, utterances: Utterances) -> Statistics:
    return sum(map(gmm.statistics, utterances), start=gmm.pseudo_statistics(0))


def sample_frames(utterances: Utterances, count: int, seed: int) -> np.ndarray:
    """At most `count` frames, in equal shares from as many utterances as can give one."""
    random = np.random.default_rng(seed)
    chosen = np.sort(random.permutation(len(utterances))[:count])
    share = count // len(chosen)
    return np.concatenate(
        [frames[random.permutation(len(frames))[:share]] for frames in (utterances[i] for i in chosen)]
    )


def variance_floor(gmm: Gmm) -> np.ndarray:
    """The least variance that a component may have: a hundredth of the whole mixture's, and never zero."""
    variance = gmm.weights @ (gmm.variances + (gmm.means - gmm.weights @ gmm.means) ** 2)
    return np.maximum(_VARIANCE_FLOOR * variance, _LEAST_VARIANCE)


def train_gmm(
    utterances: Utterances, components: int, *, passes: int = 2, floor: np.ndarray | None = None, seed: int = 0
) -> Gmm:
    """Grow a mixture by repeated splitting on a bounded sample of frames, then run `passes` of EM over them all.

    It stops short of `components` if the sample has under ten frames for each. The default `floor` of the variances
    is the frames' own `variance_floor`.
    """
    sample = sample_frames(utterances, int(np.clip(_SAMPLE_FRAMES_A_COMPONENT * components, *_SAMPLE_LIMITS)), seed)
    gmm = Gmm.single(sample.mean(axis=0, dtype=float), sample.var(axis=0, dtype=float))
    floor = variance_floor(gmm) if floor is None else floor
    gmm = Gmm(gmm.weights, gmm.means, np.maximum(gmm.variances, floor))
    components = min(components, len(sample) // _LEAST_FRAMES_A_COMPONENT)
    pieces = np.array_split(sample, len(sample) // _PIECE + 1)
    while len(gmm) < components:
        gmm = gmm.split(min(2 * len(gmm), components))
        for _ in range(_STEPS_A_SPLIT):
            gmm = gmm.updated(accumulate(gmm, pieces), floor)
    for _ in range(passes):
        gmm = gmm.updated(accumulate(gmm, utterances), floor)
    return gmm
