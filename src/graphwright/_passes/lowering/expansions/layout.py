"""Operators that make, move or pick elements."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.lowering.operands import (
    END,
    cast,
    constant,
    counting,
    dtype_of,
    entry,
    fixed_size,
    is_float,
    moved,
    numbers,
    quotient,
    rank_of,
    scalar,
    size_of,
    sizes_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.registry import lowering


@lowering("Identity")
def identity(x: TensorHolder) -> Any:
    return x


@lowering("OptionalGetElement", "OptionalHasElement")
def optional_of_plain_value(node: Node, x: Any) -> Any:
    if x is not None and (x._value.type.constraint or "optional").startswith("optional"):
        return None
    return x if node.op_type == "OptionalGetElement" else np.array(x is not None)


@lowering("ConstantOfShape")
def expanded_constant(shape: TensorHolder, *, value: Any) -> Any:
    return op.Expand(np.float32(0) if value is None else value.reshape(()), shape)


@lowering("Expand")
def expand_by_tiling(x: TensorHolder, target: TensorHolder) -> Any:
    length = fixed_size(target, 0, "the rank of its result")
    if (missing := length - rank_of(x)) > 0:
        x = op.Unsqueeze(x, list(range(missing)))
    target = vector(x, [*[1] * -missing, target])
    # A size of 1 is repeated as often as is asked for, and any other once.
    is_one = op.Cast(op.Equal(op.Shape(x), 1), to=np.int64)
    return op.Tile(x, (target - 1) * is_one + 1)


@lowering("Range")
def range_by_nonzero(*given: TensorHolder) -> Any:
    dtype = dtype_of(given[0])
    start, limit, delta = (x if is_float(x) else cast(x, np.int64) for x in given)
    span = cast(limit, np.float64) - cast(start, np.float64)
    if dtype == np.int64 and given[0].constant != 0:  # doubles lose digits, and int64 may overflow
        span = op.Where(op.Abs(span) < 2.0**62, cast(limit - start, np.float64), span)
    count = op.Relu(op.Ceil(span / cast(delta, np.float64)))
    ones = op.ConstantOfShape(op.Reshape(cast(count, np.int64), [1]), value=np.ones(1, np.float32))
    steps = op.Squeeze(op.NonZero(ones), [0])
    return cast(cast(steps, dtype_of(start)) * delta + start, dtype)


@lowering("Trilu")
def triangle(node: Node, x: TensorHolder, diagonal: Any) -> Any:
    rows, columns = op.Unsqueeze(counting(x, size_of(x, -2)), [1]), counting(x, size_of(x, -1))
    if diagonal is not None:
        rows, columns = diagonal, columns - rows  # whereas a sum with it could overflow
    is_dropped = columns < rows if node.attribute("upper") else columns > rows
    if dtype_of(x) == np.bool_:  # for which runtimes have no Where
        return x & ~is_dropped
    return op.Where(is_dropped, constant(x, "" if dtype_of(x).kind in "OT" else 0), x)


@lowering("Pad")
def wrap_around(node: Node, x: TensorHolder, pads: TensorHolder) -> Any:
    if node.attribute("mode") != "wrap":
        return None
    axes = numbers(node, "axes") or range(rank_of(x))
    for index, axis in enumerate(axes):
        before, after = amounts = entry(pads, index), entry(pads, index + len(axes))
        if all(isinstance(each, int) and not each for each in amounts):
            continue
        if not all(isinstance(each, int) and each >= 0 for each in amounts):  # cropping comes first
            cropped = [op.Max(-vector(x, [each]), 0) for each in amounts]
            x = sliced(x, axis, cropped[0], size_of(x, axis) - cropped[1])
            before, after = cropped[0] + before, cropped[1] + after
        size = size_of(x, axis)
        x = op.Gather(x, op.Mod(counting(x, size + before + after) - before, size), axis=axis)
    return x


@lowering("Slice")
def slice_with_steps(node: Node, x: TensorHolder, starts: TensorHolder, ends: TensorHolder) -> Any:
    """Before opset 10 a Slice has no steps, and its bounds are attributes."""
    count = fixed_size(starts, 0, "the number of its axes")
    axes, steps = numbers(node, "axes") or range(count), numbers(node, "steps") or [1] * count
    for index, (axis, step) in enumerate(zip(axes, steps, strict=True)):
        size = scalar(x, size_of(x, axis))
        first, last = (op.Gather(cast(bounds, np.int64), index) for bounds in (starts, ends))
        if step < 0:  # to onnxruntime the greatest int32 or int64 is the open end, whichever way
            last = op.Where(op.Equal(last, END) | op.Equal(last, 2**31 - 1), -END, last)
        first, last = (bound + size * cast(bound < 0, np.int64) for bound in (first, last))
        high = size if step > 0 else size - 1
        first, last = op.Clip(first, 0, high), op.Clip(last, 0 if step > 0 else -1, high)
        x = op.Gather(x, op.Range(first, last, step), axis=axis)
    return x


@lowering("Split")
def split_by_slicing(node: Node, x: TensorHolder, sizes: Any, *, axis: int) -> Any:
    count = len(node.outputs)
    even = quotient(size_of(x, axis) + (count - 1), count)
    ends = accumulate(even if sizes is None else entry(sizes, index) for index in range(count))
    return [sliced(x, axis, start, end) for start, end in pairwise([0, *ends])]


@lowering("CumSum", "CumProd")
def accumulate_by_scanning(node: Node, x: TensorHolder, *, exclusive: int, reverse: int) -> Any:
    (axis,) = numbers(node, "axis")
    combine, neutral = (op.Add, 0) if node.op_type == "CumSum" else (op.Mul, 1)
    # A row in front keeps the Scan from being empty, which runtimes refuse.
    rows = moved(x, axis, 0)
    first = op.Expand(constant(x, neutral), vector(x, [1, *sizes_of(rows)[1:]]))

    def step(total: TensorHolder, row: TensorHolder) -> tuple[TensorHolder, TensorHolder]:
        return (total := combine(total, row)), op.Identity(total)

    _, totals = op.Scan(
        op.Squeeze(first, [0]),
        op.Concat(*([rows, first] if reverse else [first, rows]), axis=0),
        body=step,
        num_scan_inputs=1,
        scan_input_directions=[reverse],
        scan_output_directions=[reverse],
    )
    bounds = (1, END) if reverse == exclusive else (0, -1)
    return moved(sliced(totals, 0, *bounds), 0, axis)
