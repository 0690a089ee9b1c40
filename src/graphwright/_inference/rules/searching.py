"""Operators that search or rank elements. Most give a size that depends on the data."""

from __future__ import annotations

import math
from typing import Any

from graphwright._dims import Size, at_least, lower, product, upper
from graphwright._errors import tolerated
from graphwright._inference.axes import along
from graphwright._inference.call import Call, conflict, normalize_axis, require_rank
from graphwright._inference.checks import Unsure, replace_at, require_shape, scalar
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Shape, Tensor, TensorType


@describe("ArgMax", "ArgMin", traits=Trait.REDUCTION | Trait.COMPARES, axes=along(), flops=1)
def position_of_extreme(data: TensorType, *, axis: int, keepdims: int) -> Unsure | None:
    if keepdims not in (0, 1):
        return None  # runtimes differ on what another number means
    return replace_at(data.dims, normalize_axis(axis, data.rank), *[1] * bool(keepdims))


@describe(
    "TopK",
    traits=Trait.REDUCTION | Trait.COMPARES,
    roles={"K": Role.BOUND.of("X", "axis")},
    axes=along(),
)
def top_k(x: TensorType, *, axis: int, call: Call) -> list[Unsure]:
    axis = normalize_axis(axis, x.rank)
    k, size = scalar(call, "K" if call.version >= 10 else "k"), x.dims[axis]
    if at_least(size, k) is False:
        raise conflict(f"needs K within the size {size} of axis {axis}, but it is {k}.", size, k)
    return [replace_at(x.dims, axis, call.size(k))] * 2


def _most(size: Size | None) -> float:
    return math.inf if size is None else upper(size)


def _known_numbers(call: Call, which: str | int) -> Any:
    """An input's elements, if all are plain numbers."""
    known = call.elements(which)
    return known if known is not None and all(isinstance(x, int | float) for x in known) else None


def _is_filled_with_non_zero(call: Call) -> bool:
    """Before Range came in opset 11, exporters counted up with NonZero of a tensor of ones."""
    node = call.maker(0, "ConstantOfShape")
    filling = node and node.attributes.get("value")
    return isinstance(filling, Tensor) and bool(filling.numpy().all())


@describe("NonZero", traits=Trait.COMPARES, flops=0)
def non_zero(x: TensorType, *, call: Call) -> Unsure:
    known = _known_numbers(call, 0)
    if known is not None:
        count: Size | None = sum(map(bool, known))
    elif _is_filled_with_non_zero(call):
        count = x.size
    else:
        count = call.fresh(0, _most(x.size))
    # For a scalar the specification gives no rows, and onnxruntime one.
    return len(x.shape) if x.shape else None, count


@describe(
    "Compress", traits=Trait.MOVES, roles={"condition": Role.CONDITION}, axes=along(), flops=0
)
def compress(x: TensorType, condition: TensorType, *, axis: int | None, call: Call) -> Unsure:
    with tolerated():
        require_shape(condition, "condition", (None,))
    if axis is not None:
        axis = normalize_axis(axis, x.rank)
    size = x.size if axis is None else x.dims[axis]
    known = _known_numbers(call, "condition")
    count: Size
    if known is not None and isinstance(size, int):
        count = sum(map(bool, known[:size]))
    else:
        count = call.fresh(0, min(_most(size), _most(condition.size)))
    return (count,) if axis is None else replace_at(x.dims, axis, count)


@describe("Unique", traits=Trait.COMPARES)
def unique(x: TensorType, *, axis: int | None, call: Call) -> list[Unsure | None]:
    if axis is not None and x.shape is not None:
        axis = normalize_axis(axis, x.rank)
    size = x.size if axis is None or x.shape is None else x.shape[axis]
    count = call.fresh(0 if size is None else max(0, min(lower(size), 1)), _most(size))
    values: Unsure | None = (count,)
    if axis is not None:
        values = x.shape and replace_at(x.shape, axis, count)
    return [values, (count,), (size,), (count,)]


@describe("NonMaxSuppression", roles={"boxes scores iou_threshold score_threshold": Role.SETTING})
def suppress(boxes: TensorType, scores: TensorType, *, call: Call) -> Shape:
    batch, _, count = scores.shape if scores.shape and scores.rank == 3 else (None,) * 3
    require_shape(scores, "scores", (None,) * 3)
    require_shape(boxes, "boxes", (batch, count, 4))
    most = _most(scores.size)
    limit = call.ints("max_output_boxes_per_class")
    if limit and scores.shape is not None:
        most = min(most, upper(product(scores.shape[:2]) * max(limit[0], 0)))
    return call.fresh(0, most), 3


@describe(
    "CumSum", "CumProd", traits=Trait.REDUCTION, roles={"axis": Role.AXES}, axes=along(), flops=1
)
@describe("LogCumSumExp", traits=Trait.REDUCTION, axes=along())
def cumulative(x: TensorType, *, call: Call) -> Shape:
    require_rank(x, call.name(0), 1, math.inf)
    axis = scalar(call, "axis")
    if isinstance(axis, int):
        normalize_axis(axis, x.rank)
    return x.dims
