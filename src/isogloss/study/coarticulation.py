"""Summaries of a table of overlaps, each beside its control and with an interval.

The table has a row for each phone, feature and side, with the columns of `overlaps.csv`, after `with_contexts`.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from isogloss.phonetics import chart, ipa
from isogloss.phonetics.articulation.featureset import SILENCE
from isogloss.study.exhibit import Exhibit
from isogloss.study.intervals import FEWEST_UNITS, resample_units

_STRETCH = 2.0
"""Seconds of one speaker's speech that are resampled together."""


class Contrast(NamedTuple):
    """A feature that phonetics expects to spread from `sources` into a class of phones, and not from `controls`."""

    name: str
    features: tuple[str, ...]
    side: str
    into: str
    sources: Callable[[str], bool]
    controls: Callable[[str], bool]


def _among(letters: str) -> Callable[[str], bool]:
    return lambda phone: ipa.letters(phone) in set(letters)


def _vowels(rounded: bool) -> Callable[[str], bool]:
    return lambda phone: ipa.is_vowel(phone) and chart.VOWELS[ipa.letters(phone)[0]].rounded == rounded


CONTRASTS = (
    Contrast(
        "Aspiration after p t k",
        ("glottis", "voicing"),
        "left",
        "vowels",
        _among("ptk"),
        _among("bdɡ"),
    ),
    Contrast(
        "Nasalisation before m n ŋ",
        ("velum",),
        "right",
        "vowels",
        _among("mnŋ"),
        _among("ptkbdɡ"),
    ),
    Contrast("Nasalisation after m n ŋ", ("velum",), "left", "vowels", _among("mnŋ"), _among("ptkbdɡ")),
    Contrast(
        "Rounding before rounded vowels",
        ("lips",),
        "right",
        "consonants",
        _vowels(True),
        _vowels(False),
    ),
)


def with_contexts(overlaps: pd.DataFrame) -> pd.DataFrame:
    """Add `into`, the phone's class; `neighbour`, the phone on the row's side; and `token`, the phone's number."""
    classes = {phone: "vowels" if ipa.is_vowel(phone) else "consonants" for phone in overlaps["phone"].unique()}
    left, right = (overlaps[side].astype(str) for side in ("left", "right"))
    neighbours = left.where(overlaps["side"] == "left", right)
    tokens = overlaps.groupby(["feature", "side"], observed=True).cumcount()
    return overlaps.assign(into=overlaps["phone"].map(classes), neighbour=neighbours.astype("category"), token=tokens)


def summarise(overlaps: pd.DataFrame, keys: Sequence[str], seed: int) -> pd.DataFrame:
    """For each group and value of `keys`: how often and how far a feature spreads where it can, and the control."""
    real = overlaps["overlap_ms"].where(overlaps["can_spread"])
    control = overlaps["control_ms"]
    measures = {
        "ms": real,
        "share": (real > 0).where(real.notna()),
        "control_ms": control,
        "control_share": (control > 0).where(control.notna()),
    }
    return _estimates(overlaps, keys, pd.DataFrame(measures, dtype=float), seed)


