"""Training a phone recogniser, and decoding a corpus with one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from isogloss.api.outcomes import outcome_table, place, table_files, table_of, write_tables
from isogloss.corpus.corpus import Corpus, Where
from isogloss.corpus.segment import Segment
from isogloss.features.cepstra import HOP
from isogloss.phonetics.alignment import TimedPhone
from isogloss.phonetics.grids import GridFolder, Turn
from isogloss.phonetics.recogniser import Recogniser
from isogloss.phonetics.recogniser.rows import prepare_spectra, row_spectra
from isogloss.phonetics.recogniser.training import HeldOutErrors, Transcribed, train_recogniser
from isogloss.phonetics.sidecar import transcript_of
from isogloss.phonetics.transcript import Pronouncer
from isogloss.runtime.errors import IsoglossError, RowError, attempt
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import parallel_map, using
from isogloss.runtime.spreadsheet import write_csv


@dataclass(frozen=True, eq=False)
class TrainedPhones:
    """The recogniser, its errors on what was held out, a table of the rows with any `error`, and eSpeak's words."""

    recogniser: Recogniser
    errors: HeldOutErrors | None
    recordings: pd.DataFrame
    guessed: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class DecodedCorpus:
    """A table of the rows with any `error`, and one of the phones, with times from the start of each recording."""

    recordings: pd.DataFrame
    phones: pd.DataFrame


def train_phones(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    language: str,
    lexicon: PathLike | None = None,
    start_from: PathLike | None = None,
    epochs: int = 8,
    hold_out: float = 0.05,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> TrainedPhones:
    """Train an LC-RC recogniser on transcribed rows, from nothing or from the networks of the recogniser `start_from`.

    About the share `hold_out` of the speakers are kept out of training, to measure phone and classification error.
    """
    if not 0 <= hold_out <= 0.5:
        raise IsoglossError(f"--hold-out is a share from 0 to 0.5, not {hold_out}.")
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    if output is not None:
        rows.protect(output, beside=[lexicon, start_from])
    pronouncer = Pronouncer.create(language, lexicon)
    start = None if start_from is None else Recogniser.load(start_from)
    usable: dict[int, Transcribed] = {}
    failures = {}
    for index, row in enumerate(rows.segments):
        try:
            usable[index] = (row, pronouncer.words(transcript_of(row)))
        except RowError as error:
            failures[index] = error
    if not usable:
        raise IsoglossError(f"No row can be used for training. {rows.segments[0].name}: {failures[0]}.")
    with using(jobs):
        trained = train_recogniser(list(usable.values()), epochs=epochs, hold_out=hold_out, start=start, seed=seed)
    if output is not None:
        trained.recogniser.save(output)
    failures |= {index: trained.skipped[at] for at, index in enumerate(usable) if at in trained.skipped}
    return TrainedPhones(
        trained.recogniser, trained.errors, outcome_table(rows, failures), tuple(sorted(pronouncer.guessed))
    )


def decode_phones(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    recogniser: PathLike = "multi",
    lattices: bool = True,
    output: PathLike | None = None,
    overwrite: bool = False,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> DecodedCorpus:
    """Recognise the phones of each row, with no transcript.

    `output` gets the result's tables as CSV, and for each recording a TextGrid and, with `lattices`, a table of its
    lattices' arcs. Decoding draws nothing at random, whatever the `seed`.
    """
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier, every_turn=True)
    loaded = Recogniser.load(recogniser)
    grids = None if output is None else GridFolder(rows, Path(output), overwrite)
    if grids is not None:
        files = [*table_files(grids.folder, DecodedCorpus), *map(_lattice_file, grids.paths.values())]
        rows.protect(*files, beside=[recogniser])
    with using(jobs):
        failures = prepare_spectra(rows.segments)
        indices = [index for index in range(len(rows)) if index not in failures]
        decode = partial(attempt, _decode, loaded)
        outcomes = parallel_map(decode, [rows.segments[at] for at in indices], description="Decoding")
        decoded = {}
        for index, outcome in zip(indices, outcomes, strict=True):
            if isinstance(outcome, RowError):
                failures[index] = outcome
            else:
                decoded[index] = outcome
        if grids is not None:
            failures |= grids.write(Turn(index, (), phones) for index, phones in decoded.items())
            if lattices:
                _write_lattices(loaded, [rows.segments[index] for index in decoded if index not in failures], grids)
    counts = pd.array([len(decoded[index]) if index in decoded else None for index in range(len(rows))], "Int64")
    phones = ((*place(rows.segments[index], phone), phone.label) for index, found in decoded.items() for phone in found)
    result = DecodedCorpus(outcome_table(rows, failures, phones=counts), table_of(phones, "phone"))
    if grids is not None:
        write_tables(grids.folder, result)
    return result


def _decode(recogniser: Recogniser, row: Segment) -> list[TimedPhone]:
    return recogniser.decode_spectra(row_spectra(row))


def _lattice_file(textgrid: Path) -> Path:
    return textgrid.with_suffix(".lattice.csv")


def _write_lattices(recogniser: Recogniser, rows: Sequence[Segment], grids: GridFolder) -> None:
    by_file: dict[Path, list[Segment]] = {}
    for row in rows:
        by_file.setdefault(_lattice_file(grids.paths[row.path]), []).append(row)
    tables = parallel_map(partial(_lattice_table, recogniser), list(by_file.values()), description="Lattices")
    for file, table in zip(by_file, tables, strict=True):
        write_csv(file, table)


def _lattice_table(recogniser: Recogniser, rows: Sequence[Segment]) -> pd.DataFrame:
    """The arcs of one recording's lattices, which are numbered from 1 in the order of its rows."""
    tables = []
    for number, row in enumerate(rows, 1):
        arcs = recogniser.lattice_of_spectra(row_spectra(row))
        starts, ends = (np.round(row.start + frames * HOP, 6) for frames in (arcs.starts, arcs.ends))
        phones = np.array(recogniser.phones)[arcs.labels]
        columns = {"lattice": number, "start": starts, "end": ends, "phone": phones, "posterior": arcs.posteriors}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables)
