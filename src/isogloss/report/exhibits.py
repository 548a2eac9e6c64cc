"""Exhibits as parts of a page."""

from collections.abc import Sequence

import numpy as np

from isogloss.report.blocks import MOST_TABLE_ROWS, Block, Cell, Plate, Prose, Table, words_in
from isogloss.report.catalogue import MOST_CLIPS, Catalogue
from isogloss.report.formats import as_text, heading, is_numeric
from isogloss.report.plots.exhibits import MOST_BARS, MOST_PANELS, draw_exhibit
from isogloss.report.plots.style import house_style
from isogloss.study.exhibit import Exhibit

# Against a share of 1 for a cell of the confusion matrix.
_SHARE_OF_CLIPS = 8.0


def present(exhibit: Exhibit, catalogue: Catalogue, classes: Sequence[str] = ()) -> Block:
    if exhibit.data.empty:
        return Prose(f"{exhibit.title}: there is nothing to show.", "aside")
    return tabulate(exhibit, catalogue) if exhibit.kind == "table" else _plate(exhibit, catalogue, classes)


def tabulate(exhibit: Exhibit, catalogue: Catalogue) -> Table:
    shown = exhibit.data.head(MOST_TABLE_ROWS)
    headings = list(map(heading, shown.columns))
    columns = [[Cell(text, numeric=is_numeric(column)) for text in as_text(column)] for _, column in shown.items()]
    sounds = catalogue.sounds_in(shown)
    if any(sound is not None for sound in sounds):
        catalogue.wish(sounds, _SHARE_OF_CLIPS)
        headings, columns = ["hear", *headings], [[Cell(sound=sound) for sound in sounds], *columns]
    return Table(exhibit.name, exhibit.title, exhibit.caption, exhibit.data, headings, list(zip(*columns, strict=True)))


def _plate(exhibit: Exhibit, catalogue: Catalogue, classes: Sequence[str]) -> Plate:
    data = exhibit.data
    with house_style(words_in(data)):
        figure, places = draw_exhibit(exhibit, classes)
    sheet = None
    if exhibit.kind == "points":
        sounds = catalogue.sounds_in(data)
        spread = np.random.default_rng(0).permutation(len(sounds))[:MOST_CLIPS]
        catalogue.wish([sounds[row] for row in spread], _SHARE_OF_CLIPS)
        axes = {"x": exhibit.x_label or "x", "y": exhibit.y_label or "y"}
        details = data.drop(columns=list(axes)) if "path" in data else data.rename(columns=axes)
        if "series" in data and data["series"].isin(classes).any() and "class" not in data:
            details = details.rename(columns={"series": "class"})
        sheet = catalogue.sheet(details, sounds, places)
    return Plate(exhibit.name, exhibit.title, exhibit.caption + _omissions(exhibit), data, lambda: figure, sheet)


def _omissions(exhibit: Exhibit) -> str:
    keys = exhibit.data.reindex(columns=["panel", "x"])
    limits = [f"{MOST_PANELS} panels"] * (keys["panel"].nunique() > MOST_PANELS)
    if exhibit.kind == "bars" and keys.groupby("panel", dropna=False)["x"].nunique().max() > MOST_BARS:
        limits.append(f"{MOST_BARS} bars")
    return f" Only the first {' and '.join(limits)} are drawn; the CSV has all." if limits else ""
