"""Sequences whose items are made when they are asked for, so that memory does not grow with a corpus."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

Item = TypeVar("Item")


class Lazy(Sequence[Item]):
    """Item i is `function` of the ith entry of each column. Slices are lazy too, and cheap to send to a worker."""

    def __init__(self, function: Callable[..., Item], *columns: Sequence[Any]) -> None:
        self._function, self._columns = function, columns

    def __len__(self) -> int:
        return len(self._columns[0])

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> "Lazy[Item]": ...
    def __getitem__(self, index: int | slice) -> "Item | Lazy[Item]":
        entries = [column[index] for column in self._columns]
        return Lazy(self._function, *entries) if isinstance(index, slice) else self._function(*entries)

    def __iter__(self) -> Iterator[Item]:
        return map(self._function, *self._columns)
