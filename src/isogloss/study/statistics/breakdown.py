"""Accuracy within groups of rows: by class, by speaker, by duration, or by any column of the manifest."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from isogloss.study.intervals import FEWEST_UNITS, interval, resample_units
from isogloss.study.results import Results
from isogloss.study.trials import Trials

MOST_VALUES = 40

_BINS = 5
_MOST_PLAIN_NUMBERS = 12
_PLACE = ("path", "start", "end", "speaker")
_EMPTY, _OTHERS = "(empty)", "(all others)"


class Breakdown:
    """Every grouping shares one resampling of the units."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        rows = {"label": trials.labels, "unit": pd.factorize(trials.units)[0], "right": trials.right}
        self._rows = pd.DataFrame(rows)[trials.known].reset_index(drop=True)

    @cached_property
    def _draws(self) -> np.ndarray:
        trials = self._trials
        return resample_units(trials.labels[trials.known], trials.units[trials.known], trials.seed)

    def by(self, groups: pd.Categorical) -> pd.DataFrame:
        """Each group's `rows`, `units`, `classes`, `accuracy` from `low` to `high`, and `balanced_accuracy`.

        A group of under ten units has no interval. Rows that the closed-set figures leave out do not count.
        """
        rows = self._rows.assign(group=groups.codes[self._trials.known])
        table = rows.groupby("group").agg(
            rows=("right", "size"), units=("unit", "nunique"), classes=("label", "nunique"), accuracy=("right", "mean")
        )
        table[["low", "high"]] = np.nan
        if len(large := table.index[table["units"] >= FEWEST_UNITS]):
            members = sparse.csr_array((np.ones(len(rows)), (rows["group"], rows.index)))[large]
            drawn, right = members @ self._draws, members.multiply(rows["right"].to_numpy()) @ self._draws
            table.loc[large, ["low", "high"]] = [
                interval("accuracy", hits[total > 0] / total[total > 0], units)
                for hits, total, units in zip(right, drawn, table["units"][large], strict=True)
            ]
        table["balanced_accuracy"] = rows.groupby(["group", "label"])["right"].mean().groupby("group").mean()
        return table.set_axis(groups.categories[table.index])


def in_ranges(numbers: pd.Series) -> pd.Categorical:
    """Up to five ranges with about as many rows each, named by their least and greatest values."""
    edges = np.unique(numbers.quantile(np.arange(1, _BINS) / _BINS))
    bins = pd.Series(np.searchsorted(edges, numbers), numbers.index).where(numbers.notna(), _BINS)
    names = {
        code: _EMPTY if np.isnan(least) else f"{least:.10g}" + f" to {most:.10g}" * (most > least)
        for code, least, most in numbers.groupby(bins).agg(["min", "max"]).itertuples()
    }
    return pd.Categorical(bins.map(names), list(names.values()))


def column_groups(results: Results) -> dict[str, pd.Categorical]:
    """The manifest's columns that divide the rows into groups, which a constant or an identifier does not."""
    columns = results.corpus.table.drop(columns=[*_PLACE, results.label], errors="ignore")
    groups = {name: _groups(column) for name, column in columns.items() if column[results.overall.known].nunique() > 1}
    return {str(name): found for name, found in groups.items() if found is not None}


def _groups(column: pd.Series) -> pd.Categorical | None:
    given = column != ""
    numbers = pd.to_numeric(column.where(given), errors="coerce").replace([np.inf, -np.inf], np.nan)
    is_numeric = numbers[given].notna().all()
    if is_numeric and numbers.nunique() > _MOST_PLAIN_NUMBERS:
        return in_ranges(numbers)
    counts = column[given].value_counts()
    if counts.iloc[:MOST_VALUES].median() < 2 and len(counts) > _MOST_PLAIN_NUMBERS:
        return None
    values = sorted(counts.index[:MOST_VALUES], key=float if is_numeric else str.casefold)
    names = column.where(column.isin(values), _OTHERS).where(given, _EMPTY)
    return pd.Categorical(names, list(dict.fromkeys([*values, _OTHERS, _EMPTY])))
