"""Wider element types: where the destination lacks a node's own, and within an expansion."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from itertools import zip_longest
from typing import Any

import graphwright.op as op
from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._eager.node import Node as NodeView, view
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.operators import has_trait, operands_in
from graphwright._ir import DataType, Node, OptionalType, SequenceType, Value
from graphwright._ir.dtypes import BOOL, FLOAT, FLOATS, INT32, INT64, INTEGERS
from graphwright._passes.lowering.operands import cast, dtype_of as known_dtype
from graphwright._passes.lowering.registry import Lowering
from graphwright._passes.lowering.space import LoweringSpace, call_at
from graphwright._passes.lowering.versions import version_at
from graphwright._schemas import Signature

_Convert = Callable[[TensorHolder], TensorHolder]
DOUBLE = DataType.DT_DOUBLE
# A wider integer gives the same low bits.
_WRAPPING = frozenset(["Abs", "Add", "CumSum", "Div", "MatMul", "Mul", "Neg", "ReduceSum", "Sub"])
# Beside those that pick elements, the expansions of these round no more often than their kernels.
_EXACT = frozenset(
    """Abs Ceil Dropout Floor GlobalMaxPool Hardmax Neg OneHot Reciprocal ReduceMax ReduceMin Round
    ScatterElements ScatterND Sub""".split()  # noqa: SIM905
)


def widenings(node: Node, signature: Signature) -> Iterator[tuple[str, DataType]]:
    """The type variables that could be widened without changing a result, each with a type."""
    if node.bodies or _is_typed(node):
        return
    picks = _picks(node)
    bound = {signature.input(i).variable: v.dtype for i, v in enumerate(node.inputs) if v}
    for variable, dtype in bound.items():
        wider = []
        if dtype in FLOATS:
            wider = [FLOAT, DOUBLE]
        elif dtype in INTEGERS or dtype is BOOL:
            if picks or node.op_type in _WRAPPING:
                wider = [INT32, INT64]
            if picks:
                wider += [FLOAT, DOUBLE]
        yield from ((variable, wide) for wide in wider if wide.bits > dtype.bits)


def _picks(node: Node) -> bool:
    """Any type that holds all elements will do for an operator that picks them, or reads none."""
    return has_trait(node, Trait.MOVES | Trait.COMPARES) or bool(operands_in(node, Role.TYPE))


def _is_narrow(value: Value | None) -> bool:
    return value is not None and value.dtype in FLOATS and value.dtype.bits < FLOAT.bits


class _InFloat32(NodeView):
    __slots__ = ()

    @property
    def inputs(self) -> list[Any]:
        pairs: Any = zip(super().inputs, map(_is_narrow, self._node.inputs), strict=True)
        return [op.Cast(x, to=FLOAT) if is_narrow else x for x, is_narrow in pairs]


def expanded(lowering: Lowering, space: Workspace, node: Node) -> Any:
    """A kernel for a narrow float computes in float32 and rounds once, so its expansion does."""
    narrow = next((x.dtype for x in node.inputs if x and _is_narrow(x)), None)
    if narrow is None or node.op_type in _EXACT or _picks(node) or _is_typed(node):
        return lowering(view(space, node))
    wide = object.__new__(_InFloat32)
    wide._node, wide._space = node, space
    if (results := lowering(wide)) is None:
        return None
    pairs = zip_longest(results if isinstance(results, tuple | list) else [results], node.outputs)
    return [x if x is None else old and cast(x, (old.dtype or narrow).numpy) for x, old in pairs]


def _is_typed(node: Node) -> bool:
    """Whether the element type is part of its meaning, or of a container's type."""
    values = filter(None, [*node.inputs, *node.outputs])
    is_drawn = has_trait(node, Trait.RANDOM) and bool(operands_in(node, Role.TEMPLATE))
    is_scaled = bool(operands_in(node, Role.SCALE)) and not has_trait(node, Trait.CONTRACTION)
    quantises = is_scaled or has_trait(node, Trait.SHARED_SCALE)
    converts = quantises or node.op_type in ("BitCast", "Cast", "CastLike")
    return (
        is_drawn or converts or any(isinstance(v.type, SequenceType | OptionalType) for v in values)
    )


def retyped(
    space: Workspace, node: Node, variables: Container[str], convert: _Convert, **changes: Any
) -> tuple[Node, list[TensorHolder | None]]:
    """The node with the operands of these type variables converted, and its results cast back."""
    assert isinstance(space, LoweringSpace)
    signature = version_at(node.op_type, opset := space.opsets[node])
    inputs = [value and hold(space, value) for value in node.inputs]
    for slot, x in enumerate(inputs):
        if x is not None and signature and signature.input(slot).variable in variables:
            inputs[slot] = convert(x)
    settings = {**node.attributes, **changes}
    made = call_at(space, opset, node.op_type, inputs, settings, len(node.outputs))
    other = made[0]._value.producer
    assert other is not None
    pairs = zip(made, node.outputs, strict=True)
    return other, [old and cast(new, known_dtype(hold(space, old))) for new, old in pairs]
