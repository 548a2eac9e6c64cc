"""A finding as plain data, which the report draws and the API returns."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A table or a figure. `name` is a fixed identifier that is safe as a file name, such as `mean-contours`.

    A `table` shows `data` as it is. Figures read these columns of `data`, of which only `x` and `y` are required:

    - `x`, `y`: numbers; for `bars`, `x` names the bar;
    - `series`: one colour each; `panel`: one pair of axes each; `style`: one marker or dash each;
    - `low`, `high`: a band or an interval around `y`;
    - `text`: written beside a point.

    In tables and among points, `path`, `start` and `end` let the reader hear a row.
    """

    name: str
    kind: Literal["table", "lines", "points", "bars"]
    title: str
    caption: str
    data: pd.DataFrame
    x_label: str = ""
    y_label: str = ""
    reversed_axes: bool = False
