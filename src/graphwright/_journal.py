"""The one way in which anything is taken back: a log of inverses, kept inside transactions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ABSENT: Any = object()


class Journal:
    """`log` is None outside a transaction, so that a change there costs one comparison."""

    __slots__ = ("_marks", "_repairs", "log")

    def __init__(self) -> None:
        self.log: list[tuple[Any, ...]] | None = None  # a function, then its arguments
        self._marks: list[int] = []
        self._repairs: dict[Callable[[], None], None] = {}

    def transaction(self) -> Journal:
        """For `with`: an exception undoes all that the block has changed. Transactions nest."""
        return self

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """A transaction that is undone however it ends."""
        with self:
            yield
            self.undo()

    def __enter__(self) -> Journal:
        if self.log is None:
            self.log = []
        self._marks.append(len(self.log))
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        try:
            if kind is not None:
                self.undo()
        finally:
            self._marks.pop()
            if not self._marks:
                self.log = None

    def undo(self) -> None:
        """Goes back to where the innermost transaction began. That one stays open."""
        log, mark = self.log, self._marks[-1]
        assert log is not None
        while len(log) > mark:
            inverse, *arguments = log.pop()
            inverse(*arguments)
        while self._repairs:
            self._repairs.popitem()[0]()

    def after_undo(self, repair: Callable[[], None]) -> None:
        """For an inverse: work that many of them need, and that is done once, at the end."""
        self._repairs[repair] = None

    def record(self, inverse: Callable[..., object], *arguments: object) -> None:
        """An inverse writes fields directly: it must not log anything itself."""
        if self.log is not None:
            self.log.append((inverse, *arguments))

    def set(self, owner: object, field: str, value: object) -> None:
        if self.log is not None:
            self.log.append((setattr, owner, field, getattr(owner, field)))
        setattr(owner, field, value)

    def put(self, mapping: dict[Any, Any], key: object, value: object) -> None:
        if self.log is not None:
            self.log.append((_restore, mapping, key, mapping.get(key, _ABSENT)))
        mapping[key] = value

    def drop(self, mapping: dict[Any, Any], key: object) -> None:
        """Undone, the key comes back in last place: where that matters, use `keep`."""
        if key in mapping:
            self.record(_restore, mapping, key, mapping[key])
            del mapping[key]

    def keep(self, mapping: dict[Any, Any]) -> dict[Any, Any]:
        """The mapping, free to be changed in any way. It is copied, so it should be small."""
        if self.log is not None:
            self.log.append((_refill, mapping, dict(mapping)))
        return mapping


def _restore(mapping: dict[Any, Any], key: object, value: object) -> None:
    if value is _ABSENT:
        mapping.pop(key, None)
    else:
        mapping[key] = value


def _refill(mapping: dict[Any, Any], entries: dict[Any, Any]) -> None:
    mapping.clear()
    mapping.update(entries)
