"""Printing what became of a corpus's rows."""

from typing import TYPE_CHECKING

from typer import Exit, echo

if TYPE_CHECKING:
    import pandas as pd


def name_of(row: "pd.Series") -> str:
    return f"{row['path']} at {row['start']:g} s" if row["start"] > 0 else str(row["path"])


def finish(recordings: "pd.DataFrame", verb: str) -> None:
    """Give the reason for each row that failed, and the count. Exit with 1 if some failed, or 2 if all did."""
    from isogloss.corpus.turns import OVERLAP_REASON

    # Training leaves out overlapping speech by design.
    recordings = recordings[recordings["error"] != OVERLAP_REASON]
    failed = recordings[recordings["error"] != ""]
    for _, row in failed.iterrows():
        echo(f"{name_of(row)}: {row['error']}", err=True)
    echo(f"{verb} {len(recordings) - len(failed):,} of {len(recordings):,} rows.")
    if len(failed):
        raise Exit(2 if len(failed) == len(recordings) else 1)
