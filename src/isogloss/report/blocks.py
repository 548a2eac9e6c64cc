"""The parts of a page, as plain records. Every string in them is text, never markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
from matplotlib.figure import Figure

MOST_TABLE_ROWS = 1000


@dataclass(frozen=True)
class Cell:
    """A `note` goes with the text in small print. `pick` and `sound` come from the `Catalogue`.

    A `gauge` draws a share, and its interval if it has three values. `shade`, from 0 to 1, tints the cell.
    """

    text: str = ""
    note: str = ""
    numeric: bool = False
    pick: int | None = None
    sound: int | None = None
    gauge: Sequence[float] = ()
    shade: float = 0.0


@dataclass(frozen=True)
class Prose:
    """A paragraph. Its `role` is a class of the style sheet."""

    kind: ClassVar[str] = "prose"
    text: str
    role: str = ""


@dataclass(frozen=True)
class Listing:
    kind: ClassVar[str] = "listing"
    title: str
    items: Sequence[str]
    role: str = ""


@dataclass(frozen=True)
class Headline:
    """A few figures in large type, each a name and a cell."""

    kind: ClassVar[str] = "headline"
    items: Sequence[tuple[str, Cell]]


@dataclass(frozen=True, eq=False)
class Table:
    """`data` is written as CSV, and a `figure` as SVG and PDF. The `role` of a confusion matrix is `matrix`."""

    kind: ClassVar[str] = "table"
    name: str
    title: str
    caption: str
    data: pd.DataFrame
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    role: str = ""
    figure: Callable[[], Figure] | None = None


@dataclass(frozen=True, eq=False)
class Plate:
    """A figure, drawn when the page is written. `sheet` holds the rows of its points, if they can be clicked."""

    kind: ClassVar[str] = "plate"
    name: str
    title: str
    caption: str
    data: pd.DataFrame
    figure: Callable[[], Figure]
    sheet: int | None = None


Block = Prose | Listing | Headline | Table | Plate


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def words_in(table: pd.DataFrame) -> Iterable[object]:
    """All the text that a figure of this table could show."""
    columns = table.drop(columns="path", errors="ignore").select_dtypes(exclude="number")
    return [*table.columns, *(value for _, column in columns.items() for value in column.astype(str).unique())]
