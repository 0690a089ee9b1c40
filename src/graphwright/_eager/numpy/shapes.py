"""The methods `reshape` and `transpose`, and `sum` and `mean` of floats. They need no rank."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._dims import Dim, Formula, lower, minimum, product
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.ops.sizes import tensor_of
from graphwright._errors import OperandTypeError, ShapeError, warn
from graphwright._ir import Value
from graphwright._ir.dtypes import BOOL, INT64, INTEGERS


def reshape(emit: Emitter, x: Value, sizes: list[Any]) -> Value:
    """A size of 0 is 0, where Reshape by default copies the input's size."""
    if len(sizes) == 1 and isinstance(sizes[0], Value) and sizes[0].shape != ():
        target, allow_zero = read_size(emit, sizes[0]), emit.opset >= 14
    else:
        sizes = [read_size(emit, size) for size in _spread(sizes)]
        old = x.shape or ()
        changed = [size for i, size in enumerate(sizes) if old[i : i + 1] != (size,)]
        may_be_zero = any(
            isinstance(s, Value) or (type(s) is Dim and lower(s) < 1) for s in changed
        )
        target = tensor_of(emit, sizes)
        allow_zero = 0 in changed or (may_be_zero and emit.opset >= 14)
    return emit("Reshape", x, target, allowzero=1 if allow_zero else None)


def transpose(emit: Emitter, x: Value, axes: list[Any]) -> Value:
    perm = None if all(axis is None for axis in axes) else _axes(x, _spread(axes))
    if perm is not None and len(axes) == 2:  # PyTorch's transpose(a, b) swaps two axes
        _check_not_a_swap(emit, x, perm)
    return emit("Transpose", x, perm=perm or None)


def _check_not_a_swap(emit: Emitter, x: Value, pair: list[int]) -> None:
    rank = len(x.shape or ())
    if rank > 2 and pair[0] != pair[1] and all(0 <= axis < rank for axis in pair):
        swapped = [pair[axis == pair[0]] if axis in pair else axis for axis in range(rank)]
        raise ShapeError(
            f"transpose takes the new order of all axes, as in NumPy, but {x} has {rank}.",
            hint=f"transpose{tuple(swapped)} swaps these two.",
        )
    if rank == 2 and pair == [0, 1] and not emit.space.is_for_rules:
        warn("transpose takes the new order of the axes, so this changes nothing. x.T swaps them.")


def total(emit: Emitter, x: Value, axis: Any, keepdims: bool) -> Value:
    return _reduce(emit, "ReduceSum", x, axis, keepdims)


def mean(emit: Emitter, x: Value, axis: Any, keepdims: bool) -> Value:
    """onnxruntime's ReduceMean of nothing is 0. Divided by 0 it is NumPy's NaN."""
    result = _reduce(emit, "ReduceMean", x, axis, keepdims)
    if x.shape is None:
        has_any = emit.cast(emit("Size", x), BOOL) if x.dtype else None
        return emit("Div", result, emit.cast(has_any, x.dtype)) if has_any else result
    count = product(x.shape if axis is None else (x.shape[i] for i in _spread([axis])))
    return (
        result
        if lower(count) > 0
        else emit("Div", result, tensor_of(emit, minimum(count, 1), x.dtype))
    )


def _reduce(emit: Emitter, op_type: str, x: Value, axis: Any, keepdims: bool) -> Value:
    # Where the opset allows it an axis stays as given, and so right if the input's rank is changed.
    axes = None if axis is None else _axes(x, _spread([axis]), from_front=emit.opset < 11)
    return x if axes == [] else emit(op_type, x, axes, keepdims=int(keepdims))


def _spread(arguments: list[Any]) -> list[Any]:
    """`f(2, 3)` and `f((2, 3))` mean the same."""
    if len(arguments) == 1 and isinstance(arguments[0], np.ndarray):
        arguments = [arguments[0].tolist()]
    if len(arguments) == 1 and isinstance(arguments[0], list | tuple | range):
        return list(arguments[0])
    return arguments


def _axes(x: Value, axes: list[Any], from_front: bool = True) -> list[int]:
    """Old opsets and Transpose ask for axes that are counted from the front."""
    if not all(map(is_integer, axes)):
        raise OperandTypeError(f"Axes are ints, not {axes!r:.80}.")
    rank = len(x.shape or ()) if from_front else 0
    return [int(axis + rank if -rank <= axis < 0 else axis) for axis in axes]


def read_size(emit: Emitter, given: Any, what: str = "A size") -> Any:
    """An int, a dim, or a value of int64."""
    if isinstance(given, Formula):
        return tensor_of(emit, given)
    if isinstance(given, Value) and (given.dtype in INTEGERS or not given.dtype):
        return emit.cast(given, INT64)
    if isinstance(given, Dim) or is_integer(given):
        return given if isinstance(given, Dim) else int(given)
    raise OperandTypeError(f"{what} is an int, a dim or a holder of integers, not {given!r:.80}.")
