"""Operators that move or pick elements."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

import graphwright.op as op
from graphwright._dims import Dim, equal, lower
from graphwright._dims.dim import terms_of
from graphwright._eager import TensorHolder
from graphwright._ir import SparseTensor
from graphwright._passes.lowering.operands import (
    END,
    cast,
    constant,
    dtype_of,
    is_float,
    rank_of,
    scalar,
    size_of,
    sliced,
    vector,
)
from graphwright._passes.lowering.steps.axes import from_front
from graphwright._passes.lowering.versions import Transition, down, up
from graphwright._rewrite.queries import same_shape, same_size


@down(12, "Constant")
def constant_as_tensor(site: Transition) -> None:
    if site.attributes.keys().isdisjoint(["value", "sparse_value"]):
        for name in list(site.attributes):
            site.take(name)
        site.attributes["value"] = site.node.output.tensor


@down(11, "Constant")
def constant_as_dense(site: Transition) -> Any:
    tensor = site.attribute("sparse_value")
    if isinstance(tensor, SparseTensor) and tensor.is_vast:
        raise site.needs_later("a sparse value that is too large to be made dense")
    return tensor and tensor.numpy()


@down(15, "Shape")
def slice_whole_shape(site: Transition) -> TensorHolder | None:
    start, end = site.take("start"), site.take("end")
    if not start and end is None:
        return None
    return sliced(op.Shape(site.x), 0, start, END if end is None else end)


@down(14, "Reshape")
def reshape_without_allowzero(site: Transition) -> TensorHolder | None:
    """Without `allowzero`, a size of 0 stands for the input's size on that axis."""
    if not site.take("allowzero"):
        return None
    x, target, known = site.x, site.input(1), site.known(1)
    count = target.shape[0] if target.shape and isinstance(target.shape[0], int) else None
    if count == 0 or any(equal(size, -1) for size in known or ()):  # beside a -1, a 0 is not valid
        return None
    if known is not None:
        zeros = [axis for axis, size in enumerate(known) if lower(size) < 1]
        if all(_is_copied_rightly(x, axis, known[axis]) for axis in zeros):
            return None
        rest = [-1 if [axis] == zeros else size for axis, size in enumerate(known)]
        if len(zeros) == 1 and all(isinstance(size, int) for size in rest):
            site.inputs[1] = np.array(rest, np.int64)
            return None
    # The input first gets a size of 0 wherever the target has one, so that copying it is right.
    factors = op.Cast(op.Cast(target, to=np.bool_), to=np.int64)
    if count is None:
        row = op.Reshape(x, vector(x, [factors * 0 + 1, -1]))
        return op.Reshape(op.Expand(row, vector(x, [factors, 1])), target)
    return op.Reshape(op.Expand(op.Reshape(x, [1] * (count - 1) + [-1]), factors), target)


def _is_copied_rightly(x: TensorHolder, axis: int, size: Any) -> bool:
    """Whether the input's size on that axis is 0 whenever this one is."""
    if x.shape is None or axis >= len(x.shape):
        return False
    own = x.shape[axis]
    if same_size(x, own, size):
        return True
    if not isinstance(own, Dim) or not isinstance(size, Dim):
        return False
    for a, b in ((own, size), (size, own)):
        ratio = _coefficient(a) // _coefficient(b)
        if ratio > 0 and same_size(x, a, b * ratio):
            return True
    return False


def _coefficient(size: Dim) -> int:
    return next(iter(terms_of(size).values()))


@up(11, "Pad")
def value_to_input(site: Transition) -> None:
    if value := site.take("value"):
        site.inputs[1:] = [None, constant(site.x, value)]


@down(18, "Pad")
def pad_every_axis(site: Transition) -> None:
    if (axes := site.numbers(3)) is None:
        return
    rank, count = rank_of(site.x), len(axes)
    picks = [2 * count] * (2 * rank)  # of the pads with a 0 appended
    for index, axis in enumerate(axes):
        picks[axis % rank], picks[rank + axis % rank] = index, count + index
    site.inputs[1] = op.Gather(vector(site.x, [site.input(1), 0]), picks)
    del site.inputs[3:]


@up(11, "Scatter")
def scatter_elements(site: Transition) -> TensorHolder:
    return op.ScatterElements(*site.inputs, axis=site.attribute("axis"))


@down(29, "GatherND ScatterElements ScatterND")
def widen_indices(site: Transition) -> None:
    if site.attribute("reduction") == "mean":
        raise site.needs_later("its reduction='mean'")
    if site.op_type == "ScatterND" and (site.input(1).shape or (1,))[-1] == 0:
        raise site.needs_later("an index of no numbers")
    if site.op_type != "ScatterElements":
        site.inputs[1] = cast(site.input(1), np.int64)


@down(11, "OneHot")
def count_classes_from_front(site: Transition) -> None:
    axis, indices, known = site.attribute("axis"), site.x, site.known(0)
    if axis < -1:
        site.attributes["axis"] = from_front(indices, axis, added=1)
    is_natural = known is not None and all(isinstance(n, int) and n >= 0 for n in known)
    if not is_natural and dtype_of(indices).kind != "u":
        indices = cast(indices, np.int64)
        depth = op.Reshape(cast(site.input(1), np.int64), np.zeros(0, np.int64))
        wrapped = op.Where(indices < 0, indices + depth, indices)
        site.inputs[0] = op.Where(wrapped < 0, depth, wrapped)


@down(11, "If")
def require_equal_shapes(site: Transition) -> None:
    """Before opset 11, runtimes take a size that one branch fixes for the other's too."""
    outputs = (body.outputs for body in site.node.bodies)
    for pair in zip(*outputs, strict=False):
        shapes = [shape for value in pair if (shape := value.shape) is not None]
        if len({tuple(n if isinstance(n, int) else None for n in shape) for shape in shapes}) > 1:
            raise site.needs_later("a pair of branches that differ in shape")


@down(11, "TopK")
def take_largest(site: Transition) -> Any:
    site.take("sorted")  # any order will do if it is 0
    if not site.attribute("largest") and is_float(site.x):
        values, indices = site.again([-site.x, site.input(1)], largest=None)
        return -values, indices
    if (axis := site.attribute("axis")) < -1:
        site.attributes["axis"] = from_front(site.x, axis)
    return None


@down(12, "ArgMax ArgMin")
def search_from_end(site: Transition) -> TensorHolder | None:
    if not site.take("select_last_index"):
        return None
    x, axis = site.x, site.attribute("axis")
    (index,) = site.again([sliced(x, axis, -1, -END, -1)])
    return op.Sub(scalar(x, size_of(x, axis) - 1), index)


@down(8, "Max Mean Min Sum")
def broadcast_operands(site: Transition) -> None:
    result = site.outputs[0]
    assert result is not None
    if len(site.inputs) == 1 or all(same_shape(x, result) for x in site.inputs):
        return
    if site.op_type in ("Sum", "Mean"):
        raise site.needs_later("broadcasting")
    # Arithmetic does broadcast, and a product with 1 changes no element.
    ones = [op.Cast(op.Or(flags := x > x, op.Not(flags)), to=dtype_of(x)) for x in site.inputs]
    unit = reduce(op.Mul, ones)
    site.inputs = [x if same_shape(x, result) else x * unit for x in site.inputs]
