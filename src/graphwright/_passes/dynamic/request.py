"""Reads which axes are to be freed, and tells the batch from the other sizes."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from graphwright._dims import Dim
from graphwright._errors import GraphError, ShapeError
from graphwright._ir import Graph, Value
from graphwright._passes.edit.interface import free_size, read_size

_EXTENT = re.compile(r"seq|len|time|frame|step|token|height|width|past|^[hlstw]\d*$", re.IGNORECASE)


@dataclass
class Request:
    """One name, with the axes that get it."""

    size: Dim
    axes: list[tuple[Value, int]] = field(default_factory=list)
    old: int | None = None  # None if all the axes have a name already

    @property
    def says_batch(self) -> bool:
        return "batch" in str(self.size).lower() or str(self.size).lower() in ("b", "bs")

    @property
    def says_extent(self) -> bool:
        return not self.says_batch and bool(_EXTENT.search(str(self.size)))


def read_requests(graph: Graph, sizes: Mapping[Value, Mapping[int, str]]) -> list[Request]:
    found: dict[Dim, Request] = {}
    for value, axes in sizes.items():
        if not isinstance(axes, Mapping):
            raise TypeError(
                f"Each input needs {{axis: name}}, such as {{0: 'n'}}, not {axes!r:.80}."
            )
        for axis, name in axes.items():
            name = str(name) if isinstance(name, Dim) else name
            with graph.journal.scratch():
                free_size(graph, value, operator.index(axis), name)  # which checks all three
            size, own = cast("Dim", read_size(graph.model, name)), axis % len(value.dims)
            if any((value, own) in each.axes for each in found.values()):
                raise ShapeError(f"Axis {axis} of {value.name!r} is given twice.")
            _add(found.setdefault(size, Request(size)), value, own)
    if not found:
        raise GraphError("No axis is given: write, for example, {'x': {0: 'batch'}}.")
    return list(found.values())


def _add(request: Request, value: Value, axis: int) -> None:
    request.axes.append((value, axis))
    if not isinstance(old := value.dims[axis], int):
        return
    if request.old not in (None, old):
        raise ShapeError(
            f"{request.size} cannot name both the size {request.old} and the {old} on axis {axis} "
            f"of {value.name!r}."
        )
    request.old = old


def likely_batch(requests: list[Request]) -> Request | None:
    """By its name, or else one not named like a length: on axis 0, or an input's first 1."""
    others = [each for each in requests if not each.says_extent]
    first = [each for each in others if any(axis == 0 for _, axis in each.axes)]
    # In a decoder that was exported for one token, the second 1 is the length.
    ones = [r for r in others if r.old == 1 and any(1 not in v.dims[:axis] for v, axis in r.axes)]
    return next(iter([each for each in requests if each.says_batch] + ones + first), None)
