"""For whom the figures hold: results by class, speaker, duration and the manifest's columns."""

import re

import numpy as np
import pandas as pd

from isogloss.report.blocks import MOST_TABLE_ROWS, Block, Cell, Prose, Table
from isogloss.report.chapters.context import Context
from isogloss.report.formats import NOTHING, figure_range, percent
from isogloss.study.audit.findings import some
from isogloss.study.intervals import FEWEST_UNITS
from isogloss.study.statistics.breakdown import Breakdown, column_groups, in_ranges

_MOST_COLUMNS = 20


def breakdowns(context: Context) -> list[Block]:
    results, trials = context.results, context.results.overall
    breakdown = Breakdown(trials)
    classes = pd.Categorical.from_codes(trials.labels, trials.classes)
    introduction = (
        f"Gauges run from 0 to 100%, with a 95% interval where a group has {FEWEST_UNITS} {context.unit}s or more. A "
        "group may fare badly only because it holds a hard class. Click a name to see its rows, errors first."
    )
    blocks: list[Block] = [
        Prose(introduction, "aside"),
        _by_group(context, breakdown, classes, "by-class", results.label),
        _by_speaker(context, breakdown),
    ]
    durations = in_ranges(pd.Series(trials.durations if trials.durations.any() else _lengths(context)).round(2))
    if len(durations.categories) > 1:
        what = "seconds of speech" if trials.durations.any() else "duration in seconds"
        blocks.append(_by_group(context, breakdown, durations, "by-duration", what))
    columns = list(column_groups(results).items())
    for position, (name, groups) in enumerate(columns[:_MOST_COLUMNS], 1):
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
        blocks.append(_by_group(context, breakdown, groups, f"by-column-{slug or position}", name))
    if rest := [name for name, _ in columns[_MOST_COLUMNS:]]:
        blocks.append(Prose(f"Only {_MOST_COLUMNS} columns are shown, and not {some(rest)}.", "aside"))
    return blocks


def _lengths(context: Context) -> list[float]:
    """For systems that hear whole tokens, as far as the manifest gives their times."""
    return [(segment.end or np.nan) - segment.start for segment in context.results.corpus.segments]


def _rows_of(context: Context, groups: pd.Categorical) -> dict[str, np.ndarray]:
    known = np.flatnonzero(context.results.overall.known)
    members = pd.Series(known).groupby(groups.codes[known]).indices
    return {groups.categories[code]: known[rows] for code, rows in members.items()}


def _count(value: int) -> Cell:
    return Cell(f"{value:,}", numeric=True)


def _by_group(context: Context, breakdown: Breakdown, groups: pd.Categorical, name: str, what: str) -> Table:
    table, members = breakdown.by(groups), _rows_of(context, groups)
    is_mixed = bool((table["classes"] > 1).any())
    rows = []
    for group in table.itertuples():
        interval = () if np.isnan(group.low) else (group.low, group.high)
        rows.append(
            [
                Cell(group.Index, pick=context.pick(members[group.Index], f"{what}: {group.Index}")),
                *map(_count, (group.rows, group.units)),
                Cell(percent(group.accuracy), numeric=True),
                Cell(gauge=(group.accuracy, *interval)),
                Cell(figure_range("accuracy", *interval) if interval else NOTHING, numeric=True),
                *[Cell(percent(group.balanced_accuracy), numeric=True)] * is_mixed,
            ]
        )
    headings = [what, "Rows", f"{context.unit.capitalize()}s", "Accuracy", "", "Interval", *["Balanced"] * is_mixed]
    return Table(name, f"By {what}", "", table.rename_axis("group").reset_index(), headings, rows)


def _by_speaker(context: Context, breakdown: Breakdown) -> Table:
    speakers = pd.Categorical(context.speakers)
    table = breakdown.by(speakers)[["rows", "accuracy", "balanced_accuracy"]].rename_axis("speaker").reset_index()
    decided = context.results.extras.get("speaker_decisions")
    caption = "The least accurate come first."
    if decided:
        table = table.merge(pd.DataFrame(decided["decisions"]), how="left", on="speaker")
        caption += f" A {context.person} of one class gets one decision, from the mean of its rows' log-likelihoods."
    table = table.sort_values(["accuracy", "rows"], ascending=[True, False], kind="stable")
    members = _rows_of(context, speakers)
    rows = []
    for speaker in table.head(MOST_TABLE_ROWS).itertuples():
        name = speaker.speaker
        row = [Cell(name, pick=context.pick(members[name], name)), _count(speaker.rows)]
        row += [Cell(percent(speaker.accuracy), numeric=True), Cell(gauge=(speaker.accuracy,))]
        if decided and pd.notna(speaker.truth):
            verdict = Cell(speaker.best, "wrong" * (speaker.best != speaker.truth))
            row += [Cell(speaker.truth), verdict, Cell(f"{speaker.probability:.2f}", numeric=True)]
        elif decided:
            row += [Cell(note="several"), Cell(), Cell(NOTHING, numeric=True)]
        rows.append(row)
    whose = context.results.grouped_by[0]
    headings = [whose, "Rows", "Accuracy", "", *["Truth", "Decision", "Probability"] * bool(decided)]
    return Table("by-speaker", f"By {whose}", caption, table, headings, rows)


def unseen(context: Context) -> list[Block]:
    """The rows of classes that are not in question."""
    results, trials = context.results, context.results.overall
    best = np.array(trials.classes, object)[trials.decisions.best]
    outside = pd.DataFrame({"class": results.labels, "unknown": trials.decisions.unknown, "best": best})[~trials.known]
    records = [
        (name, len(own), own["unknown"].mean(), own["best"].mode().iloc[0], own.index.to_numpy())
        for name, own in outside.groupby("class")
    ]
    rows = [
        [
            Cell(name, pick=context.pick(members, f"{results.label}: {name}", share=1)),
            _count(count),
            Cell(percent(share), numeric=True),
            Cell(gauge=(share,)),
            Cell(nearest),
        ]
        for name, count, share, nearest, members in records
    ]
    data = pd.DataFrame([record[:-1] for record in records], columns=["class", "rows", "called_unknown", "nearest"])
    headings = [results.label, "Rows", "Called unknown", "", "Nearest class"]
    caption = "For these rows the right answer is unknown. No other figure counts them."
    return [Table("unseen-classes", "The open set", caption, data, headings, rows)] if rows else []
