"""Praat's TextGrids. Praat itself reads them, so every form that it accepts gives the values that it shows."""

import re
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.text import read_bytes, read_text
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import PathLike, write_text

_PRAAT = threading.Lock()  # Praat keeps its objects in global lists.
_TIME_DIGITS = 9
_HEADER = re.compile(
    rb'(File type = "ooTextFile|"ooTextFile|"Praat chronological|ooBinaryFile).{0,60}TextGrid', re.DOTALL
)


def read_textgrid(path: PathLike) -> Annotation:
    """Every tier of a TextGrid, empty intervals included."""
    import parselmouth

    data = read_bytes(path)
    if not data.startswith(b"ooBinaryFile"):
        data = read_text(path).encode()  # Praat would take Windows-1252 for Latin-1.
    # Praat would take other files for sounds or scripts, so it gets to see only this kind.
    if not _HEADER.match(data):
        raise IsoglossError(f"{path} is no TextGrid: save it from Praat as a text file.")
    try:
        with TemporaryDirectory() as folder, _PRAAT, warnings.catch_warnings(action="ignore"):
            copy = Path(folder, "copy.TextGrid")
            copy.write_bytes(data)
            grid = parselmouth.read(str(copy))
            count = parselmouth.praat.call(grid, "Get number of tiers")
            return Annotation(tuple(_read_tier(grid, number + 1) for number in range(count)), grid.xmax, grid.xmin)
    except parselmouth.PraatError as error:
        raise IsoglossError(f"{path} is damaged or cut short, and Praat says: {str(error).splitlines()[0]}") from error


def _read_tier(grid: Any, tier: int) -> Tier:
    from parselmouth.praat import call

    is_points = not call(grid, "Is interval tier", tier)
    if is_points:
        count, queries = "Get number of points", ("Get time of point", "Get time of point", "Get label of point")
    else:
        count = "Get number of intervals"
        queries = ("Get start time of interval", "Get end time of interval", "Get label of interval")
    numbers = range(1, call(grid, count, tier) + 1)
    intervals = tuple(Interval(*(call(grid, query, tier, number) for query in queries)) for number in numbers)
    return Tier(call(grid, "Get tier name", tier), intervals, is_points)


def write_textgrid(path: PathLike, annotation: Annotation) -> None:
    """Write Praat's long text form in UTF-8. Gaps become empty intervals, and the grid grows to hold every tier."""
    intervals = [interval for tier in annotation.tiers for interval in tier.intervals]
    start = _rounded(min([annotation.start, *(interval.start for interval in intervals)]))
    end = _rounded(max([annotation.end, *(interval.end for interval in intervals)]))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", f"xmin = {start}", f"xmax = {end}"]
    lines += ["tiers? <exists>", f"size = {len(annotation.tiers)}", "item []:"]
    for number, tier in enumerate(annotation.tiers, 1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in _tier_lines(tier, start, end))]
    write_text(path, "\n".join(lines) + "\n")


def _tier_lines(tier: Tier, start: float, end: float) -> Iterator[str]:
    kind, items = ("TextTier", "points") if tier.is_points else ("IntervalTier", "intervals")
    intervals = sorted(tier.intervals) if tier.is_points else list(_tile(tier, start, end))
    yield from (f'class = "{kind}"', f"name = {_quote(tier.name)}", f"xmin = {start}", f"xmax = {end}")
    yield f"{items}: size = {len(intervals)}"
    for number, interval in enumerate(intervals, 1):
        yield f"{items} [{number}]:"
        if tier.is_points:
            yield from (f"    number = {_rounded(interval.start)}", f"    mark = {_quote(interval.text)}")
        else:
            yield from (
                f"    xmin = {interval.start}",
                f"    xmax = {interval.end}",
                f"    text = {_quote(interval.text)}",
            )


def _tile(tier: Tier, start: float, end: float) -> Iterator[Interval]:
    """Intervals that cover the grid once, as Praat requires. One that overlaps the last starts where that ends."""
    reached = start
    for interval in sorted(tier.intervals):
        first, last = max(reached, _rounded(interval.start)), _rounded(interval.end)
        if last > first:
            if first > reached:
                yield Interval(reached, first, "")
            yield Interval(first, last, interval.text)
            reached = last
    if reached < end or reached == start:
        yield Interval(reached, end, "")


def _rounded(time: float) -> float:
    """Sums of times differ in their last bits, which would leave slivers between intervals."""
    return round(float(time), _TIME_DIGITS)


def _quote(text: str) -> str:
    return '"' + text.replace("\0", "").replace('"', '""') + '"'
