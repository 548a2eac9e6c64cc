"""Vocal tract length normalisation without labels (Wegmann et al. 1996).

An utterance comes as warps × frames × cepstra, and its warp is the one that a small mixture finds likeliest. Each
warp's cepstra are first brought to unit variance, which stands in for the Jacobian of the warp.
"""

from functools import partial

import numpy as np

from isogloss.engines.em import Utterances, batches, train_gmm
from isogloss.engines.gmm import Gmm
from isogloss.runtime.parallel import parallel_map

_COMPONENTS = 32
_ROUNDS = 2
_MOST_UTTERANCES = 400
_TRAINING_FRAMES = 100
_CHOOSING_FRAMES = 300
_LEAST_DEVIATION = 1e-3


def fit_warp_model(utterances: Utterances, *, seed: int = 0) -> Gmm:
    """A mixture of the unwarped speech, trained again on the warps that it chooses. It hears a bounded sample."""
    chosen = np.random.default_rng(seed).permutation(len(utterances))[:_MOST_UTTERANCES]
    sample = [_comparable(utterances[index], _TRAINING_FRAMES) for index in chosen]
    model = train_gmm([frames[:, frames.shape[1] // 2] for frames in sample], _COMPONENTS, passes=0, seed=seed)
    for _ in range(_ROUNDS):
        model = train_gmm([frames[:, _likeliest(model, frames)] for frames in sample], _COMPONENTS, passes=0, seed=seed)
    return model


def choose_warp(model: Gmm, utterance: np.ndarray) -> int:
    """The index of an utterance's warp."""
    return _likeliest(model, _comparable(utterance, _CHOOSING_FRAMES))


def choose_warps(model: Gmm, utterances: Utterances) -> list[int]:
    """The same for a corpus."""
    chosen = parallel_map(partial(_choose_each, model), [utterances[batch] for batch in batches(len(utterances))])
    return [warp for warps in chosen for warp in warps]


def _choose_each(model: Gmm, utterances: Utterances) -> list[int]:
    return [choose_warp(model, utterance) for utterance in utterances]


def _comparable(utterance: np.ndarray, most: int) -> np.ndarray:
    """At most `most` evenly spaced frames × warps × cepstra, each cepstrum with mean 0 and variance 1."""
    frames = utterance[:, :: -(-utterance.shape[1] // most)].swapaxes(0, 1).astype(np.float32, order="C")
    frames -= frames.mean(axis=0)
    return frames / np.maximum(np.sqrt(np.square(frames).mean(axis=0)), _LEAST_DEVIATION)


def _likeliest(model: Gmm, frames: np.ndarray) -> int:
    return int(
        model.log_likelihoods(frames.reshape(-1, frames.shape[2])).reshape(len(frames), -1).mean(axis=0).argmax()
    )
