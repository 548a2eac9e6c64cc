"""Many tokens' contours at one length, each placed within its speaker's range."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from isogloss.features.contour import Contour, Voice
from isogloss.features.excerpt import Excerpt
from isogloss.features.speaker_pitch import speaker_groups, token_contours

SAMPLES = 100
MIN_TOKENS = 8
"""With fewer tokens than this, a speaker's range is unknown."""

ALONE = -1
TYPICAL_SPREAD = 3.0

_NARROWEST_SPREAD = 1.0


@dataclass(frozen=True, eq=False)
class ContourSet:
    """One row a token. `pitch`, `intensity` and `unvoiced` have `SAMPLES` columns, and the rest are vectors.

    The units are those of `Contour`; `unvoiced` is 1 in creak and gaps. `speaker` numbers the speakers whose range is
    known, and is `ALONE` for the other tokens. `middle` and `spread` give that range in semitones, and `pace` the
    speaker's median duration. A token that is alone has its own middle and pace.
    """

    pitch: np.ndarray
    intensity: np.ndarray
    unvoiced: np.ndarray
    duration: np.ndarray
    lead: np.ndarray
    tail: np.ndarray
    clarity: np.ndarray
    speaker: np.ndarray
    middle: np.ndarray
    spread: np.ndarray
    pace: np.ndarray

    @classmethod
    def of(cls, excerpts: Sequence[Excerpt]) -> "ContourSet":
        return cls.gather(token_contours(excerpts), speaker_groups(excerpts))

    @classmethod
    def gather(cls, contours: Sequence[Contour], speakers: Sequence[Sequence[int]]) -> "ContourSet":
        """Resample contours, given the positions of each speaker's."""
        pitch = _resampled([contour.pitch for contour in contours])
        intensity = _resampled([contour.intensity for contour in contours])
        unvoiced = _resampled([contour.voice >= Voice.CREAK.value for contour in contours])
        measures = np.reshape([(each.duration, each.lead, each.tail, each.clarity) for each in contours], (-1, 4))
        duration, lead, tail, clarity = measures.T
        speaker = np.full(len(contours), ALONE)
        middle, spread, pace = np.zeros((3, len(contours)))
        for number, rows in enumerate(map(list, speakers)):
            if len(rows) >= MIN_TOKENS:
                # The ends of a range, unlike its mean, hardly move with how often each tone was said.
                low, high = np.percentile(pitch[rows][intensity[rows] > -20], [10, 90])
                speaker[rows], middle[rows], pace[rows] = number, (low + high) / 2, np.median(duration[rows])
                spread[rows] = max((high - low) / 3, _NARROWEST_SPREAD)
        pooled = cls(pitch, intensity, unvoiced, duration, lead, tail, clarity, speaker, middle, spread, pace)
        return pooled.alone(speaker == ALONE)

    def __len__(self) -> int:
        return len(self.pitch)

    def take(self, rows: np.ndarray) -> "ContourSet":
        return ContourSet(*(getattr(self, field.name)[rows] for field in fields(self)))

    def alone(self, which: np.ndarray | bool = True) -> "ContourSet":
        """These contours with the speakers of some, or all, forgotten."""
        return replace(
            self,
            speaker=np.where(which, ALONE, self.speaker),
            middle=np.where(which, np.average(self.pitch, axis=1, weights=self.salience), self.middle),
            spread=np.where(which, TYPICAL_SPREAD, self.spread),
            pace=np.where(which, self.duration, self.pace),
        )

    def speakers(self) -> list[np.ndarray]:
        """The rows of each speaker whose range is known."""
        return [np.flatnonzero(self.speaker == number) for number in np.unique(self.speaker[self.speaker != ALONE])]

    @property
    def relative(self) -> np.ndarray:
        """Pitch in semitones above the middle of the range."""
        return self.pitch - self.middle[:, None]

    @property
    def salience(self) -> np.ndarray:
        """How much each sample counts: loud ones more than weak, and measured more than interpolated."""
        return 10 ** (np.maximum(self.intensity, -60) / 45) * (1 - 0.7 * self.unvoiced)


def sample_at(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Interpolate each row of `values` at that row's `positions`, which run from 0 to 1."""
    exact = positions * (values.shape[1] - 1)
    below = np.minimum(exact.astype(int), values.shape[1] - 2)
    left, right = np.take_along_axis(values, below, 1), np.take_along_axis(values, below + 1, 1)
    return (left + (right - left) * (exact - below)).astype(np.float32)


def _resampled(tracks: Sequence[np.ndarray]) -> np.ndarray:
    steps = np.linspace(0, 1, SAMPLES)
    rows = [np.interp(steps * (len(track) - 1), np.arange(len(track)), track) for track in tracks]
    return np.array(rows, np.float32).reshape(-1, SAMPLES)
