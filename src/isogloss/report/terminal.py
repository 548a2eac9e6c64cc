"""A study's summary for the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from isogloss.report.formats import figure
from isogloss.study.results import Results
from isogloss.study.statistics.paired import contenders
from isogloss.study.trials import Trials

_HEADINGS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced",
    "macro_f1": "F1",
    "eer": "EER",
    "cavg": "Cavg",
    "cllr": "Cllr",
}
_MOST_SKIPPED = 5


def print_results(results: Results) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    for finding in results.findings:
        if finding.severity != "note":
            console.print(f"Warning: {finding.sentence}")
    overall = results.overall
    split = f"{results.folds.max()} folds by" if results.folds is not None else "grouped by"
    console.print(
        f"\n{results.label}: {len(results.labels):,} rows, {len(set(results.labels))} classes, "
        f"{split} {' and '.join(results.grouped_by)} ({len(set(overall.units)):,} units)"
    )
    if overall.figures:
        console.print(_table(results), soft_wrap=False)
        if len(results.conditions) > 1:
            console.print(_table_by_duration(results), soft_wrap=False)
    for line in (*_lines(overall), *_permutation_lines(results), *results.notes, *_skipped(results)):
        console.print(line)


def _empty_table(headings: Iterable[str]) -> Table:
    columns = (Column(heading, justify="right") for heading in headings)
    return Table(Column("system", overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False)


def _table(results: Results) -> Table:
    table = _empty_table(_HEADINGS.values())
    for crop, condition in results.conditions.items():
        for name, trials in contenders(condition).items():
            cells = (figure(column, trials.figures.get(column)) for column in _HEADINGS)
            table.add_row(Text(name if crop is None else f"{name}, {crop:g} s"), *cells)
    return table


def _table_by_duration(results: Results) -> Table:
    table = _empty_table(f"EER, {crop:g} s" for crop in results.conditions)
    columns = list(map(contenders, results.conditions.values()))
    for name in columns[0]:
        table.add_row(Text(name), *(figure("eer", column[name].figures.get("eer")) for column in columns))
    return table


def _lines(trials: Trials) -> list[str]:
    lines = []
    if trials.intervals:
        low, high = trials.intervals["balanced_accuracy"]
        lines.append(f"Balanced accuracy lies between {low:.1%} and {high:.1%} (95% interval).")
    elif trials.figures:
        each = ", ".join(f"{row.unit} {row.balanced_accuracy:.1%}" for row in trials.by_unit().itertuples())
        lines.append(f"Too few units for an interval. Balanced accuracy of each: {each}.")
    if trials.figures:
        shares = trials.routing().iloc[0]
        lines.append(f"Labels: {shares.right:.1%} right, {shares.wrong:.1%} wrong, {shares.undecided:.1%} unknown.")
    if (open_set := trials.open_set())["unseen_rows"]:
        rows, share = open_set["unseen_rows"], open_set["unseen_called_unknown"]
        lines.append(f"Of {rows:,} rows of other classes, {share:.1%} are called unknown.")
    return lines


def _permutation_lines(results: Results) -> list[str]:
    test = results.extras.get("permutation_test")
    return [f"Against {test['permutations']} shuffles of the labels, p = {test['p']:.3f}."] if test else []


def _skipped(results: Results) -> list[str]:
    skipped = results.skipped
    lines = [f"  {row.path}: {row.reason}" for row in skipped.head(_MOST_SKIPPED).itertuples()]
    return [f"Rows left out ({len(skipped):,}; scores.csv lists them all):", *lines] if lines else []
