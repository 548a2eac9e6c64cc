"""What the user asks of a study, and the steps that begin every study: labels, units and the audit."""

import math
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Seconds
from isogloss.corpus.corpus import Corpus
from isogloss.runtime.errors import IsoglossError
from isogloss.study.audit import Finding, screen
from isogloss.study.policy import UNKNOWN, Policy
from isogloss.study.sample import Sample
from isogloss.study.units import Grouping
from isogloss.systems.protocol import System

DIALECT_SEPARATOR = "/"
MAX_CLASSES = 500
SHORTEST_CROP: Seconds = 0.2


@dataclass(frozen=True)
class Request:
    """The options of `train` and `evaluate`. `background` holds speech of none of the classes."""

    label: str
    systems: Sequence[str] = ()
    groups: Sequence[str] = ()
    crops: Sequence[Seconds] = ()
    dialect: str | None = None
    folds: int = 5
    seed: int = 0
    policy: Policy = field(default_factory=Policy)
    permutations: int | None = None
    language: str | None = None
    background: Corpus | None = None
    prototypes: Corpus | None = None

    def __post_init__(self) -> None:
        if not all(SHORTEST_CROP <= crop < math.inf for crop in self.crops):
            raise IsoglossError(f"--crop takes a number of seconds, {SHORTEST_CROP} or more.")
        if self.folds < 2:
            raise IsoglossError("--folds must be 2 or more.")

    def require_running_speech(self, systems: Collection[System]) -> None:
        if self.crops and not any(system.needs_speech for system in systems):
            raise IsoglossError("--crop counts seconds of running speech, but these systems hear whole tokens.")

    @property
    def sources(self) -> list[Path]:
        """The files of the background and of the prototypes."""
        return [source for corpus in (self.background, self.prototypes) if corpus for source in corpus.sources]

    @property
    def lengths(self) -> Sequence[Seconds | None]:
        """The crops, longest first, or `None` for whole rows."""
        return sorted(set(self.crops), reverse=True) or [None]

    def settings(self, corpus: Corpus) -> dict[str, Any]:
        others = {
            name: other and other.name
            for name, other in (("background", self.background), ("prototypes", self.prototypes))
        }
        plain = asdict(replace(self, background=None, prototypes=None))
        return {"corpus": corpus.name} | plain.pop("policy") | plain | others


@dataclass(frozen=True)
class Opening:
    """The labelled rows with their units, how those were formed, and what the audit found."""

    sample: Sample
    grouping: Grouping
    findings: Sequence[Finding]

    @property
    def notes(self) -> list[str]:
        return [self.grouping.caveat] if self.grouping.caveat else []


def open_study(corpus: Corpus, request: Request, systems: Collection[System], *, for_split: bool) -> Opening:
    """Whatever can be refused without hearing any audio is refused first."""
    request.require_running_speech(systems)
    label = corpus.column_name(request.label)
    labels = _one_spelling(corpus.table[label])
    sample = Sample.of(corpus, labels)
    sample = sample.without(sample.unlabelled())
    if request.dialect:
        dialects = _one_spelling(sample.corpus.column(request.dialect)).to_numpy(object)
        sample = replace(sample, labels=sample.labels + np.where(dialects == "", "", DIALECT_SEPARATOR + dialects))
    if len(set(sample.labels)) > MAX_CLASSES:
        raise IsoglossError(f"The column {label} has more than {MAX_CLASSES} values: is it the one with the classes?")
    if request.background:
        sample = _with_background(sample, request.background, label)
    grouping = Grouping.choose(sample.corpus, request.groups, for_split=for_split)
    sample = sample.without(grouping.unplaced(sample.corpus))
    audit = screen(sample.corpus, label, systems, seed=request.seed)
    return Opening(replace(sample, units=grouping.units(sample.corpus, audit.together)), grouping, audit.findings)


def _one_spelling(labels: pd.Series) -> pd.Series:
    """`Dutch` and `dutch` are one class, spelled the commoner way. Short codes such as `H` and `h` stay apart."""
    usual = {label.casefold(): label for label in labels.value_counts(ascending=True).index if len(label) > 2}
    return labels.map(lambda label: usual.get(label.casefold(), label))


def _with_background(sample: Sample, background: Corpus, label: str) -> Sample:
    """Add the background as the class `unknown`, but for any of its rows that are labelled with a real class."""
    if background.has(label):
        background = background.take(~background.column(label).str.casefold().isin({*map(str.casefold, sample.labels)}))
    corpus = sample.corpus
    joined = replace(
        corpus,
        table=pd.concat([corpus.table, background.table.assign(**{label: UNKNOWN})], ignore_index=True).fillna(""),
        segments=[*corpus.segments, *background.segments],
        skipped=pd.concat([corpus.skipped, background.skipped], ignore_index=True).fillna(""),
        sources=(*corpus.sources, *background.sources),
    )
    return Sample.of(joined, pd.Series([*sample.labels, *[UNKNOWN] * len(background)]))
