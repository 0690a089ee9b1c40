"""Plain reachability, for analyses that would each write the same worklist."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_Neighbours = Callable[[Item], Iterable[Item | None]]


def reachable(starts: Iterable[Item | None], neighbours: _Neighbours[Item]) -> dict[Item, None]:
    """The starts and all that `neighbours` leads to, breadth first. None is passed over."""
    return dict.fromkeys(reached(starts, neighbours))


def reached(starts: Iterable[Item | None], neighbours: _Neighbours[Item]) -> Iterator[Item]:
    """The same, for a search that may end early."""
    found = dict.fromkeys(item for item in starts if item is not None)
    for item in (pending := list(found)):
        yield item
        for other in neighbours(item):
            if other is not None and other not in found:
                found[other] = None
                pending.append(other)
