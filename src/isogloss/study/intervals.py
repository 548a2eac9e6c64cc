"""95% intervals, from resampling the split's units rather than rows."""

import numpy as np

FEWEST_UNITS = 10

_RESAMPLES = 1000
_MOST_WEIGHTS = 8_000_000
_TAIL = 0.025
_PERFECT = {"accuracy": 1.0, "balanced_accuracy": 1.0, "macro_f1": 1.0, "eer": 0.0, "cavg": 0.0}


def resample_units(labels: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """How often each row is drawn, rows × resamples.

    Units are drawn with replacement within their class, so no class drops out. Units with several classes, and those
    alone in theirs, are drawn together.
    """
    _, first_row, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    mixed = np.bincount(unit_of_row, labels != labels[first_row][unit_of_row]) > 0
    strata = np.where(mixed, -1, labels[first_row])
    _, stratum_of_unit, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    strata[sizes[stratum_of_unit] < 2] = -1
    random = np.random.default_rng(seed)
    resamples = int(np.clip(_MOST_WEIGHTS // len(labels), 200, _RESAMPLES))
    draws = np.empty((len(strata), resamples))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        draws[members] = random.multinomial(len(members), np.full(len(members), 1 / len(members)), resamples).T
    return draws[unit_of_row]


def interval(figure: str, resampled: np.ndarray, units: int) -> tuple[float, float]:
    """The middle 95% of a figure's resampled values.

    Resampling rows with no errors yields no errors. The interval is then the exact binomial one for none in `units`.
    """
    low, high = np.quantile(resampled, [_TAIL, 1 - _TAIL]).tolist()
    if figure in _PERFECT and np.allclose([low, high], _PERFECT[figure]):
        unseen = 1 - _TAIL ** (1 / units)
        return (1 - unseen, 1.0) if _PERFECT[figure] else (0.0, unseen)
    return low, high
