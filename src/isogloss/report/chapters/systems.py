"""The systems side by side, at each crop, and the paired tests between them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from isogloss.report.blocks import Block, Cell, Plate, Prose, Table
from isogloss.report.chapters.context import Context
from isogloss.report.formats import FIGURE_NAMES, difference, figure, figure_range, joined, p_value
from isogloss.report.plots.study import draw_crops
from isogloss.study.results import Results
from isogloss.study.statistics.paired import FUSION, contenders

_COMPARED = ("balanced_accuracy", "eer", "cllr")
_RISK = 0.05


def side_by_side(context: Context) -> list[Block]:
    results, comparisons = context.results, context.results.extras.get("comparisons")
    table = _figures(context)
    blocks: list[Block] = [table]
    if len(results.conditions) > 1:
        caption = "Each row's first seconds of speech were scored; a row with less was scored whole."
        caption += " The band is the final model's 95% interval." * bool(results.overall.intervals)
        blocks.append(Plate("crops", "The worth of more speech", caption, table.data, partial(draw_crops, table.data)))
    if comparisons:
        blocks = [Prose(_ranking(results, comparisons)), *blocks, _paired(context, comparisons)]
    return blocks


def _crop_cell(results: Results, crop: float | None) -> list[Cell]:
    return [Cell(f"{crop:g} s", numeric=True)] if len(results.conditions) > 1 else []


def _crop_heading(results: Results) -> list[str]:
    return ["Speech"] if len(results.conditions) > 1 else []


def _figures(context: Context) -> Table:
    results, names = context.results, list(context.results.overall.figures)
    records, rows = [], []
    for crop, condition in results.conditions.items():
        for system, trials in contenders(condition).items():
            record, intervals = {"crop": crop, "system": system} | trials.figures, trials.intervals
            for name, (low, high) in intervals.items():
                record |= {f"{name}_low": low, f"{name}_high": high}
            records.append(record)
            ranges = {name: figure_range(name, *interval) for name, interval in intervals.items()}
            cells = [Cell(figure(name, trials.figures[name]), ranges.get(name, ""), numeric=True) for name in names]
            rows.append([*_crop_cell(results, crop), Cell(system), *cells])
    caption = (
        f"Small print gives 95% intervals, from resampling the {context.units()}. "
        * bool(results.overall.intervals)
        + "Balanced accuracy and macro F1 weigh the classes equally. EER, Cavg and Cllr judge the detection of each "
        "class, and lower is better; a Cllr of 1 bit is that of knowing nothing."
    )
    headings = [*_crop_heading(results), "System", *(FIGURE_NAMES[name] for name in names)]
    return Table("systems", "The figures", caption, pd.DataFrame(records), headings, rows, "stacked")


def _ranking(results: Results, comparisons: Sequence[Mapping[str, Any]]) -> str:
    crop = next(iter(results.conditions))
    pairs = {frozenset((pair["first"], pair["second"])): pair for pair in comparisons if pair["crop"] == crop}
    accuracies = {name: trials.figures["balanced_accuracy"] for name, trials in results.systems.items()}
    best = max(accuracies, key=accuracies.__getitem__)
    close = [name for name in accuracies if name != best and pairs[frozenset((best, name))]["p_adjusted"] > _RISK]
    fusion = pairs[frozenset((FUSION, best))]
    gain = fusion["differences"]["balanced_accuracy"]
    return (
        f"Alone, {best} has the highest balanced accuracy, "
        + (f"but these data do not set it apart from {joined(close)}. " if close else "by more than luck explains. ")
        + f"Fusing the systems changes that by {difference('balanced_accuracy', gain)} points, which is "
        + ("within" if fusion["p_adjusted"] > _RISK else "beyond")
        + " what luck explains."
    )


def _paired(context: Context, comparisons: Sequence[Mapping[str, Any]]) -> Table:
    names = [name for name in _COMPARED if name in context.results.overall.figures]
    records, rows = [], []
    for pair in comparisons:
        record = {key: pair[key] for key in ("crop", "first", "second", "p", "p_adjusted")} | pair["differences"]
        for name, (low, high) in pair["intervals"].items():
            record |= {f"{name}_low": low, f"{name}_high": high}
        records.append(record)
        cells = [
            Cell(
                difference(name, pair["differences"][name]),
                " to ".join(difference(name, end) for end in pair["intervals"].get(name, ())),
                numeric=True,
            )
            for name in names
        ]
        cells.insert(1, Cell(p_value(pair["p_adjusted"]), numeric=True))
        rows.append([*_crop_cell(context.results, pair["crop"]), Cell(pair["first"]), Cell(pair["second"]), *cells])
    caption = (
        f"The first less the second, in points or bits, on the same {context.unit}s. p is for balanced accuracy, from "
        f"swapping the two systems' answers {context.unit} by {context.unit}, and allows for the number of pairs."
        + " The 95% intervals do not."
        * bool(context.results.overall.intervals)
    )
    headings = [FIGURE_NAMES[name] for name in names]
    headings = [*_crop_heading(context.results), "First", "Second", headings[0], "p", *headings[1:]]
    return Table("paired-tests", "Paired differences", caption, pd.DataFrame(records), headings, rows, "stacked")
