"""The answers of `identify` as a table for people, as CSV or as JSON Lines."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from isogloss.runtime.spreadsheet import defuse
from isogloss.study.answer import COLUMNS, Answer
from isogloss.study.stream import Update

Format = Literal["table", "csv", "json"]


def format_for(output: Path | None) -> Format:
    if output is None or output.suffix.lower() == ".txt":
        return "table"
    return "json" if output.suffix.lower() in (".json", ".jsonl", ".ndjson") else "csv"


def render(answers: Sequence[Answer], form: Format, *, delimiter: str = ",") -> str:
    if form == "json":
        return "".join(json.dumps(asdict(answer), ensure_ascii=False) + "\n" for answer in answers)
    rows = [[getattr(answer, column) for column in COLUMNS] for answer in answers]
    return _aligned(rows) if form == "table" else _csv([COLUMNS, *rows], delimiter)


def render_update(update: Update, form: Format, *, first: bool) -> str:
    """A stream's answer so far, on one line. The first in CSV has the header, which ends with `final`."""
    if form == "json":
        return render([update], form)
    if form == "csv":
        row = [*(getattr(update, column) for column in COLUMNS), str(update.final).lower()]
        return _csv([[*COLUMNS, "final"], row] if first else [row], ",")
    guess = f"  {update.best} {update.probability:.2f}" if update.best else ""
    return _printable(f"{update.end:6.1f} s  {update.label:<9}{guess}{'  final' * update.final}").rstrip() + "\n"


def _csv(rows: Sequence[Sequence[object]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(defuse, row) for row in rows)
    return text.getvalue()


def _aligned(rows: list[list[object]]) -> str:
    """Columns that are empty throughout are left out."""
    columns = [[name, *map(_cell, values)] for name, *values in zip(COLUMNS, *rows, strict=True)]
    padded = [
        [cell.ljust(width) for cell in cells] for cells in columns if any(cells[1:]) for width in [max(map(len, cells))]
    ]
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*padded, strict=True))


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else _printable(str(value))


def _printable(text: str) -> str:
    """Control characters in a name must not reach the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
