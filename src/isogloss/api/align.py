"""Aligning a corpus with its transcripts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from isogloss.api.outcomes import outcome_table, place, table_files, table_of, write_tables
from isogloss.corpus.corpus import Corpus, Where
from isogloss.corpus.segment import Segment
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import Alignment
from isogloss.phonetics.grids import GridFolder, Turn
from isogloss.phonetics.transcript import tokenise
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.runtime.progress import log


@dataclass(frozen=True, eq=False)
class AlignedCorpus:
    """Tables with times from the start of each recording.

    `recordings` has a row for each of the corpus's, with its `confidence`, whether it is `suspect`, and any `error`.
    `guessed` lists the words that eSpeak NG pronounced; once corrected, it serves as a lexicon.
    """

    recordings: pd.DataFrame
    words: pd.DataFrame
    phones: pd.DataFrame
    guessed: pd.DataFrame


def align(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    language: str | None = None,
    lexicon: PathLike | None = None,
    recogniser: PathLike | None = None,
    adapt: bool = True,
    output: PathLike | None = None,
    overwrite: bool = False,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> AlignedCorpus:
    """Find each word and phone of the transcripts in the recordings.

    Without a `language`, each row's is taken from a column of that name, or else is English. `output` gets a TextGrid
    for each recording, and the result's tables as CSV. Alignment draws nothing at random, whatever the `seed`.
    """
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier, every_turn=True)
    grids = None
    if output is not None:
        rows.protect(*table_files(output, AlignedCorpus), beside=[lexicon, recogniser])
        grids = GridFolder(rows, Path(output), overwrite)
    outcomes: dict[int, Alignment | RowError] = {}
    guessed = []
    with using(jobs):
        for code, indices in _languages(rows, language).items():
            try:
                aligner = Aligner.create(code, lexicon, recogniser)
            except IsoglossError as error:
                if len(indices) == len(rows):
                    raise
                outcomes |= dict.fromkeys(indices, RowError(str(error)))
                continue
            outcomes |= _align_rows(aligner, {index: rows.segments[index] for index in indices}, adapt)
            for word, variants in sorted(aligner.pronouncer.guessed.items()):
                guessed += [(word, " ".join(variant.phones), code) for variant in variants]
    aligned = {index: found for index, found in sorted(outcomes.items()) if isinstance(found, Alignment)}
    failures = {index: error for index, error in outcomes.items() if isinstance(error, RowError)}
    if grids is not None:
        failures |= grids.write(Turn(index, found.words, found.phones) for index, found in aligned.items())
    result = _tabulated(rows, aligned, failures, pd.DataFrame(guessed, columns=["word", "phones", "language"]))
    if output is not None:
        write_tables(output, result)
    return result


def _languages(rows: Corpus, language: str | None) -> dict[str, list[int]]:
    if language is None and rows.has("language"):
        log.info("Each row is aligned in the language that its column names; --language sets one for all.")
        return {code: indices.tolist() for code, indices in rows.table.groupby(rows.column("language")).indices.items()}
    if language is None:
        log.info("The transcripts are read as English; --language sets another language.")
    return {language or "en": list(range(len(rows)))}


def _align_rows(aligner: Aligner, rows: dict[int, Segment], adapt: bool) -> dict[int, Alignment | RowError]:
    """A turn that holds only a comment, such as [laughs], has no words to align, which is no failure."""
    spoken = {
        index: row
        for index, row in rows.items()
        if not row.text or tokenise(row.text) or aligner.pronouncer.language == "ipa"
    }
    segments = list(spoken.values())
    outcomes = aligner.align_all(segments)
    if adapt and (fitted := aligner.adapted(segments, outcomes)):
        log.info("Aligning again, adapted to the corpus.")
        outcomes = fitted.align_all(segments)
    return dict.fromkeys(rows, Alignment((), float("nan"))) | dict(zip(spoken, outcomes, strict=True))


def _tabulated(
    rows: Corpus, aligned: dict[int, Alignment], failures: dict[int, RowError], guessed: pd.DataFrame
) -> AlignedCorpus:
    each = [aligned.get(index) for index in range(len(rows))]
    recordings = outcome_table(
        rows,
        failures,
        words=pd.array([found and len(found.words) for found in each], "Int64"),
        missing=pd.array([found and len(found.missing) for found in each], "Int64"),
        confidence=pd.array([found and round(found.confidence, 3) for found in each], float),
        suspect=pd.array([found and found.suspect for found in each], "boolean"),
    )
    words = (record for index, found in aligned.items() for record in _word_records(rows.segments[index], found))
    phones = (
        (*place(rows.segments[index], phone), phone.label, word.text)
        for index, found in aligned.items()
        for word in found.words
        for phone in word.phones
    )
    return AlignedCorpus(
        recordings, table_of(words, "word", "phones", "confidence"), table_of(phones, "phone", "word"), guessed
    )


def _word_records(row: Segment, found: Alignment) -> Iterator[tuple[object, ...]]:
    """Every word of the transcript in order. One that was not found has no times."""
    timed = iter(found.words)
    for position in range(len(found.words) + len(found.missing)):
        if position in found.missing:
            yield *place(row, None), found.missing[position], "", 0.0
        else:
            word = next(timed)
            yield *place(row, word), word.text, " ".join(word.pronunciation.phones), word.confidence
