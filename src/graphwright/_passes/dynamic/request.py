"""Reads which axes are to be freed, and tells the batch from the other sizes."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from graphwright._dims import VARIES, Dim, Size, as_symbol
from graphwright._errors import GraphError, ShapeError
from graphwright._ir import Graph, TensorType, Value
from graphwright._passes.edit.interface import read_size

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
        type_ = value.type
        if value not in graph.inputs or not isinstance(type_, TensorType) or type_.shape is None:
            raise GraphError(f"{value.name!r} is not an input tensor of known rank.")
        if not isinstance(axes, Mapping):
            raise TypeError(
                f"Each input needs {{axis: name}}, such as {{0: 'n'}}, not {axes!r:.80}."
            )
        for axis, name in axes.items():
            if not -type_.rank <= operator.index(axis) < type_.rank:
                raise ShapeError(f"{value.name!r} is {type_}, which has no axis {axis}.")
            size = read_size(graph.model, str(name) if isinstance(name, Dim) else name)
            if size is VARIES or not isinstance(size, Dim) or as_symbol(size) is None:
                raise ShapeError(f"A free size needs a name, not {name!r}.")
            if any((value, axis % type_.rank) in each.axes for each in found.values()):
                raise ShapeError(f"Axis {axis} of {value.name!r} is given twice.")
            _add(found.setdefault(size, Request(size)), value, axis % type_.rank, type_.shape[axis])
    if not found:
        raise GraphError("No axis is given: write, for example, {'x': {0: 'batch'}}.")
    return list(found.values())


def _add(request: Request, value: Value, axis: int, old: Size) -> None:
    request.axes.append((value, axis))
    if not isinstance(old, int):
        return
    if request.old not in (None, old):
        raise ShapeError(
            f"{request.size} cannot name both the size {request.old} and the {old} on axis {axis} "
            f"of {value.name!r}."
        )
    request.old = old


def likely_batch(requests: list[Request]) -> Request | None:
    """By its name, or else one that is not named like a length: of size 1, or on axis 0."""
    others = [each for each in requests if not each.says_extent]
    first = [each for each in others if any(axis == 0 for _, axis in each.axes)]
    ones = [each for each in others if each.old == 1]
    return next(iter([each for each in requests if each.says_batch] + ones + first), None)
