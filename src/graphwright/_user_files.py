"""Python files that a user names on the command line: definitions of operators, and rules."""

from __future__ import annotations

import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphwright._errors import GraphError


def run_file(path: Path) -> dict[str, Any]:
    """The names at its top level."""
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise _blamed(error, _place(error, [path]) or str(path)) from error


@contextmanager
def blaming(paths: list[Path]) -> Iterator[None]:
    """An exception that has passed through one of the files becomes an error at its line."""
    try:
        yield
    except Exception as error:
        if place := _place(error, paths):
            raise _blamed(error, place) from error
        raise


def _place(error: Exception, paths: list[Path]) -> str:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((f"{f.filename}:{f.lineno}" for f in frames if Path(f.filename) in paths), "")


def _blamed(error: Exception, place: str) -> GraphError:
    return GraphError(f"{place}: {type(error).__name__}: {error}")
