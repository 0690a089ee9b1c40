"""Operators that cut, pad, repeat or fold axes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from graphwright._dims import total, upper
from graphwright._errors import SchemaError, ShapeError, tolerated
from graphwright._inference.axes import (
    Axis,
    along,
    in_place,
    labelled,
    others,
    rank,
    stated_axes,
    stated_numbers,
    unresized,
)
from graphwright._inference.call import (
    Call,
    call_of,
    conflict,
    normalize_axes,
    normalize_axis,
    require_rank,
)
from graphwright._inference.checks import (
    Unsure,
    ceil_divide,
    chosen_axes,
    dims_of,
    replace_at,
    require_at_least,
    require_count,
    require_multiple,
    require_shape,
    with_sizes,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.registry import content_rule
from graphwright._ir import Array, Node, Shape, TensorType
from graphwright._ir.dtypes import FLOATS


@describe("Split", traits=Trait.MOVES, roles={"split": Role.BOUND}, axes=along(), flops=0)
def split(x: TensorType, *, axis: int = 0, num_outputs: int | None, call: Call) -> list[Unsure]:
    count = call.output_count
    if num_outputs is not None and call.has("split"):
        raise SchemaError("takes either split or num_outputs, but has both.")
    if num_outputs is None and call.version >= 18 and not call.has("split"):
        raise SchemaError("needs either split or num_outputs.")
    if num_outputs not in (None, count):
        raise SchemaError(f"needs num_outputs to be its {count} outputs, but it is {num_outputs}.")
    if call.count("split"):  # an empty one stands for none
        require_count(call, "split", count, "one for each output")
    axis = normalize_axis(axis, x.rank)
    size = x.dims[axis]
    given = call.sizes("split") if call.has("split") else ()
    parts: Unsure
    if given is None:
        parts = (None,) * count
    elif given:
        parts = sizes = tuple(map(call.size, given))
        call.unify(size, total(sizes), f"totals on axis {axis}", ("input", "split"))
    elif num_outputs is None:
        require_multiple(f"axis {axis}", size, "the number of outputs", count)
        parts = (size // count,) * count
    else:
        chunk = ceil_divide(size, count)
        last = size // 2 if count == 2 else size - chunk * (count - 1)
        if upper(last) < 0:
            raise conflict(f"cannot cut {size} into {count} parts of {chunk} or less.", size)
        parts = (*[chunk] * (count - 1), last)
    return [replace_at(x.dims, axis, part) for part in parts]


def _pad_axes(node: Node) -> list[Axis]:
    axes = stated_axes(node, "axes", rank(node), range(rank(node)))
    pads = stated_numbers(node, "pads")
    padded = [axis for i, axis in enumerate(axes) if pads[i] != 0 or pads[i + len(axes)] != 0]
    return in_place(node, others(rank(node), padded))


@describe(
    "Pad",
    traits=Trait.MOVES | Trait.PADS,
    roles={"pads": Role.SIZE, "axes": Role.AXES},
    axes=_pad_axes,
    flops=0,
)
def pad(data: TensorType, *, call: Call) -> Unsure:
    name = "pads" if call.version > 1 else "paddings"
    if (count := call.count("axes") if call.has("axes") else data.rank) is not None:
        require_count(call, name, 2 * count, "a start and an end for each axis")
    if (axes := chosen_axes(call, data.rank, range(data.rank))) is None:
        return (None,) * data.rank
    pads = call.sizes(name)
    sizes = pads and [data.dims[a] + pads[i] + pads[len(axes) + i] for i, a in enumerate(axes)]
    return with_sizes(data.dims, axes, sizes)


@content_rule("Pad")
def padded(data: Array, pads: Array, value: Array | None, *, mode: str, call: Call) -> Any:
    widths = call.ints("pads")
    if mode != "constant" or call.version < 11 or call.has("axes") or not widths or min(widths) < 0:
        return None
    if value is not None and value.size != 1:
        return None
    zero = 0.0 if call.result.dtype in FLOATS else 0
    filled = np.full(call.result_shape, zero if value is None else value.item(), object)
    filled[tuple(slice(at, at + size) for at, size in zip(widths, data.shape, strict=False))] = data
    return filled


@describe(
    "CenterCropPad",
    traits=Trait.MOVES | Trait.PADS,
    roles={"shape": Role.SIZE},
    axes=lambda node: unresized(node, "shape"),
    flops=0,
)
def center_crop_pad(x: TensorType, *, axes: tuple[int, ...] | None, call: Call) -> Unsure:
    chosen = normalize_axes(axes or range(x.rank), x.rank)
    require_count(call, "shape", len(chosen))
    return with_sizes(x.dims, chosen, call.sizes("shape"))


def _tile_axes(node: Node) -> list[Axis]:
    return in_place(node, (i for i, n in enumerate(stated_numbers(node, "repeats")) if n == 1))


@describe(
    "Tile", since=6, traits=Trait.MOVES, roles={"repeats": Role.SIZE}, axes=_tile_axes, flops=0
)
def tile(x: TensorType, repeats: TensorType, *, call: Call) -> Unsure:
    require_shape(repeats, "repeats", (None if x.shape is None else x.rank,))
    counts = call.sizes("repeats")
    if counts is None:
        return (None,) * x.rank
    shape = dims_of(call, x, "input", len(counts))
    return tuple(size * call.size(count) for size, count in zip(shape, counts, strict=True))


@describe("DepthToSpace", traits=Trait.MOVES | Trait.CHANNELS_FIRST, axes="n->n", flops=0)
def depth_to_space(x: TensorType, *, blocksize: int, call: Call) -> Shape:
    require_at_least("blocksize", blocksize, 1)
    batch, channels, height, width = dims_of(call, x, "input", 4)
    require_multiple("the number of channels", channels, "blocksize squared", blocksize**2)
    return batch, channels // blocksize**2, height * blocksize, width * blocksize


@describe("SpaceToDepth", traits=Trait.MOVES | Trait.CHANNELS_FIRST, axes="n->n", flops=0)
def space_to_depth(x: TensorType, *, blocksize: int, call: Call) -> Shape:
    require_at_least("blocksize", blocksize, 1)
    batch, channels, height, width = dims_of(call, x, "input", 4)
    require_multiple("the height", height, "blocksize", blocksize)
    require_multiple("the width", width, "blocksize", blocksize)
    return batch, channels * blocksize**2, height // blocksize, width // blocksize


def _reversal_axes(node: Node) -> Iterable[Axis]:
    own = "_b..." if call_of(node).attribute("batch_axis") else "b_..."
    return labelled(node, f"{own},b->{own}")


@describe(
    "ReverseSequence",
    traits=Trait.MOVES,
    roles={"sequence_lens": Role.LENGTH.of("input", "time_axis")},
    axes=_reversal_axes,
    flops=0,
)
def reverse_sequence(
    x: TensorType, lengths: TensorType, *, batch_axis: int, time_axis: int
) -> Shape:
    if {batch_axis, time_axis} != {0, 1}:
        with tolerated():
            raise ShapeError(
                f"needs batch_axis and time_axis to be 0 and 1 in either order, but they are "
                f"{batch_axis} and {time_axis}."
            )
    require_shape(lengths, "sequence_lens", (require_rank(x, "input", 2, math.inf)[batch_axis],))
    return x.dims
