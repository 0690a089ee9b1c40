"""Computes a node in a wider element type, where the destination lacks it for its own."""

from __future__ import annotations

import re
from collections.abc import Iterator

import graphwright.op as op
from graphwright._eager import TensorHolder, hold
from graphwright._ir import DataType, Node
from graphwright._ir.dtypes import BOOL, FLOAT, FLOATS, INT32, INT64, INTEGERS
from graphwright._passes.lowering.operands import cast, dtype_of as known_dtype
from graphwright._passes.lowering.space import LoweringSpace, call_at
from graphwright._schemas import Signature

DOUBLE = DataType.DT_DOUBLE
# These only pick or compare elements, so any type that holds them all will do.
_PICKING = frozenset(
    """ArgMax ArgMin Clip Compress Concat DepthToSpace Equal Expand Flatten Gather GatherElements
    GatherND Greater GreaterOrEqual Less LessOrEqual Max MaxPool Min NonZero Pad
    Relu Reshape ReverseSequence Shape Sign Size Slice SpaceToDepth Split Squeeze Tile TopK
    Transpose Trilu Unique Unsqueeze Where""".split()  # noqa: SIM905
)
# A wider integer gives the same low bits.
_WRAPPING = frozenset(["Abs", "Add", "CumSum", "Div", "MatMul", "Mul", "Neg", "ReduceSum", "Sub"])
# Here the element type is part of the meaning.
_TYPED = re.compile(
    r"Cast|Quantize|Dequantize|^Sequence|(To|From)Sequence|Optional|Random|Identity"
)


def widenings(node: Node, signature: Signature) -> Iterator[tuple[str, DataType]]:
    """The type variables that could be widened without changing a result, each with a type."""
    if node.bodies or _TYPED.search(node.op_type):
        return
    bound = {signature.input(i).variable: v.dtype for i, v in enumerate(node.inputs) if v}
    for variable, dtype in bound.items():
        wider = []
        if dtype in FLOATS:
            wider = [FLOAT, DOUBLE]
        elif dtype in INTEGERS or dtype is BOOL:
            if node.op_type in _PICKING or node.op_type in _WRAPPING:
                wider = [INT32, INT64]
            if node.op_type in _PICKING:
                wider += [FLOAT, DOUBLE]
        yield from ((variable, wide) for wide in wider if wide.bits > dtype.bits)


def widen(
    space: LoweringSpace, node: Node, signature: Signature, variable: str, wide: DataType
) -> tuple[Node, tuple[TensorHolder | None, ...]]:
    """The wider node, and its results in the types of the old ones."""
    inputs = [value and hold(space, value) for value in node.inputs]
    for slot, x in enumerate(inputs):
        if x is not None and signature.input(slot).variable == variable:
            inputs[slot] = op.Cast(x, to=wide)
    made = call_at(
        space, space.opsets[node], node.op_type, inputs, node.attributes, len(node.outputs)
    )
    wider = made[0]._value.producer
    assert wider is not None
    pairs = zip(made, node.outputs, strict=True)
    return wider, tuple(old and cast(new, known_dtype(hold(space, old))) for new, old in pairs)
