"""When a stream may stop listening.

Taking the first of many looks that reaches a probability is wrong more often than that probability says. The threshold
for each confidence is therefore found on held-out speech, heard in growing prefixes as a stream would hear it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.runtime.errors import IsoglossError

_CONFIDENCES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
_CANDIDATES = np.linspace(0, 9, 91)


def _log_odds(probability: np.ndarray | float) -> np.ndarray:
    clipped = np.clip(probability, 1e-12, 1 - 1e-12)
    return np.asarray(np.log(clipped / (1 - clipped)))


@dataclass(frozen=True)
class Stopping:
    """For each of a few confidences, by how much the best class's log odds must exceed that confidence's own."""

    confidences: Sequence[float] = (0.5,)
    margins: Sequence[float] = (1.0,)

    def threshold(self, confidence: float) -> float:
        """The probability at which to stop."""
        if not 0 < confidence < 1:
            raise IsoglossError(f"The confidence must lie between 0 and 1, such as 0.95, not {confidence:g}.")
        log_odds = _log_odds(confidence) + np.interp(confidence, self.confidences, self.margins)
        return float(1 / (1 + np.exp(-log_odds)))

    @classmethod
    def fit(cls, probabilities: np.ndarray, right: np.ndarray) -> "Stopping":
        """From rows × looks: the best class's probability (0 where there is no look), and whether it was right.

        A confidence gets the lowest threshold at which that share of the decisions are right, counting one more wrong
        decision than was seen. Where too few rows show that, it keeps the margin of the confidence before it.
        """
        reached = _log_odds(probabilities)[:, :, None] >= _CANDIDATES
        decided = reached.any(axis=1)
        first_is_right = np.take_along_axis(right, reached.argmax(axis=1), axis=1)
        precision = (first_is_right & decided).sum(axis=0) / (decided.sum(axis=0) + 1)
        margins: list[float] = []
        for confidence in _CONFIDENCES:
            enough = _CANDIDATES[(precision >= confidence) & (_log_odds(confidence) <= _CANDIDATES)]
            fallback = max([*margins[-1:], *cls.margins])
            margins.append(round(float(enough[0] - _log_odds(confidence)), 2) if len(enough) else fallback)
        return cls(_CONFIDENCES, margins)
