"""What cross-validation leaves behind, for the analyses that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.features.excerpt import Excerpt
from isogloss.study.evidence import can_trace, fused_evidence
from isogloss.study.fusion import Fusion
from isogloss.study.request import Request
from isogloss.systems.protocol import LabelledExcerpts, System


@dataclass(frozen=True)
class Fold:
    """Systems, by their `SPEC`, that were fitted without `test`. `rows` gives each test excerpt's row."""

    systems: dict[str, System]
    training: LabelledExcerpts
    test: LabelledExcerpts
    rows: np.ndarray
    fusion: Fusion | None = None

    def evidence(self, excerpt: Excerpt) -> tuple[np.ndarray, np.ndarray] | None:
        """As `fused_evidence`, if a system traces and the fold has the calibration of the other folds' scores."""
        systems = self.systems.values()
        return fused_evidence(systems, self.fusion, excerpt) if self.fusion and can_trace(systems) else None


@dataclass(frozen=True)
class HeldOut:
    """The rows that were scored, each by a model that never heard its unit.

    `corpus` holds those rows. `labels` index `classes`, and `units` are the split's. `scores` are the final calibrated
    log-likelihoods, rows × classes. `skipped` holds the corpus columns of the other rows, and `reason`. `language` is
    that of the transcripts, and `prototypes` are clear examples to place on a map; both come from the user.
    """

    corpus: Corpus
    label_column: str
    classes: Sequence[str]
    labels: np.ndarray
    units: np.ndarray
    scores: np.ndarray
    folds: Sequence[Fold]
    skipped: pd.DataFrame
    seed: int
    language: str | None = None
    prototypes: Corpus | None = None

    @classmethod
    def of(
        cls, corpus: Corpus, request: Request, rows: LabelledExcerpts, scores: np.ndarray, folds: Sequence[Fold]
    ) -> "HeldOut":
        return cls(
            corpus=corpus,
            label_column=corpus.column_name(request.label),
            classes=rows.classes,
            labels=rows.labels,
            units=rows.units,
            scores=scores,
            folds=folds,
            skipped=corpus.skipped,
            seed=request.seed,
            language=request.language,
            prototypes=request.prototypes,
        )
