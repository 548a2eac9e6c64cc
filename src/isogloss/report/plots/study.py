"""The figures that every study has. Each is drawn from the table that is saved beside it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from scipy.special import ndtri

from isogloss.report.formats import FIGURE_NAMES
from isogloss.report.plots.style import (
    BLUE,
    COLOURS,
    COLUMN,
    DASHES,
    FAINT,
    GREY,
    INK,
    MARKERS,
    PAGE,
    RED,
    add_legend,
    colour,
    new_figure,
    short,
)
from isogloss.study.statistics.paired import FUSION

_DET_TICKS = np.array([0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8])
_MOST_COUNTED_CLASSES, _MOST_NAMED_CLASSES = 16, 120
_SHADES = LinearSegmentedColormap.from_list("shades", ["#f5f7f8", "#00548c"])
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:z.4g}")
_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": DASHES[1]}


def _one_panel(height: float = 3.0) -> tuple[Figure, Axes]:
    figure = new_figure(COLUMN, height)
    return figure, figure.subplots()


def _in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_PERCENT)


def _pens(table: pd.DataFrame) -> Callable[[str], dict[str, Any]]:
    """A system looks the same in every figure, and their fusion is black."""
    systems = [name for name in table["system"].unique() if name != FUSION]

    def pen(name: str) -> dict[str, Any]:
        if name == FUSION:
            return {"color": INK, "linewidth": 1.8, "zorder": 3}
        index = systems.index(name)
        return {"color": colour(index), "linestyle": DASHES[index // len(COLOURS) % len(DASHES)]}

    return pen


def draw_det(curves: pd.DataFrame) -> Figure:
    """A panel for each crop, on probit axes, where normal scores give straight lines."""
    crops = list(curves.groupby("crop", sort=True, dropna=False))
    columns = min(len(crops), 3)
    lines = -(-len(crops) // columns)
    figure = new_figure(COLUMN, 3.0) if columns == 1 else new_figure(PAGE, lines * (PAGE / columns + 0.1))
    grid = figure.subplots(lines, columns, sharex=True, sharey=True, squeeze=False).ravel()
    worst = curves[["false_alarms", "misses"]].max(axis=1).groupby([curves["crop"].fillna(0), curves["system"]]).min()
    limits = ndtri([0.0007, 0.85 if worst.max() > 0.25 else 0.5])
    ticks = _DET_TICKS[ndtri(_DET_TICKS) < limits[1]]
    pen, keys = _pens(curves), {}
    for axes, (crop, systems) in zip(grid, crops, strict=False):
        axes.plot(limits, limits, **_GUIDE)
        for name, curve in systems.groupby("system", sort=False):
            # A rate of zero has no probit: it is drawn along the edge.
            x, y = ndtri(curve[["false_alarms", "misses"]].to_numpy().T).clip(limits[0] + 0.02, 5)
            (keys[name],) = axes.plot(x, y, drawstyle="steps-pre", **pen(name))
        axes.set(xlim=limits, ylim=limits, xlabel="False alarms (%)", title="" if np.isnan(crop) else f"{crop:g} s")
        axes.grid()
    for axis in (grid[0].xaxis, grid[0].yaxis):
        axis.set_ticks(ndtri(ticks), [f"{100 * tick:g}" for tick in ticks])
    for axes in grid[::columns]:
        axes.set_ylabel("Misses (%)")
    for axes in grid[len(crops) :]:
        axes.remove()
    if len(keys) > 1:
        add_legend(figure, zip(keys.values(), keys, strict=True))
    return figure


def draw_crops(figures: pd.DataFrame) -> Figure:
    """Balanced accuracy and EER against the seconds of speech, with the final model's interval as a band."""
    figure = new_figure(PAGE, 2.7)
    pen, keys, crops = _pens(figures), {}, np.unique(figures["crop"])
    names = [name for name in ("balanced_accuracy", "eer") if name in figures]
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for index, (system, own) in enumerate(figures.groupby("system", sort=False)):
            (keys[system],) = axes.plot(own["crop"], own[name], marker=MARKERS[index % len(MARKERS)], **pen(system))
            if index == 0 and f"{name}_low" in own:
                band = own["crop"], own[f"{name}_low"], own[f"{name}_high"]
                axes.fill_between(*band, color=pen(system)["color"], alpha=0.12, linewidth=0)
        axes.set(xscale="log", xlabel="Speech scored (s)", ylabel=f"{FIGURE_NAMES[name]} (%)")
        axes.set_xticks(crops, [f"{crop:g}" for crop in crops])
        axes.xaxis.set_minor_locator(NullLocator())
        _in_percent(axes.yaxis)
        axes.grid(axis="y")
    if len(keys) > 1:
        add_legend(figure, zip(keys.values(), keys, strict=True))
    return figure


