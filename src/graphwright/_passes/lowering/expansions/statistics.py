"""The older normalisations, global pools and reductions, in simpler reductions."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    END,
    at_least_float32,
    cast,
    constant,
    dtype_of,
    is_float,
    product,
    rank_of,
    size_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering


def _norm(x: TensorHolder, p: int, axes: list[int]) -> TensorHolder:
    if p in (1, 2):
        return (op.ReduceL1 if p == 1 else op.ReduceL2)(x, axes)
    return op.ReduceSum(op.Abs(x) ** float(p), axes) ** (1 / p)


@lowering("LRN", widens=True)
def local_response(node: Node, x: TensorHolder, *, size: int) -> TensorHolder:
    pads = np.zeros((2, rank_of(x)), np.int64)
    pads[:, 1] = (size - 1) // 2, size // 2
    squares = op.Pad(x * x, pads.ravel())
    near = op.Sum(*(sliced(squares, 1, i, (i + 1 - size) or END) for i in range(size)))
    base = near * (node.attribute("alpha") / size) + node.attribute("bias")
    return x / op.Pow(base, node.attribute("beta"))


@lowering("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool")
def global_pool(node: Node, x: TensorHolder) -> TensorHolder:
    if not (axes := list(range(2, rank_of(x)))):
        raise Refusal("its input has no axis to pool")
    if node.op_type == "GlobalLpPool":
        return cast(_norm(at_least_float32(x), node.attribute("p"), axes), dtype_of(x))
    return (op.ReduceMax if node.op_type == "GlobalMaxPool" else op.ReduceMean)(x, axes)


@lowering("ReduceMean", widens=True)
def mean(node: Node, x: TensorHolder, chosen: TensorHolder) -> TensorHolder:
    total = op.ReduceSum(x, chosen, **node.attributes)
    if (axes := node.ints("axes", ())) is None:
        count = op.Div(op.Size(x), op.Max(op.Size(total), 1))
    else:
        every = () if node.attribute("noop_with_empty_axes") else range(rank_of(x))
        sizes = [size_of(x, axis) for axis in axes or every]
        count = op.Reshape(vector(x, [product(sizes)]), vector(x, []))
    return op.Div(total, cast(count, dtype_of(x)))


@lowering("ReduceMin", "ArgMin")
def least(node: Node, x: TensorHolder, axes: TensorHolder) -> TensorHolder:

    def reversed_order(x: Any) -> TensorHolder:
        return op.Neg(x) if is_float(x) else op.Sub(constant(x, -1), x)  # which never overflows

    if node.op_type == "ArgMin":
        return op.ArgMax(reversed_order(x), **node.attributes)
    return reversed_order(op.ReduceMax(reversed_order(x), axes, **node.attributes))
