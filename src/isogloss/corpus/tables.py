"""The one reader of users' tables: CSV, TSV and xlsx as people save them. Every cell stays text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from isogloss.corpus.text import fold, read_text, tidy
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike
from isogloss.runtime.spreadsheet import restore

MAX_ROWS = 2_000_000

Row = tuple[int, list[str]]
"""A line number and the cells."""

_DELIMITERS = "\t,;|"
_HEADER_SEARCH_ROWS = 50
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')

csv.field_size_limit(1 << 24)  # The transcript of a long recording exceeds the default.


def read_table(path: PathLike, *, expect: Collection[str] = ()) -> pd.DataFrame:
    """Read a table, whose index gives each row's line in the file. Empty cells are `""`.

    The header is the first row that holds one of the names in `expect`, in any letter case; failing that, the first
    row as wide as most. Titles above it, empty rows and stray spaces are dropped.
    """
    file = Path(path)
    names = {fold(name) for name in expect}
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise IsoglossError(f"Cannot read {file.suffix} files such as {file}: save it as xlsx or CSV.")
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        from isogloss.corpus.workbook import read_sheets

        sheets = [list(_filled(sheet)) for sheet in read_sheets(file)]
        rows = max(sheets, key=lambda rows: (_named_header(rows, names) is not None, bool(rows)), default=[])
    else:
        lines = read_text(file).split("\n")
        rows = list(islice(_filled(_split(file, lines, _delimiter(lines, names))), MAX_ROWS + _HEADER_SEARCH_ROWS))
    if not rows:
        raise IsoglossError(f"{file} is empty: it needs a header and at least one row.")
    top = _named_header(rows, names)
    return _assemble(file, rows[_widest_header(rows) if top is None else top :])


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A caller's DataFrame as `read_table` would give it. Its rows are numbered from 1."""

    def text(cell: object) -> str:
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else tidy(str(cell))

    cells = table.astype(object).where(table.notna(), "").to_numpy()
    rows = [(line, [text(cell) for cell in row]) for line, row in enumerate([list(table.columns), *cells])]
    return _assemble("the table", rows)


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that bears the first of these names, in any letter case."""
    columns = list(columns)
    for name in names:
        matches = [name] if name in columns else [column for column in columns if fold(column) == fold(name)]
        if len(matches) > 1:
            raise IsoglossError(f"The columns {listed(matches)} differ only in spelling: rename one.")
        if matches:
            return matches[0]
    return None


def require_column(columns: Iterable[str], *names: str, source: PathLike) -> str:
    """As `find_column`, but a missing column is an error that lists those present."""
    columns = list(columns)
    found = find_column(columns, *names)
    if found is None:
        raise IsoglossError(f"There is no column '{names[0]}' in {source}: its columns are {listed(columns, 30)}.")
    return found


def listed(values: Iterable[object], most: int = 8) -> str:
    """Values in quotes for a message, the first few if there are many."""
    texts = [f"'{' '.join(str(value).split())[:60]}'" for value in values]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for line, cells in rows:
        cells = [restore(tidy(cell)) for cell in cells]
        if any(cells):
            yield line, cells


def _named_header(rows: list[Row], names: set[str]) -> int | None:
    """Of the rows that hold an expected name, the first that is not a narrow note such as `File: list.csv`."""
    named = [at for at, (_, cells) in enumerate(rows[:_HEADER_SEARCH_ROWS]) if names & set(map(fold, cells))]
    return max(named, key=lambda at: min(_width(rows[at]), _usual_width(rows)), default=None)


def _widest_header(rows: list[Row]) -> int:
    usual = _usual_width(rows)
    return next(at for at, row in enumerate(rows) if _width(row) >= usual)


def _width(row: Row) -> int:
    return max(at for at, cell in enumerate(row[1], 1) if cell)


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(map(_width, rows[:_HEADER_SEARCH_ROWS]))
    return max(counts, key=lambda width: (counts[width], width))


def _delimiter(lines: list[str], names: set[str]) -> str:
    """The delimiter under which an expected header appears, or else the most rows are equally wide."""
    sample = list(islice(filter(str.strip, lines), _HEADER_SEARCH_ROWS))

    def merit(delimiter: str) -> tuple[int, int]:
        cells = [next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)) for line in sample]
        named = max((len(row) for row in cells if names & set(map(fold, row))), default=0)
        return named, max(Counter(len(row) for row in cells if len(row) > 1).values(), default=0)

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    if max(merits.values())[0] == 1:  # One column, whose cells may hold any punctuation.
        return "\t"
    return max(merits, key=merits.__getitem__)


def _split(file: Path, lines: list[str], delimiter: str) -> Iterator[Row]:
    if delimiter == "\t" and _is_plain_tsv(lines):
        for number, line in enumerate(lines, 1):
            yield number, [_unquote(cell) for cell in line.split("\t")]
        return
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    first = 0
    try:
        for cells in reader:
            if reader.line_num > first + 1:  # A cell that spans lines must be quoted properly, or it swallows rows.
                spanned = [f"{line}\n" for line in lines[first : reader.line_num]]
                next(csv.reader(spanned, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield first + 1, cells
            first = reader.line_num
    except csv.Error as error:
        raise IsoglossError(f"Line {first + 1} of {file} opens a quotation mark that is never closed.") from error


def _is_plain_tsv(lines: list[str]) -> bool:
    """Whether each line is one row, so that a lone quotation mark is text, as in Common Voice and X-SAMPA."""
    counts = [line.count("\t") for line in lines if line.strip()]
    return len(set(counts[next((at for at, count in enumerate(counts) if count), 0) :])) <= 1


def _unquote(cell: str) -> str:
    quoted = '"' in cell and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _assemble(source: PathLike, rows: list[Row]) -> pd.DataFrame:
    header = rows[0][1]
    body = [(line, cells) for line, cells in rows[1:] if cells != header or len(header) == 1]
    if len(body) > MAX_ROWS:
        raise IsoglossError(f"{source} has more than the {MAX_ROWS:,} rows that a table may have: split it.")
    for line, cells in body:
        if any(cells[len(header) :]):
            raise IsoglossError(
                f"Line {line} of {source} has {len(cells)} cells but the header has {len(header)}: "
                "put quotation marks around any cell that holds the separator."
            )
    columns: dict[str, list[str]] = {}
    for at, name in enumerate(header):
        values = [cells[at] if at < len(cells) else "" for _, cells in body]
        if (name or any(values)) and columns.setdefault(name or f"column {at + 1}", values) != values:
            raise IsoglossError(f"There are two columns called '{name}' in {source}: rename one.")
    return pd.DataFrame(columns, index=[line for line, _ in body], dtype=str)
