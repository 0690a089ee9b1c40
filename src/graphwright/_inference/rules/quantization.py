"""Quantisation, packing, and products of quantised operands."""

from __future__ import annotations

from collections.abc import Iterable

from graphwright._dims import Size, equal
from graphwright._errors import DTypeError, SchemaError, tolerated
from graphwright._inference.axes import (
    Axis,
    aligned,
    along,
    dims,
    in_place,
    others,
    rank,
    stated_axes,
)
from graphwright._inference.call import Call, normalize_axis
from graphwright._inference.checks import (
    Unsure,
    ceil_divide,
    element_type,
    replace_at,
    require_at_least,
    require_choice,
    require_shape,
    scalar,
    typed,
)
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import per_output
from graphwright._inference.operand_forms import SINGLE, VECTOR_OR_SCALAR, require_form
from graphwright._inference.rules.convolutions import (
    CONVOLVES,
    convolution,
    convolution_flops,
    require_per_filter,
)
from graphwright._inference.rules.matrices import (
    matmul,
    product_axes,
    product_flops,
    require_per_line,
)
from graphwright._ir import DataType, Node, Shape, TensorType


def scales(tensors: str) -> dict[str, Role]:
    """The roles of the scale and the zero point of each of these."""
    return {f"{name}_scale {name}_zero_point": Role.SCALE for name in tensors.split()}


def scaling_axes(node: Node) -> Iterable[Axis]:
    if dims(node, 1) in ((), (1,)):
        return aligned(node, [0])
    (own,) = stated_axes(node, "axis", rank(node), [1])
    if node.attributes.get("block_size"):
        return in_place(node, others(rank(node), [own]), (0, 1, 2))
    return [*in_place(node, others(rank(node), [own])), Axis({0: own, 1: 0, 2: 0}, {0: own})]


def _check_scale(x: TensorType, scale: TensorType, zero: TensorType | None, call: Call) -> None:
    """One scale serves the tensor, each position on an axis, or each block of positions."""
    axis, block = call.attribute("axis"), call.attribute("block_size") or 0
    require_at_least("block_size", block, 0)
    if not block:
        require_form(scale, call.name(1), VECTOR_OR_SCALAR)
        if scale.size == 1:
            require_form(zero, call.name(2), SINGLE)
        elif scale.shape and equal(scale.shape[0], 1) is False:
            require_shape(zero, call.name(2), scale.shape)
    if x.shape is None or scale.size is None or equal(scale.size, 1) is not False:
        return
    wanted: Unsure = ()
    if axis is not None:
        axis = normalize_axis(axis, x.rank)
        size = x.shape[axis]
        wanted = replace_at(x.shape, axis, ceil_divide(size, block)) if block else (size,)
    with tolerated(not wanted):
        require_shape(scale, call.name(1), wanted)
    require_shape(zero, call.name(2), wanted)


@describe("QuantizeLinear", roles=scales("y"), axes=scaling_axes, flops=2)
def quantize(
    x: TensorType, scale: TensorType, zero: TensorType | None, *, output_dtype: int = 0, call: Call
) -> TensorType:
    _check_scale(x, scale, zero, call)
    if not output_dtype:
        return TensorType(zero.dtype if zero else DataType.DT_UINT8, x.shape)
    dtype = element_type(output_dtype, "output_dtype")
    if zero and zero.dtype and zero.dtype is not dtype:
        raise DTypeError(
            f"needs y_zero_point to be {dtype.label}, the output_dtype, but it is "
            f"{zero.dtype.label}."
        )
    return TensorType(dtype, x.shape)


@describe("DequantizeLinear", roles=scales("x"), axes=scaling_axes, flops=2)
def dequantize(
    x: TensorType, scale: TensorType, zero: TensorType | None, *, output_dtype: int = 0, call: Call
) -> TensorType:
    _check_scale(x, scale, zero, call)
    dtype = element_type(output_dtype, "output_dtype") if output_dtype else scale.dtype
    return TensorType(dtype, x.shape)


@describe("DynamicQuantizeLinear", traits=Trait.SHARED_SCALE, axes="...->...", flops=4)
def quantize_dynamically(x: TensorType) -> list[Shape | None]:
    return [x.shape, (), ()]


@describe(
    "QLinearMatMul",
    traits=Trait.CONTRACTION,
    roles=scales("a b y"),
    axes=product_axes(3, single=[1, 2, 6, 7]),
    flops=product_flops(),
)
def quantized_matmul(*operands: TensorType, call: Call) -> Shape:
    a, b = operands[0], operands[3]
    shape = matmul(a, b, call=call)
    for slot in (1, 2):
        require_per_line(operands[slot], call.name(slot), a.dims, -2)
        require_per_line(operands[slot + 3], call.name(slot + 3), b.dims, -1)
        require_per_line(operands[slot + 5], call.name(slot + 5), shape, -2, -1)
    return shape


@describe(
    "QLinearConv",
    traits=CONVOLVES,
    roles=scales("x w y"),
    axes="n->n",
    flops=convolution_flops(3, 8),
)
def quantized_convolution(
    *operands: TensorType, group: int = 1, channels_last: int = 0, call: Call
) -> Shape:
    bias = operands[8] if len(operands) > 8 else None
    x, w = operands[0], operands[3]
    for slot in (4, 5):
        require_per_filter(operands[slot], call.name(slot), w)
    return convolution(x, w, bias, group=group, channels_last=channels_last, call=call)


def _packed_length(call: Call, count: Size, storage: DataType) -> Size | None:
    """The words that `count` codes take."""
    bits, radix, group = map(call.attribute, ("bits", "radix", "group_size"))
    if (bits is None) == (radix is None) or (radix is None) != (group is None):
        raise SchemaError("needs either bits, or radix and group_size.")
    if radix is None:
        require_choice("bits", bits, range(1, 9))
    elif 2 <= radix <= 256 and 1 <= group < 63 and radix**group < 2**63:
        count, bits = ceil_divide(count, group), (radix**group - 1).bit_length()
    else:
        raise SchemaError(
            f"needs a radix from 2 to 256 and groups that fit 63 bits, but has radix {radix} and "
            f"group_size {group}."
        )
    return ceil_divide(count * bits, storage.bits) if storage.bits else None


@describe("Pack", axes=along(), flops=0)
def pack(x: TensorType, *, axis: int, output_type: int, call: Call) -> TensorType:
    storage = element_type(output_type, "output_type")
    if x.shape is None:
        return TensorType(storage, None)
    axis = normalize_axis(axis, x.rank)
    words = _packed_length(call, x.shape[axis], storage)
    return typed(call, storage, replace_at(x.shape, axis, words))


@describe("Unpack", roles={"count": Role.BOUND}, axes=along(), flops=0)
def unpack(x: TensorType, *, axis: int, call: Call) -> Unsure:
    axis = normalize_axis(axis, x.rank)
    count = call.size(scalar(call, "count"))
    require_shape(x, "X", replace_at(x.dims, axis, _packed_length(call, count, x.dtype)))
    return replace_at(x.dims, axis, count)


@describe("DequantizePacked", flops=per_output(2))
def dequantize_packed(x: TensorType, *, shape: Shape, output_dtype: int) -> TensorType:
    require_shape(x, "x", (None,))
    return TensorType(element_type(output_dtype, "output_dtype"), shape)
