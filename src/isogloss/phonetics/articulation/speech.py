"""What every model here learns from: cepstra, and the aligner's phones on the same frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.cepstra import HOP, cepstra, warped_log_mel
from isogloss.features.channel import standardise
from isogloss.features.excerpt import Excerpt
from isogloss.features.front_end import WARPS
from isogloss.features.level import SPEECH_RATE, normalise_level
from isogloss.features.store import Feature, extract
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment, TimedWord
from isogloss.phonetics.articulation.featureset import MAX_UNITS_A_PHONE, SILENCE
from isogloss.runtime.cache import Arrays
from isogloss.runtime.errors import RowError

_CEPSTRA = 14
_DITHER = 1e-4
_LOUD_SHARE, _LEAST_LOUD_FRAMES = 0.3, 30


def articulation_cepstra(audio: Audio) -> Arrays:
    """Warps × frames × 14 cepstra, each standardised over the row's speech."""
    if audio.duration < MAX_UNITS_A_PHONE * HOP:
        raise RowError("it is too short to hold a phone")
    samples = normalise_level(audio.resampled(SPEECH_RATE)).samples
    # Digital silence would otherwise lie far from all else, and stretch the scale.
    dithered = Audio(samples + _DITHER * (np.random.default_rng(0).random(len(samples), np.float32) - 0.5), SPEECH_RATE)
    energies = warped_log_mel(dithered, WARPS, bands=26, low=20, high=7600, window=0.02)
    raw = np.array([cepstra(warped, _CEPSTRA) for warped in energies])
    loud = is_loud(raw)
    return {"cepstra": np.array([standardise(warped, loud) for warped in raw], np.float16)}


CEPSTRA = Feature(articulation_cepstra, scope="row", revision=2)


def level_of(cepstra: np.ndarray) -> np.ndarray:
    """Each frame's C0, which a warp hardly changes."""
    return cepstra[len(cepstra) // 2, :, 0].astype(np.float32)


def is_loud(cepstra: np.ndarray) -> np.ndarray:
    """The frames that stand out from the row's pauses, so that its statistics do not depend on how long those are."""
    level = level_of(cepstra)
    ranked = np.sort(level)
    quiet, loud = ranked[[len(level) // 20, -1 - len(level) // 20]]
    return np.asarray(level >= min(quiet + _LOUD_SHARE * (loud - quiet), ranked[-_LEAST_LOUD_FRAMES:][0]))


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
    """Rows of cepstra, which may load lazily, and their transcriptions."""

    cepstra: Sequence[np.ndarray]
    transcriptions: Sequence[Transcription]

    def __len__(self) -> int:
        return len(self.transcriptions)

    def __getitem__(self, rows: slice) -> "Speech":
        return Speech(self.cepstra[rows], self.transcriptions[rows])

    @property
    def frame_count(self) -> int:
        return sum(int(transcription.edges[-1]) for transcription in self.transcriptions)

    @property
    def phones(self) -> list[str]:
        return sorted({phone for transcription in self.transcriptions for phone in transcription.phones})

    @classmethod
    def aligned(cls, rows: Sequence[Segment], aligner: Aligner) -> "tuple[Speech, list[int], dict[int, RowError]]":
        """The rows whose transcripts fit, their positions, and the reason for each of the others."""
        failures = extract(([CEPSTRA], Excerpt(row)) for row in rows)
        transcriptions = {}
        for index, alignment in enumerate(aligner.align_all(rows)):
            try:
                if isinstance(alignment, RowError):
                    raise alignment
                if index not in failures:
                    frames = CEPSTRA.of(Excerpt(rows[index]))["cepstra"].shape[1]
                    transcriptions[index] = Transcription.of(alignment, frames)
            except RowError as error:
                failures[index] = error
        heard = CEPSTRA.over([Excerpt(rows[index]) for index in transcriptions], "cepstra")
        return cls(heard, list(transcriptions.values())), list(transcriptions), failures
