"""Findings about speakers and classes, from the table alone."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterator

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.tables import listed
from isogloss.corpus.text import fold
from isogloss.study.audit.files import report_rows
from isogloss.study.audit.findings import Finding, counted, some

_FEW_SPEAKERS, _ENOUGH_SPEAKERS = 3, 5


def speaker_key(name: str) -> tuple[object, ...]:
    """What is left of a name without its case, accents, punctuation, leading zeros and the order of its words."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    parts = re.findall(r"\d+|[^\d\s.,_'’#/-]+", plain)
    if len(parts) > 1 and all(len(part) > 2 and part.isalpha() for part in parts):
        return ("".join(sorted(parts)),)
    joined = re.sub(r"(?<=\D) (?=\D)", "", " ".join(parts))
    return tuple(part.lstrip("0") if part.isdecimal() else part for part in joined.split()) or (name,)


def _label_key(label: str) -> str:
    """Less is ignored than in a name, since accents and signs tell tones apart: case, spacing, and `.0` or `.`."""
    return re.sub(r"\.0*$", "", fold(label))


def spelling_groups(values: pd.Series, key: Callable[[str], Hashable]) -> list[list[int]]:
    """The rows of each value that occurs under several spellings."""
    spellings: dict[Hashable, list[np.ndarray]] = {}
    for value, rows in values.groupby(values).indices.items():
        if value:
            spellings.setdefault(key(value), []).append(rows)
    return [sorted(np.concatenate(found).tolist()) for found in spellings.values() if len(found) > 1]


def report_spellings(values: pd.Series, groups: list[list[int]], noun: str, outcome: str) -> Iterator[Finding]:
    if groups:
        names = some([" and ".join(f"'{name}'" for name in values.iloc[rows].unique()) for rows in groups], 5, "; ")
        sentence = f"One {noun} seems to have two spellings ({names}): {outcome}."
        yield Finding("warning", "spelling", sentence, tuple(row for rows in groups for row in rows))


def speakers_cross_labels(speakers: pd.Series, labels: pd.Series) -> bool:
    """Whether several labels a speaker are the design, as with tones, and no mistake.

    A speaker with one row can have only one, so where enough others show the design, those alone are counted.
    """
    counts = labels.groupby(speakers).agg(["size", "nunique"])
    repeated = counts[counts["size"] > 1]
    return bool(((repeated if len(repeated) >= _ENOUGH_SPEAKERS else counts)["nunique"] > 1).mean() > 0.5)


def report_speakers(corpus: Corpus) -> Iterator[Finding]:
    """Whether the rows have the speakers that a split needs."""
    if not corpus.has("speaker"):
        advice = "add a column 'speaker', or train with --group path if each file is a different person"
        yield Finding("warning", "no-speaker", f"The corpus names no speakers, so no split is safe: {advice}.")
        return
    unnamed = np.flatnonzero(corpus.column("speaker") == "").tolist()
    yield from report_rows(corpus, unnamed, "warning", "no-speaker", "The speaker is missing")


def report_labels(corpus: Corpus, label: str, speakers: pd.Series | None, usable: np.ndarray) -> Iterator[Finding]:
    """Missing, misspelt and conflicting labels, and classes with too few speakers among the `usable` rows."""
    labels = corpus.column(label)
    yield from report_rows(
        corpus, np.flatnonzero(labels == "").tolist(), "warning", "no-label", f"The {label} is missing"
    )
    consequence = "they are separate classes, unless they are words that differ in letter case alone"
    yield from report_spellings(labels, spelling_groups(labels, _label_key), label, consequence)
    if labels[labels != ""].nunique() < 2:
        yield Finding("warning", "small-class", f"There is nothing to tell apart: {label} has fewer than two values.")
    elif speakers is not None:
        known = (labels != "") & (speakers != "")
        yield from _report_conflicts(speakers[known], labels[known], label)
        yield from _report_small_classes(speakers[known & usable], labels[known & usable], label)


def _report_conflicts(speakers: pd.Series, labels: pd.Series, label: str) -> Iterator[Finding]:
    torn = labels.groupby(speakers).transform("nunique") > 1
    if torn.any() and not speakers_cross_labels(speakers, labels):
        names = [f"'{speaker}' has {listed(own.unique())}" for speaker, own in labels[torn].groupby(speakers[torn])]
        sentence = (
            f"The {label} conflicts for {counted(len(names), 'speaker')} ({some(names, 5, '; ')}): "
            "check whether a label is wrong or two people share a name."
        )
        yield Finding("warning", "conflict", sentence, tuple(labels.index[torn]))


def _report_small_classes(speakers: pd.Series, labels: pd.Series, label: str) -> Iterator[Finding]:
    if speakers.nunique() == 1:
        sentence = "There is only one speaker, so no result will say anything about other voices."
        yield Finding("warning", "small-class", sentence)
        return
    counts = speakers.groupby(labels).nunique().sort_values(kind="stable")
    if len(small := counts[counts < _ENOUGH_SPEAKERS]):
        names = some([f"'{name}' has {count}" for name, count in small.items()], 8)
        outcome = "a class with one cannot be validated" if small.min() == 1 else "their figures will be very uncertain"
        sentence = f"Too few speakers for some values of {label} ({names}): {outcome}."
        yield Finding("warning" if small.min() < _FEW_SPEAKERS else "note", "small-class", sentence)
