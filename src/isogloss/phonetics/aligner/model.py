"""The aligner: transcripts and audio in, timed words and phones out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.engines.hmm import NoPathError
from isogloss.features.cepstra import HOP
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.aligner.adaptation import adapt
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.aligner.pieces import Piece, cut_into_pieces
from isogloss.phonetics.aligner.placing import place
from isogloss.phonetics.alignment import Alignment, TimedPhone, TimedWord
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.inventory import STATES
from isogloss.phonetics.recogniser.rows import prepare_spectra, row_spectra
from isogloss.phonetics.recogniser.spectra import SPECTRA, spectra_of
from isogloss.phonetics.sidecar import transcript_of
from isogloss.phonetics.transcript import Pronouncer, Word
from isogloss.runtime import cache
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import parallel_map

_REVISION = 1
_LONGEST_PIECE = 30_000
_MISFIT_AT_HALF = 3.0


@dataclass(frozen=True, eq=False)
class Aligner:
    """Aligns with no training. Phones that the recogniser lacks borrow the states of the nearest that it has."""

    pronouncer: Pronouncer
    hearing: Hearing

    @classmethod
    def create(cls, language: str, lexicon: PathLike | None = None, recogniser: PathLike | None = None) -> "Aligner":
        """By default English gets the recogniser `en`, and every other language, and `ipa`, gets `multi`."""
        pronouncer = Pronouncer.create(language, lexicon)
        is_english = language.lower().replace("_", "-").partition("-")[0] == "en"
        loaded = Recogniser.load(recogniser or ("en" if is_english else "multi"))
        return cls(pronouncer, Hearing(loaded, loaded.inventory))

    def align(self, audio: Audio, text: str) -> Alignment:
        """Align audio that is in memory. Raises `RowError` with the reason if that cannot be done."""
        words = self.pronouncer.words(text)
        return _alignment(words, _search(self.hearing, spectra_of(audio), words))

    def align_all(self, segments: Sequence[Segment]) -> list[Alignment | RowError]:
        """Each row's alignment or the reason for none, in parallel and through the cache."""
        transcripts = [self._words(segment) for segment in segments]
        outcomes: dict[int, Alignment | RowError] = dict(prepare_spectra(segments))
        rows = {}
        for index, words in enumerate(transcripts):
            if isinstance(words, RowError):
                outcomes.setdefault(index, words)
            elif index not in outcomes:
                rows[index] = (segments[index], words)
        outcomes |= zip(rows, parallel_map(self._align_row, list(rows.values()), description="Aligning"), strict=True)
        return [outcomes[index] for index in range(len(segments))]

    def adapted(self, segments: Sequence[Segment], outcomes: Sequence[Alignment | RowError]) -> "Aligner | None":
        """An aligner fitted to these rows, given what `align_all` made of them; `None` if they are too few to help."""
        aligned = [(row, found) for row, found in zip(segments, outcomes, strict=True) if isinstance(found, Alignment)]
        hearing = adapt(self.hearing.recogniser, aligned)
        return None if hearing is None else Aligner(self.pronouncer, hearing)

    def _words(self, segment: Segment) -> list[Word] | RowError:
        try:
            return self.pronouncer.words(transcript_of(segment))
        except RowError as error:
            return error.with_traceback(None)

    def _align_row(self, row: tuple[Segment, list[Word]]) -> Alignment | RowError:
        segment, words = row
        phones = [[variant.phones for variant in word.variants] for word in words]
        key = cache.digest("alignment", _REVISION, self.hearing.digest, SPECTRA.key_for(Excerpt(segment)), phones)
        try:
            if (found := cache.get(key)) is None:
                cache.put(key, found := _search(self.hearing, row_spectra(segment), words))
        except RowError as error:
            return error.with_traceback(None)
        return _alignment(words, found)


def _search(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word]) -> cache.Arrays:
    """The phones of all the pieces, as the columns of a `Placement`."""
    if STATES * sum(min(len(variant.phones) for variant in word.variants) for word in words) > len(spectra):
        raise RowError("it is too short for its transcript, at 30 ms a phone")
    parts = [
        part for piece in cut_into_pieces(hearing, spectra, words) if (part := _placed(hearing, spectra, words, piece))
    ]
    if not parts:
        raise RowError("its transcript could not be followed through it: check that the two belong together")
    return dict(
        zip(
            ("words", "variants", "starts", "ends", "misfits"),
            map(np.concatenate, zip(*parts, strict=True)),
            strict=True,
        )
    )


def _placed(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word], piece: Piece) -> tuple[np.ndarray, ...]:
    if not words[piece.words] or len(spectra[piece.frames]) > _LONGEST_PIECE:
        return ()
    try:
        found = place(hearing, spectra[piece.frames], words[piece.words])
    except NoPathError:
        return ()
    offset = piece.frames.start
    return found.words + piece.words.start, found.variants, found.starts + offset, found.ends + offset, found.misfits


def _confidence(misfit: float) -> float:
    return round(0.5 ** (float(misfit) / _MISFIT_AT_HALF) ** 2, 3)


def _alignment(words: Sequence[Word], found: cache.Arrays) -> Alignment:
    starts, ends = (np.round(found[name] * HOP, 3).tolist() for name in ("starts", "ends"))
    placed, firsts, counts = np.unique(found["words"], return_index=True, return_counts=True)
    misfits = np.add.reduceat(found["misfits"], firsts) / counts
    timed = []
    for word, first, misfit in zip(placed, firsts, misfits, strict=True):
        said = words[word].variants[found["variants"][first]]
        phones = tuple(TimedPhone(phone, starts[at], ends[at]) for at, phone in enumerate(said.phones, first))
        timed.append(TimedWord(words[word].text, phones[0].start, phones[-1].end, _confidence(misfit), said, phones))
    missing = {int(word): words[word].text for word in np.setdiff1d(np.arange(len(words)), placed)}
    return Alignment(tuple(timed), _confidence(found["misfits"].mean()) * len(placed) / len(words), missing)
