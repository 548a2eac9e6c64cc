"""A timeline as a TextGrid, as a picture, and as minutes for each label."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.textgrid import write_textgrid
from isogloss.report.formats import brief_path
from isogloss.report.plots.style import PAGE, colour, house_style, new_figure, short
from isogloss.runtime.files import atomic
from isogloss.study.answer import Answer
from isogloss.study.policy import NO_SPEECH, UNKNOWN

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
    lanes, name = _lanes(stretches), stretches[0].path
    heard = {interval.text for lane in lanes.values() for interval in lane}
    labels = sorted(heard, key=lambda label: (label in _GREYS, label))
    with house_style([name, *labels]):
        figure = new_figure(PAGE, 0.6 + len(lanes) * (0.25 + 0.22 * len(labels)))
        panels = figure.subplots(len(lanes), sharex=True, squeeze=False)[:, 0]
        for axes, (channel, lane) in zip(panels, lanes.items(), strict=True):
            _draw_lane(axes, lane, labels)
            axes.set_title(brief_path(name) + (f", channel {channel}" if channel else ""))
        figure.supxlabel("Time in the recording (min)")
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=200)


def _draw_lane(axes: Axes, lane: Sequence[Interval], labels: Sequence[str]) -> None:
    names = []
    for line, label in enumerate(labels):
        bars = [(start / 60, (end - start) / 60) for start, end, text in lane if text == label]
        axes.broken_barh(bars, (line - 0.4, 0.8), color=_GREYS.get(label, colour(line)), linewidth=0)
        names.append(f"{short(label)} ({sum(width for _, width in bars):.1f} min)")
    axes.set_yticks(range(len(labels)), names)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.margins(x=0)
