"""The parallel map on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from isogloss.runtime.errors import IsoglossError, import_extra
from isogloss.runtime.futures import results_in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 15


class Cluster:
    """A connection to a scheduler whose workers see the same files as this machine."""

    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def threads(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in order. Dask repeats whatever a lost worker held."""
        import cloudpickle
        from distributed import KilledWorker

        # As the result of a task, the function is sent once and can be made again; scattered data would die with
        # its worker.
        shared = self._client.submit(cloudpickle.loads, cloudpickle.dumps(function), pure=False)
        tasks = (self._client.submit(_call, shared, _Parcel(item), pure=False) for item in items)
        try:
            yield from results_in_order(tasks, self.threads)
        except KilledWorker as error:
            raise IsoglossError("The cluster's workers keep dying on one task: give them more memory.") from error


class _Parcel:
    """Keeps Dask from searching an item for keys and tasks of its own."""

    def __init__(self, item: object) -> None:
        self.item = item


def _call(function: Callable[[Any], Result], parcel: _Parcel) -> Result:
    return function(parcel.item)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IsoglossError(
            f"No Dask scheduler answers at {address}: check the address, as tcp://HOST:PORT."
        ) from error
    with client:
        yield Cluster(client)
