"""The shape arithmetic that exporters emit, replaced by what inference already knows."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import groupby, islice
from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._dims import Size
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._passes.optimize.views import reshape_target, view
from graphwright._rewrite.queries import (
    is_constant,
    is_only_measured,
    operand,
    producer,
    rebuilt,
    same_size,
    shape_of,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import Declined, only_where, rewrite

_FURTHEST = 32  # values that are searched for a size
_MOST_INPUTS = 256
_SCALES = range(1, 33)


@only_where(lambda node: not any(value and value.tensor for value in node.inputs[1:]))
@rewrite(p.Reshape("x", "target"))
def constant_reshape_target(
    x: TensorHolder, target: TensorHolder, root: Node
) -> TensorHolder | Declined | None:
    """A computed Reshape target becomes a constant, with 0 and -1 for the dynamic sizes."""
    spelt = reshape_target(x, shape := shape_of(root.output), sizes(target))
    result = view(x, shape) if spelt is None else op.Reshape(x, np.array(spelt, np.int64))
    if result is None:
        return Declined("0 and -1 cannot spell the target for every size, empty ones included")
    return result


@rewrite(p.Expand("x", "target"))
def constant_expand_target(
    x: TensorHolder, target: TensorHolder, root: Node
) -> TensorHolder | None:
    """A computed Expand target becomes a constant, with 1 for the sizes that stay."""
    if is_constant(target):
        return None
    shape, own = shape_of(root.output), shape_of(x)
    padded = (1,) * (len(shape) - len(own)) + own
    spelt = [1 if same_size(x, a, b) else b for a, b in zip(padded, shape, strict=True)]
    if not all(isinstance(size, int) for size in spelt):
        return None
    return op.Expand(x, np.array(spelt, np.int64))


@rewrite(p.Gather(p.Shape("x"), ...), p.Slice(p.Shape("x"), ...), since=15)
def ranged_shape(x: TensorHolder, root: Node) -> TensorHolder | None:
    """Neighbouring sizes picked from a Shape are a Shape with a start and an end."""
    wanted = sizes(root.output)
    if not wanted or x.shape is None or root.output.rank != 1:
        return None
    for start in range(len(x.shape) - len(wanted) + 1):
        if all(same_size(x, a, b) for a, b in zip(wanted, x.shape[start:], strict=False)):
            return op.Shape(x, start=start, end=start + len(wanted))
    return None


_SHAPE = p.Shape("x").shared()


@rewrite(p.Shape("x"), p.Gather(_SHAPE, ...), p.Slice(_SHAPE, ...))
def cheapest_sizes(x: TensorHolder, root: Node) -> TensorHolder | None:
    """A value that is needed only for its sizes gives way to one that is there anyway."""
    wanted = sizes(root.output)
    if not wanted or root.output.rank not in (0, 1) or not is_only_measured(x._value):
        return None
    sources = _size_sources(x)
    if root.op_type == "Shape":
        for source in sources:
            own = source.shape or ()
            if len(own) == len(wanted) and all(map(partial(same_size, x), own, wanted)):
                return op.Shape(source)
        if _is_only_picked_from(root.output):
            return None  # each of those needs fewer sizes
    places = [size if isinstance(size, int) else _place_of(size, sources) for size in wanted]
    if None in places or all(isinstance(place, int) for place in places):
        return None
    parts: list[Any] = []
    for index, run in groupby(places, lambda place: place[0] if isinstance(place, tuple) else -1):
        if index < 0:
            parts.append(np.array(list(run), np.int64))
        else:
            axes = np.array([place[1] for place in run if isinstance(place, tuple)], np.int64)
            parts.append(op.Gather(op.Shape(sources[index]), axes if root.output.rank else axes[0]))
    return op.Concat(*parts, axis=0) if len(parts) > 1 else parts[0]


def _is_only_picked_from(shape: TensorHolder) -> bool:
    return not shape._value.is_output and all(
        node.op_type in ("Gather", "Slice") and sizes(node.output) for node in shape.consumers
    )


def _size_sources(x: TensorHolder) -> list[TensorHolder]:
    """Inputs, and the values just above `x`, that something else needs; then unneeded inputs."""
    above, lost = [x], Counter[TensorHolder]()
    needed: dict[TensorHolder, None] = {}
    for value in above:  # these go with `x`
        for part in node.inputs if (node := producer(value)) and len(above) < _FURTHEST else ():
            if part is not None and not is_constant(part):
                lost[part] += 1
                needed[part] = None
                if lost[part] == _data_uses(part):
                    del needed[part]
                    above.append(part)
    inputs = [hold(x._space, value) for value in islice(x._space.graph.root.inputs, _MOST_INPUTS)]
    fed = [given for given in inputs if lost[given] < _data_uses(given)]
    # Those that nothing reads are a last resort, and never one for another.
    return [*fed, *needed, *(inputs if x.producer is not None else ())]


def _data_uses(x: TensorHolder) -> int:
    """Counted only so far: with more than that it is needed, whatever goes."""
    uses = islice(x._value.uses, 4 * _FURTHEST)
    return x._value.is_output + sum(node.op_type != "Shape" for node, _ in uses)


def _place_of(size: Size, sources: list[TensorHolder]) -> tuple[int, int] | None:
    """The first source that has the size, and on which axis."""
    for index, source in enumerate(sources):
        for axis, own in enumerate(source.shape or ()):
            if same_size(source, own, size):
                return index, axis
    return None


@rewrite(p.Resize("x", p.optional("roi"), p.optional("scales"), "target"), since=13)
def constant_resize_scales(
    x: TensorHolder, roi: TensorHolder | None, target: TensorHolder, root: Node
) -> TensorHolder | None:
    """Computed sizes of a Resize that are whole multiples of its input's become constant scales."""
    wanted = None if is_constant(target) else sizes(target)
    if wanted is None or x.shape is None or root.attribute("axes") or len(wanted) != len(x.shape):
        return None
    if root.attribute("keep_aspect_ratio_policy") not in (None, "stretch"):
        return None
    if root.attribute("coordinate_transformation_mode") == "tf_crop_and_resize":
        return None
    scales = [
        next((n for n in _SCALES if same_size(x, n * size, result)), 0)
        for size, result in zip(x.shape, wanted, strict=True)
    ]
    return rebuilt(root, [x, roi, np.array(scales, np.float32)]) if all(scales) else None


