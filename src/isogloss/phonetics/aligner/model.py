"""The aligner: transcripts and audio in, timed words and phones out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.cepstra import HOP
from isogloss.features.excerpt import Excerpt
from isogloss.phonetics.aligner.adaptation import adapt
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.aligner.pieces import cut_into_pieces
from isogloss.phonetics.aligner.placing import Placement, place, place_piece
from isogloss.phonetics.alignment import Alignment, TimedPhone, TimedWord
from isogloss.phonetics.espeak import is_english
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.inventory import require_time
from isogloss.phonetics.recogniser.rows import prepare_spectra, row_spectra
from isogloss.phonetics.recogniser.spectra import SPECTRA, spectra_of
from isogloss.phonetics.sidecar import transcript_of
from isogloss.phonetics.transcript import Pronouncer, Word
from isogloss.runtime import cache
from isogloss.runtime.errors import RowError, attempt
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import parallel_map

_REVISION = 3
_MOST_FRAMES_UNCUT = 9000
_MISFIT_AT_HALF = 2.8


@dataclass(frozen=True, eq=False)
class Aligner:
    """Aligns with no training. Phones that the recogniser lacks borrow the states of the nearest that it has."""

    pronouncer: Pronouncer
    hearing: Hearing

    @classmethod
    def create(cls, language: str, lexicon: PathLike | None = None, recogniser: PathLike | None = None) -> "Aligner":
        """By default English gets the recogniser `en`, and every other language, and `ipa`, gets `multi`."""
        pronouncer = Pronouncer.create(language, lexicon)
        loaded = Recogniser.load(recogniser or ("en" if is_english(language) else "multi"))
        return cls(pronouncer, Hearing(loaded, loaded.inventory))

    def align(self, audio: Audio, text: str) -> Alignment:
        """Align audio that is in memory. Raises `RowError` with the reason if that cannot be done."""
        words = self.pronouncer.words(text)
        return _alignment(words, _search(self.hearing, spectra_of(audio), words))

    def align_all(self, segments: Sequence[Segment]) -> list[Alignment | RowError]:
        """Each row's alignment or the reason for none, in parallel and through the cache."""
        transcripts = [attempt(self._words, segment) for segment in segments]
        outcomes: dict[int, Alignment | RowError] = dict(prepare_spectra(segments))
        rows = {}
        for index, words in enumerate(transcripts):
            if isinstance(words, RowError):
                outcomes.setdefault(index, words)
            elif index not in outcomes:
                rows[index] = (segments[index], words)
        aligned = parallel_map(partial(attempt, _align_row, self.hearing), list(rows.values()), description="Aligning")
        outcomes |= zip(rows, aligned, strict=True)
        return [outcomes[index] for index in range(len(segments))]

    def adapted(self, segments: Sequence[Segment], outcomes: Sequence[Alignment | RowError]) -> "Aligner | None":
        """An aligner fitted to these rows, given what `align_all` made of them; `None` if they are too few to help."""
        aligned = [(row, found) for row, found in zip(segments, outcomes, strict=True) if isinstance(found, Alignment)]
        hearing = adapt(self.hearing.recogniser, aligned)
        return None if hearing is None else Aligner(self.pronouncer, hearing)

    def _words(self, segment: Segment) -> list[Word]:
        return self.pronouncer.words(transcript_of(segment))


def _align_row(hearing: Hearing, row: tuple[Segment, list[Word]]) -> Alignment:
    segment, words = row
    phones = [[variant.phones for variant in word.variants] for word in words]
    key = cache.digest("alignment", _REVISION, hearing.digest, SPECTRA.key_for(Excerpt(segment)), phones)
    if (found := cache.get(key)) is None:
        cache.put(key, found := _search(hearing, row_spectra(segment), words)._asdict())
    return _alignment(words, Placement(**found))


def _search(hearing: Hearing, spectra: np.ndarray, words: Sequence[Word]) -> Placement:
    require_time(words, len(spectra))
    if len(spectra) <= _MOST_FRAMES_UNCUT:
        return place(hearing, spectra, words)
    parts = [place_piece(hearing, spectra, words, piece) for piece in cut_into_pieces(hearing, spectra, words)]
    found = Placement(*map(np.concatenate, zip(*parts, strict=True)))
    if not len(found.words):
        raise RowError("its transcript could not be followed through it: check that the two belong together")
    return found


def _confidence(misfit: float) -> float:
    return round(0.5 ** (float(misfit) / _MISFIT_AT_HALF) ** 2, 3)


def _alignment(words: Sequence[Word], found: Placement) -> Alignment:
    """The row's confidence is that of its phones, times the shares of the words and of the speech that were matched."""
    starts, ends = (np.round(frames * HOP, 3).tolist() for frames in (found.starts, found.ends))
    placed, firsts, counts = np.unique(found.words, return_index=True, return_counts=True)
    misfits = np.add.reduceat(found.misfits, firsts) / counts
    timed = []
    for word, first, misfit in zip(placed.tolist(), firsts.tolist(), misfits, strict=True):
        said = words[word].variants[found.variants[first]]
        phones = tuple(TimedPhone(phone, starts[at], ends[at]) for at, phone in enumerate(said.phones, first))
        timed.append(TimedWord(words[word].text, phones[0].start, phones[-1].end, _confidence(misfit), said, phones))
    missing = {word: words[word].text for word in sorted(set(range(len(words))) - set(placed.tolist()))}
    explained = float(np.sum(found.ends - found.starts))
    matched = len(placed) / len(words) * explained / (explained + len(found.unexplained))
    return Alignment(tuple(timed), round(matched * _confidence(found.misfits.mean()), 3), missing)
