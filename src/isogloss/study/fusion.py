"""Calibration and fusion in one step, by multiclass logistic regression (Brümmer and van Leeuwen 2006)."""

from dataclasses import dataclass

import numpy as np

from isogloss.engines.softmax import log_softmax
from isogloss.study.scoring import RawScores

_SHORTEST = 0.25
# Penalties, in units of one row's loss. They matter only where there are few rows.
_WEIGHT_PENALTY, _GROWTH_PENALTY, _OFFSET_PENALTY = 0.05, 2.0, 2.0
_USUAL_GROWTH = 0.3


@dataclass(frozen=True)
class Fusion:
    """Log-likelihood = Σ over systems of weight × seconds^growth × score, plus an offset for each class.

    The power lets a short and a long row's scores mean the same. It is not carried past `longest`, the longest row
    that it was fitted on, where more speech from the same speaker may tell no more.
    """

    weights: np.ndarray
    growths: np.ndarray
    offsets: np.ndarray
    longest: float

    def scales(self, durations: np.ndarray) -> np.ndarray:
        """Rows × systems."""
        return np.asarray(self.weights * np.clip(durations, _SHORTEST, self.longest)[:, None] ** self.growths)

    def __call__(self, raw: RawScores) -> np.ndarray:
        """Calibrated log-likelihoods, rows × classes, with a mean near zero in each row."""
        centred = raw.scores - raw.scores.mean(axis=2, keepdims=True)
        return np.asarray(np.einsum("rs,rsc->rc", self.scales(raw.durations), centred) + self.offsets)

    @classmethod
    def fit(cls, raw: RawScores, labels: np.ndarray, *, offsets: bool = True) -> "Fusion":
        """Minimise the cross-entropy of held-out scores, the classes weighing equally.

        No weight is negative, so a useless system is ignored. Each row is taken to have a small chance of being
        wrong, one in the number of rows (after Platt 1999), so scores with no error do not become certainties.
        Without `offsets`, the fit also holds for classes that have no rows here.
        """
        from scipy.optimize import minimize

        rows, systems, class_count = raw.scores.shape
        classes = np.unique(labels) if offsets else np.arange(class_count)
        scores = raw.scores[:, :, classes] - raw.scores[:, :, classes].mean(axis=2, keepdims=True)
        spread = np.sqrt(np.mean(scores**2, axis=(0, 2))) + 1e-12
        scores = scores / spread[:, None]
        log_durations = np.log(np.maximum(raw.durations, _SHORTEST))
        typical = log_durations.mean()
        stretch = (log_durations - typical)[:, None]
        doubt = 1 / (rows + 2)
        targets = (labels[:, None] == classes) * (1 - doubt) + doubt / len(classes)
        importance = 1 / np.bincount(labels)[labels]
        importance *= rows / importance.sum()
        usual = np.concatenate([np.full(systems, 1 / systems), np.full(systems, _USUAL_GROWTH), np.zeros(len(classes))])
        penalty = np.repeat([_WEIGHT_PENALTY, _GROWTH_PENALTY, _OFFSET_PENALTY], [systems, systems, len(classes)])

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            weight, growth, offset = np.split(parameters, [systems, 2 * systems])
            gain = np.exp(stretch * growth)
            log_posteriors = log_softmax(np.einsum("rs,rsc->rc", weight * gain, scores) + offset)
            errors = importance[:, None] * (np.exp(log_posteriors) - targets)
            pull = np.einsum("rc,rsc->rs", errors, scores) * gain
            gradient = np.concatenate([pull.sum(axis=0), weight * (pull * stretch).sum(axis=0), errors.sum(axis=0)])
            value = -importance @ (targets * log_posteriors).sum(axis=1) + penalty @ (parameters - usual) ** 2
            return value, gradient + 2 * penalty * (parameters - usual)

        bounds = [(1e-4, None)] * systems + [(0, 1)] * systems + [(None, None) if offsets else (0, 0)] * len(classes)
        best = minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x
        weight, growth, offset = np.split(best, [systems, 2 * systems])
        all_offsets = np.zeros(class_count)
        all_offsets[classes] = offset
        longest = float(np.exp(log_durations.max()))
        return cls(weight / spread * np.exp(-typical * growth), growth, all_offsets, longest)
