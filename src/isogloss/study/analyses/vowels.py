"""Where each class's vowels lie, by their first two formants."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isogloss.phonetics.vowels import measure_vowels
from isogloss.runtime.errors import RowError
from isogloss.study.contrasts import FEWEST_SPEAKERS, speaker_means
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut
from isogloss.study.transcripts import align_rows

_SHORTEST = 0.05
_FARTHEST = 3.0  # Standard deviations. Beyond, Praat has most likely taken one formant for another.
_MEASURES = ["f1", "f2", "f3", "duration", "f1_lobanov", "f2_lobanov", "f3_lobanov"]

_CAPTION = (
    "Praat's formants at each vowel's middle, Lobanov-normalised within each speaker, then averaged by speaker and by "
    f"class. A vowel needs {FEWEST_SPEAKERS} or more speakers in each class. Tokens under {_SHORTEST} s, and those "
    f"more than {_FARTHEST:.0f} standard deviations out, do not count. Vowels are named as the dictionary has them, "
    "and their times come from automatic alignment."
)


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    alignments = align_rows(held_out)
    tables = measure_vowels([held_out.corpus.segments[row] for row in alignments], list(alignments.values()))
    measured = [
        table.assign(label=held_out.labels[row], unit=held_out.units[row])
        for row, table in zip(alignments, tables, strict=True)
        if not isinstance(table, RowError)
    ]
    return _chart(pd.concat(measured, ignore_index=True), held_out.classes) if measured else []


def _chart(vowels: pd.DataFrame, classes: Sequence[str]) -> list[Exhibit]:
    """The exhibits, from a table of vowels with each one's `label` and `unit`."""
    usable = (vowels[["f1_lobanov", "f2_lobanov"]].abs() <= _FARTHEST).all(axis=1) & (vowels["duration"] >= _SHORTEST)
    vowels = vowels[usable]
    means = speaker_means(vowels[_MEASURES].to_numpy(), *(vowels[key].to_numpy() for key in ("vowel", "label", "unit")))
    if means.empty:
        return []
    groups = means.set_axis(_MEASURES, axis=1).groupby(["item", "label"])
    errors = groups[["f1_lobanov", "f2_lobanov"]].sem().add_suffix("_error")
    table = groups.mean().join(errors).assign(speakers=groups.size()).rename_axis(["vowel", "class"]).reset_index()
    table["class"] = np.asarray(classes, object)[table["class"]]
    points = table.rename(columns={"f2_lobanov": "x", "f1_lobanov": "y", "class": "series", "vowel": "text"})
    points = points[["x", "y", "series", "text"]]
    if points["series"].nunique() > 3:
        points = points.assign(panel=points["series"])
    return [
        Exhibit("vowel-chart", "points", "Vowel chart", _CAPTION, points, "F2 (Lobanov)", "F1 (Lobanov)", True),
        Exhibit(
            "vowels",
            "table",
            "Vowels by class",
            "Means in hertz and seconds, and as z-scores with their standard errors over speakers.",
            table,
        ),
    ]
