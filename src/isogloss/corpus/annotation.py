"""Tiers of labelled times, as TextGrid and ELAN files hold them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from isogloss.corpus.audio import Seconds

ANNOTATION_SUFFIXES = (".eaf", ".textgrid")


class Interval(NamedTuple):
    """A label and its times. A point ends where it starts."""

    start: Seconds
    end: Seconds
    text: str


@dataclass(frozen=True)
class Tier:
    """Intervals in order of time. Only ELAN has a `participant`, and a `parent` tier that this one describes."""

    name: str
    intervals: tuple[Interval, ...]
    is_points: bool = False
    participant: str | None = None
    parent: str | None = None


@dataclass(frozen=True)
class Annotation:
    """Tiers, whose names may repeat, from `start` to `end`. `media` names the recordings that an ELAN file links."""

    tiers: tuple[Tier, ...]
    end: Seconds
    start: Seconds = 0.0
    media: tuple[str, ...] = ()


def annotation_beside(recording: Path) -> Path | None:
    """The ELAN file or TextGrid that bears a recording's name."""
    spellings = (".eaf", ".EAF", ".TextGrid", ".textgrid", ".Textgrid", ".textGrid", ".TEXTGRID")
    return next(filter(Path.is_file, (recording.parent / (recording.stem + suffix) for suffix in spellings)), None)
