"""This layer's hook into the journal, the undo log, which it cannot import."""

from collections.abc import Callable
from typing import Any, TypeAlias

# Is told of each change as a function that undoes it, and that function's arguments.
Recorder: TypeAlias = Callable[..., None]


def unrecorded(*_: object) -> None:
    pass


def put(record: Recorder, entries: dict[Any, Any], key: object, value: object) -> None:
    if key in entries:
        record(entries.__setitem__, key, entries[key])
    else:
        record(entries.pop, key, None)
    entries[key] = value
