"""The picture of one recording's evidence: a bar for each word or stretch, in lines like a text."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from isogloss.corpus.audio import Seconds
from isogloss.report.plots.style import BLUE, GREY, PAGE, RED, add_legend, house_style, new_figure, short
from isogloss.runtime.files import PathLike, atomic
from isogloss.study.explanation import Explanation

_LINE: Seconds = 8.0
_MOST_LINES = 10
_MOST_WORDS_A_LINE = 40


def draw_evidence(explanation: Explanation, path: PathLike) -> None:
    """Write a PNG. Where a recording is too long for every word to be legible, the most telling ones are named."""
    stretches, name = explanation.stretches, explanation.segment.path.name
    first, last = stretches["start"].min(), stretches["end"].max()
    lines = int(np.clip(ceil((last - first) / _LINE), 1, _MOST_LINES))
    edges = np.linspace(first, last, lines + 1)
    line_of = np.digitize((stretches["start"] + stretches["end"]) / 2, edges[1:-1])
    with house_style([name, explanation.best, explanation.rival, *stretches["word"]]):
        figure = new_figure(PAGE, 0.7 + 1.4 * lines)
        for line, axes in enumerate(figure.subplots(lines, sharey=True, squeeze=False)[:, 0]):
            own = stretches[line_of == line]
            _draw_line(axes, own)
            axes.set_xlim(min([edges[line], *own["start"]]), max([edges[line + 1], *own["end"]]))
        figure.supylabel("Part of the log-likelihood ratio")
        axes.set_xlabel("Time in the recording (s)")
        figure.suptitle(f"{short(name)}: {explanation.answer}", size="medium")
        add_legend(
            figure, [(Patch(color=BLUE), f"for {explanation.best}"), (Patch(color=RED), f"for {explanation.rival}")]
        )
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=170)


def _draw_line(axes: Axes, stretches: pd.DataFrame) -> None:
    starts, ends, evidence = stretches[["start", "end", "evidence"]].to_numpy().T
    # One collection, since an hour has ten thousand bars.
    corners = np.stack([np.column_stack([starts, starts, ends, ends]), np.outer(evidence, [0, 1, 1, 0])], axis=2)
    outline = 0.5 if len(stretches) <= _MOST_WORDS_A_LINE else 0
    colours = np.where(evidence >= 0, BLUE, RED)
    axes.add_collection(PolyCollection(list(corners), facecolors=colours, edgecolor="white", linewidth=outline))
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.autoscale_view()
    for row in np.argsort(-np.abs(evidence))[:_MOST_WORDS_A_LINE]:
        word, middle = short(stretches["word"].iloc[row]), (starts[row] + ends[row]) / 2
        axes.text(
            middle, 1.02, word, transform=axes.get_xaxis_transform(), rotation=55, rotation_mode="anchor", size=7.5
        )
