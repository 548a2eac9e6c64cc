"""The one parallel map: the same work runs on threads, on processes or on a Dask cluster."""

import operator
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeVar

from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Resources:
    """What the work inside a `using` block may occupy."""

    jobs: int
    device: str = "cpu"


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_resources: ContextVar[Resources] = ContextVar("resources")


def resources() -> Resources:
    """The resources of the calling code. Inside a parallel map, that is one job."""
    return _resources.get(None) or Resources(_available_cores())


@contextmanager
def using(jobs: int | None = None, *, device: str | None = None) -> Iterator[None]:
    """Run the block on `jobs` cores and the given device. `None` keeps what is in force: at first, every core."""
    if jobs is not None and jobs < 1:
        raise IsoglossError(f"--jobs must be 1 or more, not {jobs}.")
    outer = resources()
    token = _resources.set(Resources(jobs or outer.jobs, device or outer.device))
    try:
        yield
    finally:
        _resources.reset(token)


def _run_alone(function: Callable[[Item], Result], share: Resources, item: Item) -> Result:
    token = _resources.set(share)
    try:
        return function(item)
    finally:
        _resources.reset(token)


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    description: str | None = None,
    holds_gil: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, with a progress bar if there is a `description`.

    Threads do the work, since NumPy, Numba, PyAV and ONNX Runtime release the interpreter's lock; `holds_gil` asks
    for processes. `function` and the items must be picklable, and must not change shared state. A map inside a map
    runs serially, and each worker gets one BLAS thread, so the cores are never oversubscribed.
    """
    outer = resources()
    if outer.jobs == 1 or len(items) < 2:
        yield from track(map(function, items), description, len(items))
        return
    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    task = delayed(partial(_run_alone, function, replace(outer, jobs=1)))
    pool = Parallel(min(outer.jobs, len(items)), backend="loky" if holds_gil else "threading", return_as="generator")
    with threadpool_limits(1):
        yield from track(pool(task(item) for item in items), description, len(items))


def parallel_sum(function: Callable[[Item], Result], items: Sequence[Item], **options: Any) -> Result:
    """Add up `function(item)` with `+`, in the items' order, so the sum does not depend on the number of jobs."""
    return reduce(operator.add, parallel_map(function, items, **options))
