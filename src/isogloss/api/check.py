"""Checking a corpus before training on it."""

from collections.abc import Sequence

import pandas as pd

from isogloss.corpus.corpus import Corpus, Where
from isogloss.runtime.files import PathLike
from isogloss.runtime.parallel import using
from isogloss.runtime.spreadsheet import write_csv
from isogloss.study.audit import Audit, examine


def check(
    corpus: PathLike | pd.DataFrame | Corpus,
    *,
    label: str | None = None,
    output: PathLike | None = None,
    where: Where = None,
    speakers: PathLike | pd.DataFrame | None = None,
    tier: str | Sequence[str] | None = None,
    jobs: int | None = None,
    seed: int = 0,
) -> Audit:
    """Find bad files, duplicates, doubtful speakers, small classes, and whatever else alone predicts the label.

    In a corpus of folders, `label` defaults to the top folder. `output` gets the result's `table` as CSV. `seed`
    chooses which pairs of rows are compared where a corpus is too large to compare them all.
    """
    rows = Corpus.read(corpus, where=where, speakers=speakers, tier=tier)
    if output is not None:
        rows.protect(output)
    with using(jobs):
        audit = examine(rows, label or ("label" if rows.labelled_by_folder else None), seed=seed)
    if output is not None:
        write_csv(output, audit.table)
    return audit
