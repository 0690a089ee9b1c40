"""Operators that reduce or normalise along axes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from graphwright._dims import Size
from graphwright._inference.axes import Axis, along, in_place, rank, stated_axes
from graphwright._inference.call import Call, call_of, normalize_axis
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Node, Shape, TensorType


def _reduction_axes(node: Node) -> Iterable[Axis]:
    if node.attributes.get("noop_with_empty_axes") and not stated_axes(node, "axes", rank(node)):
        return in_place(node, range(rank(node)))
    return along("axes")(node)


_reduction = partial(
    describe, traits=Trait.REDUCTION, roles={"axes": Role.AXES}, axes=_reduction_axes
)


@_reduction(
    "ReduceLogSum", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", flops=1
)
@_reduction("ReduceL1", "ReduceL2", "ReduceLogSumExp", "ReduceSumSquare", flops=2)
def reduce(
    data: TensorType, *, keepdims: int, noop_with_empty_axes: int = 0, call: Call
) -> tuple[Size | None, ...] | None:
    if keepdims not in (0, 1) or noop_with_empty_axes not in (0, 1):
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


def _softmax_axes(node: Node) -> Iterable[Axis]:
    return along(onward=call_of(node).opset < 13)(node)


@describe("LpNormalization", traits=Trait.REDUCTION, axes=along(), flops=3)
@describe("Softmax", "LogSoftmax", traits=Trait.REDUCTION, axes=_softmax_axes, flops=5)
@describe("Hardmax", traits=Trait.REDUCTION, axes=_softmax_axes, flops=1)
def along_axis(x: TensorType, *, axis: int) -> Shape:
    normalize_axis(axis, x.rank)
    return x.dims
