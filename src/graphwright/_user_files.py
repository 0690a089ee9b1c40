"""Python files that a user names on the command line: definitions of operators, and rules."""

from __future__ import annotations

import atexit
import gc
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphwright._errors import GraphError


def run_file(path: Path) -> dict[str, Any]:
    """The names at its top level. As a script can, it can import the files beside it."""
    atexit.unregister(gc.freeze)  # or the files that it leaves open would not be flushed
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with blaming([path], otherwise=str(path)):
            return runpy.run_path(str(path))
    finally:  # its functions may import them later, but they must hide nothing that we import
        sys.path.remove(folder)
        sys.path.append(folder)


@contextmanager
def blaming(paths: list[Path], otherwise: str = "") -> Iterator[None]:
    """An exception that has passed through one of the files becomes an error at its line.

    With `otherwise`, any other becomes one at that place.
    """
    try:
        yield
    except Exception as error:
        frames = reversed(traceback.extract_tb(error.__traceback__))
        places = (f"{f.filename}:{f.lineno}" for f in frames if Path(f.filename) in paths)
        if place := next(places, otherwise):
            raise GraphError(f"{place}: {type(error).__name__}: {error}") from error
        raise
