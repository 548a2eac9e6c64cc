"""Whether two systems differ, judged on the same rows and with units, not rows, as the independent cases."""

from collections.abc import Mapping
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from isogloss.study.results import Condition, Results
from isogloss.study.trials import Trials

FUSION = "fusion"

_SWAPS = 9999
_MOST_UNITS_ENUMERATED = 13
_SWAPS_AT_ONCE = 1000


def contenders(condition: Condition) -> dict[str, Trials]:
    """The systems, after their fusion if there are several."""
    return ({FUSION: condition.overall} if len(condition.systems) > 1 else {}) | dict(condition.systems)


def compare_systems(results: Results) -> list[dict[str, Any]]:
    """For each crop and pair: `first` less `second` in every figure, with intervals, and `p` for balanced accuracy.

    `p_adjusted` allows for all the pairs of one crop (Holm 1979).
    """
    return [
        {"crop": crop} | comparison
        for crop, condition in results.conditions.items()
        if condition.overall.figures and len(condition.systems) > 1
        for comparison in _compare(contenders(condition), results.overall.seed)
    ]


def _compare(systems: Mapping[str, Trials], seed: int) -> list[dict[str, Any]]:
    pairs = list(combinations(systems, 2))
    parts = {name: _parts_by_unit(trials) for name, trials in systems.items()}
    p = swap_test(np.column_stack([parts[first] - parts[second] for first, second in pairs]), seed)
    return [
        {"first": first, "second": second}
        | _differences(systems[first], systems[second])
        | {"p": float(raw), "p_adjusted": float(adjusted)}
        for (first, second), raw, adjusted in zip(pairs, p, holm(p), strict=True)
    ]


def _differences(first: Trials, second: Trials) -> dict[str, Any]:
    return {
        "differences": {name: value - second.figures[name] for name, value in first.figures.items()},
        "intervals": {
            name: np.quantile(values - second.resampled[name], [0.025, 0.975]).tolist()
            for name, values in first.resampled.items()
        },
    }


def _parts_by_unit(trials: Trials) -> np.ndarray:
    """What each unit adds to the balanced accuracy."""
    labels = trials.labels[trials.known]
    parts = trials.right[trials.known] / np.bincount(labels)[labels] / len(np.unique(labels))
    return np.bincount(pd.factorize(trials.units[trials.known])[0], parts)


def swap_test(differences: np.ndarray, seed: int) -> np.ndarray:
    """Two-sided p for the sum of each column of units × pairs, by swapping the two systems' answers unit by unit.

    With few units that differ, every way of swapping is counted.
    """
    differences = differences[np.abs(differences).max(axis=1) > 0]
    observed = np.abs(differences.sum(axis=0)) - 1e-12
    if len(differences) <= _MOST_UNITS_ENUMERATED:
        signs = np.array(list(product((1, -1), repeat=len(differences))))
        return np.asarray((np.abs(signs @ differences) >= observed).mean(axis=0))
    random = np.random.default_rng(seed)
    reached = np.ones(differences.shape[1])
    for done in range(0, _SWAPS, _SWAPS_AT_ONCE):
        signs = 2 * random.integers(2, size=(min(_SWAPS_AT_ONCE, _SWAPS - done), len(differences)), dtype=np.int8) - 1
        reached += (np.abs(signs @ differences) >= observed).sum(axis=0)
    return reached / (_SWAPS + 1)


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p, kind="stable")
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return np.asarray(adjusted[np.argsort(order)])
