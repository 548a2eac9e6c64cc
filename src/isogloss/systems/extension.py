"""Whisper's languages, and further ones that are learned from a few speakers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from isogloss.engines.softmax import log_sum_exp
from isogloss.features.encoder.weights import Checkpoint
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import State, read_model, write_model
from isogloss.systems.protocol import LabelledExcerpts
from isogloss.systems.whisper import CALIBRATIONS, DEFAULT_SHARE, EQUAL_SHARE, Whisper

_KIND = "reference"
_SHRINKAGE = 1.5
_LOGIT_SCALE, _CONFIDENCE_WEIGHT = 0.85, 0.12
_LOGITS_A_UNIT = 12.0
# The threshold, in standard deviations of known languages' scores: for one speaker, its growth, and its most.
_FIRST_THRESHOLD, _THRESHOLD_GROWTH, _HIGHEST_THRESHOLD = 2.5, 0.4, 3.5


@dataclass(frozen=True)
class Reference:
    """How the decoder's state varies over speech of languages that Whisper knows. `correlations` is a triangle."""

    mean: np.ndarray
    deviation: np.ndarray
    correlations: np.ndarray

    @classmethod
    def measure(cls, states: np.ndarray) -> "Reference":
        triangle = np.corrcoef(states.T)[np.triu_indices(states.shape[1], 1)]
        return cls(states.mean(axis=0), states.std(axis=0), triangle.astype(np.float16))

    def save(self, checkpoint: Checkpoint) -> None:
        write_model(_path(checkpoint), _KIND, asdict(self))

    @classmethod
    def shipped(cls, checkpoint: Checkpoint) -> "Reference":
        if not _path(checkpoint).exists():
            raise IsoglossError("Languages can be added to whisper-tiny, whisper-base and whisper-small only.")
        return read_model(_path(checkpoint), _KIND, lambda state: cls(**state))

    def covariance(self) -> np.ndarray:
        """Shrunk toward its diagonal."""
        upper = np.zeros((len(self.mean), len(self.mean)))
        upper[np.triu_indices(len(upper), 1)] = self.correlations
        correlations = upper + upper.T + (1 + _SHRINKAGE) * np.eye(len(upper))
        return np.asarray(correlations * np.outer(self.deviation, self.deviation))


def _path(checkpoint: Checkpoint) -> Path:
    return CALIBRATIONS.with_name(f"{checkpoint.digest[:12]}.reference")


@dataclass
class Extension(Whisper):
    """Scores all of Whisper's languages, and then the classes that it was fitted to.

    Each added language has a linear discriminant against the known ones, scaled to give 0 for their mean and 1 for
    its own. It takes a row from Whisper's best language only if that exceeds a threshold, which rises with Whisper's
    confidence. Elsewhere the known languages keep their order.
    """

    method: ClassVar[str] = (
        "the language logits of Whisper (Radford et al. 2023), with a linear discriminant for each added language"
    )

    def fit(self, data: LabelledExcerpts) -> None:
        self.choose(self.checkpoint.languages)
        reference = Reference.shipped(self.checkpoint)
        (states,) = self.pooled(data.excerpts, "summary")
        shifts, speakers = [], []
        for label in range(len(data.classes)):
            units = np.unique(data.units[data.labels == label])
            means = [states[(data.labels == label) & (data.units == unit)].mean(axis=0) for unit in units]
            shifts.append(np.mean(means, axis=0) - reference.mean)
            speakers.append(len(units))
        directions = np.linalg.solve(reference.covariance(), np.transpose(shifts))
        distances = np.sqrt(np.einsum("cd,dc->c", shifts, directions))
        deviations = np.minimum(_FIRST_THRESHOLD + _THRESHOLD_GROWTH * np.log(speakers), _HIGHEST_THRESHOLD)
        self.directions = directions / distances**2
        self.thresholds = reference.mean @ self.directions + deviations / distances

    def score(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        logits, states = self.pooled(excerpts, "logits", "summary")
        ranked = np.sort(_LOGIT_SCALE * logits, axis=1)
        confidence = ranked[:, -1:] - log_sum_exp(ranked[:, :-1])[:, None]
        margins = states @ self.directions - self.thresholds - _CONFIDENCE_WEIGHT * confidence
        to_beat = (logits - self.bias * DEFAULT_SHARE / EQUAL_SHARE).max(axis=1, keepdims=True)
        return np.hstack([logits - self.bias, to_beat + _LOGITS_A_UNIT * margins])

    def state(self) -> State:
        return super().state() | {"directions": self.directions, "thresholds": self.thresholds}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.directions, self.thresholds = state["directions"], state["thresholds"]
