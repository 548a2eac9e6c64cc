"""Back ends that discount what varies within a class, such as the speaker and the channel.

Vectors are rows × dimensions, and labels count from 0. Classes weigh equally.
"""

import numpy as np

from isogloss.engines.classifiers import Linear, balanced_weights

_LEAST_VARIANCE = 1e-6


def _within_class(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row less the mean of its class's rows."""
    members = (labels == np.arange(labels.max() + 1)[:, None]).astype(values.dtype)
    return values - (members @ values / members.sum(axis=1, keepdims=True))[labels]


def fit_projected_ridge(
    vectors: np.ndarray, labels: np.ndarray, *, nuisance: int, penalty: float
) -> tuple[np.ndarray, Linear]:
    """Nuisance attribute projection (Solomonoff et al. 2005), then ridge regression of the classes on what is left.

    Returns the orthonormal nuisance directions, dimensions × at most `nuisance`, and a classifier that ignores them.
    Both come from the rows' Gram matrix, which suits vectors with more dimensions than there are rows.
    """
    from scipy.linalg import solve

    gram = (vectors @ vectors.T).astype(float)
    mixing = _nuisance_mixing(gram, labels, nuisance)
    along = gram @ mixing
    gram -= along @ along.T
    gram += 1  # A constant dimension, for the offsets.
    gram[np.diag_indices_from(gram)] += penalty / balanced_weights(labels)
    targets = np.eye(labels.max() + 1)[labels]
    duals = solve(gram, targets - targets.mean(axis=1, keepdims=True), assume_a="pos", overwrite_a=True)
    coefficients = vectors.T @ (duals - mixing @ (along.T @ duals)).astype(vectors.dtype)
    return vectors.T @ mixing.astype(vectors.dtype), Linear(coefficients, duals.sum(axis=0))


def _nuisance_mixing(gram: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """The leading directions of variation within classes, each as a weighted sum of the rows."""
    from scipy.linalg import eigh

    # A small corpus varies in few directions, and removing them all would leave the classes nothing to learn from.
    count = min(count, (len(gram) - labels.max() - 1) // 4)
    if count <= 0:
        return np.empty((len(gram), 0))
    scatter = _within_class(_within_class(gram, labels).T, labels)
    variances, axes = eigh(scatter, subset_by_index=(len(gram) - count, len(gram) - 1), overwrite_a=True)
    real = variances > _LEAST_VARIANCE * max(variances[-1], 1)
    return _within_class(axes[:, real] / np.sqrt(variances[real]), labels)


def fit_whitened_gaussians(vectors: np.ndarray, labels: np.ndarray, *, shrinkage: float) -> tuple[np.ndarray, Linear]:
    """Within-class covariance normalisation (Hatch et al. 2006), then a unit Gaussian a class.

    Returns the whitening matrix, and the Gaussians as a classifier of the whitened vectors. `shrinkage`, up to 1,
    moves the covariance toward a sphere.
    """
    deviations = _within_class(vectors, labels)
    covariance = (deviations.T * balanced_weights(labels)) @ deviations / len(vectors)
    sphere = max(covariance.diagonal().mean(), _LEAST_VARIANCE) * np.eye(len(covariance))
    whitening = np.linalg.inv(np.linalg.cholesky((1 - shrinkage) * covariance + shrinkage * sphere)).T
    means = np.array([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)]) @ whitening
    return whitening, Linear(means.T, -(means**2).sum(axis=1) / 2)
