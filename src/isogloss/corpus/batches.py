"""Dealing out work so that the rows of a recording share its decoding."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from isogloss.corpus.segment import Segment
from isogloss.runtime.parallel import resources

Item = TypeVar("Item")


def by_recording(items: Sequence[Item], segment_of: Callable[[Item], Segment], *, fewest: int = 1) -> list[list[Item]]:
    """A batch for each recording. One that would leave cores idle is divided, but not into under `fewest` items."""
    recordings: dict[Path, list[Item]] = defaultdict(list)
    for item in items:
        recordings[segment_of(item).path].append(item)
    most = max(math.ceil(len(items) / resources().width), fewest)
    for own in recordings.values():
        own.sort(key=lambda item: segment_of(item).start)
    return [own[first : first + most] for own in recordings.values() for first in range(0, len(own), most)]
