"""Excel workbooks as the text that their cells show."""

import datetime
import io
import re
import warnings
from pathlib import Path
from typing import Any

import openpyxl

from isogloss.corpus.text import read_bytes
from isogloss.runtime.errors import IsoglossError


def read_sheets(path: Path) -> list[list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet. A cell that is merged downwards counts for each of its rows."""
    data = io.BytesIO(read_bytes(path))
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and validation, which do not matter here.
            workbook = openpyxl.load_workbook(data, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise IsoglossError(f"{path} is damaged, locked or no xlsx workbook: save it again, or as CSV.") from error
    return [_rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _rows(sheet: Any) -> list[tuple[int, list[str]]]:
    # The stored cells alone: one formatted cell in a far corner would make `iter_rows` create millions.
    texts = {place: _shown(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    for merged in sheet.merged_cells.ranges:
        if text := texts.get((merged.min_row, merged.min_col)):
            texts |= {(row, merged.min_col): text for row in range(merged.min_row, merged.max_row + 1)}
    width = max((column for _, column in texts), default=0)
    filled = sorted({row for row, _ in texts})
    return [(row, [texts.get((row, column + 1), "") for column in range(width)]) for row in filled]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        clock = f"{int(minutes // 60)}:{int(minutes % 60):02}"
        # Excel takes a typed 1:02 for hours and minutes, and shows it as it was typed.
        return clock if "s" not in cell.number_format.lower() else f"{clock}:{seconds:06.3f}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(value)).zfill(digits) if float(value).is_integer() else f"{value:.15g}"
    return str(value)
