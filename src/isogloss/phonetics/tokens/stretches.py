"""Labelled stretches of a row, and where each stands in its utterance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from isogloss.corpus.audio import Seconds

PHRASE_PAUSE: Seconds = 0.5


@dataclass(frozen=True)
class Stretch:
    """A word or another label, with times from the start of the recording.

    `confidence` is the aligner's, `word` is the word under a label that is not one, and `speaker` is the tier's.
    `doubt` is a reason not to trust the times.
    """

    label: str
    start: Seconds | None
    end: Seconds | None
    confidence: float | None = None
    word: str = ""
    speaker: str = ""
    doubt: str = ""


def with_positions(stretches: Sequence[Stretch]) -> Iterator[tuple[Stretch, dict[str, str]]]:
    """Each stretch with its `position`, from 1, and `place`. A long pause or another speaker starts a new utterance."""
    starts = [index for index, pair in enumerate(pairwise(stretches), 1) if _parted(*pair)]
    for first, stop in pairwise([0, *starts, len(stretches)]):
        for index in range(first, stop):
            is_first, is_last = index == first, index == stop - 1
            place = ("only" if is_last else "initial") if is_first else ("final" if is_last else "medial")
            yield stretches[index], {"position": str(index - first + 1), "place": place}


def _parted(one: Stretch, other: Stretch) -> bool:
    return one.speaker != other.speaker or (
        one.end is not None and other.start is not None and other.start - one.end >= PHRASE_PAUSE
    )
