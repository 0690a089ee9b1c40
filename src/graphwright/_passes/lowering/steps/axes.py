"""Axes: counted from the end since opset 11, and inputs since 13 or 18."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._dims import equal
from graphwright._eager import TensorHolder
from graphwright._errors import Refusal
from graphwright._passes.lowering.operands import quotient, rank_of, size_of, vector
from graphwright._passes.lowering.versions import Transition, down, up

_REDUCTIONS = """ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin
    ReduceProd ReduceSumSquare"""
_SOFTMAXES = "Hardmax LogSoftmax Softmax"


def from_front(x: TensorHolder, axis: int, added: int = 0) -> int:
    return axis if axis >= 0 else axis + rank_of(x) + added


@down(11, f"ArgMax ArgMin Compress Concat Flatten Gather Split {_SOFTMAXES}")
@down(11, f"{_REDUCTIONS} ReduceSum Squeeze Unsqueeze")
def count_axes_from_front(site: Transition) -> None:
    if (axis := site.attribute("axis")) is not None and axis < 0:
        site.attributes["axis"] = from_front(site.x, axis)
    if (axes := site.attribute("axes")) and min(axes) < 0:
        added = len(axes) if site.op_type == "Unsqueeze" else 0
        site.attributes["axes"] = tuple(sorted(from_front(site.x, a, added) for a in axes))


@down(13, "Squeeze Unsqueeze")
def require_axes(site: Transition) -> TensorHolder | None:
    x = site.x
    if site.numbers(1) != ():
        return None
    if site.op_type == "Squeeze" and (
        x.shape is None or any(equal(n, 1) is not False for n in x.shape)
    ):
        raise Refusal("runtimes disagree on what it does with an empty list of axes")
    return x


@down(13, "ReduceSum")
@down(18, _REDUCTIONS)
def reduce_no_axis(site: Transition) -> TensorHolder | None:
    if not site.take("noop_with_empty_axes") or site.numbers(1):
        return None
    if site.op_type[6:] in ("Max", "Mean", "Min", "Prod", "Sum"):
        return site.x
    # It still does what comes before and after the sum, which an axis of one element shows.
    return site.again([op.Unsqueeze(site.x, [0]), np.zeros(1, np.int64)], keepdims=0)[0]


def _is_last(x: TensorHolder, axis: int) -> bool:
    """Whether nothing but sizes of 1 comes after it."""
    return axis == -1 or (x.shape is not None and set(x.shape[axis:][1:]) <= {1})


@up(13, _SOFTMAXES)
def softmax_on_one_axis(site: Transition) -> TensorHolder | None:
    """Below opset 13 these work on all axes from `axis` on; from 13, on that axis alone."""
    x, axis = site.x, site.attribute("axis")
    if _is_last(x, axis):
        return None
    (rows,) = site.again([op.Flatten(x, axis=axis)], axis=-1)
    return op.Reshape(rows, op.Shape(x), allowzero=1)


@down(13, _SOFTMAXES)
def softmax_on_last_axis(site: Transition) -> TensorHolder | None:
    x, axis = site.x, site.attribute("axis")
    if _is_last(x, axis):
        site.attributes["axis"] = axis if x.rank is None else axis % x.rank
        return None
    order = list(range(rank_of(x)))
    order[axis], order[-1] = order[-1], order[axis]
    return op.Transpose(site.again([op.Transpose(x, perm=order)], axis=-1)[0], perm=order)


@up(18, "Split")
def count_parts(site: Transition) -> None:
    if site.input(1) is None:
        site.attributes["num_outputs"] = len(site.outputs)


@down(18, "Split")
def size_uneven_parts(site: Transition) -> None:
    """Since opset 18 the last of a number of parts may be smaller."""
    count, x, axis = site.take("num_outputs"), site.x, site.attribute("axis")
    if site.input(1) is not None or count is None:
        return
    if x.shape is not None and isinstance(rest := x.shape[axis] % count, int) and not rest:
        return
    total = size_of(x, axis)
    part = quotient(total + (count - 1), count)
    site.inputs[1:] = [vector(x, [*[part] * (count - 1), total - part * (count - 1)])]


@down(10, "Slice")
def require_unit_steps(site: Transition) -> None:
    if set(site.numbers(4) or ()) - {1}:
        raise site.needs_later("a step other than 1")
    del site.inputs[4:]


@down(11, "Slice")
def count_sliced_axes_from_front(site: Transition) -> None:
    axes: Any = site.numbers(3)
    if axes and min(axes) < 0:
        site.inputs[3] = np.array([from_front(site.x, a) for a in axes], site.inputs[3].dtype)


@up(20, "DFT")
def state_transformed_axis(site: Transition) -> None:
    site.attributes.setdefault("axis", 1)


@down(20, "DFT")
def transformed_axis_to_attribute(site: Transition) -> None:
    (axis,) = site.numbers(2) or (-2,)
    site.attributes["axis"] = axis if site.x.rank is None else from_front(site.x, axis)
    del site.inputs[2:]


@down(11, "Scan")
def count_scanned_axes_from_front(site: Transition) -> None:
    scanned: dict[str, Any] = {"scan_input_axes": site.inputs, "scan_output_axes": site.outputs}
    for name, values in scanned.items():
        if axes := site.attribute(name):
            site.attributes[name] = tuple(map(from_front, values[-len(axes) :], axes))


@up(9, "Scan")
@down(9, "Scan")
def refuse_batched_scan(site: Transition) -> None:
    raise Refusal("in opset 8 it scans each item of a batch, and from opset 9 the first axis")
