"""Which classes are taken for which, and what a threshold can buy."""

from functools import partial

import numpy as np
import pandas as pd

from isogloss.report.blocks import Block, Cell, Plate, Prose, Table
from isogloss.report.chapters.context import Context
from isogloss.report.formats import joined, percent
from isogloss.report.plots.study import draw_calibration, draw_confusion, draw_det
from isogloss.study.metrics import calibration_error
from isogloss.study.statistics.paired import contenders
from isogloss.study.statistics.tradeoffs import calibration_curve, det_curve

_MOST_ROOMY_CLASSES, _MOST_MATRIX_CELLS = 16, 15_000
_NAMED_CONFUSIONS, _LISTED_CONFUSIONS = 3, 30


def confusions(context: Context) -> list[Block]:
    trials = context.results.overall
    classes = np.array(trials.classes, object)
    known = np.flatnonzero(trials.known)
    answers = pd.DataFrame({"truth": classes[trials.labels[known]], "answer": classes[trials.decisions.best[known]]})
    cells = answers.groupby(["truth", "answer"]).indices
    picks = {
        (truth, answer): context.pick(
            known[rows], f"{truth}, answered rightly" if truth == answer else f"{truth}, taken for {answer}", share=1
        )
        for (truth, answer), rows in sorted(cells.items(), key=lambda cell: -len(cell[1]))
    }
    pairs = answers.value_counts().rename("rows").reset_index()
    pairs["share"] = pairs["rows"] / pairs.groupby("truth")["rows"].transform("sum")
    errors = pairs[pairs["truth"] != pairs["answer"]].sort_values(["share", "rows"], ascending=False, kind="stable")
    blocks: list[Block] = [Prose(_commonest(errors)), _matrix(trials.confusion(), picks)]
    if context.class_count > _MOST_ROOMY_CLASSES and len(errors):
        rows = [
            [Cell(truth), Cell(answer), Cell(f"{count:,}", numeric=True, pick=picks[truth, answer]), _share(share)]
            for truth, answer, count, share in errors.head(_LISTED_CONFUSIONS).itertuples(index=False)
        ]
        headings = ["Truth", "Answer", "Rows", "Share of the class"]
        blocks.append(Table("errors", "The commonest confusions", "", errors, headings, rows))
    return blocks


def _share(value: float) -> Cell:
    return Cell(percent(value), numeric=True)


def _commonest(errors: pd.DataFrame) -> str:
    named = [
        f"“{row.truth}” for “{row.answer}” ({percent(row.share)} of its rows)"
        for row in errors.head(_NAMED_CONFUSIONS).itertuples()
    ]
    return f"Most often mistaken: {joined(named)}." if named else "No row was taken for another class."


def _matrix(counts: pd.DataFrame, picks: dict[tuple[str, str], int]) -> Table:
    is_shown = counts.size <= _MOST_MATRIX_CELLS
    empty = Cell()
    rows = [
        [Cell(truth)]
        + [
            Cell(str(count), pick=picks[truth, answer], shade=count / line.sum()) if count else empty
            for answer, count in zip(counts.columns, line.tolist(), strict=True)
        ]
        for truth, line in zip(counts.index, counts.to_numpy(), strict=True)
        if is_shown
    ]
    is_dense = counts.shape[1] > _MOST_ROOMY_CLASSES
    role = "matrix" + " dense" * is_dense + " turned" * (is_dense or max(map(len, counts.columns)) > 5)
    caption = (
        "A line for each true class and a column for each answer, shaded by the share of the line. Click a count to "
        "see its rows and hear them."
        if is_shown
        else "It is too large for this page: see its files."
    )
    data = counts.rename_axis("true class").reset_index(allow_duplicates=True)
    headings = ["truth ↓  answer →", *counts.columns]
    return Table("confusion", "Confusion matrix", caption, data, headings, rows, role, partial(draw_confusion, counts))


def thresholds(context: Context) -> list[Block]:
    return [*_det(context), _calibration(context), _routing(context)]


def _det(context: Context) -> list[Plate]:
    if context.class_count < 2:
        return []
    curves = pd.concat(
        det_curve(trials).assign(crop=crop or np.nan, system=system)
        for crop, condition in context.results.conditions.items()
        for system, trials in contenders(condition).items()
    )[["crop", "system", "false_alarms", "misses"]].reset_index(drop=True)
    caption = (
        "Misses against false alarms as one threshold moves over all the classes' scores, on probit axes. Lower left "
        "is better. The tables' EER gives each class its own threshold, so it may be lower than the curve suggests."
    )
    return [Plate("det", "DET curves", caption, curves, partial(draw_det, curves))]


def _calibration(context: Context) -> Plate:
    trials = context.results.overall
    curve = calibration_curve(trials)
    gap = calibration_error(trials.decisions.probability[trials.known], trials.right[trials.known])
    caption = (
        "On the diagonal, a probability means what it says; below it, the model is too sure. Each point holds about "
        f"{curve['rows'].mean():,.0f} rows, and its 95% bar takes them as independent. The expected calibration error "
        f"is {gap:.3f}."
    )
    return Plate("calibration", "Calibration", caption, curve, partial(draw_calibration, curve))


def _routing(context: Context) -> Table:
    shares = context.results.overall.routing()
    decided = shares["right"] + shares["wrong"]
    shares["right_when_decided"] = shares["right"] / decided.where(decided > 0)
    rows = [
        [Cell(f"{threshold:.2f}" if threshold else "none", numeric=True), *map(_share, values)]
        for threshold, *values in shares.itertuples(index=False)
    ]
    caption = (
        "Shares of the rows, if an answer is acted on only when its probability reaches the threshold. Rows called "
        "unknown are undecided at any threshold."
    )
    headings = ["Threshold", "Right", "Wrong", "Undecided", "Right, of the decided"]
    return Table("thresholds", "Right, wrong and undecided", caption, shares, headings, rows)
