"""A timeline as a TextGrid, as a picture, and as minutes for each label."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.textgrid import write_textgrid
from isogloss.runtime.files import atomic
from isogloss.study.answer import Answer
from isogloss.study.policy import NO_SPEECH, UNKNOWN

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_GREYS = {UNKNOWN: "0.45", NO_SPEECH: "0.8"}


def minutes(stretches: Sequence[Answer]) -> pd.DataFrame:
    """Minutes of each label in each recording and channel, the most first."""
    totals: dict[tuple[str, int | None], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for stretch in stretches:
        if stretch.label and stretch.end is not None:
            totals[stretch.path, stretch.channel][stretch.label] += (stretch.end - stretch.start) / 60
    rows = [
        (*place, label, round(total, 3))
        for place, labels in totals.items()
        for label, total in sorted(labels.items(), key=lambda item: -item[1])
    ]
    return pd.DataFrame(rows, columns=["path", "channel", "label", "minutes"]).astype({"channel": "Int64"})


def _lanes(stretches: Sequence[Answer]) -> dict[int | None, list[Interval]]:
    lanes = defaultdict(list)
    for stretch in stretches:
        if stretch.label and stretch.end is not None:
            lanes[stretch.channel].append(Interval(stretch.start, stretch.end, stretch.label))
    return lanes


def write_timeline_textgrid(path: Path, stretches: Sequence[Answer], name: str) -> None:
    """One recording's stretches, with a tier for each channel."""
    lanes = _lanes(stretches)
    tiers = tuple(Tier(f"{name} {channel}" if channel else name, tuple(lane)) for channel, lane in lanes.items())
    write_textgrid(path, Annotation(tiers, max(interval.end for lane in lanes.values() for interval in lane)))


def draw_timeline(path: Path, stretches: Sequence[Answer]) -> None:
    """One recording's stretches, with a line for each label, so that colour is never the only cue."""
    lanes = _lanes(stretches)
    labels = sorted(
        {interval.text for lane in lanes.values() for interval in lane}, key=lambda label: (label in _GREYS, label)
    )
    colours = dict(zip(labels, cycle(_COLOURS))) | _GREYS
    figure = Figure(figsize=(11, 0.9 + len(lanes) * (0.3 + 0.3 * len(labels))), layout="constrained")
    for axes, (channel, lane) in zip(
        figure.subplots(len(lanes), sharex=True, squeeze=False)[:, 0], lanes.items(), strict=True
    ):
        names = []
        for line, label in enumerate(labels):
            bars = [(start / 60, (end - start) / 60) for start, end, text in lane if text == label]
            axes.broken_barh(bars, (line - 0.4, 0.8), color=colours[label], linewidth=0)
            names.append(f"{label} ({sum(width for _, width in bars):.1f} min)")
        axes.set_yticks(range(len(labels)), names, parse_math=False)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.margins(x=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_title(stretches[0].path + (f", channel {channel}" if channel else ""), loc="left", parse_math=False)
    figure.supxlabel("Time in the recording (min)", size=10)
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=130)
