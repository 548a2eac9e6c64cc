"""Collecting results from a pool."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

_TASKS_A_WORKER = 16


def results_in_order(futures: Iterator[Any], workers: int) -> Iterator[Any]:
    """Draw on `futures`, which submits as it goes, only so far ahead that the waiting results stay few."""
    waiting = deque(islice(futures, _TASKS_A_WORKER * workers))
    while waiting:
        waiting.extend(islice(futures, 1))
        yield waiting.popleft().result()
