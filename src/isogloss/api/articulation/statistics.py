"""Statistics of coarticulation: a table of overlaps, its summaries, TextGrids and a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import pandas as pd

from isogloss.api.articulation.training import usable_speech
from isogloss.api.outcomes import outcome_table, table_files, write_tables
from isogloss.corpus.corpus import Corpus, Where
from isogloss.features.cepstra import HOP
from isogloss.phonetics.aligner import Aligner
from isogloss.phonetics.alignment import TimedPhone
from isogloss.phonetics.articulation.featureset import SILENCE
from isogloss.phonetics.articulation.model import ArticulationModel
from isogloss.phonetics.articulation.speech import Speech
from isogloss.phonetics.articulation.spreading import Gauge, Spreading
from isogloss.phonetics.articulation.tidy import overlap_table
from isogloss.phonetics.grids import GridFolder, Turn
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import parallel_map, using
from isogloss.study import coarticulation


@dataclass(frozen=True, eq=False)
class ArticulationStats:
    """`overlaps` has a row for each phone, feature and side. The other tables summarise it, each beside its control.

    `summary` is by feature and side, `contexts` also by neighbour, and `speakers` by speaker. `contrasts` holds the
    textbook cases, and `order` says which of two features reaches further. `recordings` has any row's `error`.
    """

    overlaps: pd.DataFrame
    summary: pd.DataFrame
    contrasts: pd.DataFrame
    contexts: pd.DataFrame
    order: pd.DataFrame
    speakers: pd.DataFrame
    recordings: pd.DataFrame


def articulation_stats(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    model: PathLike | ArticulationModel,
    by: str | None = None,
    lexicon: PathLike | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> ArticulationStats:
    """Measure how far features spread in transcribed speech, over all rows or for each value of the column `by`."""
    gauge = Gauge.of(model if isinstance(model, ArticulationModel) else ArticulationModel.load(model))
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    groups = ["all"] * len(rows) if by is None else rows.column(by).tolist()
    grids = None if output is None else GridFolder(rows, Path(output), overwrite)
    if grids is not None:
        files = table_files(grids.folder, ArticulationStats)
        rows.protect(grids.folder / "report.html", *files, beside=[model, lexicon])
    with using(jobs):
        speech, used, failures = usable_speech(rows, Aligner.create(gauge.model.language, lexicon))
        single_rows = [speech[row : row + 1] for row in range(len(speech))]
        found = dict(
            zip(used, parallel_map(partial(_measure, gauge), single_rows, description="Measuring"), strict=True)
        )
    overlaps = overlap_table(gauge.features, [(rows.segments[at], groups[at], found[at]) for at in used])
    if grids is not None:
        failures |= grids.write(_turn(gauge, index, spreading) for index, spreading in found.items())
    result = _summarised(overlaps, outcome_table(rows, failures), seed)
    if grids is not None:
        from isogloss.report.articulation import write_stats_page

        write_tables(grids.folder, result)
        write_stats_page(grids.folder / "report.html", vars(result))
    return result


def _measure(gauge: Gauge, row: Speech) -> Spreading:
    return gauge.measure(row.cepstra[0], row.transcriptions[0])


def _summarised(overlaps: pd.DataFrame, recordings: pd.DataFrame, seed: int) -> ArticulationStats:
    table = coarticulation.with_contexts(overlaps)
    keys = ["feature", "side", "into"]
    return ArticulationStats(
        overlaps,
        coarticulation.summarise(table, keys, seed),
        coarticulation.contrasts(table, seed),
        coarticulation.summarise(table, [*keys, "neighbour"], seed),
        coarticulation.orders(table, seed),
        coarticulation.summarise(table.assign(group=table["speaker"]), keys, seed).rename(columns={"group": "speaker"}),
        recordings,
    )


def _turn(gauge: Gauge, index: int, found: Spreading) -> Turn:
    spans = pairwise((HOP * found.edges).tolist())
    phones = [TimedPhone(phone, *span) for phone, span in zip(found.transcription.phones, spans, strict=True)]
    words = [
        replace(word, start=phones[first].start, end=phones[first + len(word.phones) - 1].end)
        for first, word in found.transcription.words
    ]
    tiers = {
        name: [TimedPhone(label, HOP * start, HOP * end) for start, end, label in runs]
        for name, runs in gauge.tiers(found.path).items()
    }
    return Turn(index, words, [phone for phone in phones if phone.label != SILENCE], tiers)
