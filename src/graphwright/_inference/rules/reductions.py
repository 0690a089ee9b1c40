"""Operators that reduce or normalise along axes."""

from __future__ import annotations

from graphwright._dims import Size
from graphwright._inference.axes import all_but
from graphwright._inference.call import Call, normalize_axis
from graphwright._inference.descriptions import describe
from graphwright._inference.flops import per_input
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType

_KINDS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
REDUCTIONS = tuple(f"Reduce{kind}" for kind in _KINDS)


@shape_rule(*REDUCTIONS)
def reduce(
    data: TensorType, *, keepdims: int, noop_with_empty_axes: int = 0, call: Call
) -> tuple[Size | None, ...] | None:
    if keepdims not in (0, 1):
        return None  # runtimes differ on what another number means
    axes = call.ints("axes", ())
    if axes is None:
        return tuple(1 if size == 1 else None for size in data.dims) if keepdims else None
    if not axes and noop_with_empty_axes:
        return data.shape
    if not axes:
        return (1,) * data.rank if keepdims else ()
    reduced = {normalize_axis(axis, data.rank, "each axis") for axis in axes}
    if keepdims:
        return tuple(1 if axis in reduced else size for axis, size in enumerate(data.dims))
    return tuple(size for axis, size in enumerate(data.dims) if axis not in reduced)


@describe("LpNormalization", axes=all_but("axis"), flops=per_input(3))
@shape_rule("Softmax", "LogSoftmax", "Hardmax")
def along_axis(x: TensorType, *, axis: int) -> Shape:
    normalize_axis(axis, x.rank)
    return x.dims
