"""Sizes that a user names, with the bounds that they are promised to keep."""

from __future__ import annotations

import math
import operator

from graphwright._dims.dim import Dim
from graphwright._dims.public import public
from graphwright._dims.table import SymbolTable, is_placeholder
from graphwright._errors import ShapeError


def checked_bounds(name: str, least: int, most: int | None) -> tuple[float, float]:
    if not isinstance(name, str):
        raise TypeError(f"A size's name is a string, not {name!r:.80}.")
    if is_placeholder(name):
        raise ShapeError(f"{name!r} stands for any unknown size, so it cannot name one.")
    low, high = operator.index(least), math.inf if most is None else operator.index(most)
    if not 0 <= low <= high or low >= 2**63:
        raise ShapeError(f"The size {name} needs 0 <= min <= max, but has {least} and {most}.")
    return low, high


def dim(name: str, *, min: int = 0, max: int | None = None) -> Dim:
    """A named size for use in shapes, from `min` to `max` with both included.

    Bounds sharpen what is inferred, are saved with the model, and are checked by `run`.
    """
    low, high = checked_bounds(name, min, max)
    table = SymbolTable()
    size = table.read(name)
    if table.get(name) is not None:
        return public(table.define(name, low, high))
    if (min, max) != (0, None) or not isinstance(size, Dim):
        raise ShapeError(f"A name is needed here, but {name!r} is an expression.")
    return public(size)
