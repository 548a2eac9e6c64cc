"""The two audits: the cheap one that every study runs, and the full one of `check`."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from isogloss.corpus.audio import Seconds, Span
from isogloss.corpus.corpus import Corpus
from isogloss.features.survey import survey
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.study.audit import confounds, duplicates, files, people
from isogloss.study.audit.findings import SEVERITIES, Audit, Finding
from isogloss.study.audit.profile import HEARD, PROFILE, Profile, profile_rows
from isogloss.systems.protocol import System

MAX_CLASSES = 200
"""With more classes than this, confounds are not looked for: every pair is compared."""

# The speech detector misses many isolated syllables, so shorter rows are not blamed for it.
_SHORTEST_FOR_DETECTOR: Seconds = 1.5


def screen(corpus: Corpus, label: str | None, systems: Collection[System] = (), *, seed: int = 0) -> Audit:
    """Every check that needs no speech detector. The first pass that `systems` need shares its decoding."""
    label = label and corpus.column_name(label)
    if any(system.needs_speech for system in systems):
        survey(corpus.segments, also=[PROFILE])
        features = []
    else:
        features = [feature for system in systems for feature in system.features()]
    profiles, failures = profile_rows(corpus.segments, features)
    return _audit(corpus, label, profiles, failures, {}, seed)


def examine(corpus: Corpus, label: str | None, *, seed: int = 0) -> Audit:
    """Also decode every row to its end, find those with no speech, and test whether the pauses predict the label."""
    label = label and corpus.column_name(label)
    surveyed = survey(corpus.segments, also=[PROFILE])
    profiles, failures = profile_rows(corpus.segments)
    speech: dict[int, tuple[Span, ...]] = {}
    for row in list(profiles):
        found = surveyed[row]
        if isinstance(found, RowError) and not isinstance(found, NoSpeechError):
            failures[row] = found
            del profiles[row]
        elif profiles[row].duration >= _SHORTEST_FOR_DETECTOR:
            speech[row] = () if isinstance(found, RowError) else found
    return _audit(corpus, label, profiles, failures, speech, seed)


def _audit(
    corpus: Corpus,
    label: str | None,
    profiles: Mapping[int, Profile],
    failures: Mapping[int, RowError],
    speech: Mapping[int, tuple[Span, ...]],
    seed: int,
) -> Audit:
    findings = [*files.report_failures(corpus, failures), *files.report_levels(corpus, profiles)]
    sounding = {row: profile for row, profile in profiles.items() if not files.is_silent(profile)}
    wordless = [
        row for row, spans in speech.items() if not spans and (row in sounding or profiles[row].duration > HEARD)
    ]
    findings += files.report_rows(corpus, wordless, "warning", "no-speech", "No speech was found")
    copies = duplicates.find_duplicates(sounding, seed)
    findings += duplicates.report_duplicates(corpus, copies, label)
    findings += people.report_speakers(corpus)
    speakers, namesakes = None, []
    if corpus.has("speaker"):
        speakers = corpus.column("speaker").copy()
        namesakes = people.spelling_groups(speakers, people.speaker_key)
        findings += people.report_spellings(speakers, namesakes, "speaker", "their rows stay in one fold")
        for rows in namesakes:
            speakers.iloc[rows] = speakers.iloc[rows[0]]
    if label:
        usable = np.isin(np.arange(len(corpus)), list(sounding))
        findings += people.report_labels(corpus, label, speakers, usable)
        spoken = {row: spans for row, spans in speech.items() if spans}
        findings += _find_confounds(corpus, label, speakers, sounding, spoken)
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return Audit(corpus, tuple(findings), [*copies, *namesakes])


def _find_confounds(
    corpus: Corpus,
    label: str,
    speakers: pd.Series | None,
    profiles: Mapping[int, Profile],
    speech: Mapping[int, tuple[Span, ...]],
) -> list[Finding]:
    labels = corpus.column(label).iloc[list(profiles)]
    labels = labels[labels != ""]
    if labels.nunique() > MAX_CLASSES:
        return [Finding("note", "confound", f"With more than {MAX_CLASSES} classes, confounds are not looked for.")]
    if labels.nunique() < 2:
        return []
    design = confounds.Design(label, labels, None if speakers is None else speakers[labels.index])
    return [
        *confounds.report_recording(design, profiles),
        *confounds.report_pauses(design, profiles, speech),
        *confounds.report_columns(design, corpus.table),
    ]
