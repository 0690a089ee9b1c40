"""Finds the builder that a call is for, and opens the holders among its operands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from graphwright._dims.public import inner
from graphwright._eager.handle import Handle, foreign, require_open
from graphwright._eager.ops.sizes import is_computed
from graphwright._eager.workspace import Workspace
from graphwright._errors import ShapeError
from graphwright._ir.tensors import HIGHEST_RANK

# What `gather` may find among the operands, besides holders.
LITERALS, COMPUTED = 1, 2
PLAIN = frozenset([bool, int, float, str, np.ndarray, type(None)])


def gather(space: Workspace | None, operands: Sequence[Any]) -> tuple[Workspace, list[Any], int]:
    """The call's workspace, its operands with holders opened, and what else is among them.

    It adds no node, so a deferred holder stays closed until the call has begun its transaction.
    """
    opened: list[Any] = []
    others = 0
    for operand in operands:
        if isinstance(operand, Handle) and not operand._is_deferred:
            if operand._space is not space:
                space = operand._space if space is None else _common(space, operand)
            operand = operand._value
        elif operand is not None:
            others |= LITERALS
            if type(operand) not in PLAIN:
                space, operand = _open_nested(space, operand)
                others |= COMPUTED if is_computed(operand) else 0
        opened.append(operand)
    if space is None:
        if any(isinstance(operand, Iterator) for operand in operands):
            raise TypeError("An operand cannot be an iterator: make a list of it.")
        raise TypeError("No operand says which builder this call is for: use builder.op.<Type>.")
    if space.is_closed:
        require_open(space)
    return space, opened, others


def _open_nested(
    space: Workspace | None, given: Any, depth: int = 0
) -> tuple[Workspace | None, Any]:
    """Opens the holders in lists and slices."""
    if given is None or type(given) is int:
        return space, given
    if isinstance(given, Handle):
        space = given._space if space is None else _common(space, given)
        return space, given if given._is_deferred else given._value
    if isinstance(given, slice):
        space, bounds = _open_nested(space, [given.start, given.stop, given.step], depth)
        return space, slice(*bounds)
    if not isinstance(given, (list, tuple)) or PLAIN.issuperset(map(type, given)):
        return space or getattr(given, "_space", None), inner(given)  # a complex holder has one
    if depth > HIGHEST_RANK:
        raise ShapeError(f"Lists may be nested at most {HIGHEST_RANK} deep.")
    opened = []
    for item in given:
        space, item = _open_nested(space, item, depth + 1)
        opened.append(item)
    return space, opened


def _common(space: Workspace, holder: Handle) -> Workspace:
    """A body's builder may read the values of the builders around it."""
    other = holder._space
    if other.is_closed or space.is_closed:
        return other if other.is_closed else space
    if other.model is not space.model:
        raise foreign(holder)
    return space if space.graph.sees(other.graph) else other
