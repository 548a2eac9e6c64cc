"""Heteroscedastic linear discriminant analysis (Kumar and Andreou 1998), with a mixture's Gaussians as its classes.

It finds the linear map under which diagonal covariances fit the Gaussians best, while the dimensions that are dropped
share one Gaussian. The rows are updated one at a time (Gales 1999).
"""

import numpy as np

from isogloss.engines.gmm import Gmm, GmmBank

_BLOCK = 4096
_SMOOTHING_FRAMES = 100.0
_RIDGE = 1e-6
_LEAST_POSTERIOR = 1e-3


def fit_hlda(gmm: Gmm, frames: np.ndarray, dimensions: int, *, iterations: int = 10) -> np.ndarray:
    """A projection, the frames' dimensions × `dimensions`, to apply as `frames @ projection`."""
    size = frames.shape[1]
    centred = frames - frames.mean(axis=0, dtype=float)
    overall = centred.T @ centred / len(frames) + _RIDGE * np.eye(size)
    counts, scatters = _scatters(gmm, frames)
    within = scatters.sum(axis=0) / counts.sum() + _RIDGE * np.eye(size)
    covariances = (scatters + _SMOOTHING_FRAMES * within) / (counts + _SMOOTHING_FRAMES)[:, None, None]
    shares = counts / counts.sum()

    rows = _discriminant_rows(within, overall)
    for _ in range(iterations):
        for index, row in enumerate(rows):
            if index < dimensions:
                metric = np.tensordot(shares / (covariances @ row @ row), covariances, 1)
            else:
                metric = overall / (row @ overall @ row)
            cofactors = np.linalg.inv(rows)[:, index]
            direction = np.linalg.solve(metric, cofactors)
            rows[index] = direction / np.sqrt(direction @ cofactors)
    return rows[:dimensions].T.astype(np.float32)


def _discriminant_rows(within: np.ndarray, overall: np.ndarray) -> np.ndarray:
    """Ordinary LDA, the most telling direction first."""
    whitening = np.linalg.inv(np.linalg.cholesky(within))
    _, axes = np.linalg.eigh(whitening @ overall @ whitening.T)
    return axes[:, ::-1].T @ whitening


def _scatters(gmm: Gmm, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each Gaussian's count of frames, and their full scatter matrix about its mean."""
    bank = GmmBank([gmm])
    counts, scatters = np.zeros(len(gmm)), np.zeros((len(gmm), frames.shape[1], frames.shape[1]))
    for block in np.array_split(frames, len(frames) // _BLOCK + 1):
        alignment = bank.align(block)
        for component, posteriors in enumerate(alignment.densities[0] / alignment.totals):
            near = posteriors > _LEAST_POSTERIOR
            deviations = block[near] - gmm.means[component]
            counts[component] += posteriors[near].sum()
            scatters[component] += (deviations.T * posteriors[near]) @ deviations
    return counts, scatters