def draw_calibration(curve: pd.DataFrame) -> Figure:
    figure, axes = _one_panel()
    axes.plot([0, 1], [0, 1], **_GUIDE)
    axes.vlines(curve["probability"], curve["low"], curve["high"], color=BLUE, linewidth=0.8, alpha=0.5)
    axes.plot(curve["probability"], curve["right"], color=BLUE, marker="o")
    limits = (max(0, curve[["probability", "low"]].min(axis=None) - 0.05), 1.01)
    axes.set(xlim=limits, ylim=limits, xlabel="Stated probability (%)", ylabel="Answers that are right (%)")
    _in_percent(axes.xaxis, axes.yaxis)
    axes.grid()
    return figure


def draw_permutations(runs: pd.DataFrame) -> Figure:
    """`runs` has a `balanced_accuracy` for the true `labels` and for each shuffle."""
    figure = new_figure(5.2, 2.0)
    axes = figure.subplots()
    is_true = runs["labels"] == "true"
    observed = runs["balanced_accuracy"][is_true].item()
    counts, edges = np.histogram(runs["balanced_accuracy"][~is_true], np.linspace(-0.01, 1.01, 52))
    axes.stairs(counts, edges, fill=True, facecolor=FAINT, edgecolor=GREY, linewidth=0.7)
    axes.axvline(observed, color=RED)
    axes.text(observed, 1.02, "true labels", color=RED, ha="center", transform=axes.get_xaxis_transform())
    axes.set(xlim=(-0.01, 1.01), xlabel="Balanced accuracy (%)", ylabel="Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    _in_percent(axes.xaxis)
    return figure


def draw_confusion(counts: pd.DataFrame) -> Figure:
    """Shaded by the share of each true class. Counts are written in where there is room."""
    shares = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True)
    lines, columns = shares.shape
    names = [[short(name) for name in index] for index in (counts.columns, counts.index)]
    longest = 0.06 * max(map(len, names[0]))
    cell = max(min(0.5, 5.2 / columns), min(0.1, 12 / columns))
    is_turned = longest > cell - 0.05
    figure = new_figure(columns * cell + longest + 1.3, max(lines * cell, 1.2) + longest * is_turned + 0.6)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap=_SHADES, vmin=0, vmax=1, interpolation="none")
    for axis, labels in zip((axes.xaxis, axes.yaxis), names, strict=True):
        shown = labels if len(labels) <= _MOST_NAMED_CLASSES else []
        axis.set_ticks(range(len(shown)), shown, size=min(8, 62 * cell))
    axes.tick_params(length=0)
    axes.tick_params(axis="x", rotation=90 * is_turned)
    axes.set(xlabel="Answer", ylabel="Truth", frame_on=False)
    for line, column in np.argwhere(shares) if columns <= _MOST_COUNTED_CLASSES else ():
        tint = "white" if shares[line, column] > 0.62 else INK
        axes.text(column, line, counts.iat[line, column], color=tint, ha="center", va="center", size=8, in_layout=False)
    scale = figure.colorbar(image, shrink=0.6, aspect=18, ticks=[0, 0.5, 1], format=_PERCENT)
    scale.set_label("Share of the true class (%)")
    scale.ax.set_frame_on(False)
    return figure
