"""Any `Exhibit` of lines, points or bars as a figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from isogloss.report.plots.style import (
    COLOURS,
    DASHES,
    FAINT,
    GREY,
    INK,
    MARKERS,
    PAGE,
    add_legend,
    colour,
    new_figure,
    settle,
    short,
)
from isogloss.study.exhibit import Exhibit

MOST_PANELS, MOST_BARS = 24, 60

_MOST_KEYS = 36
_MOST_TEXTS = 400
_MOST_VECTOR_POINTS = 1500
_KEYS = ("panel", "series", "style")
_HALO = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}


@dataclass(frozen=True)
class _Marks:
    """The rows that can be drawn, with each key column as codes into the names that go with it."""

    rows: pd.DataFrame
    panels: Sequence[str]
    series: Sequence[str]
    styles: Sequence[str]

    @classmethod
    def of(cls, exhibit: Exhibit, classes: Sequence[str]) -> "_Marks":
        rows = exhibit.data.reset_index(drop=True)
        rows = rows.reindex(columns=["x", "y", "low", "high", "text", *_KEYS])
        numbers = ["y", "low", "high"] + ["x"] * (exhibit.kind != "bars")
        rows[numbers] = rows[numbers].astype(float).replace([np.inf, -np.inf], np.nan)
        names = []
        for key in _KEYS:
            texts = rows[key].astype(object).fillna("").astype(str)
            names.append(_in_order(list(texts.unique()), classes))
            rows[key] = pd.Index(names[-1]).get_indexer(texts)
        return cls(rows[rows["panel"] < MOST_PANELS], names[0][:MOST_PANELS], names[1], names[2])

    def marker(self, series: int, style: int) -> str:
        """Without styles, shapes repeat what the colours say, for print in grey."""
        return MARKERS[(style if len(self.styles) > 1 else series) % len(MARKERS)]

    def dash(self, series: int, style: int) -> Any:
        return DASHES[(style if len(self.styles) > 1 else series // len(COLOURS)) % len(DASHES)]


def _in_order(names: list[str], classes: Sequence[str]) -> list[str]:
    """Classes keep their order, and so their colours, from figure to figure. Other names come as they appear."""
    position = {name: index for index, name in enumerate(classes)}
    return sorted(names, key=lambda name: position.get(name, len(position)))


def draw_exhibit(exhibit: Exhibit, classes: Sequence[str] = ()) -> tuple[Figure, np.ndarray]:
    """The figure, and where each row's point lies in it, as shares of its size from the top left (NaN for none)."""
    marks = _Marks.of(exhibit, classes)
    figure, panels = _grid(exhibit, marks)
    draw = {"lines": _lines, "points": _points, "bars": _bars}[exhibit.kind]
    by_panel = [(panels[panel], rows) for panel, rows in marks.rows.groupby("panel")]
    for axes, rows in by_panel:
        draw(axes, rows, marks)
    if exhibit.reversed_axes and exhibit.kind != "bars":
        panels[0].xaxis.set_inverted(True)
        panels[0].yaxis.set_inverted(True)
    if keys := _keys(exhibit.kind, marks):
        add_legend(figure, keys)
    settle(figure)
    places = np.full((len(exhibit.data), 2), np.nan)
    for axes, rows in by_panel if exhibit.kind == "points" else ():
        axes.autoscale_view()
        places[rows.index] = (axes.transData - figure.transFigure).transform(rows[["x", "y"]].to_numpy())
    return figure, places * [1, -1] + [0, 1]


def _grid(exhibit: Exhibit, marks: _Marks) -> tuple[Figure, list[Axes]]:
    count, is_bars = len(marks.panels), exhibit.kind == "bars"
    columns = 2 if count == 4 or (is_bars and count > 1) else min(count, 3 if count <= 9 else 4)
    lines = -(-count // columns)
    width = PAGE if columns > 1 or (exhibit.kind == "points" and len(marks.rows) > 200) else 5.2
    height = width / columns * (0.72 if exhibit.kind == "points" else 0.6) + 0.25 * (count > 1)
    if is_bars:
        bars = min(marks.rows.groupby("panel")["x"].nunique().max(), MOST_BARS)
        height = 0.4 + bars * max(0.19, min(0.09 * _bars_abreast(marks.rows), 0.6))
    figure = new_figure(width, 0.4 + lines * height)
    grid = figure.subplots(lines, columns, sharex=True, sharey=not is_bars, squeeze=False).ravel()
    across, up = (exhibit.y_label, exhibit.x_label) if is_bars else (exhibit.x_label, exhibit.y_label)
    for position, (axes, name) in enumerate(zip(grid, marks.panels, strict=False)):
        axes.set_title(short(name))
        axes.locator_params(nbins=5 if columns > 1 else 7)
        if exhibit.kind == "points" and not (across or up):  # A map, whose units mean nothing.
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color=FAINT)
        elif position + columns >= count:
            axes.set_xlabel(across)
            axes.tick_params(labelbottom=True)
    for axes in grid[count:]:
        axes.remove()
    (figure.supylabel if lines > 1 else grid[0].set_ylabel)(up)
    return figure, list(grid[:count])


