"""Times and channels as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from isogloss.corpus.audio import Seconds

MISSING = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"})

_TIME = re.compile(
    r"(?:(?:(?P<hours>\d+):)?(?P<minutes>\d+):)?(?P<seconds>\+?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?(?P<unit>[a-z]*)"
)
_UNITS = {"": 1, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 0.001, "msec": 0.001, "min": 60}
_MAY_BE_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_CHANNELS = {"a": 1, "b": 2, "l": 1, "r": 2, "left": 1, "right": 2}


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that these numbers use, if any of them settles it. `1,250` alone does not."""
    marks = {
        mark[1] for cell in cells if (mark := re.search(r"([.,])\d+\D*$", cell)) and not _MAY_BE_GROUPED.fullmatch(cell)
    }
    return marks.pop() if len(marks) == 1 else None


def parse_time(cell: str, mark: str | None = None) -> Seconds | None:
    """Seconds from `62.5`, `62,5`, `1:02.5`, `0:01:02,5` or `250 ms`; `None` for an empty cell.

    With the table's decimal `mark` known, the other mark may group thousands. Raises `ValueError` for anything else.
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    if text in MISSING:
        return None
    grouping = {".": ",", ",": "."}.get(mark or "", "")
    if grouped := re.match(rf"[1-9]\d{{0,2}}(?:[ '’{grouping}]\d{{3}})+(?!\d)", text):
        text = re.sub(r"\D", "", grouped[0]) + text[grouped.end() :]
    parts = _TIME.fullmatch(text.replace(",", "."))
    if parts and parts["unit"] in _UNITS:
        hours, minutes, seconds = (float(parts[name] or 0) for name in ("hours", "minutes", "seconds"))
        if parts["minutes"] is None and math.isfinite(seconds):
            return seconds * _UNITS[parts["unit"]]
        if seconds < 60 and (minutes < 60 or parts["hours"] is None) and math.isfinite(hours + minutes):
            return round(hours * 3600 + minutes * 60 + seconds, 9)
    raise ValueError(f"'{cell}' is not a time such as 62.5 or 1:02.5")


def format_time(time: Seconds | None) -> str:
    """Plain seconds, or nothing for `None`."""
    return "" if time is None else f"{time:.9f}".rstrip("0").rstrip(".")


def parse_channel(cell: str) -> int | None:
    """A channel counted from 1, from a number, `A`, `B`, `left` or `right`; `None` for the mix."""
    text = cell.strip().casefold()
    if text in MISSING or text in ("mix", "mono", "both"):
        return None
    if text in _CHANNELS:
        return _CHANNELS[text]
    if number := re.fullmatch(r"0*([1-9]\d{0,2})(?:[.,]0*)?", text):
        return int(number[1])
    raise ValueError(f"'{cell}' is not a channel: they count from 1, or are called left, right or mix")
