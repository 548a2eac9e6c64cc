"""Linear discriminant analysis, and its heteroscedastic form (Kumar and Andreou 1998).

HLDA finds the linear map under which diagonal covariances fit some classes best, while the dimensions that are dropped
share one Gaussian. The rows are updated one at a time (Gales 1999). Projections apply as `frames @ projection`.
"""

import numpy as np

from isogloss.engines.gmm import Gmm, GmmBank

_BLOCK = 4096
_SMOOTHING_FRAMES = 100.0
_SHRINKING_FRAMES = 2.0
_ITERATIONS = 10
_RIDGE = 1e-6
_LEAST_POSTERIOR = 1e-3


def fit_hlda(gmm: Gmm, frames: np.ndarray, dimensions: int) -> np.ndarray:
    """A projection to `dimensions`, with a mixture's Gaussians as the classes."""
    return _heteroscedastic(*_scatters(gmm, frames), _covariance(frames), dimensions)


def fit_lda(frames: np.ndarray, classes: np.ndarray, groups: np.ndarray, dimensions: int) -> np.ndarray:
    """A projection to at most `dimensions` that best part the frames' `classes`, each with variance 1.

    They are then turned to suit diagonal covariances (MLLT), for which the classes of a group share one.
    """
    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(classes, column) / counts for column in frames.T]).astype(np.float32)
    # A class of a few frames would seem to have no spread, so its mean is drawn toward zero.
    means *= (counts / (counts + _SHRINKING_FRAMES))[:, None]
    deviations, overall = frames - means[classes], _covariance(frames)
    kept = _discriminant_rows(_covariance(deviations), overall)[:dimensions].T
    deviations = deviations @ kept
    members = [deviations[groups == group] for group in np.unique(groups)]
    sizes, scatters = np.array([len(own) for own in members]), np.array([own.T @ own for own in members])
    projection = kept @ _heteroscedastic(sizes, scatters, kept.T @ overall @ kept, kept.shape[1])
    return (projection / np.sqrt(np.diag(projection.T @ overall @ projection))).astype(np.float32)


def _covariance(frames: np.ndarray) -> np.ndarray:
    blocks = np.array_split(frames, len(frames) // _BLOCK + 1)
    mean = frames.mean(axis=0, dtype=float)
    scatter = sum(centred.T @ centred for centred in (block - mean for block in blocks))
    return scatter / len(frames) + _RIDGE * np.eye(len(mean))


def _heteroscedastic(counts: np.ndarray, scatters: np.ndarray, overall: np.ndarray, dimensions: int) -> np.ndarray:
    size = len(overall)
    within = scatters.sum(axis=0) / counts.sum() + _RIDGE * np.eye(size)
    covariances = (scatters + _SMOOTHING_FRAMES * within) / (counts + _SMOOTHING_FRAMES)[:, None, None]
    shares = counts / counts.sum()

    rows = _discriminant_rows(within, overall)
    for _ in range(_ITERATIONS):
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