@rewrite(p.Unsqueeze(p.Gather("x", p.const("index")).named("gather").shared(), ...))
def gather_with_axis(
    x: TensorHolder, index: Array, gather: Node, root: Node
) -> TensorHolder | None:
    """A Gather of one index whose axis is put back is a Gather of a list of one."""
    axes = root.ints("axes")
    if index.ndim or x.rank is None or axes is None or len(axes) != 1:
        return None
    axis = gather.attribute("axis") % x.rank
    if axes[0] % x.rank != axis or (use_count(gather.output) > 1 and x.rank > 1):
        return None
    return op.Gather(x, index.reshape(1), axis=axis)


_SHUFFLES = ("Reshape", "Transpose", "Slice", "Gather", "Where", "Cast")
_LONGEST_SHUFFLE = 6


@only_where(lambda node: node.output.content is not None)
@rewrite(*map(p.node, _SHUFFLES))
def concat_sizes_directly(root: Node) -> TensorHolder | None:
    """Sizes that are joined and then shuffled, as for a Pad, are joined in their final order."""
    wanted = sizes(root.output) if root.output.rank == 1 else None
    if not wanted or root.output.dtype != np.int64:
        return None
    source: Node | None = root
    for _ in range(_LONGEST_SHUFFLE):
        if source is not None and source.op_type in _SHUFFLES:
            source = producer(operand(source, 2 if source.op_type == "Where" else 0))
    if source is None or source.op_type != "Concat" or source.output.dtype != np.int64:
        return None
    at_hand = {sizes(part): part for part in source.inputs if part is not None and part.rank == 1}
    parts: list[TensorHolder | Array] = []
    for is_number, run in groupby(wanted, lambda size: isinstance(size, int)):
        needed = [(size,) for size in run]
        if is_number:
            parts.append(np.array(needed, np.int64).ravel())
        elif all(size in at_hand for size in needed):
            parts += [at_hand[size] for size in needed]
        else:
            return None
    return op.Concat(*parts, axis=0) if any(isinstance(x, TensorHolder) for x in parts) else None
