"""Words and phones with their times, in seconds from the start of the segment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from isogloss.corpus.audio import Seconds
from isogloss.phonetics.pronunciation import Pronunciation

SUSPECT_BELOW = 0.5


@dataclass(frozen=True)
class TimedPhone:
    """A phone in IPA."""

    label: str
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class TimedWord:
    """A word as it was typed, with the pronunciation that fitted best and a confidence between 0 and 1."""

    text: str
    start: Seconds
    end: Seconds
    confidence: float
    pronunciation: Pronunciation
    phones: tuple[TimedPhone, ...]


@dataclass(frozen=True)
class Alignment:
    """A transcript's words in order. Pauses, and speech that the transcript lacks, are the gaps between them.

    In a long recording, a passage of the transcript may be nowhere to be heard. `missing` holds each such word under
    its position in the transcript, from 0.
    """

    words: tuple[TimedWord, ...]
    confidence: float
    missing: Mapping[int, str] = field(default_factory=dict)

    @property
    def phones(self) -> tuple[TimedPhone, ...]:
        return tuple(phone for word in self.words for phone in word.phones)

    @property
    def suspect(self) -> bool:
        """Whether the transcript fits so badly that it may be the wrong one."""
        return self.confidence < SUSPECT_BELOW
