"""onnxruntime's fused and quantised forms of standard operators."""

from __future__ import annotations

import math

from graphwright._errors import SchemaError
from graphwright._inference.call import (
    Call,
    normalize_axis,
    require_rank,
)
from graphwright._inference.checks import (
    dims_of,
    require_choice,
)
from graphwright._inference.registry import shape_rule
from graphwright._inference.rules.convolutions import convolution
from graphwright._inference.rules.indexing import concat
from graphwright._inference.rules.matrices import gemm, matmul, swap_last
from graphwright._inference.rules.microsoft_transformers import required_count
from graphwright._inference.rules.pools import global_pool, pool
from graphwright._inference.rules.quantization import dequantize, quantize, quantized_convolution
from graphwright._inference.rules.recurrent import count_directions
from graphwright._ir import DataType, Shape, TensorType
from graphwright._ir.dtypes import FLOAT, INT32, UNDEFINED
from graphwright._schemas import MICROSOFT

# These differ from a standard operator only in ways that leave the types alone.
for _rule, _op_types in (
    (convolution, ["FusedConv"]),
    (quantized_convolution, ["QLinearConv"]),
    (gemm, ["FusedGemm"]),
    (matmul, ["DynamicQuantizeMatMul", "GemmFastGelu", "MatMulIntegerToFloat"]),
    (pool, ["QLinearAveragePool"]),
    (global_pool, ["QLinearGlobalAveragePool"]),
    (quantize, ["QuantizeLinear"]),
    (dequantize, ["DequantizeLinear"]),
):
    shape_rule(*_op_types, domain=MICROSOFT)(_rule)


def transposed(x: TensorType, matrix: int, batch: int) -> TensorType:
    shape = x.dims
    if batch and len(shape) > 2:  # the rows come before the batch axes
        shape = (*shape[1:-1], shape[0], shape[-1])
    return TensorType(x.dtype, swap_last(shape) if matrix else shape)


@shape_rule("FusedMatMul", "TransposeMatMul", domain=MICROSOFT)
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
    left, right = transposed(a, transA, transBatchA), transposed(b, transB, transBatchB)
    return matmul(left, right, call=call)


@shape_rule("MatMulInteger16", domain=MICROSOFT)
def wide_integer_matmul(a: TensorType, b: TensorType, *, call: Call) -> TensorType:
    is_signed = DataType.DT_INT16 in (a.dtype, b.dtype)
    return TensorType(INT32 if is_signed else UNDEFINED, matmul(a, b, call=call))


@shape_rule("MatMulNBits", "MatMulBnb4", domain=MICROSOFT)
def packed_matmul(a: TensorType, *, transB: int = 1, call: Call) -> Shape:
    inner, columns = (required_count(call, name) for name in ("KN" if transB else "NK"))
    *rows, width = require_rank(a, "A", 1, math.inf)
    call.unify(width, inner, "inner dimensions", ("A", "the packed B"))
    return (*rows, columns)


@shape_rule("QGemm", domain=MICROSOFT)
def quantized_gemm(
    *operands: TensorType, transA: int = 0, transB: int = 0, call: Call
) -> TensorType:
    given = dict(enumerate(operands))
    shape = gemm(given[0], given[3], given.get(6), transA=transA, transB=transB, call=call)
    zero = given.get(8)
    return TensorType(zero.dtype if zero else FLOAT, shape)


@shape_rule("QLinearAdd", "QLinearMul", domain=MICROSOFT)
def quantized_arithmetic(*operands: TensorType, call: Call) -> Shape:
    return call.broadcast([operands[0].dims, operands[3].dims])


@shape_rule("QLinearWhere", domain=MICROSOFT)
def quantized_where(*operands: TensorType, call: Call) -> Shape:
    return call.broadcast([operands[slot].dims for slot in (0, 1, 4)])


@shape_rule("QLinearConcat", domain=MICROSOFT)
def quantized_concat(
    _: TensorType, zero: TensorType, *triples: TensorType, axis: int | None, call: Call
) -> TensorType:
    if axis is None or not triples or len(triples) % 3 or None in triples:
        raise SchemaError("needs an axis, and a scale and a zero point after each tensor.")
    return TensorType(zero.dtype, concat(*triples[::3], axis=axis, call=call))


@shape_rule("NhwcMaxPool", domain=MICROSOFT)
def channels_last_pool(
    x: TensorType, *, kernel_shape: Shape | None, ceil_mode: int = 0, call: Call
) -> Shape:
    return pool(x, kernel_shape=kernel_shape, ceil_mode=ceil_mode, channels_last=1, call=call)[0]


@shape_rule("DynamicQuantizeLSTM", domain=MICROSOFT)
def quantized_lstm(x: TensorType, *, direction: str = "forward", call: Call) -> list[Shape]:
    steps, batch, _ = dims_of(call, x, "X", 3)
    state = (count_directions(direction), batch, required_count(call, "hidden_size"))
    return [(steps, *state), state, state]


@shape_rule("GatherBlockQuantized", domain=MICROSOFT)
def quantized_gather(
    data: TensorType, indices: TensorType, *, gather_axis: int = 0, bits: int = 4
) -> Shape:
    axis = normalize_axis(gather_axis, data.rank, "gather_axis")
    shape = data.dims
    if data.dtype is DataType.DT_UINT8:  # each byte holds several elements
        require_choice("bits", bits, (2, 4, 8))
        shape = (*shape[:-1], shape[-1] * (8 // bits))
    return (*shape[:axis], *indices.dims, *shape[axis + 1 :])
