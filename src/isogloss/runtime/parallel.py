"""The one parallel map: the same work runs on threads, on processes or on a Dask cluster."""

import operator
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Any, TypeVar

from isogloss.runtime.cluster import Cluster, connect
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.futures import results_in_order
from isogloss.runtime.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Resources:
    """What the work inside a `using` block may occupy."""

    jobs: int
    device: str = "cpu"
    cluster: Cluster | None = None

    @property
    def width(self) -> int:
        """How many items can be worked on at once."""
        return self.cluster.threads if self.cluster else self.jobs


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_resources: ContextVar[Resources] = ContextVar("resources")


def resources() -> Resources:
    """The resources of the calling code. Inside a parallel map, that is one job."""
    return _resources.get(None) or Resources(_available_cores())


@contextmanager
def using(jobs: int | None = None, *, device: str | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run the block on `jobs` cores or a Dask scheduler's workers, with networks on `cpu` or `cuda`.

    `None` keeps what is in force: at first, every core of this machine.
    """
    if jobs is not None and jobs < 1:
        raise IsoglossError(f"--jobs must be 1 or more, not {jobs}.")
    if device not in (None, "cpu", "cuda"):
        raise IsoglossError(f"--device must be cpu or cuda, not '{device}'.")
    outer = resources()
    with ExitStack() as stack:
        cluster = stack.enter_context(connect(scheduler)) if scheduler else outer.cluster
        chosen = Resources(jobs or outer.jobs, device or outer.device, cluster)
        if chosen.jobs < outer.jobs:
            from threadpoolctl import threadpool_limits

            stack.enter_context(threadpool_limits(chosen.jobs))
        stack.callback(_resources.reset, _resources.set(chosen))
        yield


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
    alone = partial(_run_alone, function, Resources(1, outer.device))
    if outer.cluster and items:
        results = outer.cluster.map(alone, items)
    elif outer.jobs == 1 or len(items) < 2:
        results = map(function, items)
    else:
        results = (_map_on_processes if holds_gil else _map_on_threads)(alone, items, min(outer.jobs, len(items)))
    yield from track(results, description, len(items))


def _map_on_threads(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    """Not joblib's threads: Python would exit without waiting for them, and native code would abort the process."""
    pool = ThreadPoolExecutor(jobs)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield from results_in_order((pool.submit(function, item) for item in items), jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _map_on_processes(function: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result]:
    from joblib import Parallel, delayed

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # Said when we stop early.
            yield from Parallel(jobs, backend="loky", return_as="generator")(map(delayed(function), items))
    except BrokenExecutor as error:
        raise IsoglossError("A worker was killed, perhaps for memory: run again, with fewer --jobs.") from error


@lru_cache(maxsize=1)
def _thread_pools(_modules_loaded: int) -> Any:
    """Searching the process for BLAS libraries takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def map_or_share(function: Callable[[Item], Result], items: Sequence[Item], *, description: str) -> Iterator[Result]:
    """For a few large items that map their own work: side by side if they fill the cores, or else each on all."""
    if resources().cluster is None and resources().jobs <= len(items):
        return parallel_map(function, items, description=description)
    return track(map(function, items), description, len(items))


def parallel_sum(function: Callable[[Item], Result], items: Sequence[Item], **options: Any) -> Result:
    """Add up `function(item)` with `+`, in the items' order, so the sum does not depend on the number of jobs."""
    return reduce(operator.add, parallel_map(function, items, **options))
