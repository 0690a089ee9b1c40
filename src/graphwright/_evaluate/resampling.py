"""Resize and the pools. Each works on one axis after another, with a few taps for each position."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from graphwright._errors import Refusal
from graphwright._evaluate.fold_safety import require, require_finite
from graphwright._inference.call import Call
from graphwright._inference.windows import Window, read_windows
from graphwright._ir import Array

_MOST_TAPS = 1 << 25  # elements read for one axis
NEAREST: dict[str, Callable[[Array], Array]] = {
    "floor": np.floor,
    "ceil": np.ceil,
    "round_prefer_floor": lambda at: np.ceil(at - 0.5),
    "round_prefer_ceil": lambda at: np.floor(at + 0.5),
}


def _require_numbers(call: Call, x: Array) -> None:
    require(call, x.dtype in (np.float16, np.float32, np.float64), "this element type")
    require_finite(call, [x])


def _require_room(x: Array, axis: int, taps: int) -> None:
    if x.size // x.shape[axis] * taps > _MOST_TAPS:
        raise Refusal("it would take too long")


def _weighted(x: Array, axis: int, taps: Array, weights: Array) -> Array:
    """Both tables have a row for each position. Taps beyond an edge read the edge."""
    read = np.moveaxis(x, axis, -1)[..., taps.clip(0, x.shape[axis] - 1)]
    return np.moveaxis(np.asarray((read * weights).sum(-1)), -1, axis)


def resize(call: Call, x: Array, *others: Any) -> Array:
    require(call, call.opset >= 11, "an opset that leaves its positions open")
    require(call, not call.attribute("antialias"), "a filtered image")
    policy = call.attribute("keep_aspect_ratio_policy")
    require(call, policy in (None, "stretch"), "an image that keeps its aspect")
    mode = call.attribute("coordinate_transformation_mode")
    require(call, not mode.startswith("tf_"), f"positions by {mode}")
    shape, is_nearest = call.result_shape, call.attribute("mode") == "nearest"
    require(call, x.size and all(shape), "nothing")
    if not is_nearest:
        _require_numbers(call, x)
        require(call, x.dtype != np.float64, "doubles")
    scales = np.array(shape, np.float32) / np.array(x.shape, np.float32)
    if len(others) > 1 and others[1] is not None and others[1].size:
        scales[list(call.attribute("axes") or range(x.ndim))] = others[1]
    result = x
    for axis in np.argsort(scales):  # shrinking first
        size, length, scale = x.shape[axis], shape[axis], scales[axis]
        require(call, (size == length) == (scale == 1), "a scale that changes no size")
        _require_room(result, axis, 4 * length)
        if mode not in ("asymmetric", "half_pixel"):  # the specification does not round its length
            require(call, abs(size * float(scale) - length) < 1e-4, "a length that is rounded")
        require(call, mode != "pytorch_half_pixel" or length > 1 or size == 1, "one position")
        at = positions(call, size, length, scale)
        if size == length:
            continue
        if is_nearest:
            result = result.take(_nearest(call, at, size, length, scale), axis)
        else:
            result = _weighted(result, axis, *interpolation(call, at, size, scale))
    return np.ascontiguousarray(result, x.dtype)


def positions(call: Call, size: int, length: int, scale: np.floating[Any]) -> Array:
    """Where each element of the result lies in the input, computed in the scale's type."""
    mode, places = (
        call.attribute("coordinate_transformation_mode"),
        np.arange(length, dtype=scale.dtype),
    )
    if mode == "asymmetric":
        return np.asarray(places / scale)
    if mode == "tf_half_pixel_for_nn":  # which onnxruntime still takes after opset 12
        return np.asarray((places + 0.5) / scale)
    if mode == "align_corners" or (mode == "pytorch_half_pixel" and length == 1):
        return np.asarray(places * (size - 1) / max(length - 1, 1))
    shift = size / 2 * (1 - length / (scale * size)) if mode == "half_pixel_symmetric" else 0
    return np.asarray((places + 0.5) / scale - 0.5 + shift)


