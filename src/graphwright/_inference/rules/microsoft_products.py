"""onnxruntime's fused and quantised forms of standard operators."""

from __future__ import annotations

import math
from functools import partial

from graphwright._errors import SchemaError
from graphwright._inference.axes import Axis, in_place, others, rank, stated_axes
from graphwright._inference.call import Call, normalize_axis, require_rank
from graphwright._inference.checks import dims_of, require_choice
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.flops import input_size, output_size, per_output
from graphwright._inference.rules.convolutions import convolution, convolution_flops
from graphwright._inference.rules.indexing import concat, index_axes
from graphwright._inference.rules.matrices import (
    gemm,
    matmul,
    product_axes,
    product_flops,
    swap_last,
)
from graphwright._inference.rules.microsoft_transformers import activated, microsoft, required_count
from graphwright._inference.rules.pools import global_pool, pool, pool_axes, pool_flops
from graphwright._inference.rules.quantization import (
    dequantize,
    quantize,
    quantized_convolution,
    scales,
    scaling_axes,
)
from graphwright._inference.rules.recurrent import STEPS, count_directions, describe_recurrent
from graphwright._ir import DataType, Node, Shape, TensorType
from graphwright._ir.dtypes import FLOAT, INT32, UNDEFINED
from graphwright._schemas import MICROSOFT

_product = partial(microsoft, traits=Trait.CONTRACTION)
_QUANTIZES = Trait.CONTRACTION | Trait.SHARED_SCALE

# These differ from a standard operator only in ways that leave the types alone.
_product("FusedConv", axes="n,,,n->n", flops=activated(convolution_flops(1, 2, 3)))(convolution)
_product("QLinearConv", roles=scales("x w y"), axes="n->n", flops=convolution_flops(3, 8))(
    quantized_convolution
)
_product("FusedGemm", axes=product_axes(), flops=activated(product_flops(2)))(gemm)
_product(
    "GemmFastGelu",
    axes=product_axes(bias=[2]),
    flops=lambda n: product_flops(2)(n) + output_size(n),
)(matmul)
_product(
    "DynamicQuantizeMatMul",
    traits=_QUANTIZES,
    roles=scales("b"),
    axes=product_axes(bias=[4]),
    flops=lambda node: product_flops(4)(node) + input_size(node) * 4,
)(matmul)
_product(
    "MatMulIntegerToFloat",
    roles=scales("a b"),
    axes=product_axes(single=[2, 4], bias=[6]),
    flops=product_flops(6),
)(matmul)
microsoft("NhwcMaxPool", axes="n->n", flops=pool_flops)(partial(pool, channels_last=1))
microsoft("QLinearAveragePool", roles=scales("x y"), axes=pool_axes, flops=pool_flops)(pool)
microsoft("QLinearGlobalAveragePool", roles=scales("x y"), axes=pool_axes, flops=1)(global_pool)
microsoft("QuantizeLinear", roles=scales("y"), axes=scaling_axes, flops=2)(quantize)
microsoft("DequantizeLinear", roles=scales("x"), axes=scaling_axes, flops=2)(dequantize)


def _transposed(x: TensorType, matrix: int, batch: int) -> TensorType:
    shape = x.dims
    if batch and len(shape) > 2:  # the rows come before the batch axes
        shape = (*shape[1:-1], shape[0], shape[-1])
    return TensorType(x.dtype, swap_last(shape) if matrix else shape)


@_product("FusedMatMul", "TransposeMatMul", axes=product_axes(), flops=product_flops())
def fused_matmul(
    a: TensorType,
    b: TensorType,
    *,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
    call: Call,
) -> Shape:
    left, right = _transposed(a, transA, transBatchA), _transposed(b, transB, transBatchB)
    return matmul(left, right, call=call)


@_product("MatMulInteger16", axes=product_axes(), flops=product_flops())
def wide_integer_matmul(a: TensorType, b: TensorType, *, call: Call) -> TensorType:
    is_signed = DataType.DT_INT16 in (a.dtype, b.dtype)
    return TensorType(INT32 if is_signed else UNDEFINED, matmul(a, b, call=call))


@_product(
    "MatMulNBits",
    roles={"scales zero_points": Role.SCALE},
    axes="..._->..._",
    flops=product_flops(5),
)
@_product("MatMulBnb4", roles={"absmax": Role.SCALE}, axes="..._->..._", flops=product_flops())
def packed_matmul(a: TensorType, *, transB: int = 1, call: Call) -> Shape:
    inner, columns = (required_count(call, name) for name in ("KN" if transB else "NK"))
    *rows, width = require_rank(a, "A", 1, math.inf)
    call.unify(width, inner, "inner dimensions", ("A", "the packed B"))
    return (*rows, columns)


@_product("QGemm", roles=scales("a b y"), axes=product_axes(3), flops=product_flops(6))
def quantized_gemm(
    *operands: TensorType, transA: int = 0, transB: int = 0, call: Call
) -> TensorType:
    given = dict(enumerate(operands))
    shape = gemm(given[0], given[3], given.get(6), transA=transA, transB=transB, call=call)
    zero = given.get(8)
    return TensorType(zero.dtype if zero else FLOAT, shape)


_elementwise = partial(microsoft, traits=Trait.ELEMENTWISE | Trait.BROADCASTS, flops=per_output(1))


@_elementwise("QLinearAdd", "QLinearMul", roles=scales("A B C"))
@_elementwise("QLinearWhere", roles={"condition": Role.CONDITION, **scales("x y z")})
def quantized_elementwise(*operands: TensorType, call: Call) -> Shape:
    slots = (0, 1, 4) if call.op_type == "QLinearWhere" else (0, 3)
    return call.broadcast([operands[slot].dims for slot in slots])


def _concat_axes(node: Node) -> list[Axis]:
    kept = others(rank(node, 2), stated_axes(node, "axis", rank(node, 2)))
    return in_place(node, kept, range(2, len(node.inputs), 3))


@microsoft("QLinearConcat", roles=scales("Y"), axes=_concat_axes, flops=0)
def quantized_concat(
    _: TensorType, zero: TensorType, *triples: TensorType, axis: int | None, call: Call
) -> TensorType:
    if axis is None or not triples or len(triples) % 3 or None in triples:
        raise SchemaError("needs an axis, and a scale and a zero point after each tensor.")
    return TensorType(zero.dtype, concat(*triples[::3], axis=axis, call=call))


@describe_recurrent(
    "DynamicQuantizeLSTM", domain=MICROSOFT, traits=_QUANTIZES, roles={**STEPS, **scales("W R")}
)
def quantized_lstm(x: TensorType, *, direction: str = "forward", call: Call) -> list[Shape]:
    steps, batch, _ = dims_of(call, x, "X", 3)
    state = (count_directions(direction), batch, required_count(call, "hidden_size"))
    return [(steps, *state), state, state]


@microsoft(
    "GatherBlockQuantized",
    roles={"indices": Role.INDEX.of("data", "gather_axis"), "scales zero_points": Role.SCALE},
    axes=lambda node: index_axes(node, *stated_axes(node, "gather_axis", rank(node), [0])),
    flops=per_output(2),
)
def quantized_gather(
    data: TensorType, indices: TensorType, *, gather_axis: int = 0, bits: int = 4
) -> Shape:
    axis = normalize_axis(gather_axis, data.rank, "gather_axis")
    shape = data.dims
    if data.dtype is DataType.DT_UINT8:  # each byte holds several elements
        require_choice("bits", bits, (2, 4, 8))
        shape = (*shape[:-1], shape[-1] * (8 // bits))
    return (*shape[:axis], *indices.dims, *shape[axis + 1 :])
