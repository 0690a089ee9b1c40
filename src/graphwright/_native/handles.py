"""Handles are numbers that are never used twice, so a stale or foreign one is only ever looked up.

The high bits say which owner (a builder, graph or result) and the low bits which of its parts.
"""

from __future__ import annotations

import gc
from contextlib import AbstractContextManager
from itertools import count
from threading import RLock
from typing import Any

from graphwright._errors import GraphError

_PART_BITS = 28
_FIRST_SERIAL = 1 << (62 - _PART_BITS)  # far from every address and every small number
_MOST_GARBAGE = 32 << 20  # bytes; copying this much takes about as long as a collection
_serials = count(_FIRST_SERIAL)
_owners: dict[int, Owner] = {}


class Owner:
    """What C creates and destroys, with everything that is freed along with it."""

    _newest_serial = 0
    _garbage = 0

    def __init__(self, main: object, tensor_bytes: int = 0) -> None:
        self.main = main
        self.tensor_bytes = tensor_bytes
        self.lock = RLock()
        self.blocks: list[AbstractContextManager[None]] = []
        self.memory: dict[object, Any] = {}  # what getters have handed out
        self._parts: list[object] = []
        self._first_part = 1
        Owner._newest_serial = self._serial = next(_serials)
        self.handle = self._serial << _PART_BITS
        self.builders = {id(main): self.handle}
        _owners[self._serial] = self

    def adopt(self, part: object) -> int:
        number = self._first_part + len(self._parts)
        if number >> _PART_BITS:
            raise GraphError(f"A builder hands out at most {2**_PART_BITS - 1:,} holders.")
        self._parts.append(part)
        return self.handle + number

    def find(self, handle: int) -> object:
        """None for a handle that it never gave out."""
        if handle == self.handle:
            return self.main
        position = handle - self.handle - self._first_part
        if position < 0:
            raise RuntimeError(
                "This holder's builder has been reset by build_and_reset(). In C that is "
                "EsBuildGraphAndReset, which ends the builder's holders and subgraphs."
            )
        return self._parts[position] if position < len(self._parts) else None

    def drop_parts(self) -> None:
        self._first_part += len(self._parts)
        self._parts = []
        self.memory = {}
        self.blocks = []
        self.builders = {id(self.main): self.handle}

    def destroy(self) -> None:
        _owners.pop(self._serial, None)
        self.main = None
        self.drop_parts()
        Owner._garbage += self.tensor_bytes


def collect_garbage() -> None:
    """A graph is full of cycles, and Python's collector counts objects, not their weights."""
    if Owner._garbage > _MOST_GARBAGE:
        Owner._garbage = 0
        gc.collect()


def owner_of(handle: int) -> Owner | None:
    return _owners.get(handle >> _PART_BITS)


def is_destroyed(handle: int) -> bool:
    """For a handle with no owner: whether it once had one."""
    return _FIRST_SERIAL <= handle >> _PART_BITS <= Owner._newest_serial
