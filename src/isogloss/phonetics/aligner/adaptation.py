"""Fitting Gaussian mixtures to a corpus's own phones, voices and channel, from its first alignment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from isogloss.corpus.audio import Seconds
from isogloss.corpus.segment import Segment
from isogloss.engines.hmm_training import GmmHmm, HmmStatistics, baum_welch
from isogloss.features.cepstra import HOP
from isogloss.phonetics.aligner.hearing import Hearing
from isogloss.phonetics.alignment import Alignment, TimedWord
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.bootstrap import utterances
from isogloss.phonetics.recogniser.inventory import STATES, Inventory
from isogloss.phonetics.recogniser.model import MOST_PHONES
from isogloss.phonetics.recogniser.rows import row_spectra
from isogloss.phonetics.recogniser.spectra import cepstral_frames
from isogloss.phonetics.transcript import Word

LEAST_SPEECH: Seconds = 300

_MOST_SPEECH: Seconds = 1200
_LEAST_TOKENS = 20
_LONGEST_PAUSE: Seconds = 1.0
_PHRASE_WORDS = 30
_COMPONENTS = (2, 4, 4)

_Phrase = tuple[Segment, Sequence[TimedWord], slice]


def adapt(recogniser: Recogniser, aligned: Sequence[tuple[Segment, Alignment]]) -> Hearing | None:
    """The recogniser with mixtures beside it, or `None` if too little speech was aligned with confidence."""
    phrases = [phrase for segment, found in aligned if not found.suspect for phrase in _phrases(segment, found.words)]
    speech = sum(word.end - word.start for _, words, _ in phrases for word in words)
    if speech < LEAST_SPEECH:
        return None
    phrases = phrases[:: max(round(speech / _MOST_SPEECH), 1)]
    counts = Counter(phone.label for _, words, _ in phrases for word in words for phone in word.phones)
    inventory = Inventory.commonest(counts, least=_LEAST_TOKENS, most=MOST_PHONES)
    spectra = list(_spectra(phrases))
    frames = np.concatenate([cepstral_frames(part) for part in spectra])
    emissions = np.concatenate(
        [
            _even_states(inventory, words, span.start, len(part))
            for (_, words, span), part in zip(phrases, spectra, strict=True)
        ]
    )
    flat = GmmHmm.flat(inventory.emissions, frames)
    totals = np.bincount(emissions, minlength=inventory.emissions)
    first = HmmStatistics(flat.mixture_statistics(emissions, frames, np.ones(len(frames))), totals, totals * flat.stay)
    transcripts = [[Word(word.text, (word.pronunciation,)) for word in words] for _, words, _ in phrases]
    mixtures, _ = baum_welch(
        flat.updated(first), utterances(inventory, transcripts, spectra), _COMPONENTS, beam=60, scale=0.3
    )
    return Hearing(recogniser, inventory, mixtures)


def _phrases(segment: Segment, words: Sequence[TimedWord]) -> Iterator[_Phrase]:
    """Short runs of words, and their frames with a little of the pause on either side."""
    first = 0
    for last, word in enumerate(words):
        following = words[last + 1].start if last + 1 < len(words) else np.inf
        if following - word.end > _LONGEST_PAUSE or last + 1 - first == _PHRASE_WORDS:
            start = max(words[first - 1].end if first else 0, words[first].start - _LONGEST_PAUSE / 2)
            end = min(following, word.end + _LONGEST_PAUSE / 2)
            yield segment, words[first : last + 1], slice(round(start / HOP), round(end / HOP))
            first = last + 1


def _spectra(phrases: Sequence[_Phrase]) -> Iterator[np.ndarray]:
    for segment, its_phrases in groupby(phrases, key=lambda phrase: phrase[0]):
        spectra = row_spectra(segment)
        yield from (spectra[span].copy() for _, _, span in its_phrases)


def _even_states(inventory: Inventory, words: Sequence[TimedWord], offset: int, frames: int) -> np.ndarray:
    """Each frame's emission, with a third of each phone for each of its states. The states of silence take turns."""
    emissions = np.arange(frames) % STATES
    for phone in (phone for word in words for phone in word.phones):
        span = emissions[round(phone.start / HOP) - offset : round(phone.end / HOP) - offset]
        span[:] = np.take(inventory.unit(phone.label), np.arange(len(span)) * STATES // max(len(span), 1))
    return emissions
