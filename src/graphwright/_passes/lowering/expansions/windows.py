"""Pooling with dilations, and putting windows back together."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._dims import lower
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import (
    at_least_float32,
    cast,
    constant,
    dtype_of,
    fixed_size,
    numbers,
    quotient,
    size_of,
    sizes_of,
    vector,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.steps.windows import rounding_pads, window_of


def _same_pads(x: TensorHolder, mode: str, extents: list[int], strides: list[int]) -> list[int]:
    totals = []
    for axis, (extent, stride) in enumerate(zip(extents, strides, strict=True), 2):
        rest = 0 if stride == 1 else (fixed_size(x, axis, "the size of its input") - 1) % stride
        totals.append(max(extent - 1 - rest, 0))
    small, large = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return small + large if mode == "SAME_UPPER" else large + small


@lowering("AveragePool", "LpPool")
def pool_by_convolution(node: Node, x: TensorHolder, *, auto_pad: str, dilations: Any) -> Any:
    kernel, (extents, strides, stated) = node.attribute("kernel_shape"), window_of(node)
    rank, channels = len(kernel), fixed_size(x, 1, "the number of its channels")
    dilations, pads = dilations or [1] * rank, stated
    if auto_pad.startswith("SAME"):
        stated = pads = _same_pads(x, auto_pad, extents, strides)
    elif node.attribute("ceil_mode"):
        pads = [*pads[:rank], *rounding_pads(x, extents, strides, pads)]

    # Runtimes refuse a Conv in which no window fits, so it gets one more where that may be.
    lengths = (node.output.shape or (0,) * (rank + 2))[2:]
    scant = [axis for axis, length in enumerate(lengths) if lower(length) < 1]

    def sums(x: TensorHolder, channels: int, pads: list[int]) -> TensorHolder:
        ones = constant(x, np.ones((channels, 1, *kernel)))
        pads = pads[:rank] + [pads[rank + i] + strides[i] * (i in scant) for i in range(rank)]
        y = op.Conv(x, ones, group=channels, pads=pads, strides=strides, dilations=dilations)
        count = len(scant)
        return op.Slice(y, [0] * count, [-1] * count, [i + 2 for i in scant]) if scant else y

    if node.op_type == "LpPool":
        if (p := node.attribute("p")) < 1:
            raise Refusal(f"its p={p} gives no norm")
        return op.Pow(sums(op.Pow(op.Abs(x), constant(x, p)), channels, pads), constant(x, 1 / p))
    wide = at_least_float32(x)
    total = sums(wide, channels, pads)
    if node.attribute("count_include_pad"):
        if pads != stated and max(dilations) > 1:
            raise Refusal("runtimes disagree on the size of a window that ceil_mode cuts")
        sizes = [
            size + a + b for size, a, b in zip(sizes_of(x)[2:], stated, stated[rank:], strict=False)
        ]
        pads = [ours - theirs for ours, theirs in zip(pads, stated, strict=True)]
    else:
        sizes = sizes_of(x)[2:]
    if not any(pads):
        return cast(total / math.prod(kernel), dtype_of(x))
    counts = sums(op.Expand(constant(wide, 1), vector(x, [1, 1, *sizes])), 1, pads)
    return cast(total / op.Max(counts, 1), dtype_of(x))


@lowering("Col2Im")
def sum_overlapping_windows(node: Node, x: TensorHolder) -> Any:
    """An axis at a time, each pixel gathers what the windows have for it."""
    image, block = numbers(node, "image_shape"), numbers(node, "block_shape")
    rank = len(image)
    strides, dilations = (node.attribute(key) or [1] * rank for key in ("strides", "dilations"))
    pads = node.attribute("pads") or [0] * (2 * rank)
    counts = [
        (image[i] + pads[i] + pads[rank + i] - (block[i] - 1) * dilations[i] - 1) // strides[i] + 1
        for i in range(rank)
    ]
    channels = quotient(size_of(x, 1), math.prod(block))
    x = op.Reshape(x, vector(x, [0, channels, *block, *counts]))
    x = op.Transpose(x, perm=[0, 1, *(2 + i + side * rank for i in range(rank) for side in (0, 1))])
    x = op.Reshape(x, [0, 0, *(k * n for k, n in zip(block, counts, strict=True))])
    x = op.Pad(x, [0] * (rank + 4) + [1] * rank)  # a zero, for where no window is
    for i in range(rank):
        taps = np.arange(block[i])
        window, rest = np.divmod(
            np.arange(image[i])[:, None] + pads[i] - taps * dilations[i], strides[i]
        )
        is_inside = (rest == 0) & (window >= 0) & (window < counts[i])
        table = np.where(is_inside, taps * counts[i] + window, block[i] * counts[i])
        x = op.ReduceSum(op.Gather(x, table, axis=2 + i), [3 + i], keepdims=0)
    return x
