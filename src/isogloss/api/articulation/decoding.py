"""Recognising a corpus's phones and words, and counting the errors where it has transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from isogloss.api.outcomes import outcome_table, place, table_files, table_of, write_tables
from isogloss.corpus.corpus import Corpus, Where
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.features.store import extract
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment, TimedPhone, TimedWord
from isogloss.phonetics.articulation.comparison import phone_errors
from isogloss.phonetics.articulation.decoding import PhoneDecoder
from isogloss.phonetics.articulation.model import ArticulationModel
from isogloss.phonetics.articulation.speech import CEPSTRA
from isogloss.phonetics.articulation.words import WordDecoder, plain_words, read_language_model
from isogloss.phonetics.grids import GridFolder, Turn
from isogloss.phonetics.recogniser.errors import edit_distance
from isogloss.phonetics.sidecar import has_transcript, transcript_of
from isogloss.runtime.errors import RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import parallel_map, using

_COUNTS = ["reference_phones", "phone_errors", "reference_words", "word_errors"]

Heard = tuple[list[TimedWord], list[TimedPhone]]


@dataclass(frozen=True, eq=False)
class DecodedArticulation:
    """Tables with times from the start of each recording. `recordings` counts each row's errors, or has its `error`."""

    recordings: pd.DataFrame
    phones: pd.DataFrame
    words: pd.DataFrame

    @property
    def phone_error(self) -> float | None:
        """Errors for each phone of the transcripts; `None` without transcripts."""
        return self._rate("phone_errors", "reference_phones")

    @property
    def word_error(self) -> float | None:
        """Errors for each word of the transcripts; `None` without transcripts or a language model."""
        return self._rate("word_errors", "reference_words")

    def _rate(self, errors: str, total: str) -> float | None:
        count = self.recordings[total].sum()
        return float(self.recordings[errors].sum() / count) if count else None


def decode_articulation(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    model: PathLike | ArticulationModel,
    language_model: PathLike | None = None,
    lexicon: PathLike | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> DecodedArticulation:
    """Recognise phones, and with a `language_model` (an ARPA file, or a text to estimate one from) words too.

    The phones never depend on the words. Transcripts serve only to count errors. Decoding draws nothing at random.
    """
    loaded = model if isinstance(model, ArticulationModel) else ArticulationModel.load(model)
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier, every_turn=not isinstance(corpus, Corpus))
    grids = None if output is None else GridFolder(rows, Path(output), overwrite)
    if grids is not None:
        rows.protect(*table_files(grids.folder, DecodedArticulation), beside=[model, language_model, lexicon])
    aligner = Aligner.create(loaded.language, lexicon)
    words = (
        None
        if language_model is None
        else WordDecoder.create(loaded, *read_language_model(language_model), aligner.pronouncer)
    )
    with using(jobs):
        failures = extract(([CEPSTRA], Excerpt(row)) for row in rows.segments)
        usable = {index: row for index, row in enumerate(rows.segments) if index not in failures}
        decode = partial(_decode, PhoneDecoder.create(loaded), words)
        heard = dict(zip(usable, parallel_map(decode, list(usable.values()), description="Decoding"), strict=True))
        texts = {index: transcript_of(row) for index, row in usable.items() if has_transcript(row)}
        references = dict(zip(texts, aligner.align_all([usable[index] for index in texts]), strict=True))
    counts = pd.DataFrame(index=range(len(rows)), columns=_COUNTS, dtype="Int64")
    for index, reference in references.items():
        counts.loc[index, _COUNTS[:2]] = _phone_counts(reference, texts[index], heard[index][1], aligner)
        if words is not None:
            said, found = plain_words(texts[index]), plain_words(" ".join(word.text for word in heard[index][0]))
            counts.loc[index, _COUNTS[2:]] = len(said), edit_distance(said, found)
    if grids is not None:
        failures |= grids.write(Turn(index, *found) for index, found in heard.items())
    result = DecodedArticulation(
        outcome_table(rows, failures, **counts),
        table_of(((*place(usable[at], phone), phone.label) for at in heard for phone in heard[at][1]), "phone"),
        table_of(((*place(usable[at], word), word.text) for at in heard for word in heard[at][0]), "word"),
    )
    if grids is not None:
        write_tables(grids.folder, result)
    return result


def _decode(phones: PhoneDecoder, words: WordDecoder | None, row: Segment) -> Heard:
    cepstra = CEPSTRA.of(Excerpt(row))["cepstra"]
    return [] if words is None else words.decode(cepstra), phones.decode(cepstra)


def _phone_counts(
    reference: Alignment | RowError, text: str, heard: Sequence[TimedPhone], aligner: Aligner
) -> tuple[int | None, int | None]:
    """Errors against the pronunciations that the aligner chose or, where it did not find every word, the first ones."""
    if isinstance(reference, Alignment) and not reference.missing:
        said = [phone.label for phone in reference.phones]
    else:
        try:
            said = aligner.pronouncer.phones(text)
        except RowError:
            return None, None
    return len(said), phone_errors(said, [phone.label for phone in heard], aligner.pronouncer.language)
