"""`isogloss cache`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option, echo


class Action(StrEnum):
    SHOW = "show"
    CLEAR = "clear"


def cache(
    action: Annotated[Action, Argument(help="Show what the cache holds, or clear it.")] = Action.SHOW,
    encoders: Annotated[bool, Option("--encoders", help="With clear: remove the built encoders too.")] = False,
) -> None:
    """Show or clear the cache of features."""
    from isogloss.runtime.cache import cache_folder, clear, size_bound, usage

    if action is Action.CLEAR:
        for part in ("features", "encoders") if encoders else ("features",):
            removed = clear(part)
            echo(f"Removed {removed.files:,} files of {part}, {_size(removed.size)}.")
        return
    features = usage("features")
    echo(f"Folder:   {cache_folder()}  (set ISOGLOSS_CACHE to move it)")
    echo(f"Features: {_size(features.size)} in {features.files:,} {'entry' if features.files == 1 else 'entries'}")
    echo(f"Bound:    {_size(size_bound())}  (set ISOGLOSS_CACHE_GB to change it)")
    echo(f"Encoders: {_size(usage('encoders').size)}")


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
