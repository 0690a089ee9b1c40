"""Python's slices as Slice nodes."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from graphwright._dims import Dim, Symbolic
from graphwright._eager.numpy.shapes import read_size
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.sizes import is_computed, tensor_of
from graphwright._errors import OperandTypeError, ShapeError
from graphwright._inference.rules.indexing import FAR, INT32_MAX
from graphwright._ir import Value

_END, _FRONT = 2**63 - 1, -(2**63)


def apply_slices(emit: Emitter, x: Value, slices: dict[int, slice]) -> Value:
    """`slices` are by axis. A bound is None, an int, a dim or a scalar value."""
    shape = x.shape
    windows, rows = [], []  # of (start, end, axis, step)
    for axis, given in slices.items():
        if given.start is given.stop is given.step is None:
            continue
        start, end, step = (_bound(emit, b) for b in (given.start, given.stop, given.step))
        step = 1 if step is None else step
        if step == 0:
            raise ShapeError("A slice's step cannot be 0.")
        size = shape[axis] if shape else None
        is_plain = not any(isinstance(bound, (Dim, Value)) for bound in (start, end, step))
        if emit.opset < 10 and step != 1 and is_plain and isinstance(size, int):
            x = emit("Gather", x, np.arange(*slice(start, end, step).indices(size)), axis=axis)
        elif emit.is_non_negative(step):
            if (start, end, step) not in ((None, None, 1), (0, None, 1)):
                rows.append((_given(start, 0), _given(end, _END), axis, step))
        elif is_plain and (_given(start, 0) < -1 or _given(end, 0) >= INT32_MAX):
            # Going backwards from before the front, Slice gives one element and Python none.
            first = 0 if end is None else _END if end == -1 else end + 1
            windows.append((first, _END if start in (None, -1) else start + 1, axis, 1))
            rows.append((-1, _FRONT, axis, step))
        else:
            rows.append((*_backwards(emit, x, axis, start, end, step), axis, step))
    for group in filter(None, (windows, rows)):
        starts, ends, axes, steps = map(list, zip(*group, strict=True))
        operands = [starts, ends, axes, None if set(steps) == {1} else steps]
        x = emit("Slice", x, *(tensor_of(emit, o) if is_computed(o) else o for o in operands))
    return x


def _backwards(
    emit: Emitter, x: Value, axis: int, start: Any, end: Any, step: Any
) -> tuple[Any, Any]:
    """The start and end for a step that is negative, or may be."""
    is_back = None if isinstance(step, int) else emit("Less", tensor_of(emit, step), 0)

    def by_direction(back: Any, forward: Any) -> Any:
        if is_back is None:
            return back
        return emit("Where", is_back, tensor_of(emit, back), tensor_of(emit, forward))

    if end is None:
        end = by_direction(_FRONT, _END)
    if start is None:
        return by_direction(-1, 0), end
    if start == -1 or emit.is_non_negative(start):
        return start, end
    size = emit("Gather", emit("Shape", x), axis)
    is_before_front = emit("Less", emit("Add", size, tensor_of(emit, start)), 0)
    return start, by_direction(emit("Where", is_before_front, 0, tensor_of(emit, end)), end)


def _bound(emit: Emitter, bound: Any) -> Any:
    if bound is None:
        return None
    if hasattr(bound, "__index__") and not isinstance(bound, Symbolic):
        bound = operator.index(bound)
    if isinstance(bound, Value) and (bound.shape or not bound.dtype):
        raise OperandTypeError(f"A slice's bound is one integer, not {bound!r:.80}.")
    bound = read_size(emit, bound, "A slice's bound")
    return max(-FAR, min(bound, FAR)) if isinstance(bound, int) else bound


def _given(bound: Any, default: int) -> Any:
    return default if bound is None else bound
