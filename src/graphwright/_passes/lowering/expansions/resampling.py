"""Resize and GridSample, as weighted sums of gathered elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._errors import Refusal
from graphwright._ir import Array
from graphwright._passes.lowering.operands import (
    along,
    at_least_float32,
    cast,
    constant,
    counting,
    dtype_of,
    entry,
    fixed_size,
    inputs_of,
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


def _cubic(distance: Any, a: float, where: Callable[..., Any]) -> Any:
    """Keys' kernel, for distances below 2."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return where(distance < 1, near, far)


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
def resize_by_tables(node: Node, x: TensorHolder) -> Any:
    """With fixed sizes, the sources of each element and their weights are known."""
    dtype, is_nearest = dtype_of(x), node.attribute("mode") == "nearest"
    if node.attribute("coordinate_transformation_mode") == "tf_crop_and_resize":
        return None
    if not is_nearest and not is_float(x):
        return None  # runtimes round integers in ways of their own
    y = x if is_nearest else at_least_float32(x)
    for axis, (length, size, scale) in _resized_axes(node, x).items():
        if size * (4 + 4 / min(float(scale) or 1, 1)) > _MOST_TAPS:
            raise Refusal(f"a table for its {size:,} positions would be too large")
        positions = _positions(node, length, size, scale)
        if is_nearest:
            y = op.Gather(y, np.clip(_rounded(node, positions), 0, length - 1), axis=axis)
            continue
        sources, weights = _taps(node, positions.astype(np.float64), length, float(scale))
        weights = weights.reshape(*weights.shape, *[1] * (rank_of(x) - axis - 1))
        terms = op.Gather(y, sources, axis=axis) * constant(y, weights)
        y = op.ReduceSum(terms, [axis + 1], keepdims=0)
    return cast(y, dtype)


def _resized_axes(node: Node, x: TensorHolder) -> dict[int, tuple[int, int, np.float32]]:
    """For each axis that changes: its size before and after, and its scale."""
    _, _, scales, sizes = inputs_of(node, 4)
    axes = [axis % rank_of(x) for axis in node.attribute("axes") or range(rank_of(x))]
    what = "the size of an axis that it resizes"
    if sizes is None or sizes.shape == (0,):
        if scales.constant is None:
            raise Refusal("its scales are computed at run time")
        changed = {a: s for a, s in zip(axes, scales.constant, strict=True) if s != 1}
        lengths = {axis: fixed_size(x, axis, what) for axis in changed}
        return {a: (n, int(np.float32(n) * changed[a]), changed[a]) for a, n in lengths.items()}
    policy, wanted = node.attribute("keep_aspect_ratio_policy"), known_sizes(sizes)
    if wanted is None:
        raise Refusal("its sizes are computed at run time")
    found = {}
    for axis, size in zip(axes, wanted, strict=True):
        if policy != "stretch" or not same_size(x, (x.shape or ())[axis], size):
            if not isinstance(size, int) or not (length := fixed_size(x, axis, what)):
                raise Refusal(f"{what} is not fixed")
            found[axis] = length, size, np.float32(size) / np.float32(length)
    if policy == "stretch":
        return found
    scale = (min if policy == "not_larger" else max)(ratio for _, _, ratio in found.values())
    return {axis: (n, math.floor(scale * n + 0.5), scale) for axis, (n, _, _) in found.items()}


def _positions(node: Node, length: int, size: int, scale: np.float32) -> Array:
    """In the input, of each element of the result. In float32, as runtimes break ties."""
    mode, steps = node.attribute("coordinate_transformation_mode"), np.arange(size, dtype="f4")
    if mode == "asymmetric":
        return steps / scale
    if mode == "tf_half_pixel_for_nn":  # which onnxruntime still takes after opset 12
        return (steps + 0.5) / scale
    if mode in ("align_corners", "pytorch_half_pixel") and size == 1:
        return steps
    if mode == "align_corners":
        return np.asarray(steps * (length - 1) / (size - 1))
    centred: Array = (steps + 0.5) / scale - 0.5
    if mode == "half_pixel_symmetric":
        centred += length / 2 * (1 - size / (scale * length))
    return centred


def _rounded(node: Node, positions: Array) -> Array:
    mode, exact = node.attribute("nearest_mode"), positions.astype(np.float64)
    shift = {"round_prefer_floor": -0.5, "round_prefer_ceil": 0.5}.get(mode, 0)
    rounding = np.floor if mode in ("floor", "round_prefer_ceil") else np.ceil
    return np.array(rounding(exact + shift), np.int64)


def _taps(node: Node, positions: Array, length: int, scale: float) -> tuple[Array, Array]:
    is_cubic = node.attribute("mode") == "cubic"
    narrowing = min(scale, 1) if node.attribute("antialias") else 1
    reach = math.ceil((2 if is_cubic else 1) / narrowing)
    sources = np.floor(positions)[:, None].astype(np.int64) + np.arange(1 - reach, reach + 1)
    distances = np.abs(sources - positions[:, None]) * narrowing
    weights = np.maximum(1 - distances, 0)
    if is_cubic:
        weights = _cubic(distances, node.attribute("cubic_coeff_a"), np.where) * (distances < 2)
    if node.attribute("exclude_outside"):
        weights = weights * ((sources >= 0) & (sources < length))
    return np.clip(sources, 0, length - 1), weights / weights.sum(1, keepdims=True)


@lowering("GridSample")
def sample_grid(node: Node, given: TensorHolder, grid: TensorHolder) -> Any:
    if not is_float(given):
        return None
    x = at_least_float32(given)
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
    return cast(moved(reduce(op.Add, terms), -1, 1), dtype_of(given))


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
        taps = [(below + i, _cubic(op.Abs(rest - i), -0.75, op.Where)) for i in range(-1, 3)]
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
def affine_grid(node: Node, theta: TensorHolder, size: TensorHolder) -> Any:
    """onnx's own body divides by zero for a size of 1."""
    rank = fixed_size(size, 0, "its rank") - 2
    matrix, terms = at_least_float32(theta), []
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
    return cast(reduce(op.Add, terms[::-1]), dtype_of(theta))
