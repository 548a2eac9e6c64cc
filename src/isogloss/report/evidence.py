"""The picture of one recording's evidence: a bar for each word or stretch, in lines like a text."""

from math import ceil

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from isogloss.corpus.audio import Seconds
from isogloss.runtime.files import PathLike, atomic
from isogloss.study.explanation import Explanation

_LINE: Seconds = 10.0
_MOST_LINES = 8
_MOST_WORDS_A_LINE = 60
_FOR, _AGAINST = "#0072b2", "#d55e00"


def draw_evidence(explanation: Explanation, path: PathLike) -> None:
    """Write a PNG. Where a recording is too long for every word to be legible, the most telling ones are named."""
    stretches = explanation.stretches
    first, last = stretches["start"].min(), stretches["end"].max()
    lines = min(ceil((last - first) / _LINE), _MOST_LINES)
    edges = np.linspace(first, last, lines + 1)
    line_of = np.digitize((stretches["start"] + stretches["end"]) / 2, edges[1:-1])
    top, bottom = max(stretches["evidence"].max(), 1e-6), min(stretches["evidence"].min(), 0)
    margin = 0.05 * (top - bottom)
    figure = Figure(figsize=(11, 1.0 + 2.0 * lines), layout="constrained")
    for line, axes in enumerate(figure.subplots(lines, squeeze=False)[:, 0]):
        own = stretches[line_of == line]
        colours = np.where(own["evidence"] >= 0, _FOR, _AGAINST)
        widths = own["end"] - own["start"]
        outline = 0.6 if len(own) <= _MOST_WORDS_A_LINE else 0
        axes.bar(own["start"], own["evidence"], widths, align="edge", color=colours, edgecolor="white", lw=outline)
        axes.axhline(0, color="0.3", linewidth=0.6)
        axes.set_xlim(
            np.min(own["start"].to_numpy(), initial=edges[line]), np.max(own["end"].to_numpy(), initial=edges[line + 1])
        )
        axes.set_ylim(bottom - margin, top + margin)
        axes.spines[["top", "right"]].set_visible(False)
        named = own.loc[own["evidence"].abs().nlargest(_MOST_WORDS_A_LINE).index]
        place = axes.get_xaxis_transform()
        for start, end, word in named[["start", "end", "word"]].itertuples(index=False):
            axes.text((start + end) / 2, 1.02, word, transform=place, rotation=50, size=9, parse_math=False)
    figure.supxlabel("Time in the recording (s)", size=10)
    figure.supylabel("Part of the log-likelihood ratio", size=10)
    title = f"{explanation.segment.name}: {explanation.best} ({explanation.probability:.0%})"
    figure.suptitle(title, x=0.01, ha="left", parse_math=False)
    keys = [Patch(color=_FOR, label=f"for {explanation.best}"), Patch(color=_AGAINST, label=f"for {explanation.rival}")]
    for text in figure.legend(handles=keys, loc="outside lower right", ncols=2, frameon=False).get_texts():
        text.set_parse_math(False)
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=110)
