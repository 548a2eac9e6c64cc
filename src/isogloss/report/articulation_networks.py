"""The picture of a word: its pattern of overlapping features, and below it each unit's network."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle

from isogloss.phonetics.articulation.sketch import Sketch
from isogloss.report.plots.style import BLUE, FAINT, GREY, INK, RED, house_style, short
from isogloss.runtime.files import atomic

# One pair of axes is measured in inches, downward from the top.
_MARGIN, _ROW, _LINE, _STEP, _BOX = 1.2, 0.36, 0.135, 0.95, 0.52
_LEAST_WIDTH, _LEAST_UNIT, _OVERLAP = 6.5, 1.15, 0.36
_COLOURS = {"L": BLUE, "R": RED}


def draw_word(files: Sequence[Path], title: str, features: Sequence[str], units: Sequence[Sketch]) -> None:
    """Write the same picture to each file, in the format that its name says."""
    steps = [state.step for unit in units for state in unit.states]
    width = max(_LEAST_WIDTH, _LEAST_UNIT * len(units), _STEP * (max(steps) - min(steps) + 1))
    with house_style([title, *features]):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        axes.text(0.2, 0.35, title, size=13)
        top = _draw_pattern(axes, features, units, width / len(units), 1.0)
        note = "L( ) spreads from the left and R( ) from the right, each for a time of its own. 0 is unmarked."
        axes.text(0.2, top + 0.25, note, color=GREY, size=8)
        note = "Every path passes through the grey target. It may stay in a state, or skip any of the others."
        axes.text(0.2, top + 0.42, note, color=GREY, size=8)
        top += 0.7
        for unit in units:
            top = _draw_network(axes, features, unit, _MARGIN + _STEP * (0.5 - min(steps)), top)
        figure.set_size_inches(_MARGIN + width + 0.2, top)
        axes.set(xlim=(0, _MARGIN + width + 0.2), ylim=(top, 0))
        axes.set_axis_off()
        for file in files:
            with atomic(file) as scratch:
                figure.savefig(scratch, dpi=130)


def _draw_pattern(axes: Axes, features: Sequence[str], units: Sequence[Sketch], width: float, top: float) -> float:
    for row, feature in enumerate(features):
        y = top + row * _ROW
        axes.text(_MARGIN - 0.1, y + _ROW / 2, short(feature), ha="right", va="center")
        for column, unit in enumerate(units):
            x, value = _MARGIN + column * width, unit.unit.values[row]
            axes.add_patch(Rectangle((x, y + 0.04), width, _ROW - 0.08, color=FAINT if value else "white", lw=0))
            axes.text(x + width / 2, y + _ROW / 2, str(value), ha="center", va="center", color=INK if value else GREY)
            for spread in {state.values[row] for state in unit.states} - {str(value)}:
                start = x if spread[0] == "L" else x + width - _OVERLAP
                axes.add_patch(Rectangle((start, y + 0.07), _OVERLAP, _ROW - 0.14, color=_COLOURS[spread[0]], lw=0))
                axes.text(start + _OVERLAP / 2, y + _ROW / 2, spread, ha="center", va="center", color="white", size=7.5)
    bottom = top + len(features) * _ROW
    for column, unit in enumerate(units):
        axes.text(_MARGIN + (column + 0.5) * width, top - 0.1, unit.name, ha="center", size=10)
    axes.vlines([_MARGIN + column * width for column in range(len(units) + 1)], top - 0.28, bottom, color=INK, lw=0.7)
    return bottom


def _draw_network(axes: Axes, features: Sequence[str], unit: Sketch, origin: float, top: float) -> float:
    """Draw states in columns by their number of overlaps, with the target at `origin`. Returns the bottom."""
    height = _LINE * len(features) + 0.1
    pitch = height + 0.24
    crowds, placed = Counter(state.step for state in unit.states), Counter[int]()
    middle = top + 0.15 + pitch * max(crowds.values()) / 2
    axes.axhline(top, color=FAINT, lw=0.8)
    axes.text(0.2, top + 0.22, unit.name, size=10)
    if unit.unit.is_momentary:
        axes.text(0.2, top + 0.38, "one frame, in any one state", color=GREY, size=8)
    lines = [_LINE * (row - (len(features) - 1) / 2) for row in range(len(features))]
    for feature, line in zip(features, lines, strict=True):
        axes.text(_MARGIN - 0.1, middle + line, short(feature), ha="right", va="center", size=7.5, color=GREY)
    centres = []
    for state in unit.states:
        x, y = origin + _STEP * state.step, middle + pitch * (placed[state.step] - (crowds[state.step] - 1) / 2)
        placed[state.step] += 1
        centres.append((x, y))
        corner, fill = (x - _BOX / 2, y - height / 2), "white" if state.step else FAINT
        axes.add_patch(FancyBboxPatch(corner, _BOX, height, "round,pad=0,rounding_size=0.08", fc=fill, ec=GREY, lw=0.7))
        axes.text(x, y - height / 2 - 0.04, state.letter, ha="center", weight="bold")
        for value, line in zip(state.values, lines, strict=True):
            axes.text(x, y + line, value, ha="center", va="center", size=7.5, color=_COLOURS.get(value[0], INK))
    arcs = set(unit.arcs)
    for source, target in unit.arcs:
        if not any((source, between) in arcs and (between, target) in arcs for between in range(source, target)):
            (x, y), (to_x, to_y) = centres[source], centres[target]
            ends = (x + _BOX / 2, y), (to_x - _BOX / 2, to_y)
            axes.add_patch(
                FancyArrowPatch(*ends, arrowstyle="-|>", mutation_scale=7, color=GREY, lw=0.6, shrinkA=0, shrinkB=0)
            )
    return top + 0.2 + pitch * max(crowds.values())
