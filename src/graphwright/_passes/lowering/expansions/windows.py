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
    constant,
    fixed_size,
    numbers,
    quotient,
    size_of,
    sizes_of,
    vector,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.steps.windows import rounded_end, windows_of


def _same_pads(x: TensorHolder, mode: str, windows: list[Any]) -> list[int]:
    totals = []
    for axis, w in enumerate(windows, 2):
        length = 1 if w.stride == 1 else fixed_size(x, axis, "the size of its input")
        totals.append(max(w.extent - 1 - (length - 1) % w.stride, 0))
    small, large = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return small + large if mode == "SAME_UPPER" else large + small


@lowering("AveragePool", "LpPool")
def pool_by_convolution(node: Node, x: TensorHolder, *, auto_pad: str, kernel_shape: Any) -> Any:
    windows, channels = windows_of(node), fixed_size(x, 1, "the number of its channels")
    strides, dilations = [w.stride for w in windows], [w.dilation for w in windows]
    rank = len(windows)
    stated = pads = [w.before for w in windows] + [w.after for w in windows]
    if auto_pad.startswith("SAME"):
        if max(dilations) > 1:
            raise Refusal("runtimes disagree on how auto_pad pads a window with dilations")
        stated = pads = _same_pads(x, auto_pad, windows)
    elif node.attribute("ceil_mode"):
        pads = pads[:rank] + [rounded_end(x, axis, w) for axis, w in enumerate(windows, 2)]

    # Runtimes refuse a Conv in which no window fits, so it gets one more where that may be.
    lengths = (node.output.shape or (0,) * (rank + 2))[2:]
    scant = [axis for axis, length in enumerate(lengths) if lower(length) < 1]

    def sums(x: TensorHolder, channels: int, pads: list[int]) -> TensorHolder:
        ones = constant(x, np.ones((channels, 1, *kernel_shape)))
        pads = pads[:rank] + [pads[rank + i] + strides[i] * (i in scant) for i in range(rank)]
        y = op.Conv(x, ones, group=channels, pads=pads, strides=strides, dilations=dilations)
        count = len(scant)
        return op.Slice(y, [0] * count, [-1] * count, [i + 2 for i in scant]) if scant else y

    if node.op_type == "LpPool":
        if (p := node.attribute("p")) < 1:
            raise Refusal(f"its p={p} gives no norm")
        return op.Pow(sums(op.Pow(op.Abs(x), constant(x, p)), channels, pads), constant(x, 1 / p))
    total = sums(x, channels, pads)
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
        return total / math.prod(kernel_shape)
    counts = sums(op.Expand(constant(x, 1), vector(x, [1, 1, *sizes])), 1, pads)
    return total / op.Max(counts, 1)


@lowering("Col2Im")
def sum_overlapping_windows(node: Node, x: TensorHolder) -> Any:
    """An axis at a time, each pixel gathers what the windows have for it."""
    image, block = numbers(node, "image_shape"), numbers(node, "block_shape")
    rank, windows = len(image), windows_of(node, block)
    counts = [w.positions(size) for w, size in zip(windows, image, strict=True)]
    channels = quotient(size_of(x, 1), math.prod(block))
    x = op.Reshape(x, vector(x, [0, channels, *block, *counts]))
    x = op.Transpose(x, perm=[0, 1, *(2 + i + side * rank for i in range(rank) for side in (0, 1))])
    x = op.Reshape(x, [0, 0, *(k * n for k, n in zip(block, counts, strict=True))])
    x = op.Pad(x, [0] * (rank + 4) + [1] * rank)  # a zero, for where no window is
    for i, w in enumerate(windows):
        taps = np.arange(block[i])
        window, rest = np.divmod(
            np.arange(image[i])[:, None] + w.before - taps * w.dilation, w.stride
        )
        is_inside = (rest == 0) & (window >= 0) & (window < counts[i])
        table = np.where(is_inside, taps * counts[i] + window, block[i] * counts[i])
        x = op.ReduceSum(op.Gather(x, table, axis=2 + i), [3 + i], keepdims=0)
    return x
