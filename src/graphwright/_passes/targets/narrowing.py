"""Computes in int32 what was int64, where every element is proven to fit.

Each node gets casts around it, and those between two narrowed nodes fall away.
"""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright import _ir
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._ir.dtypes import INT32, INT64
from graphwright._ir.types import LARGEST_CONTENT
from graphwright._passes.lowering.operands import constant
from graphwright._passes.lowering.widening import retyped
from graphwright._passes.targets.ranges import ARITHMETIC, ValueRanges, longest
from graphwright._passes.targets.target import Target, operands

_LEAST, _MOST = -(2**31), 2**31 - 1
_INDEXING = frozenset(["Gather", "GatherElements", "ScatterElements"])
# These give in int32 what they give in int64, if their operands and results fit.
_NARROWABLE = {
    *operators_with(Trait.MOVES),
    *operators_with(Trait.COMPARES),
    *ARITHMETIC,
    *_INDEXING,
    "ConstantOfShape",
}


class Narrower:
    """Narrows what the target lacks in int64 or, if `is_eager`, all that can be."""

    def __init__(self, target: Target, is_eager: bool) -> None:
        self._target, self._is_eager, self._ranges = target, is_eager, ValueRanges()
        self.narrowed: set[_ir.Node] = set()  # and perhaps undone again

    def objection(self, node: _ir.Node) -> str:
        is_proven = self._is_eager and any(self._fits(node, v) for v in self.wanted(node))
        return "it computes in int64" if is_proven else ""

    def wanted(self, node: _ir.Node) -> list[str]:
        """The type variables that are int64 and had better be int32."""
        assert node.graph is not None
        if node.domain or node.op_type not in _NARROWABLE or node in node.graph.faults:
            return []
        values = filter(None, [*node.inputs, *node.outputs])  # a Cast takes no sequence
        if self._target.support(node) is None or not all(value.dtype for value in values):
            return []
        allowed: dict[str, set[_ir.DataType]] = {}
        for formal, value in operands(node):
            if value.dtype is INT64:
                types = allowed.setdefault(formal.variable, set(formal.dtypes))
                if (limit := self._target.allowed(node, formal)) is not None:
                    types &= limit
        return [
            variable
            for variable, types in allowed.items()
            if INT32 in types and (self._is_eager or INT64 not in types)
        ]

    def narrow(self, view: Node) -> Any:
        """A lowering for any operator."""
        node = view._node
        if not (wanted := self.wanted(node)):
            return None
        if not (proven := [variable for variable in wanted if self._fits(node, variable)]):
            raise Refusal("nothing proves that its integers fit int32")
        changes = {}
        if node.op_type == "ConstantOfShape":
            changes["value"] = view.attribute("value").astype(np.int32)
        self.narrowed.add(node)
        return retyped(view._space, node, proven, _narrowed, **changes)[1]

    def _fits(self, node: _ir.Node, variable: str) -> bool:
        values = [value for formal, value in operands(node) if formal.variable == variable]
        if variable == "Tind" and longest(node.inputs[0], _indexed_axes(node)) < _MOST:
            if node.op_type in _INDEXING:  # an index outside the axis fails the run
                return True
            # To a Slice, a bound past the end means the end, so a constant one may be clamped.
            values = [v for v in values if v.tensor is None or node.op_type != "Slice"]
        ranges = [self._ranges.of(value) for value in values]
        # Runtimes take differences of a Range's operands, and the least int32 over -1 traps.
        most = _MOST // 2 if node.op_type == "Range" else _MOST
        least = -most if node.op_type in ("Range", "Div", "Mod") else _LEAST
        return all(least <= low and high <= most for low, high in ranges)


def _indexed_axes(node: _ir.Node) -> tuple[int, ...] | None:
    """None for any of them, as when a function's caller chooses."""
    call = call_of(node)
    if node.op_type not in _INDEXING:
        return call.ints("axes")
    return (axis,) if isinstance(axis := call.attribute("axis"), int) else None


def _narrowed(x: TensorHolder) -> TensorHolder:
    if (tensor := x._value.tensor) is not None and tensor.size <= LARGEST_CONTENT:
        # To onnxruntime a type's greatest number is a Slice's open end, whichever way it steps.
        given = tensor.numpy()
        most = np.where((given > _MOST) & (given < np.iinfo(np.int64).max), _MOST - 1, _MOST)
        return constant(x, given.clip(_LEAST, most), np.int32)
    return op.Cast(x, to=np.int32)
