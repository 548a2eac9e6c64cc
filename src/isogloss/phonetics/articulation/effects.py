"""Means for the bundles, as sums of what each feature's value does to the sound.

Features often overlap together, so states that were fitted freely from the start would divide the frames among them
at random, and a state's name would say nothing. Here a value at first has the same effect wherever it occurs. At
stage 1 that may depend on the side and on the value that it overlaps. At the last stage, which holds for the rest of
training, a bundle departs from the sum as far as its own frames warrant.
"""

import numpy as np

from isogloss.phonetics.articulation.bundles import Bundles

LAST_STAGE = 2

_TARGET_RIDGE, _EFFECT_RIDGE = 1e-3, 30.0


def additive_means(bundles: Bundles, kept: np.ndarray, counts: np.ndarray, means: np.ndarray, stage: int) -> np.ndarray:
    """Means for the bundles numbered `kept`, by ridge regression on their own `means` over `counts` frames."""
    numbers, first = np.unique(bundles.numbers, return_index=True)
    side, unit, neighbour, mask = np.unravel_index(first[np.searchsorted(numbers, kept)], bundles.numbers.shape)
    own, overlapped = bundles.values[unit], bundles.bits[mask]
    present = np.where(overlapped, bundles.values[neighbour], own)
    feature = np.broadcast_to(np.arange(own.shape[1]), own.shape)
    target = np.searchsorted(kept, bundles.numbers[0, unit, 0, 0])

    now, before = np.vsplit(_indicators(np.vstack([feature, feature]), np.vstack([present, own])), 2)
    columns = [now - before]
    if stage > 0:
        sides = np.where(overlapped, side[:, None], -1)
        columns += [
            _indicators(feature, sides, own * overlapped, present * overlapped),
            _indicators(target[:, None], (side + (mask > 0))[:, None]),
        ]
    design = np.hstack([_indicators(target[:, None]) * np.sqrt(_EFFECT_RIDGE / _TARGET_RIDGE), *columns])
    weighted = design.T * counts
    sums = design @ np.linalg.solve(weighted @ design + _EFFECT_RIDGE * np.eye(len(weighted)), weighted @ means)
    return sums + (means - sums) * (counts / (counts + _EFFECT_RIDGE))[:, None] * (stage == LAST_STAGE)


def _indicators(*keys: np.ndarray) -> np.ndarray:
    """Rows × kinds: how often each distinct combination of the keys, which are rows × n, occurs in each row."""
    kinds = np.unique(np.stack(keys, axis=-1).reshape(-1, len(keys)), axis=0, return_inverse=True)[1].reshape(
        keys[0].shape
    )
    counts = np.zeros((len(kinds), kinds.max() + 1))
    np.add.at(counts, (np.arange(len(kinds))[:, None], kinds), 1)
    return counts
