"""The page of statistics of coarticulation."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from isogloss.report.page import write_page
from isogloss.study.coarticulation import bars_beside_controls
from isogloss.study.exhibit import Exhibit

_INTRODUCTION = (
    "An overlap is the time that the best path spends in states where a feature still has the left neighbour's value, "
    "or already has the right one's (after Deng and Sun 1994). It is inferred from sound, in frames of 10 ms, and not "
    "measured on the tongue. The feature table that ships with isogloss is model-labelled.",
    "The model finds some overlap wherever it is allowed to, so each figure stands beside a control: the same "
    "measurement where the neighbour has nothing to spread, made after telling the model that it has. Only the "
    "excess over the control is evidence of spreading. Compare groups under one model only.",
    "Intervals are 95%, from resampling speakers, or stretches of 2 s within one speaker. With under ten there is "
    "none: read the table of speakers instead.",
)
_MOST_GROUPS_DRAWN = 9
_LEAST_TOKENS = 20


def write_stats_page(path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """`tables` are those of `articulation_stats`, by name."""
    exhibits = [exhibit for exhibit in _exhibits(tables) if not exhibit.data.empty]
    write_page(path, "Coarticulation", _INTRODUCTION, exhibits)


def _exhibits(tables: Mapping[str, pd.DataFrame]) -> Iterator[Exhibit]:
    contrasts, summary, contexts = tables["contrasts"], tables["summary"], tables["contexts"]
    groups = summary["group"].nunique()
    if groups <= _MOST_GROUPS_DRAWN:
        caption = "The controls are b d ɡ for aspiration, oral stops for nasalisation, and other vowels for rounding."
        yield bars_beside_controls(
            "contrasts", "Textbook cases", caption, contrasts, contrasts["group"], contrasts["contrast"]
        )
        for into, rows in summary.groupby("into"):
            names = rows["feature"] + ", from the " + rows["side"]
            caption = "The mean over the phones whose neighbour has a value to spread, zeros included."
            yield bars_beside_controls(
                f"into-{into}", f"Overlaps in {into}", caption, rows, names, rows["group"] if groups > 1 else ""
            )
    for name, title, caption, table in (
        ("cases", "Textbook cases in figures", "Share is how often there is any overlap.", contrasts),
        ("summary", "How often and how far", "Share is how often there is any overlap.", summary),
        (
            "order",
            "In which order",
            "How often a feature reaches further into the phone than another.",
            tables["order"],
        ),
        (
            "contexts",
            "In which contexts",
            f"Neighbours with {_LEAST_TOKENS} tokens or more.",
            contexts[contexts[["tokens", "control_tokens"]].max(axis=1) >= _LEAST_TOKENS],
        ),
        ("speakers", "Speakers", "Each speaker's own figures.", tables["speakers"]),
    ):
        yield Exhibit(name, "table", title, caption, _readable(table))
    recordings = tables["recordings"]
    left_out = recordings.loc[recordings["error"] != "", ["path", "start", "error"]].rename(
        columns={"path": "recording"}
    )
    yield Exhibit("left-out", "table", "Rows left out", "These count in no figure.", left_out)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Each figure and its interval in one cell."""
    figures = [name for name in table if f"{name}_low" in table]
    shown = table.drop(columns=[f"{name}_{end}" for name in figures for end in ("low", "high")])
    for name in figures:
        form = "{:.0%}" if name.endswith("share") else "{:.1f}"
        shown[name] = [
            ""
            if pd.isna(value)
            else form.format(value) + ("" if pd.isna(low) else f" ({form}–{form})".format(low, high))
            for value, low, high in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        ]
    return shown
