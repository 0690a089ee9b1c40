"""Convolutions, plain, transposed and deformable."""

from __future__ import annotations

from collections.abc import Callable

from graphwright._dims import Size, equal, minimum, product
from graphwright._errors import ShapeError
from graphwright._inference.axes import dims
from graphwright._inference.call import Call
from graphwright._inference.checks import (
    dims_of,
    require_at_least,
    require_length,
    require_multiple,
    require_shape,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import given, input_size, output_size
from graphwright._inference.operand_forms import VECTOR_OR_SCALAR, require_form
from graphwright._inference.windows import Window, channels_first, in_layout, per_axis, read_windows
from graphwright._ir import Node, Shape, TensorType
from graphwright._ir.dtypes import UNDEFINED

CONVOLVES = Trait.CONTRACTION | Trait.CHANNELS_FIRST


def _operands(call: Call, x: Shape | None, w: TensorType) -> tuple[Shape, Shape, list[Window]]:
    """The dims of the data and the weights, and the windows. Any of the three may tell the rank."""
    kernel = call.attribute("kernel_shape")
    require_at_least("group", call.attribute("group"), 1)
    told = w.shape if x is None else x
    rank = len(told) if told is not None else len(kernel) + 2 if kernel else w.rank
    if rank < 3:
        raise ShapeError(f"needs batch, channel and spatial axes, but the rank is {rank}.")
    data = dims_of(call, TensorType(UNDEFINED, x), "X", rank)
    weights = dims_of(call, w, "W", rank)
    if kernel:
        require_length("kernel_shape", kernel, rank - 2)
        require_shape(w, "W", (*weights[:2], *kernel))
    return data, weights, read_windows(call, kernel or weights[2:])


def convolution_flops(weights: int, *bias: int) -> Callable[[Node], Size]:
    """Given the slots of those operands."""
    return lambda n: output_size(n) * (product(dims(n, weights)[1:]) * 2 + given(n, *bias))


@describe("Conv", traits=CONVOLVES, axes="n->n", flops=convolution_flops(1, 2))
def convolution(
    x: TensorType,
    w: TensorType,
    bias: TensorType | None,
    *,
    group: int = 1,
    channels_last: int = 0,
    call: Call,
) -> Shape:
    data, weights, windows = _operands(call, channels_first(x.shape, channels_last), w)
    batch, channels, *spatial = data
    of_weights = "W" if group == 1 else f"W, over {group} groups,"
    call.unify(channels, weights[1] * group, "input channels", ("X", of_weights))
    require_multiple("the number of filters", weights[0], "group", group)
    require_shape(bias, "B", weights[:1])
    for axis, (window, size) in enumerate(zip(windows, spatial, strict=True)):
        window.require_fit(size, axis + (1 if channels_last else 2))
        call.facts.note_non_negative(window.positions(size) - 1)  # no run has an empty result
    return in_layout((batch, weights[0], *map(Window.positions, windows, spatial)), channels_last)


def require_per_filter(operand: TensorType | None, name: str, w: TensorType) -> None:
    """For a scale or zero point of the weights: one for all, or one for each filter."""
    require_form(operand, name, VECTOR_OR_SCALAR)
    if operand and operand.shape and w.shape and equal(operand.shape[0], 1) is False:
        require_shape(operand, name, w.shape[:1])


@describe(
    "ConvInteger",
    traits=CONVOLVES,
    roles={"x_zero_point w_zero_point": Role.SCALE},
    axes="n->n",
    flops=convolution_flops(1),
)
def integer_convolution(
    x: TensorType,
    w: TensorType,
    _: TensorType | None,
    w_zero: TensorType | None,
    *,
    group: int,
    call: Call,
) -> Shape:
    require_per_filter(w_zero, "w_zero_point", w)
    return convolution(x, w, None, group=group, call=call)


@describe("DeformConv", traits=CONVOLVES, axes="n,,n,,n->n", flops=convolution_flops(1, 3))
def deformable_convolution(
    x: TensorType,
    w: TensorType,
    offset: TensorType,
    bias: TensorType | None,
    mask: TensorType | None,
    *,
    group: int = 1,
    offset_group: int = 1,
    call: Call,
) -> Shape:
    require_at_least("offset_group", offset_group, 1)
    batch, _, *spatial = result = convolution(x, w, bias, group=group, call=call)
    taps = None if w.shape is None else offset_group * product(w.shape[2:])
    moves = None if taps is None else taps * len(spatial)
    require_shape(offset, "offset", (batch, moves, *spatial))
    require_shape(mask, "mask", (batch, taps, *spatial))
    return result


def _transposed_flops(node: Node) -> Size:
    return input_size(node) * product(dims(node, 1)[1:]) * 2 + output_size(node) * given(node, 2)


@describe("ConvTranspose", traits=CONVOLVES, axes="n->n", flops=_transposed_flops)
def transposed_convolution(
    x: TensorType,
    w: TensorType,
    bias: TensorType | None,
    *,
    group: int,
    output_shape: Shape | None,
    call: Call,
) -> Shape:
    (batch, channels, *spatial), weights, windows = _operands(call, x.shape, w)
    channels = call.unify(channels, weights[0], "input channels", ("X", "W"))
    require_multiple("the number of input channels", channels, "group", group)
    filters = weights[1] * group
    require_shape(bias, "B", (filters,))
    extras = per_axis(call, "output_padding", len(spatial), 0)
    if output_shape:
        if len(output_shape) == len(spatial) + 2:  # some exporters give batch and channels too
            output_shape = output_shape[2:]
        require_length("output_shape", output_shape, len(spatial))
        return (batch, filters, *output_shape)
    return (batch, filters, *map(_spread, windows, spatial, extras))


def _spread(window: Window, size: Size, extra: int) -> Size:
    full = window.covered(size) + extra
    # Padding only ever takes away, so a kernel shorter than the stride leaves the result short.
    return minimum(full, size * window.stride) if window.is_same else full


@describe(
    "CausalConvWithState",
    traits=Trait.CONTRACTION,
    axes="nc,c,c,nc->nc,nc",
    flops=convolution_flops(1, 2),
)
def causal_convolution(
    x: TensorType,
    weight: TensorType,
    bias: TensorType | None,
    past: TensorType | None,
    *,
    dilation: int = 1,
    call: Call,
) -> list[Shape]:
    require_at_least("dilation", dilation, 1)
    batch, channels, length = dims_of(call, x, "input", 3)
    taps = dims_of(call, weight, "weight", 3)[2]
    require_at_least("a kernel", taps, 1)
    state = (batch, channels, (taps - 1) * dilation)
    require_shape(weight, "weight", (channels, 1, taps))
    require_shape(bias, "bias", (channels,))
    require_shape(past, "past_state", state)
    return [(batch, channels, length), state]


@describe(
    "Col2Im", roles={"image_shape": Role.SIZE, "block_shape": Role.BOUND}, axes="n->n", flops=0
)
def columns_to_image(x: TensorType, *, call: Call) -> Shape | None:
    batch, rows, _ = dims_of(call, x, "input", 3)
    image, block = call.shape("image_shape"), call.shape("block_shape")
    if image is None or block is None:
        return None
    require_length("block_shape", block, len(image))
    image, block = tuple(map(call.size, image)), tuple(map(call.size, block))
    windows = read_windows(call, block)
    require_multiple("axis 1 of input", rows, "the block's size", product(block))
    require_shape(x, "input", (batch, rows, product(map(Window.positions, windows, image))))
    return (batch, rows // product(block), *image)
