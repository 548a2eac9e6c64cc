"""From rows of a corpus to systems' raw scores: what is heard of each row, and how its windows combine."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import extract
from isogloss.features.survey import survey
from isogloss.runtime.errors import NoSpeechError, RowError
from isogloss.systems.protocol import Doubts, System


@dataclass(frozen=True)
class RawScores:
    """Uncalibrated scores, rows × systems × classes, and each row's seconds of speech.

    `familiarity` is rows × classes, and `None` if no system offers it.
    """

    scores: np.ndarray
    durations: np.ndarray
    familiarity: np.ndarray | None

    def take(self, rows: np.ndarray) -> "RawScores":
        familiarity = None if self.familiarity is None else self.familiarity[rows]
        return RawScores(self.scores[rows], self.durations[rows], familiarity)

    def of_system(self, index: int) -> "RawScores":
        return RawScores(self.scores[:, [index]], self.durations, None)

    def pooled(self, rows: np.ndarray) -> "RawScores":
        """Means weighted by duration. `rows` counts up from 0 and says to which row each window belongs."""
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        weights = np.maximum(self.durations, 1e-6)
        shares = weights / np.add.reduceat(weights, starts)[rows]
        return RawScores(
            np.add.reduceat(self.scores * shares[:, None, None], starts),
            np.add.reduceat(self.durations, starts),
            None if self.familiarity is None else np.add.reduceat(self.familiarity * shares[:, None], starts),
        )

    def as_one_row(self) -> "RawScores":
        return self.pooled(np.zeros(len(self.durations), int))

    @classmethod
    def join(cls, parts: Sequence["RawScores"]) -> "RawScores":
        familiarities = [part.familiarity for part in parts if part.familiarity is not None]
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.durations for part in parts]),
            np.concatenate(familiarities) if familiarities else None,
        )


def window_of(systems: Collection[System]) -> Seconds:
    return max(system.window for system in systems)


def needs_speech(systems: Collection[System]) -> bool:
    """Whether a row in which the detector finds nothing is left out."""
    return all(system.needs_speech for system in systems)


def cut_windows(rows: Sequence[Excerpt], length: Seconds) -> tuple[list[Excerpt], np.ndarray]:
    """All the rows' windows, and the row of each."""
    windows = [row.windows(length) for row in rows]
    return [window for row in windows for window in row], np.repeat(np.arange(len(rows)), list(map(len, windows)))


def find_excerpts(systems: Collection[System], segments: Sequence[Segment]) -> list[Excerpt | RowError]:
    """All that the systems hear of each segment, or the reason for nothing."""
    if not any(system.needs_speech for system in systems):
        return [Excerpt(segment) for segment in segments]
    found: list[Excerpt | RowError] = []
    for segment, speech in zip(segments, survey(segments), strict=True):
        if isinstance(speech, NoSpeechError) and not needs_speech(systems):
            speech = ()
        found.append(speech if isinstance(speech, RowError) else Excerpt(segment, speech))
    return found


def compute_features(systems: Collection[System], rows: Sequence[Excerpt]) -> dict[int, RowError]:
    """Fill the cache for all the rows' windows, and return the reason for each row that failed."""
    features = [feature for system in systems for feature in system.features()]
    windows, row_of = cut_windows(rows, window_of(systems))
    failures = extract((features, window) for window in windows)
    return {int(row_of[position]): error for position, error in failures.items()}


def hear_rows(systems: Collection[System], segments: Sequence[Segment]) -> list[Excerpt | RowError]:
    """`find_excerpts`, with the systems' features of each now in the cache."""
    found = find_excerpts(systems, segments)
    heard = {row: excerpt for row, excerpt in enumerate(found) if isinstance(excerpt, Excerpt)}
    rows = list(heard)
    for position, error in compute_features(systems, list(heard.values())).items():
        found[rows[position]] = error
    return found


def score_windows(systems: Collection[System], windows: Sequence[Excerpt]) -> RawScores:
    doubts = [system.familiarity(windows) for system in systems if isinstance(system, Doubts)]
    return RawScores(
        np.stack([system.score(windows) for system in systems], axis=1, dtype=float),
        np.array([window.speech_duration for window in windows], float),
        np.mean(doubts, axis=0, dtype=float) if doubts else None,
    )


def score_rows(systems: Collection[System], rows: Sequence[Excerpt]) -> RawScores:
    windows, row_of = cut_windows(rows, window_of(systems))
    return score_windows(systems, windows).pooled(row_of)
