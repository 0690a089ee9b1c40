"""Resize and GridSample, as weighted sums of gathered elements."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._evaluate.resampling import NEAREST, cubic, interpolation, positions
from graphwright._inference.call import call_of
from graphwright._ir import Array
from graphwright._passes.lowering.operands import (
    along,
    cast,
    constant,
    counting,
    dtype_of,
    entry,
    fixed_size,
    is_float,
    moved,
    product,
    rank_of,
    reshaped,
    scalar,
    sizes_of,
)
from graphwright._passes.lowering.registry import lowering
from graphwright._passes.lowering.space import call_at, destination
from graphwright._rewrite.queries import same_size, sizes as known_sizes

_MOST_TAPS = 1 << 22  # in the table for one axis
_TIE = 1e-6  # onnxruntime takes a position this near to halfway to be halfway
_RESIZED = "the size of an axis that it resizes"


@lowering("Resize")
def upsample(node: Node, x: TensorHolder, _: Any, scales: Any, sizes: Any) -> Any:
    """Before opset 10, growing by scales has an operator of its own."""
    mode, rounding = node.attribute("mode"), node.attribute("nearest_mode")
    known = None if scales is None or sizes is not None else scales.constant
    if destination(node) >= 10 or known is None or (known < 1).any() or node.attribute("axes"):
        return None
    if node.attribute("coordinate_transformation_mode") != "asymmetric":
        return None
    if mode == "linear" or (mode, rounding) == ("nearest", "floor"):
        return call_at(node._space, 9, "Upsample", [x, scales], {"mode": mode})
    return None


@lowering("Resize")
def resize_by_tables(node: Node, x: TensorHolder, _: Any, scales: Any, sizes: Any) -> Any:
    """With fixed sizes, the sources of each element and their weights are known."""
    call, is_nearest = call_of(node._node), node.attribute("mode") == "nearest"
    if node.attribute("coordinate_transformation_mode").startswith("tf_"):
        return None
    if not is_nearest and not is_float(x):
        return None  # runtimes round integers in ways of their own
    y = x
    for axis, scale in _scales(node, x, scales, sizes).items():
        size, length = (fixed_size(each, axis, _RESIZED) for each in (x, node.output))
        if not size * length:
            raise Refusal("an axis that it resizes is empty")
        if length * (4 + 4 / min(float(scale), 1)) > _MOST_TAPS:
            raise Refusal(f"a table for its {length:,} positions would be too large")
        at = positions(call, size, length, scale).astype(np.float64)  # in float32, as kernels do
        if is_nearest:
            y = op.Gather(y, _nearest(node, at).clip(0, size - 1), axis=axis)
            continue
        sources, weights = interpolation(call, at, size, scale)
        weights = weights.reshape(*weights.shape, *[1] * (rank_of(x) - axis - 1))
        terms = op.Gather(y, sources, axis=axis) * constant(y, weights)
        y = op.ReduceSum(terms, [axis + 1], keepdims=0)
    return y


def _nearest(node: Node, at: Array) -> Array:
    rounded = NEAREST[mode := node.attribute("nearest_mode")]
    is_symmetric = node.attribute("coordinate_transformation_mode") == "half_pixel_symmetric"
    if is_symmetric and (rounded(at - 1e-4) != rounded(at + 1e-4)).any():
        raise Refusal("rounding decides which element is nearest to one of its positions")
    if mode.startswith("round"):
        tie = np.floor(at) + 0.5
        at = np.where(np.abs(at - tie) <= _TIE, tie, at)
    return rounded(at).astype(np.int64)


def _scales(node: Node, x: TensorHolder, scales: Any, sizes: Any) -> dict[int, np.float32]:
    """By axis, for those that change."""
    axes = [axis % rank_of(x) for axis in node.attribute("axes") or range(rank_of(x))]
    if sizes is None or sizes.shape == (0,):
        if scales.constant is None:
            raise Refusal("its scales are computed at run time")
        return {axis: s for axis, s in zip(axes, scales.constant, strict=True) if s != 1}
    policy, wanted = node.attribute("keep_aspect_ratio_policy"), known_sizes(sizes)
    if wanted is None:
        raise Refusal("its sizes are computed at run time")
    found = {}
    for axis, length in zip(axes, wanted, strict=True):
        if policy != "stretch" or not same_size(x, x.shape[axis], length):
            if not isinstance(length, int) or not (size := fixed_size(x, axis, _RESIZED)):
                raise Refusal(f"{_RESIZED} is not fixed")
            found[axis] = np.float32(length) / np.float32(size)
    common = min if policy == "not_larger" else max
    return found if policy == "stretch" else dict.fromkeys(found, common(found.values()))


@lowering("GridSample")
def sample_grid(node: Node, x: TensorHolder, grid: TensorHolder) -> Any:
    if not is_float(x):
        return None
    batch, channels, *lengths = sizes_of(x)
    rank, grid = len(lengths), cast(grid, dtype_of(x))
    # A row of channels for each pixel, and one of zeros at the end for all that is outside.
    pixels = product([batch, *lengths])
    rows = op.Pad(reshaped(moved(x, 1, -1), [pixels, channels]), [0, 0, 1, 0])
    first = along(counting(x, batch), 0, rank + 1)
    corners: list[tuple[Any, Any, Any]] = [(first, None, None)]
    for axis, length in enumerate(lengths):
        size = scalar(x, length)
        taps = _grid_taps(node, op.Gather(grid, rank - 1 - axis, axis=-1), cast(size, x.dtype))
        corners = [
            (row * size + index, _joined(op.Mul, share, weight), _joined(op.Or, is_out, misses))
            for row, share, is_out in corners
            for index, weight, misses in taps
        ]
    terms = []
    for row, share, is_out in corners:
        term = op.Gather(rows, row if is_out is None else op.Where(is_out, scalar(x, pixels), row))
        terms.append(term if share is None else term * op.Unsqueeze(share, [rank + 1]))
    return moved(reduce(op.Add, terms), -1, 1)


def _joined(combine: Callable[..., Any], a: Any, b: Any) -> Any:
    return b if a is None else combine(a, b)


def _grid_taps(node: Node, unit: TensorHolder, size: TensorHolder) -> list[tuple[Any, Any, Any]]:
    """Along one axis: each source's index, its weight, and whether it is outside."""
    mode, padding = node.attribute("mode"), node.attribute("padding_mode")
    is_aligned, last = node.attribute("align_corners"), size - 1
    position = (unit + 1) / 2 * last if is_aligned else ((unit + 1) * size - 1) / 2

    def inside(place: TensorHolder) -> TensorHolder:
        if padding == "reflection":
            low, span = (0, op.Max(last, 1)) if is_aligned else (-0.5, size)
            distance = op.Abs(place - low)
            phase = distance - op.Floor(distance / (span * 2)) * (span * 2)
            place = span - op.Abs(phase - span) + low
        return op.Min(op.Max(place, 0), last)

    if padding != "zeros" and mode != "cubic":
        position = inside(position)
    elif padding != "reflection":  # further out nothing changes, but an infinity has no weights
        position = op.Min(op.Max(position, -3), size + 2)
    below = op.Floor(position)
    rest = position - below
    taps: list[tuple[TensorHolder, Any]]
    if mode == "nearest":
        taps = [(op.Round(position), None)]
    elif mode == "linear":
        taps = [(below, 1 - rest), (below + 1, rest)]
    else:
        taps = [(below + i, cubic(op.Abs(rest - i), -0.75, op.Where)) for i in range(-1, 3)]
    is_zero = padding == "zeros"
    return [
        (
            # As an integer too it is kept inside, for a NaN.
            op.Clip(cast(inside(place), np.int64), 0, cast(last, np.int64)),
            weight,
            (place < 0) | (place > last) if is_zero else None,
        )
        for place, weight in taps
    ]


@lowering("AffineGrid")
def affine_grid(node: Node, matrix: TensorHolder, size: TensorHolder) -> Any:
    """onnx's own body divides by zero for a size of 1."""
    rank = fixed_size(size, 0, "its rank") - 2
    terms = []
    for axis in range(rank + 1):
        column = op.Gather(matrix, rank - 1 - axis if axis < rank else rank, axis=2)
        term = op.Unsqueeze(column, list(range(1, rank + 1)))
        if axis < rank:
            length = entry(size, axis + 2)
            steps, count = (cast(n(size, length), dtype_of(matrix)) for n in (counting, scalar))
            if node.attribute("align_corners"):
                units = 1 - (count - 1 - steps) * 2 / op.Max(count - 1, 1)
            else:
                units = (steps * 2 + 1) / count - 1
            term = term * along(units, axis, rank + 1)
        terms.append(term)
    return reduce(op.Add, terms[::-1])
