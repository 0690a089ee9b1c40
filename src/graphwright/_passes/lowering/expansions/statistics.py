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


@lowering("LRN")
def local_response(node: Node, x: TensorHolder, *, size: int) -> TensorHolder:
    pads = np.zeros((2, rank_of(x)), np.int64)
    pads[:, 1] = (size - 1) // 2, size // 2
    squares = op.Pad(x * x, pads.ravel())
    near = op.Sum(*(sliced(squares, 1, i, (i + 1 - size) or END) for i in range(size)))
    base = near * (node.attribute("alpha") / size) + node.attribute("bias")
    return x / op.Pow(base, node.attribute("beta"))


@lowering("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool")
def global_pool(node: Node, x: TensorHolder) -> Any:
    if not (axes := list(range(2, rank_of(x)))):
        raise Refusal("its input has no axis to pool")
    if node.op_type == "GlobalLpPool":
        if (p := node.attribute("p")) in (1, 2):
            return (op.ReduceL1 if p == 1 else op.ReduceL2)(x, axes)
        return op.ReduceSum(op.Abs(x) ** float(p), axes) ** (1 / p)
    return (op.ReduceMax if node.op_type == "GlobalMaxPool" else op.ReduceMean)(x, axes)


@lowering("ReduceMean")
def mean(node: Node, x: TensorHolder, chosen: TensorHolder) -> TensorHolder:
    if not is_float(x) and dtype_of(x).itemsize > 4:
        raise Refusal("no integer type holds the sum of its elements")
    total = op.ReduceSum(x if is_float(x) else cast(x, np.int64), chosen, **node.attributes)
    if (axes := node.ints("axes", ())) is None:
        count = op.Div(op.Size(x), op.Max(op.Size(total), 1))
    else:
        every = () if node.attribute("noop_with_empty_axes") else range(rank_of(x))
        sizes = [size_of(x, axis) for axis in axes or every]
        count = op.Reshape(vector(x, [product(sizes)]), vector(x, []))
    return cast(op.Div(total, cast(op.Max(count, 1), dtype_of(total))), dtype_of(x))


@lowering("ReduceLogSumExp")
def log_sum_exp(node: Node, x: TensorHolder, axes: TensorHolder) -> TensorHolder | None:
    """onnx's own body overflows, since it does not take the largest element out."""
    if not is_float(x):
        return None
    peak = op.ReduceMax(x, axes, noop_with_empty_axes=node.attribute("noop_with_empty_axes"))
    most = op.Where(op.Abs(peak) < np.inf, peak, constant(x, 0))
    total = op.ReduceSum(op.Exp(x - most), axes, **node.attributes)
    return op.Log(total) + op.Reshape(most, op.Shape(total), allowzero=1)


@lowering("ReduceMin", "ArgMin")
def least(node: Node, x: TensorHolder, axes: TensorHolder) -> TensorHolder:
    def reversed_order(x: Any) -> TensorHolder:
        return op.Neg(x) if is_float(x) else op.Sub(constant(x, -1), x)  # which never overflows

    if node.op_type == "ArgMin":
        return op.ArgMax(reversed_order(x), **node.attributes)
    return reversed_order(op.ReduceMax(reversed_order(x), axes, **node.attributes))
