"""What every model here learns from: cepstra, and the aligner's phones on the same frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.cepstra import HOP, mfcc, with_deltas
from isogloss.features.excerpt import Excerpt
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.features.store import Feature, extract
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment, TimedWord
from isogloss.phonetics.articulation.featureset import MAX_UNITS_A_PHONE, SILENCE
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError

_CEPSTRA = 14
DIMENSIONS = 3 * _CEPSTRA - 2
_LEAST_DEVIATION = 1e-3
_DITHER = 1e-4


def articulation_frames(audio: Audio) -> Arrays:
    """14 cepstra with the slopes and curvatures of the first 13, each standardised over the row."""
    if audio.duration < MAX_UNITS_A_PHONE * HOP:
        raise RowError("it is too short to hold a phone")
    samples = normalise_level(audio.resampled(SPEECH_RATE)).samples
    # Digital silence would otherwise lie far from all else, and stretch the scale.
    dithered = samples + _DITHER * (np.random.default_rng(0).random(len(samples), np.float32) - 0.5)
    frames = with_deltas(mfcc(Audio(dithered, SPEECH_RATE), count=_CEPSTRA, bands=26, high=7600, window=0.02))
    frames = np.delete(frames, [2 * _CEPSTRA - 1, 3 * _CEPSTRA - 1], axis=1)
    return {"frames": (frames - frames.mean(axis=0)) / np.maximum(frames.std(axis=0), _LEAST_DEVIATION)}


FRAMES = Feature(articulation_frames, scope="row")


@dataclass(frozen=True, eq=False)
class Transcription:
    """Phones and pauses that cover a row's frames: phone p runs from `edges[p]` to `edges[p + 1]`.

    `words` pairs each word with the position of its first phone.
    """

    phones: tuple[str, ...]
    edges: np.ndarray
    words: tuple[tuple[int, TimedWord], ...] = ()

    @classmethod
    def of(cls, alignment: Alignment, frames: int) -> "Transcription":
        """Every phone gets at least as many frames as it can have units; a shorter gap is no pause."""
        if alignment.suspect or not alignment.words:
            raise RowError("its transcript does not fit the recording: see what isogloss align makes of it")
        tokens, words, heard_until = [], [], 0
        for word in alignment.words:
            if round(word.start / HOP) - heard_until >= MAX_UNITS_A_PHONE:
                tokens.append((SILENCE, heard_until))
            words.append((len(tokens), word))
            tokens += [(phone.label, round(phone.start / HOP)) for phone in word.phones]
            heard_until = round(word.end / HOP)
        if frames - heard_until >= MAX_UNITS_A_PHONE:
            tokens.append((SILENCE, heard_until))
        phones, starts = zip(*tokens, strict=True)
        needed = MAX_UNITS_A_PHONE * np.arange(len(tokens) + 1)
        if frames < needed[-1]:
            raise RowError("it is too short for its transcript")
        spare = np.maximum.accumulate(np.r_[0, starts[1:], frames] - needed)
        return cls(phones, np.minimum(spare, frames - needed[-1]) + needed, tuple(words))

    @property
    def spoken(self) -> list[str]:
        return [phone for phone in self.phones if phone != SILENCE]

    @property
    def word_texts(self) -> list[str]:
        """The word that each phone is in."""
        texts = [""] * len(self.phones)
        for first, word in self.words:
            texts[first : first + len(word.phones)] = [word.text] * len(word.phones)
        return texts


@dataclass(frozen=True)
class Speech:
    """Rows of frames, which may load lazily, and their transcriptions."""

    frames: Sequence[np.ndarray]
    transcriptions: Sequence[Transcription]

    def __len__(self) -> int:
        return len(self.transcriptions)

    def __getitem__(self, rows: slice) -> "Speech":
        return Speech(self.frames[rows], self.transcriptions[rows])

    @property
    def frame_count(self) -> int:
        return sum(int(transcription.edges[-1]) for transcription in self.transcriptions)

    @classmethod
    def aligned(cls, rows: Sequence[Segment], aligner: Aligner) -> "tuple[Speech, list[int], dict[int, RowError]]":
        """The rows whose transcripts fit, their positions, and the reason for each of the others."""
        failures = extract(([FRAMES], Excerpt(row)) for row in rows)
        transcriptions = {}
        for index, alignment in enumerate(aligner.align_all(rows)):
            try:
                if isinstance(alignment, RowError):
                    raise alignment
                if index not in failures:
                    transcriptions[index] = Transcription.of(alignment, len(FRAMES.of(Excerpt(rows[index]))["frames"]))
            except RowError as error:
                failures[index] = error
        frames = FRAMES.over([Excerpt(rows[index]) for index in transcriptions], "frames")
        return cls(frames, list(transcriptions.values())), list(transcriptions), failures
