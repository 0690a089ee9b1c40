"""Operators that sample an image at new positions."""

from __future__ import annotations

import math

import numpy as np

from graphwright._dims import Dim, Size
from graphwright._errors import SchemaError, ShapeError
from graphwright._inference.call import (
    Call,
    normalize_axes,
    require_rank,
)
from graphwright._inference.checks import (
    Unsure,
    dims_of,
    require_count,
    require_shape,
)
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType

# A scale such as 1.5 has so few bits that its float32 product with any real size is exact.
_LARGEST_NUMERATOR = 15


@shape_rule("Upsample", since=7)
@shape_rule("Resize")
def resize(
    x: TensorType,
    *,
    axes: tuple[int, ...] | None,
    coordinate_transformation_mode: str | None,
    keep_aspect_ratio_policy: str = "stretch",
    call: Call,
) -> Unsure | None:
    policy = keep_aspect_ratio_policy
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
    after: Unsure = (None,) * len(chosen)
    if sizes:
        after = sizes if policy == "stretch" else _keep_aspect(before, sizes, policy)
    elif scales:
        after = tuple(_scaled(call, *pair) for pair in zip(before, scales, strict=True))
    changed = dict(zip(chosen, after, strict=True))
    return tuple(changed.get(axis, size) for axis, size in enumerate(shape))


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


def _keep_aspect(before: list[Size], sizes: Shape, policy: str) -> Unsure:
    if not all(isinstance(size, int) and size > 0 for size in (*before, *sizes)):
        return (None,) * len(sizes)
    old = np.array(before, np.float32)
    ratios = np.array(sizes, np.float32) / old
    scale = ratios.min() if policy == "not_larger" else ratios.max()
    return tuple(math.floor(size + 0.5) for size in (old * scale).tolist())


@shape_rule("GridSample")
def grid_sample(x: TensorType, grid: TensorType, *, call: Call) -> Shape:
    is_planar = call.version < 20
    if is_planar:
        rank = 4
    else:
        known, name = (grid, "grid") if x.shape is None else (x, "X")
        rank = len(require_rank(known, name, 3, math.inf))
    batch, channels, *_ = dims_of(call, x, "X", rank)
    grids, *spatial, _ = dims_of(call, grid, "grid", rank)
    require_shape(grid, "grid", (grids, *spatial, rank - 2))
    return (call.unify(batch, grids, "batch sizes", ("X", "grid")), channels, *spatial)


@shape_rule("AffineGrid")
def affine_grid(theta: TensorType, *, call: Call) -> Shape | None:
    size = call.sizes("size")
    if size is None:
        return None
    if len(size) not in (4, 5):
        raise ShapeError(f"needs 4 or 5 values for size, but it has {len(size)}.")
    batch, _, *spatial = size
    require_shape(theta, "theta", (None, len(spatial), len(spatial) + 1))
    return (batch, *spatial, len(spatial))


@shape_rule("ImageDecoder")
def decode_image(stream: TensorType, *, pixel_format: str) -> Unsure:
    require_shape(stream, "encoded_stream", (None,))
    return None, None, 1 if pixel_format == "Grayscale" else 3
