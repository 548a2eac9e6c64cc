"""Support vector machines on pitch contours, which adapt to each new speaker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from isogloss.engines.classifiers import balanced_weights
from isogloss.engines.kernel_machine import KernelMachine
from isogloss.engines.self_adaptation import Adaptation
from isogloss.engines.softmax import log_softmax
from isogloss.engines.splits import NO_FOLD
from isogloss.features.contour_set import ALONE, ContourSet
from isogloss.features.contour_steps import perturb
from isogloss.features.contour_vectors import height_vectors, pitchless_vectors, shape_vectors, tempo_vectors
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.modelfile import State
from isogloss.runtime.ranges import positive
from isogloss.systems.contours import ContourSystem, Scorer
from isogloss.systems.protocol import LabelledExcerpts

_MOST_COPIES, _ENOUGH_ROWS = 4, 20_000
_TOKENS_A_CLASS_TO_ADAPT = 10
_LEAST_GAIN = 0.02
_SCALES = np.geomspace(0.1, 30, 48)
_USUAL_SCALE = 5.0
_LEAST_DOUBT = 0.002


@dataclass(kw_only=True)
class ContourSvm(ContourSystem):
    """One machine hears a token within its speaker's range, and another hears the shape of a token that is alone.

    `C` and `gamma` are as in scikit-learn. With `adapt`, the classes move to where a speaker's own tokens cluster,
    provided that the training speakers' clusters tell their classes better than a machine that never heard them.
    """

    C: float = 3.0
    gamma: float = 0.7
    adapt: bool = True

    method = (
        "least-squares support vector machines (Suykens et al. 2002) on pitch contours (Boersma 1993), "
        "with unsupervised adaptation to speakers where it helps"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        positive("C", self.C)
        positive("gamma", self.gamma)
        # Both are by the way in which a token is scored: "alone", "in_range" or "adapted". The scales make them alike.
        self._machines: dict[str, KernelMachine] = {}
        self._scales: dict[str, float] = {}

    def fit_contours(self, contours: ContourSet, data: LabelledExcerpts) -> None:
        self._fit_machine("alone", contours, data)
        placed = contours.speaker != ALONE
        if np.bincount(data.labels[placed], minlength=len(data.classes)).min() > 1 and placed.mean() > 0.25:
            contours, data = contours.take(placed), data.take(placed)
            held_out = self._fit_machine("in_range", contours, data)
            if self.adapt and len(contours.speakers()) > 1:
                self._try_adapting(contours, data.labels, held_out)

    def scorer(self, contours: ContourSet) -> Scorer:
        return partial(self._score, self._adaptations(contours) if "adapted" in self._scales else [])

    def familiarity(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """How near a token's shape is to any in training. A token that fits two tones is doubtful, not unknown."""
        nearness = self._machines["alone"].nearness(self.embed(excerpts))
        return np.tile(nearness[:, None], len(self._usual_shares))

    def embed(self, excerpts: Sequence[Excerpt]) -> np.ndarray:
        """Shapes only, so that tokens of any speaker, or of none, share the space."""
        return self._vectors("alone", self.prepare(excerpts))

    def state(self) -> State:
        machines = {way: machine.state() for way, machine in self._machines.items()}
        return super().state() | {"machines": machines, "scales": self._scales}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._machines = {way: KernelMachine.restore(machine) for way, machine in state["machines"].items()}
        self._scales = state["scales"]

    def _vectors(self, way: str, contours: ContourSet) -> np.ndarray:
        parts = [shape_vectors, pitchless_vectors] if self.cues else [shape_vectors]
        if way == "in_range":
            parts += [height_vectors, tempo_vectors] if self.cues else [height_vectors]
        return np.hstack([part(contours) for part in parts])

    def _fit_machine(self, way: str, contours: ContourSet, data: LabelledExcerpts) -> np.ndarray:
        """Fit a machine and its scale. Returns held-out scores, which are zeros for rows that cannot be held out."""
        random = np.random.default_rng(data.seed)
        copies = int(np.clip(_ENOUGH_ROWS // len(data), 1, _MOST_COPIES)) if self.augment else 0
        strength = self.augment if way == "alone" else self.augment / 2  # Knowing the range removes much variation.
        vectors = [self._vectors(way, contours)]
        vectors += [self._vectors(way, perturb(contours, random, strength)) for _ in range(copies)]
        folds = data.inner_folds()
        labels, all_folds = np.tile(data.labels, len(vectors)), np.tile(folds, len(vectors))
        self._machines[way], held_out = KernelMachine.fit(
            np.vstack(vectors), labels, all_folds, cost=self.C, gamma=self.gamma, seed=data.seed
        )
        held_out, checked = held_out[: len(data)], folds != NO_FOLD
        self._scales[way] = _best_scale(held_out[checked], data.labels[checked]) if checked.any() else _USUAL_SCALE
        return held_out

    def _try_adapting(self, contours: ContourSet, labels: np.ndarray, held_out: np.ndarray) -> None:
        """Tones cluster in careful speech; in running speech words and intonation may cluster instead."""
        vectors, adapted = self._vectors("in_range", contours), np.zeros_like(held_out)
        for rows, adaptation in self._adaptations(contours):
            adapted[rows] = adaptation.scores(vectors[rows], self._machines["in_range"].scores(vectors[rows]))
        compared = adapted.any(axis=1) & held_out.any(axis=1)
        if compared.any():
            adapted, held_out, labels = adapted[compared], held_out[compared], labels[compared]
            gain = (adapted.argmax(axis=1) == labels).astype(float) - (held_out.argmax(axis=1) == labels)
            if np.average(gain, weights=balanced_weights(labels)) > _LEAST_GAIN:
                self._scales["adapted"] = _best_scale(adapted, labels)

    def _adaptations(self, contours: ContourSet) -> list[tuple[np.ndarray, Adaptation]]:
        """The rows and the adaptation of each speaker whose tokens are many enough, and cluster."""
        machine, found = self._machines["in_range"], []
        for rows in contours.speakers():
            if len(rows) >= _TOKENS_A_CLASS_TO_ADAPT * machine.coefficients.shape[1]:
                vectors = self._vectors("in_range", contours.take(rows))
                if adaptation := Adaptation.fit(vectors, machine.scores(vectors)):
                    found.append((rows, adaptation))
        return found

    def _score(self, adaptations: list[tuple[np.ndarray, Adaptation]], contours: ContourSet) -> np.ndarray:
        placed = (contours.speaker != ALONE) & ("in_range" in self._machines)
        plain = np.empty((len(contours), self._machines["alone"].coefficients.shape[1]))
        plain[~placed] = self._machines["alone"].scores(self._vectors("alone", contours.take(~placed)))
        if not placed.any():
            return self._scales["alone"] * plain
        vectors = self._vectors("in_range", contours)
        plain[placed] = self._machines["in_range"].scores(vectors[placed])
        scores = np.where(placed, self._scales["in_range"], self._scales["alone"])[:, None] * plain
        for rows, adaptation in adaptations:
            scores[rows] = self._scales["adapted"] * adaptation.scores(vectors[rows], plain[rows])
        return scores


def _best_scale(scores: np.ndarray, labels: np.ndarray) -> float:
    """The factor that turns held-out scores into the best log-likelihoods. It is finite even if they make no error."""
    doubt = max(1 / (len(labels) + 2), _LEAST_DOUBT)
    targets = np.eye(scores.shape[1])[labels] * (1 - doubt) + doubt / scores.shape[1]
    weighted = targets * balanced_weights(labels)[:, None]
    return float(max(_SCALES, key=lambda scale: np.sum(weighted * log_softmax(scale * scores))))
