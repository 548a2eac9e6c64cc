"""The result of an audit, as plain records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
import pandas as pd

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.segment import Segment

Severity = Literal["error", "warning", "note"]
"""An `error` is a row that cannot be used, a `warning` threatens the results, and a `note` is worth knowing."""

SEVERITIES: tuple[Severity, ...] = get_args(Severity)


@dataclass(frozen=True)
class Finding:
    """`check` is a fixed name, such as `duplicate` or `confound`. `rows` are positions in the corpus."""

    severity: Severity
    check: str
    sentence: str
    rows: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Audit:
    """Findings, the gravest first. Each list in `together` holds rows that no split may separate."""

    corpus: Corpus = field(repr=False)
    findings: tuple[Finding, ...]
    together: Sequence[Sequence[int]] = field(repr=False)

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def summary(self) -> str:
        counts = [counted(self.count(severity), severity) for severity in SEVERITIES if self.count(severity)]
        return f"Checked {counted(len(self.corpus), 'row')}: {', '.join(counts) or 'found nothing wrong'}."

    @property
    def table(self) -> pd.DataFrame:
        """A row for each finding and each of its rows, and for each row that was skipped in reading."""
        places = ["path", "start", "end", "speaker"]
        cells = self.corpus.table.reindex(columns=places, fill_value="").to_numpy()
        rows = [
            (finding.severity, finding.check, *place, finding.sentence)
            for finding in self.findings
            for place in (cells[list(finding.rows)] if finding.rows else [[""] * len(places)])
        ]
        skipped = self.corpus.skipped.reindex(columns=[*places, "reason"], fill_value="").to_numpy()
        rows += [("note", "skipped", *row) for row in skipped]
        return pd.DataFrame(rows, columns=["severity", "check", *places, "finding"], dtype=str)


def components(count: int, links: Sequence[tuple[int, int]]) -> np.ndarray:
    """For each of `count` things, the number of the group that links join it to."""
    if not links:
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links)), tuple(np.array(links).T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def counted(count: int, noun: str) -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def some(texts: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    """The first few of a list, and how many are left."""
    return separator.join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def describe(segment: Segment) -> str:
    """A row as its user would look it up."""
    return segment.name + (f" at {segment.start:g} s" if segment.start else "")
