"""Hash-consing: one object per value, so that equality and hashing are by identity."""

from __future__ import annotations

from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar
from weakref import ref

_T = TypeVar("_T")


class InternTable(Generic[_T]):
    """Holds its objects weakly. Sweeping in batches is several times cheaper than callbacks."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, ref[_T]] = {}
        self._lock = Lock()
        self._sweep_at = 1024

    def get(self, key: Hashable) -> _T | None:
        entry = self._entries.get(key)
        return None if entry is None else entry()

    def add(self, key: Hashable, made: _T) -> _T:
        """Returns `made`, or its twin if another thread was first."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is not None and (twin := entry()) is not None:
                return twin
            if len(self._entries) >= self._sweep_at:
                self._entries = {k: r for k, r in self._entries.items() if r() is not None}
                self._sweep_at = 2 * len(self._entries) + 1024
            self._entries[key] = ref(made)
        return made
