"""Feeds and results in a temporary file, so that memory does not grow with their number."""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from collections import UserDict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any


class Spool:
    """The file has no name, and goes with the last thing that was put in it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> Callable[[], Any]:
        """Gives what reads it back."""
        start = self._file.seek(0, os.SEEK_END)
        pickle.dump(value, self._file, protocol=5)
        return partial(self._get, start)

    def _get(self, start: int) -> Any:
        self._file.seek(start)
        return pickle.load(self._file)

    def store(self, values: Mapping[str, Any]) -> Stored:
        return Stored({name: self.put(value) for name, value in values.items()})


class Stored(UserDict[str, Any]):
    """It is made of what `put` gives, and reads each value when that is asked for."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name]()
