"""Cutting a long row where it is quietest, so that a search through it needs bounded memory."""

from collections.abc import Iterator

import numpy as np

_LONGEST = 3000
_PAUSE = 30


def quiet_blocks(level: np.ndarray) -> Iterator[slice]:
    """Consecutive stretches of up to about 3,000 frames, given each frame's level. Cuts fall on multiples of 15."""
    start = 0
    while len(level) - start > _LONGEST + _PAUSE:
        pauses = level[start + _LONGEST // 2 : start + _LONGEST].reshape(-1, _PAUSE).sum(axis=1)
        stop = start + _LONGEST // 2 + _PAUSE * int(pauses.argmin()) + _PAUSE // 2
        yield slice(start, stop)
        start = stop
    yield slice(start, len(level))
