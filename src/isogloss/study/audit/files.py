"""Findings about single rows: unreadable, empty, silent and clipped."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.turns import OVERLAP_REASON
from isogloss.runtime.errors import RowError
from isogloss.study.audit.findings import Finding, Severity, counted, describe, some
from isogloss.study.audit.profile import HEARD, Profile

_SILENT_PEAK_DB = -85
_CLIPPED_SHARE = 0.002


def is_silent(profile: Profile) -> bool:
    """Whether nothing rises above the last bit or two of 16-bit audio."""
    return profile.peak < _SILENT_PEAK_DB


def report_failures(corpus: Corpus, failures: Mapping[int, RowError]) -> Iterator[Finding]:
    """A finding for each cause of failure, in reading the corpus or in decoding its rows."""
    by_cause = defaultdict(list)
    for row, error in sorted(failures.items()):
        by_cause[_cause(str(error))].append(row)
    for rows in by_cause.values():
        names = [describe(corpus.segments[row]) for row in rows]
        yield Finding("error", "unreadable", _failure(names, str(failures[rows[0]])), tuple(rows))
    skipped = corpus.skipped
    for _, rows in skipped.groupby(skipped["reason"].map(_cause), sort=False):
        reason = rows["reason"].iloc[0]
        if reason == OVERLAP_REASON:
            yield Finding("note", "skipped", f"Overlapping speech is left out, in {counted(len(rows), 'place')}.")
        else:
            yield Finding("error", "skipped", _failure([path or "a row" for path in rows["path"]], reason))


def _cause(reason: str) -> str:
    return re.sub(r"'.*'|\S*\d\S*", "", reason)


def _failure(names: Sequence[str], reason: str) -> str:
    others = f" The same goes for {some(names[1:])}." if len(names) > 1 else ""
    return f"{names[0]}: {reason.rstrip('.')}.{others}"


def report_levels(corpus: Corpus, profiles: Mapping[int, Profile]) -> Iterator[Finding]:
    """The rows that are silent, and those that are clipped."""
    silent = [row for row, profile in profiles.items() if is_silent(profile) and profile.duration <= HEARD]
    clipped = [row for row, profile in profiles.items() if profile.clipped > _CLIPPED_SHARE and not is_silent(profile)]
    clipped.sort(key=lambda row: -profiles[row].clipped)
    yield from report_rows(corpus, silent, "warning", "silent", "The audio is silent")
    yield from report_rows(corpus, clipped, "warning", "clipped", f"Over {_CLIPPED_SHARE:.1%} of samples are clipped")


def report_rows(corpus: Corpus, rows: Sequence[int], severity: Severity, check: str, what: str) -> Iterator[Finding]:
    """One finding for all the rows that share a fault, if there are any."""
    if len(rows):
        names = some([describe(corpus.segments[row]) for row in rows])
        yield Finding(severity, check, f"{what} in {counted(len(rows), 'row')}: {names}.", tuple(map(int, rows)))
