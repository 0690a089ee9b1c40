"""Opsets 1 to 7, from before operators broadcast as NumPy does. These only go up."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
from graphwright._errors import Refusal
from graphwright._ir import DataType
from graphwright._passes.lowering.operands import along, rank_of
from graphwright._passes.lowering.versions import Transition, implied, up


@up(7, "Add And Div Equal Greater Less Mul Or Pow Sub Xor")
def align_at_the_end(site: Transition) -> None:
    is_broadcast, axis = site.take("broadcast"), site.take("axis")
    a, b = site.inputs
    if is_broadcast and axis is not None and (rank := rank_of(b)):
        missing = rank_of(a) - axis % rank_of(a) - rank
        if missing > 0:
            site.inputs[1] = op.Unsqueeze(b, list(range(rank, rank + missing)))


@up(7, "BatchNormalization Dropout GRU Gemm LSTM RNN")
def drop_flags(site: Transition) -> None:
    """The operands and outputs say as much."""
    for name in ("broadcast", "is_test", "output_sequence"):
        site.take(name)


@up(7, "PRelu")
def align_slope_with_channels(site: Transition) -> None:
    x, slope = site.inputs
    if rank_of(slope) == 1 and slope.shape != (1,) and (rank := rank_of(x)) > 2:
        site.inputs[1] = along(slope, 1, rank)


@up(7, "Upsample")
def scale_every_axis(site: Transition) -> None:
    site.attributes["scales"] = (1.0, 1.0, site.take("height_scale"), site.take("width_scale"))
    if site.attribute("mode") == "bilinear":
        site.attributes["mode"] = "linear"


@up(6, "Cast")
def number_the_type(site: Transition) -> None:
    name = f"DT_{site.attribute('to')}".upper()
    if name not in DataType.__members__:
        raise Refusal(f"{site.attribute('to')!r} is no element type")
    site.attributes["to"] = int(DataType[name])


@up(5, "Reshape")
def shape_to_input(site: Transition) -> None:
    site.inputs[1:] = [np.array(site.take("shape") or (), np.int64)]


implied(4, "Concat", axis=1)
implied(3, "GRU", direction="forward")  # the first schema misspells its default


@up(2, "Pad")
def rename_paddings(site: Transition) -> None:
    site.attributes["pads"] = site.take("paddings")


@up(2, "GlobalLpPool LpPool")
def whole_exponent(site: Transition) -> None:
    if (p := site.attribute("p")) % 1:
        raise Refusal(f"its p={p} ended with opset 1")
    site.attributes["p"] = int(p)


@up(2, "Split")
def split_by_attribute(site: Transition) -> None:
    if sizes := site.numbers(1):
        site.attributes["split"] = tuple(map(int, sizes))
    del site.inputs[1:]


@up(6, "Tile")
def tile_every_axis(site: Transition) -> None:
    (count,), (axis,) = site.numbers(1) or (), site.numbers(2) or ()
    repeats = np.ones(rank_of(site.x), np.int64)
    repeats[int(axis)] = count
    site.inputs[1:] = [repeats]
