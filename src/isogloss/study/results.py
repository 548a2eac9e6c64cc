"""What a study found, and its form as JSON and as tables."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus
from isogloss.runtime.version import __version__
from isogloss.study.audit import Finding
from isogloss.study.exhibit import Exhibit
from isogloss.study.metrics import FIGURES
from isogloss.study.policy import UNKNOWN
from isogloss.study.trials import Trials

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "onnxruntime", "av", "soxr", "praat-parselmouth")


@dataclass(frozen=True)
class Condition:
    """All the rows scored at one length: by the final model, and by each system alone."""

    overall: Trials
    systems: Mapping[str, Trials]

    def summary(self) -> dict[str, Any]:
        systems = {spec: trials.summary() for spec, trials in self.systems.items()}
        return {"overall": self.overall.summary(), "systems": systems}


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """`corpus` holds the scored rows, which `labels`, `folds` and every `Trials` match, and the skipped ones.

    `conditions` are keyed by crop, the longest first, or by `None` where whole rows were scored. `folds` count from 1,
    and are `None` for a test of a given model. `notes` say in plain words what the figures do not show, and `findings`
    are the audit's. `methods` describe the systems. `extras` are further members of `results.json`.
    """

    corpus: Corpus
    label: str
    labels: np.ndarray
    conditions: Mapping[Seconds | None, Condition]
    folds: np.ndarray | None
    grouped_by: Sequence[str]
    settings: Mapping[str, Any]
    methods: Mapping[str, str]
    notes: Sequence[str] = ()
    findings: Sequence[Finding] = ()
    exhibits: Sequence[Exhibit] = ()
    extras: Mapping[str, Any] = field(default_factory=dict)
    failures: int = 0

    @property
    def overall(self) -> Trials:
        return next(iter(self.conditions.values())).overall

    @property
    def systems(self) -> Mapping[str, Trials]:
        return next(iter(self.conditions.values())).systems

    @property
    def skipped(self) -> pd.DataFrame:
        return self.corpus.skipped

    def __repr__(self) -> str:
        return self.summary().to_string(index=False, float_format="{:.3f}".format)

    def exhibit(self, name: str) -> pd.DataFrame:
        """The data of one table or figure."""
        return {exhibit.name: exhibit.data for exhibit in self.exhibits}[name]

    def summary(self) -> pd.DataFrame:
        """The figures, a row for each crop and system and one for the final model."""
        rows = [
            {"crop": crop, "system": name} | dict.fromkeys(FIGURES, np.nan) | trials.figures
            for crop, condition in self.conditions.items()
            for name, trials in [*condition.systems.items(), ("overall", condition.overall)]
        ]
        return pd.DataFrame(rows).drop(columns=["crop"] * (None in self.conditions))

    def scores(self) -> pd.DataFrame:
        """A row for each scored row and crop, with its answer and log-likelihoods, then one for each skipped row."""
        place = [name for name in ("path", "channel", "start", "end", "speaker") if name in self.corpus.table]
        tables = []
        for crop, condition in self.conditions.items():
            trials = condition.overall
            classes = np.array(trials.classes, object)
            best = classes[trials.decisions.best]
            columns = {
                "crop": crop,
                "unit": trials.units,
                "fold": None if self.folds is None else pd.array(self.folds, "Int64"),
                "speech_seconds": trials.durations.round(3),
                "truth": self.labels,
                "label": np.where(trials.decisions.unknown, UNKNOWN, best),
                "best": best,
                "probability": trials.decisions.probability,
                "error": "",
            }
            columns |= {f"best:{spec}": classes[own.decisions.best] for spec, own in condition.systems.items()}
            columns |= {f"score:{name}": trials.log_likelihoods[:, index] for index, name in enumerate(classes)}
            present = {name: values for name, values in columns.items() if values is not None}
            tables.append(self.corpus.table[place].join(pd.DataFrame(present)))
        if len(self.skipped):
            skipped = self.skipped.reindex(columns=place)
            tables.append(skipped.assign(truth=self.skipped.get(self.label), error=self.skipped["reason"]))
        return pd.concat(tables, ignore_index=True)

    def to_json(self) -> dict[str, Any]:
        """The contents of `results.json`."""
        summaries = {crop: condition.summary() for crop, condition in self.conditions.items()}
        place = [name for name in ("path", "channel", "start", "end", "speaker", "reason") if name in self.skipped]
        return {
            **next(iter(summaries.values())),
            "crops": {f"{crop:g}": summary["overall"] | summary for crop, summary in summaries.items() if crop},
            **self.extras,
            "label": self.label,
            "classes": {
                str(name): int(rows) for name, rows in pd.Series(self.labels).value_counts().sort_index().items()
            },
            "split": self._split(),
            "notes": list(self.notes),
            "findings": [asdict(finding) for finding in self.findings],
            "settings": dict(self.settings),
            "versions": {"isogloss": __version__, "python": platform.python_version()}
            | {library: metadata.version(library) for library in _LIBRARIES},
            "skipped": self.skipped[place].to_dict("records"),
        }

    def _split(self) -> dict[str, Any]:
        units = self.overall.units
        folds = [] if self.folds is None else [sorted(set(units[self.folds == fold])) for fold in np.unique(self.folds)]
        return {"by": list(self.grouped_by), "units": len(set(units)), "folds": len(folds), "held_out": folds}
