"""Pools over windows, whole images and regions."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial

from graphwright._dims import Size, product, upper
from graphwright._errors import SchemaError, tolerated
from graphwright._inference.axes import Axis, labelled
from graphwright._inference.call import Call, require_rank
from graphwright._inference.checks import (
    Unsure,
    dims_of,
    require_at_least,
    require_count,
    require_length,
    require_shape,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import output_size
from graphwright._inference.windows import Window, channels_first, in_layout, read_windows
from graphwright._ir import Node, Shape, TensorType


def pool_axes(node: Node) -> Iterable[Axis]:
    if any(node.outputs[1:]):  # indices, which count through the whole tensor
        return []
    return labelled(node, "n->n" if node.attributes.get("channels_last") else "nc->nc")


def pool_flops(node: Node) -> Size:
    return output_size(node) * product(node.attributes["kernel_shape"])


_pool = partial(describe, traits=Trait.CHANNELS_FIRST, axes=pool_axes)


@_pool("AveragePool", "LpPool", flops=pool_flops)
@_pool("MaxPool", traits=Trait.CHANNELS_FIRST | Trait.COMPARES, flops=pool_flops)
def pool(
    x: TensorType,
    *,
    kernel_shape: Shape | None,
    ceil_mode: int = 0,
    channels_last: int = 0,
    call: Call,
) -> list[Shape]:
    if not kernel_shape:
        raise SchemaError("needs a kernel_shape with a size for each spatial axis.")
    data = TensorType(x.dtype, channels_first(x.shape, channels_last))
    batch, channels, *spatial = dims_of(call, data, "X", len(kernel_shape) + 2)
    sizes = [
        _pooled(call, window, size, axis, ceil_mode) if ceil_mode in (0, 1) else call.fresh()
        for axis, (window, size) in enumerate(
            zip(read_windows(call, kernel_shape), spatial, strict=True), 1 if channels_last else 2
        )
    ]
    return [in_layout((batch, channels, *sizes), channels_last)] * 2


def _pooled(call: Call, window: Window, size: Size, axis: int, ceil_mode: int) -> Size:
    if window.is_same and window.extent != window.taps:
        return call.fresh(0, upper(size))  # onnxruntime and the specification disagree
    count = window.positions(size, ceil_mode)
    slack = window.padded(size) - window.extent
    if isinstance(slack, int) and slack < 0 and not ceil_mode and not window.is_same:
        count = 1 - -slack // window.stride  # onnxruntime rounds towards zero
    if upper(count) < 0:
        with tolerated(not call.operator.signature.domain):
            window.require_fit(size, axis)
    return count


@_pool("GlobalAveragePool", "GlobalMaxPool", flops=1)
@_pool("GlobalLpPool", flops=2)
def global_pool(x: TensorType, *, channels_last: int = 0) -> Shape:
    batch, *rest = require_rank(x, "X", 2, math.inf)
    channels = rest[-1 if channels_last else 0]
    return in_layout((batch, channels, *[1] * (x.rank - 2)), channels_last)


@describe("MaxUnpool", traits=Trait.CHANNELS_FIRST, roles={"output_shape": Role.SIZE}, flops=0)
def unpool(x: TensorType, indices: TensorType, *, kernel_shape: Shape, call: Call) -> Unsure:
    batch, channels, *spatial = shape = dims_of(call, x, "X", len(kernel_shape) + 2)
    require_shape(indices, "I", shape)
    windows = read_windows(call, kernel_shape)
    if not call.has("output_shape"):
        return (batch, channels, *map(Window.covered, windows, spatial))
    require_count(call, "output_shape", len(shape))
    return call.sizes("output_shape") or (None,) * len(shape)


@describe("MaxRoiPool", traits=Trait.CHANNELS_FIRST, roles={"rois": Role.SETTING})
def region_pool(x: TensorType, rois: TensorType, *, pooled_shape: Shape, call: Call) -> Shape:
    require_length("pooled_shape", pooled_shape, 2)
    require_at_least("pooled_shape", pooled_shape, 1)
    require_shape(rois, "rois", (None, 5))
    return (dims_of(call, rois, "rois", 2)[0], dims_of(call, x, "X", 4)[1], *pooled_shape)


@describe(
    "RoiAlign",
    traits=Trait.CHANNELS_FIRST,
    roles={"rois": Role.SETTING, "batch_indices": Role.INDEX.of("X", 0)},
)
def region_align(
    x: TensorType,
    rois: TensorType,
    batch_indices: TensorType,
    *,
    output_height: int,
    output_width: int,
    call: Call,
) -> Shape:
    require_at_least("an output height and width", (output_height, output_width), 1)
    require_shape(rois, "rois", (None, 4))
    counts = dims_of(call, rois, "rois", 2)[0], *dims_of(call, batch_indices, "batch_indices", 1)
    regions = call.unify(counts[0], counts[1], "numbers of regions", ("rois", "batch_indices"))
    return regions, dims_of(call, x, "X", 4)[1], output_height, output_width