def _lines(axes: Axes, rows: pd.DataFrame, marks: _Marks) -> None:
    for (series, style), line in rows.sort_values("x", kind="stable").groupby(["series", "style"]):
        if line["low"].notna().any():
            axes.fill_between(line["x"], line["low"], line["high"], color=colour(series), alpha=0.15, linewidth=0)
        marker = marks.marker(series, style) if len(line) <= 8 else ""
        axes.plot(line["x"], line["y"], color=colour(series), linestyle=marks.dash(series, style), marker=marker)
    if (rows["x"] % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    _texts(axes, rows, marks)


def _points(axes: Axes, rows: pd.DataFrame, marks: _Marks) -> None:
    groups = rows.groupby(["series", "style"])
    usual = float(np.clip(100 / np.sqrt(len(rows)), 1.7, 4.5))
    sizes = rows["style"].value_counts()
    for (series, style), own in groups:
        # A rare style among many points, such as prototypes on a map, must not drown.
        stands_out = sizes[style] < 0.1 * len(rows) and sizes[style] <= 100
        axes.plot(
            own["x"],
            own["y"],
            linestyle="",
            color=colour(series),
            marker=marks.marker(series, style),
            markersize=6.5 if stands_out else usual,
            markeredgewidth=0.6 if stands_out else 0,
            markeredgecolor=INK,
            alpha=1 if stands_out or len(rows) < 200 else 0.7,
            zorder=3 if stands_out else 2,
            rasterized=len(marks.rows) > _MOST_VECTOR_POINTS and not stands_out,
        )
        if own["low"].notna().any():
            axes.vlines(own["x"], own["low"], own["high"], color=colour(series), linewidth=0.8)
    if _texts(axes, rows, marks):
        _join_namesakes(axes, rows)
    elif len(marks.series) > 6 and len(marks.panels) == 1:
        for series, x, y in rows.groupby("series")[["x", "y"]].median().dropna().itertuples():
            axes.text(x, y, short(marks.series[series]), ha="center", va="center", size=7.5, bbox=_HALO, zorder=4)


def _join_namesakes(axes: Axes, rows: pd.DataFrame) -> None:
    """Tie together what different series call by one name, such as a vowel in two accents."""
    if not rows.duplicated(["text", "series"]).any():
        centres = rows.groupby("text")[["x", "y"]].transform("mean")
        ties = np.stack([rows[["x", "y"]], centres], axis=1)
        axes.add_collection(LineCollection(list(ties), color=GREY, linewidth=0.5, zorder=1))


def _texts(axes: Axes, rows: pd.DataFrame, marks: _Marks) -> bool:
    """Write the points' texts, unless there are so many that none could be read."""
    named = rows[rows["text"].notna() & (rows["text"] != "")].dropna(subset=["x", "y"])
    if named.empty or len(named) * len(marks.panels) > _MOST_TEXTS:
        return False
    for x, y, text, series in named[["x", "y", "text", "series"]].itertuples(index=False):
        note = axes.annotate(short(text), (x, y), (3, 2), textcoords="offset points", color=colour(series), zorder=4)
        note.set(in_layout=False, size=10 if len(marks.panels) == 1 else 8)
    axes.margins(0.09)
    return True


def _bars_abreast(rows: pd.DataFrame) -> int:
    return int(rows.groupby(["panel", "x"], dropna=False)["series"].nunique().max())


def _bars(axes: Axes, rows: pd.DataFrame, marks: _Marks) -> None:
    """Bars lie on their sides, so that their names can be read."""
    codes, names = pd.factorize(rows["x"], use_na_sentinel=False)
    abreast = len(marks.series) if _bars_abreast(rows) > 1 else 1
    thickness = 0.72 / abreast
    rows = rows.assign(place=codes + (rows["series"] % abreast - (abreast - 1) / 2) * thickness)[codes < MOST_BARS]
    axes.barh(rows["place"], rows["y"], thickness, color=[colour(series) for series in rows["series"]])
    if rows["low"].notna().any():
        axes.hlines(rows["place"], rows["low"], rows["high"], color=INK, linewidth=0.8)
    shown = min(len(names), MOST_BARS)
    axes.set_yticks(range(shown), [short(name) for name in names[:shown]])
    axes.set_ylim(shown - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.grid(axis="x")


def _keys(kind: str, marks: _Marks) -> list[tuple[Any, str]]:
    def key(tint: str, series: int, style: int | None) -> Any:
        if kind == "bars":
            return Patch(color=tint)
        if kind == "lines":
            return Line2D([], [], color=tint, linestyle=marks.dash(series, style or 0))
        return Line2D([], [], color=tint, linestyle="", marker=marks.marker(series, style or 0))

    keys = []
    if 1 < len(marks.series) <= _MOST_KEYS and marks.series != marks.panels:
        keys += [(key(colour(series), series, None), name) for series, name in enumerate(marks.series)]
    if 1 < len(marks.styles) <= _MOST_KEYS and kind != "bars":
        keys += [(key(GREY, 0, style), name) for style, name in enumerate(marks.styles) if name]
    return keys
