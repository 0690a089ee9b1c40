"""Operators that sample an image at new positions."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from graphwright._dims import Dim, Size, product
from graphwright._errors import SchemaError, ShapeError, tolerated
from graphwright._inference.axes import (
    Axis,
    dims,
    in_place,
    others,
    rank,
    stated_axes,
    stated_numbers,
    unresized,
)
from graphwright._inference.call import Call, call_of, normalize_axes, require_rank
from graphwright._inference.checks import Unsure, dims_of, require_count, require_shape, with_sizes
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import output_size
from graphwright._ir import Node, Shape, TensorType

# A scale such as 1.5 has so few bits that its float32 product with any real size is exact.
_LARGEST_NUMERATOR = 15


def _resize_axes(node: Node) -> list[Axis]:
    """Those that have a scale of 1, and on which each position is sampled where it is."""
    call, chosen = call_of(node), stated_axes(node, "axes", rank(node), range(rank(node)))
    mode = call.attribute("coordinate_transformation_mode")
    is_floored = call.attribute("mode") == "nearest" and "floor" in str(
        call.attribute("nearest_mode")
    )
    moved = set(chosen) if mode == "tf_half_pixel_for_nn" and not is_floored else set()
    if mode == "tf_crop_and_resize":
        roi = stated_numbers(node, "roi")
        moved = {axis for i, axis in enumerate(chosen) if roi[i :: len(chosen)] != (0, 1)}
    if not call.has("sizes") or call.count("sizes") == 0:
        scales = zip(chosen, stated_numbers(node, "scales"), strict=True)
        return in_place(node, others(rank(node), moved | {axis for axis, by in scales if by != 1}))
    if call.attribute("keep_aspect_ratio_policy") not in (None, "stretch"):
        moved = set(chosen)
    return [axis for axis in unresized(node, "sizes") if axis.inputs[0] not in moved]


def _resize_flops(node: Node) -> Size:
    """Interpolation is taken to run along every axis whose size changes."""
    taps = {"linear": 2, "cubic": 4}.get(node.attributes.get("mode", ""))
    if taps is None:
        return 0
    pairs = zip(dims(node), node.output.dims, strict=True)
    return output_size(node) * product(taps for old, new in pairs if old != new) * 2


_resizing = partial(describe, axes=_resize_axes, flops=_resize_flops)


@_resizing("Upsample", since=7, roles={"scales": Role.SIZE})
@_resizing("Resize", roles={"roi": Role.SETTING, "scales sizes": Role.SIZE})
def resize(
    x: TensorType,
    *,
    axes: tuple[int, ...] | None,
    coordinate_transformation_mode: str | None,
    keep_aspect_ratio_policy: str = "stretch",
    call: Call,
) -> Unsure | None:
    # An empty tensor stands for an input that is left out.
    scales = call.elements("scales", ())
    sizes = call.sizes("sizes") if call.has("sizes") else ()
    if call.count("scales") and sizes:
        raise SchemaError("takes either scales or sizes, but has both.")
    if (scales == () or call.count("scales") == 0) and sizes == ():
        raise SchemaError("needs either scales or sizes.")
    given = sizes or scales
    shape = dims_of(call, x, "X", len(given)) if given and x.shape is None and not axes else x.dims
    chosen = normalize_axes(axes or range(len(shape)), len(shape))
    before = [shape[axis] for axis in chosen]
    for name in ("scales", "sizes"):
        if call.count(name):
            require_count(call, name, len(chosen))
    if coordinate_transformation_mode == "tf_crop_and_resize":
        require_count(call, "roi", 2 * len(chosen), "a start and an end for each axis")
    after: Unsure | None = None
    if sizes:
        after = _fitted(before, sizes, keep_aspect_ratio_policy)
    elif scales:
        after = tuple(_scaled(call, *pair) for pair in zip(before, scales, strict=True))
    return with_sizes(shape, chosen, after)


def _scaled(call: Call, size: Size, scale: float | Dim) -> Size:
    """Runtimes multiply in float32, and round down."""
    if isinstance(scale, Dim):
        return size * scale
    if not 0 < scale < 2**63:
        raise ShapeError(f"needs scales above 0 and below 2**63, but one is {scale}.")
    numerator, denominator = float(scale).as_integer_ratio()
    if scale == 1:
        return size
    if isinstance(size, int):
        return int(np.float32(size) * np.float32(scale))
    if denominator == 1 or numerator <= _LARGEST_NUMERATOR:
        return size * numerator // denominator
    key = ("scaled", size, scale)  # the same whatever the data
    if call.facts.recall(key) is None:
        call.facts.share(key, call.fresh())
    return call.facts.resolve(call.facts.recall(key))


def _fitted(before: list[Size], sizes: Shape, policy: str) -> Unsure:
    if policy == "stretch":
        return sizes
    if not all(isinstance(size, int) and size > 0 for size in (*before, *sizes)):
        return (None,) * len(sizes)
    old = np.array(before, np.float32)
    ratios = np.array(sizes, np.float32) / old
    scale = ratios.min() if policy == "not_larger" else ratios.max()
    return tuple(math.floor(size + 0.5) for size in (old * scale).tolist())


@describe("GridSample", traits=Trait.CHANNELS_FIRST, axes="nc,n->nc")
def grid_sample(x: TensorType, grid: TensorType, *, call: Call) -> Shape:
    known, name = (grid, "grid") if x.shape is None else (x, "X")
    rank = 4 if call.version < 20 else len(require_rank(known, name, 3, math.inf))
    with tolerated(rank == 4 and len(known.shape or ()) == 5):
        batch, channels, *_ = dims_of(call, x, "X", rank)
        grids, *spatial, _ = dims_of(call, grid, "grid", rank)
    require_shape(grid, "grid", (grids, *spatial, rank - 2))
    return (call.unify(batch, grids, "batch sizes", ("X", "grid")), channels, *spatial)


@describe(
    "AffineGrid",
    roles={"size": Role.SIZE},
    axes=lambda node: [Axis({0: 0}, {0: 0}, sized_by=("size", 0))],
)
def affine_grid(theta: TensorType, *, call: Call) -> Shape | None:
    size = call.sizes("size")
    if size is None:
        return None
    if len(size) not in (4, 5):
        raise ShapeError(f"needs 4 or 5 values for size, but it has {len(size)}.")
    batch, _, *spatial = size
    require_shape(theta, "theta", (batch, len(spatial), len(spatial) + 1))
    return (batch, *spatial, len(spatial))


@describe("ImageDecoder")
def decode_image(stream: TensorType, *, pixel_format: str) -> Unsure:
    require_shape(stream, "encoded_stream", (None,))
    return None, None, 1 if pixel_format == "Grayscale" else 3
