"""Identifying speech as it arrives."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from isogloss.corpus.audio import Audio, Hertz, Seconds, Span, to_samples
from isogloss.corpus.recording import RATES
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.speech import detect_speech
from isogloss.runtime.errors import IsoglossError, NoSpeechError, RowError
from isogloss.study.answer import Answer
from isogloss.study.model import Model
from isogloss.study.policy import UNKNOWN
from isogloss.study.scoring import RawScores, score_windows, window_of

_LEAST_SPEECH: Seconds = 0.9
_LEAD_IN: Seconds = 0.5
_LONGEST_WAIT_IN_WINDOWS = 3


@dataclass(frozen=True)
class Update(Answer):
    """The answer so far. `final` says that the confidence has been reached, or that the audio has ended."""

    final: bool = False


class Stream:
    """Takes chunks of one channel's samples, of any size, and answers once for each second of them.

    Only the window that is still growing is kept and heard again, so neither memory nor the work for a second
    grows with the call.
    """

    def __init__(self, model: Model, rate: Hertz, *, confidence: float = 0.95) -> None:
        if rate not in RATES:
            raise IsoglossError(f"The sample rate must be given in hertz, such as 8000, not {rate}.")
        self._model, self._rate = model, rate
        self._threshold = model.stopping.threshold(confidence)
        self._window = window_of(model.systems.values())
        self._unheard = self._open = np.zeros(0, np.float32)
        self._closed: list[RawScores] = []
        self._open_speech: tuple[Span, ...] = ()
        self._open_scores: list[RawScores] = []
        self._elapsed: Seconds = 0.0
        self.answer = Update("-", None, 0.0, 0.0, label=None)

    def feed(self, samples: np.ndarray) -> list[Update]:
        """Add floats with full scale at 1, or 16-bit integers. Returns the new updates; none follows a final one."""
        chunk = np.asarray(samples)
        if chunk.ndim != 1 or (chunk.dtype != np.int16 and chunk.dtype.kind != "f") or not np.isfinite(chunk).all():
            raise IsoglossError("A chunk must be one channel of samples: finite floats, or 16-bit integers.")
        if self.answer.final:
            return []
        chunk = chunk.astype(np.float32) / np.float32(2**15 if chunk.dtype == np.int16 else 1)
        self._unheard = np.concatenate([self._unheard, chunk])
        updates = []
        while len(self._unheard) >= self._rate and not self.answer.final:
            updates.append(self._hear(self._rate))
        return updates

    def finish(self) -> Update:
        """The final answer, when the audio has ended."""
        if not self.answer.final:
            self.answer = replace(self._hear(len(self._unheard)), final=True)
        return self.answer

    def _hear(self, count: int) -> Update:
        self._open = np.concatenate([self._open, self._unheard[:count]])
        self._unheard = self._unheard[count:]
        self._elapsed += count / self._rate
        segment = Segment(Path("-"), "-", 0.0, round(self._elapsed, 3))
        heard = self._score(segment)
        answer = Answer.of_scores(segment, self._model, heard) if heard else Answer.of_failure(segment, NoSpeechError())
        sure = (answer.probability or 0) >= self._threshold and answer.label != UNKNOWN
        self.answer = Update(**asdict(answer), final=sure and answer.speech_seconds >= _LEAST_SPEECH)
        return self.answer

    def _score(self, segment: Segment) -> RawScores | None:
        """All the speech so far, as one row."""
        audio = Audio(self._open, self._rate)
        excerpt = Excerpt(segment, detect_speech(audio), audio=audio)
        if excerpt.speech != self._open_speech:
            self._open_speech, self._open_scores = excerpt.speech, []
            with suppress(RowError):
                self._open_scores = [score_windows(self._model.systems.values(), [excerpt])] if excerpt.speech else []
        parts = self._closed + self._open_scores
        raw = RawScores.join(parts).as_one_row() if parts else None
        if not excerpt.speech:
            self._open = self._open[-to_samples(_LEAD_IN, self._rate) :]
        elif excerpt.speech_duration > self._window - 0.5 or audio.duration > _LONGEST_WAIT_IN_WINDOWS * self._window:
            self._closed = [raw] if raw else []
            self._open, self._open_speech, self._open_scores = self._open[:0], (), []
        return raw
