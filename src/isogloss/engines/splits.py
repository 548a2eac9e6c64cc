"""Folds that keep each unit (a speaker, as a rule) on one side and spread every class evenly."""

import numpy as np

NO_FOLD = -1
"""The fold of a row that is never held out."""


def assign_folds(labels: np.ndarray, units: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold, from integer labels and units. There are fewer folds if there are fewer units.

    Units are dealt out, those of the rarest classes first, each to the fold that so far has the least of its classes.
    So a class with two units or more is in the training part of every fold.
    """
    _, unit_of_row = np.unique(units, return_inverse=True)
    counts = np.zeros((unit_of_row.max() + 1, labels.max() + 1))
    np.add.at(counts, (unit_of_row, labels), 1)
    present = counts > 0
    units_a_class = np.maximum(present.sum(axis=0), 1)
    # Mostly a unit counts once for each of its classes; its rows break ties.
    shares = present / units_a_class + 0.01 * counts / np.maximum(counts.sum(axis=0), 1)
    rarity = np.where(present, units_a_class, np.inf).min(axis=1)
    order = np.random.default_rng(seed).permutation(len(counts))
    load = np.zeros((min(folds, len(counts)), counts.shape[1]))
    fold_of_unit = np.empty(len(counts), int)
    for unit in order[np.argsort(rarity[order], kind="stable")]:
        fold = np.lexsort((load.sum(axis=1), load @ shares[unit], load.any(axis=1)))[0]
        fold_of_unit[unit] = fold
        load[fold] += shares[unit]
    return fold_of_unit[unit_of_row]