def _nearest(call: Call, at: Array, size: int, length: int, scale: np.floating[Any]) -> Array:
    rounded = NEAREST[call.attribute("nearest_mode")]
    exact = positions(call, size, length, np.float64(scale))
    # A position that is nearly a tie goes either way, by how it was computed.
    is_clear = rounded(exact - 1e-4) == rounded(exact + 1e-4)
    is_tie = (at == exact) & (2 * exact == np.round(2 * exact))
    require(call, (is_clear | is_tie).all(), "positions halfway between two elements")
    return rounded(exact).astype(np.int64).clip(0, size - 1)


def cubic(distance: Any, a: float, where: Callable[..., Any]) -> Any:
    """Keys' kernel, for distances below 2."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return where(distance < 1, near, far)


def interpolation(call: Call, at: Array, size: int, scale: np.floating[Any]) -> tuple[Array, Array]:
    """For each position, a row of the elements that it reads and a row of their weights."""
    is_cubic = call.attribute("mode") == "cubic"
    narrowing = min(float(scale), 1) if call.attribute("antialias") else 1
    reach = math.ceil((2 if is_cubic else 1) / narrowing)
    taps = np.floor(at)[:, None].astype(np.int64) + np.arange(1 - reach, reach + 1)
    distances = np.abs(taps - at[:, None]) * narrowing
    weights = np.maximum(1 - distances, 0)
    if is_cubic:
        weights = cubic(distances, call.attribute("cubic_coeff_a"), np.where) * (distances < 2)
    if call.attribute("exclude_outside"):
        weights = weights * ((taps >= 0) & (taps < size))
    return taps.clip(0, size - 1), weights / weights.sum(1, keepdims=True)


def pool(call: Call, x: Array) -> Array:
    require(call, call.output_count == 1, "the indices of equal elements")
    _require_numbers(call, x)
    require(call, x.size and all(call.result_shape), "nothing")
    result = x
    for axis, window in enumerate(read_windows(call, call.attribute("kernel_shape")), 2):
        _require_room(result, axis, call.result_shape[axis] * cast("int", window.taps))
        taps, end = _taps(call, window, x.shape[axis], call.result_shape[axis])
        is_inside = (taps >= 0) & (taps < x.shape[axis])
        require(call, is_inside.any(1).all(), "a window of padding alone")
        if call.op_type == "MaxPool":  # a tap that is outside repeats one that is not
            spare = np.where(is_inside, taps, 0).max(1, keepdims=True)
            result = result.take(np.where(is_inside, taps, spare), axis).max(axis + 1)
        elif call.attribute("count_include_pad"):
            require(call, taps.max() < end, "a window beyond the padding")
            result = _weighted(result, axis, taps, is_inside / taps.shape[1])
        else:
            result = _weighted(result, axis, taps, is_inside / is_inside.sum(1, keepdims=True))
    return np.ascontiguousarray(result, x.dtype)


def _taps(call: Call, window: Window, size: int, length: int) -> tuple[Array, int]:
    """Those of each position, and where the padding ends."""
    before, after = window.before, window.after
    if (auto_pad := call.attribute("auto_pad")) != "NOTSET":
        padding = cast("int", window.covered(length)) - size if window.is_same else 0
        is_plain = window.dilation == 1 and padding >= 0 and not call.attribute("ceil_mode")
        require(call, is_plain and not any(call.attribute("pads") or ()), "this automatic padding")
        before = (padding + (auto_pad == "SAME_LOWER")) // 2
        after = padding - before
    require(call, before + size + after >= window.extent, "a window that does not fit")
    offsets = np.arange(0, cast("int", window.extent), window.dilation) - before
    return np.arange(length)[:, None] * window.stride + offsets, size + after


KERNELS: dict[str, Callable[..., Array]] = {"Resize": resize, "MaxPool": pool, "AveragePool": pool}
