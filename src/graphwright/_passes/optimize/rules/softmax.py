"""Softmax and its logarithm, as they are written in NumPy."""

from __future__ import annotations

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._passes.optimize.floats import FLOATS, HALVES
from graphwright._rewrite.rule import rewrite


def _kept(reduction: p.Pattern, name: str) -> p.Pattern:
    """With `keepdims`, or with its axis put back."""
    return p.any_of(reduction, p.Unsqueeze(reduction, ...).named(name))


_TOP = p.ReduceMax("x", ...).named("top")
# The second is `np.max`, in which the sum of magnitudes passes a NaN on.
_LARGEST = p.any_of(_TOP, p.Min(_TOP, p.ReduceL1("x", ...).named("bound")))
_SHIFTED = p.any_of(p.Sub("x", _kept(_LARGEST, "top_axis")), "x")
_GROWN = p.Exp(_SHIFTED)
_TOTAL = _kept(p.ReduceSum(_GROWN, ...).named("total"), "total_axis")


def _axis(x: TensorHolder, reduction: Node, restored: Node | None) -> int | None:
    """The one axis that is reduced, if the result broadcasts back along it."""
    if not (rank := x.rank):
        return None
    axes = reduction.ints("axes", ())
    if axes == () and not reduction.attributes.get("noop_with_empty_axes"):
        axes = tuple(range(rank))
    if axes is None or len(axes) != 1:
        return None
    axis = axes[0] % rank
    if reduction.attribute("keepdims"):
        return None if restored else axis
    fits = restored.ints("axes") in ((axis,), (axis - rank,)) if restored else axis == 0
    return axis if fits else None


def _common_axis(x: TensorHolder, *reductions: tuple[Node | None, Node | None]) -> int | None:
    axes = {_axis(x, node, restored) for node, restored in reductions if node}
    if len(axes) > 1 or x.dtype not in (*FLOATS, *HALVES):
        return None
    axis = axes.pop()
    # Before opset 13 the operators work on all axes from the given one on.
    return axis if x._space.graph.opsets[""] >= 13 or axis == (x.rank or 0) - 1 else None


@rewrite(p.Div(_GROWN, _TOTAL))
def fuse_softmax(
    x: TensorHolder,
    top: Node | None,
    top_axis: Node | None,
    bound: Node | None,
    total: Node,
    total_axis: Node | None,
) -> TensorHolder | None:
    """`e / sum(e)` for `e = exp(x - max(x))` or `exp(x)` is a Softmax."""
    axis = _common_axis(x, (top, top_axis), (bound, top_axis), (total, total_axis))
    return None if axis is None else op.Softmax(x, axis=axis)


@rewrite(p.Sub(_SHIFTED, p.Log(_TOTAL)))
def fuse_log_softmax(
    x: TensorHolder,
    top: Node | None,
    top_axis: Node | None,
    bound: Node | None,
    total: Node,
    total_axis: Node | None,
) -> TensorHolder | None:
    """`z - log(sum(exp(z)))` for `z = x - max(x)` or `x` is a LogSoftmax."""
    axis = _common_axis(x, (top, top_axis), (bound, top_axis), (total, total_axis))
    return None if axis is None else op.LogSoftmax(x, axis=axis)
