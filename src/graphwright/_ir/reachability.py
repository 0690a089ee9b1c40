"""Plain reachability, for analyses that would each write the same worklist."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def reachable(
    starts: Iterable[Item | None], neighbours: Callable[[Item], Iterable[Item | None]]
) -> dict[Item, None]:
    """The starts and all that `neighbours` leads to, breadth first. None is passed over."""
    found = dict.fromkeys(item for item in starts if item is not None)
    for item in (pending := list(found)):
        for other in neighbours(item):
            if other is not None and other not in found:
                found[other] = None
                pending.append(other)
    return found