def contrasts(overlaps: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The textbook cases of `CONTRASTS`. The control is counted only beside the phones that each case names."""
    neighbours = [phone for phone in overlaps["neighbour"].unique() if phone != SILENCE]
    parts = []
    for case in CONTRASTS:
        rows = overlaps[
            overlaps["feature"].isin(case.features) & (overlaps["side"] == case.side) & (overlaps["into"] == case.into)
        ]
        is_source, is_control = (
            rows["neighbour"].isin(list(filter(test, neighbours))) for test in (case.sources, case.controls)
        )
        parts.append(
            rows.assign(
                contrast=case.name,
                can_spread=rows["can_spread"] & is_source,
                control_ms=rows["control_ms"].where(is_control),
            )
        )
    return summarise(pd.concat(parts), ["contrast"], seed)


def orders(overlaps: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Where two features can both spread, how often the first reaches further into the phone than the second.

    The control is the same share where the first feature has nothing to spread.
    """
    features = {
        name: rows.set_index(["token", "side"]) for name, rows in overlaps.groupby("feature", observed=True, sort=False)
    }
    parts = []
    for (name, first), (other, second) in permutations(features.items(), 2):
        rival = second["overlap_ms"].where(second["can_spread"])
        lengths = {"share": first["overlap_ms"].where(first["can_spread"]), "control_share": first["control_ms"]}
        shares = pd.DataFrame(
            {key: (ms > rival).where(ms.notna() & rival.notna()) for key, ms in lengths.items()}, dtype=float
        )
        rows = first.assign(feature=name, further_than=other).reset_index()
        parts.append(_estimates(rows, ["side", "feature", "further_than"], shares.reset_index(drop=True), seed))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def bars_beside_controls(
    name: str, title: str, caption: str, rows: pd.DataFrame, bars: pd.Series, panels: pd.Series | str
) -> Exhibit:
    """A bar for each row of a summary, named by `bars`, and another for its control."""
    parts = [
        pd.DataFrame(
            {
                "x": bars,
                "y": rows[ms],
                "low": rows[f"{ms}_low"],
                "high": rows[f"{ms}_high"],
                "panel": panels,
                "series": series,
            }
        )
        for ms, series in (("ms", "can spread"), ("control_ms", "control"))
    ]
    return Exhibit(name, "bars", title, caption, pd.concat(parts).dropna(subset="y"), y_label="Overlap (ms)")


def _estimates(rows: pd.DataFrame, keys: Sequence[str], measures: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each measure's mean and 95% interval; `tokens` and `control_tokens` count what the first and last rest on."""
    counted = measures.notna().any(axis=1).to_numpy()
    rows, measures = rows[counted], measures[counted]
    figures = [f"{name}{end}" for name in measures for end in ("", "_low", "_high")]
    records = [
        record
        for group, positions in rows.groupby("group", observed=True, sort=False).indices.items()
        for record in _group_records(group, rows.iloc[positions], keys, measures.to_numpy()[positions], seed)
    ]
    return pd.DataFrame(records, columns=["group", *keys, "tokens", "control_tokens", *figures, "resampled"]).round(3)


def _group_records(
    group: str, rows: pd.DataFrame, keys: Sequence[str], values: np.ndarray, seed: int
) -> Iterator[tuple[object, ...]]:
    units, kind = _units(rows)
    count = units.max() + 1
    draws = resample_units(np.zeros(count, int), np.arange(count), seed).T if count >= FEWEST_UNITS else None
    for cell, positions in rows.groupby(list(keys), observed=True).indices.items():
        known = ~np.isnan(values[positions])
        figures = []
        for column, is_known in zip(values[positions].T, known.T, strict=True):
            sums, counts = (
                np.bincount(units[positions][is_known], weights, count) for weights in (column[is_known], None)
            )
            figures += [sums.sum() / counts.sum() if counts.any() else np.nan, *_interval(draws, sums, counts)]
        yield group, *(cell if len(keys) > 1 else [cell]), *known.sum(axis=0)[[0, -1]], *figures, f"{count} {kind}"


def _units(rows: pd.DataFrame) -> tuple[np.ndarray, str]:
    """What is resampled: speakers; recordings where those are unknown; or stretches of a single one's speech."""
    speakers, paths = rows["speaker"].astype(str), rows["path"].astype(str)
    voices = pd.factorize(speakers.where(speakers != "", paths))[0]
    if voices.any():
        return voices, "speakers" if (speakers != "").any() else "recordings"
    return rows.groupby([paths, rows["start"] // _STRETCH]).ngroup().to_numpy(), "stretches"


def _interval(draws: np.ndarray | None, sums: np.ndarray, counts: np.ndarray) -> Sequence[float]:
    if draws is None or np.count_nonzero(counts) < FEWEST_UNITS:
        return np.nan, np.nan
    drawn = draws @ counts
    return np.quantile((draws @ sums)[drawn > 0] / drawn[drawn > 0], [0.025, 0.975]).tolist()
