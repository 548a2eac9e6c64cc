"""Sums of exponentials along the last axis, for paths that must start without importing SciPy."""

import numpy as np


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.logaddexp.reduce(values, axis=-1, initial=-np.inf))


def log_softmax(values: np.ndarray) -> np.ndarray:
    shifted = values - values.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def softmax(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(log_softmax(values)))
