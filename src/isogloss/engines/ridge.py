"""Ridge regression onto the classes, for vectors that are far longer than there are speakers."""

import numpy as np

from isogloss.engines.classifiers import Linear, Scaler


def fit_ridge(blocks: list[np.ndarray], labels: np.ndarray, weights: np.ndarray, penalty: float) -> Linear:
    """A linear map from the blocks, side by side, to 1 for a row's own class and 0 for the others.

    Dimensions are standardised, and every block gets an equal share of a total variance of 1, whatever its width.
    Unlike logits, the outputs keep their meaning off the training set: speech of no known class scores low on all.
    """
    from sklearn.linear_model import Ridge

    vectors = np.hstack(blocks)
    scaler = Scaler.fit(vectors)
    scale = scaler.scale * np.concatenate(
        [np.full(width, (len(blocks) * width) ** 0.5) for _, width in map(np.shape, blocks)]
    )
    vectors -= scaler.mean.astype(vectors.dtype)
    vectors /= scale.astype(vectors.dtype)
    targets = np.eye(labels.max() + 1, dtype=vectors.dtype)[labels]
    model = Ridge(alpha=penalty, solver="cholesky", copy_X=False).fit(vectors, targets, weights / weights.mean())
    coefficients = model.coef_.T / scale[:, None]
    return Linear(coefficients.astype(np.float32), model.intercept_ - scaler.mean @ coefficients)
