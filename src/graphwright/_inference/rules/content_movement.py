"""Kernels that only rearrange elements, so that they serve contents and constants alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from graphwright._dims import Dim
from graphwright._errors import Refusal
from graphwright._inference.call import Call
from graphwright._inference.registry import content_rule
from graphwright._ir import Array

# The others need only the result's shape.
_NEED_NUMBERS = frozenset(["Gather", "Slice", "Split", "Tile"])


def _reshape(call: Call, x: Array, *_: Array) -> Array:
    return x.reshape(call.result_shape)


def _concat(call: Call, *parts: Array) -> Array:
    axis = call.attribute("axis")
    return np.concatenate(parts, 1 if axis is None else axis)


def _tile(call: Call, x: Array, *_: Array) -> Array:
    shape = call.result_shape  # an empty result may have any number of repeats
    repeats = None if 0 in shape else call.ints("repeats")
    if repeats is None and 0 not in shape:
        raise Refusal("the repeats are not known")
    return np.empty(shape, x.dtype) if repeats is None else np.tile(x, repeats)


def _slice(call: Call, x: Array, *_: Array) -> Array:
    starts, ends = call.ints("starts") or (), call.ints("ends") or ()
    axes = call.ints("axes") or range(len(starts))
    steps = call.ints("steps") or (1,) * len(starts)
    index = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        index[axis] = slice(max(start, -x.shape[axis]), end, step)
    return np.asarray(x[tuple(index)]).reshape(call.result_shape).copy()


def _split(call: Call, x: Array, *_: Array) -> list[Array]:
    axis = call.attribute("axis") or 0
    sizes = call.ints("split") or [-(-x.shape[axis] // call.output_count)] * call.output_count
    return [part.copy() for part in np.split(x, np.cumsum(sizes)[:-1], axis)]


MOVERS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Reshape", "Flatten", "Squeeze", "Unsqueeze"], _reshape),
    "Concat": _concat,
    "Expand": lambda call, x, _: np.broadcast_to(x, call.result_shape).copy(),
    "Gather": lambda call, x, at: np.take(x, at.astype(np.int64), call.attribute("axis")),
    "Identity": lambda _, x: x,
    "Slice": _slice,
    "Split": _split,
    "Tile": _tile,
    "Transpose": lambda call, x: x.transpose(call.attribute("perm")).copy(),
}


@content_rule(*MOVERS)
def moved(*operands: Array | None, call: Call) -> Any:
    steering = operands[1:] if call.op_type in _NEED_NUMBERS else ()
    if any(type(x) is Dim for operand in steering if operand is not None for x in operand.flat):
        return None
    results = MOVERS[call.op_type](call, *operands)
    return tuple(results) if call.op_type == "Split" else results
