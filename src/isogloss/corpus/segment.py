"""A stretch of a recording, described but not loaded."""

from dataclasses import dataclass, replace
from pathlib import Path

from isogloss.corpus.audio import Seconds


@dataclass(frozen=True)
class Segment:
    """One row of a corpus.

    `path` is where the recording is, and `name` is how the user wrote it, for outputs. `end` is `None` for the end of
    the recording. Channels count from 1, as in Praat; `None` is their mix. `fault` says why an input could not be
    listed properly; loading such a segment fails with that reason.
    """

    path: Path
    name: str
    start: Seconds = 0.0
    end: Seconds | None = None
    channel: int | None = None
    speaker: str | None = None
    text: str | None = None
    fault: str | None = None

    def part(self, start: Seconds, end: Seconds) -> "Segment":
        """A part of this segment, with times counted from its start."""
        stop = self.start + end
        return replace(self, start=self.start + start, end=stop if self.end is None else min(stop, self.end))
