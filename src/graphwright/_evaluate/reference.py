"""onnx's reference kernels, for those operators and inputs on which runtimes agree with them."""

from __future__ import annotations

from operator import is_not
from typing import Any

import numpy as np
import onnx

from graphwright._errors import Refusal
from graphwright._evaluate.fold_safety import (
    HALVES,
    doubt_about_call,
    require,
    require_finite,
)
from graphwright._inference.call import Call
from graphwright._ir import Array, TensorType, Type
from graphwright._ir.attributes import write_attribute

# By the first opset that is right. It computes older versions as if they were the newest.
# Left out on purpose: RegexFullMatch and StringSplit, which follow Python's idea of text;
# TfIdfVectorizer, which mixes up its weights; the QLinear operators, which round otherwise; and
# Resize, which reads the wrong element where a position is one rounding above a whole number.
_SINCE = {
    **dict.fromkeys(
        """Acos Acosh AffineGrid ArgMax ArgMin Asin Asinh Atan Atanh Attention BitCast BitShift
        BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow CausalConvWithState Celu
        CenterCropPad Clip Col2Im Compress Conv ConvInteger Cosh CumProd CumSum DepthToSpace Det
        DynamicQuantizeLinear Einsum Elu Erf Expm1 EyeLike GatherElements GatherND GeGLU Gelu Gemm
        GlobalAveragePool GlobalLpPool GlobalMaxPool GroupedMatMul HammingWindow HannWindow
        HardSigmoid HardSwish InstanceNormalization IsInf IsNaN LayerNormalization LeakyRelu
        LinearAttention Log1p LogCumSumExp LpNormalization MatMulInteger Mean MelWeightMatrix Mish
        Mod NegativeLogLikelihoodLoss NonZero PRelu Pack Pad Pow QuantizeLinear RMSNormalization
        ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
        ReduceSum ReduceSumSquare ReverseSequence RotaryEmbedding Round ScatterElements ScatterND
        Selu Shrink Sigmoid Sign Sinh SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth
        StringConcat Sum SwiGLU Swish Tan TensorScatter ThresholdedRelu Trilu Unique Unpack
        """.split(),  # noqa: SIM905
        7,
    ),
    **dict.fromkeys(["TopK", "OneHot"], 11),
    **dict.fromkeys(["Softmax", "LogSoftmax", "Hardmax"], 13),
    **dict.fromkeys(["Cast", "CastLike"], 19),
    "BatchNormalization": 14,
    "GroupNormalization": 21,
    "DFT": 20,
}
# The others get half floats as float32: in NumPy's own, a sum of ones stops at 2048.
_READ_THE_TYPE = frozenset(["BitCast", "Cast", "CastLike", "EyeLike", "Pack", "QuantizeLinear"])


def has_kernel(op_type: str, opset: int) -> bool:
    return op_type in _SINCE and opset >= _SINCE[op_type]


def evaluate(call: Call, inputs: list[Any]) -> list[Any]:
    require_finite(call, inputs)
    require(call, not (doubt := doubt_about_call(call, *inputs)), doubt)
    halves = () if call.op_type in _READ_THE_TYPE else HALVES
    wide = [x.astype(np.float32) if x is not None and x.dtype.name in halves else x for x in inputs]
    results = _run(call, wide)
    if any(map(is_not, wide, inputs)):
        results = list(map(_narrowed, results, call.output_types))
    require_finite(call, results)
    return results


def _narrowed(array: Array, type_: Type) -> Array:
    dtype = type_.dtype.numpy if isinstance(type_, TensorType) else array.dtype
    return array.astype(dtype) if dtype.name in HALVES else array


def _run(call: Call, inputs: list[Any]) -> list[Any]:
    from onnx.reference import ReferenceEvaluator

    names = ["" if array is None else f"in{slot}" for slot, array in enumerate(inputs)]
    outputs = [f"out{slot}" for slot in range(call.output_count)]
    proto = onnx.helper.make_node(call.op_type, names, outputs)
    for name, value in call.attributes.items():
        write_attribute(proto.attribute.add(name=name), value)
    feeds = {name: array for name, array in zip(names, inputs, strict=True) if name}
    graph = onnx.helper.make_graph(
        [proto],
        "fold",
        [
            onnx.helper.make_tensor_value_info(
                name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in feeds.items()
        ],
        [onnx.helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    try:
        results = ReferenceEvaluator(graph, {"": call.opset}).run(None, feeds)
        return list(map(np.asarray, results))
    except Exception as error:  # it raises many kinds; the node stays and the report says why
        raise Refusal(f"onnx's kernel of {call.op_type} failed: {type(error).__name__}") from None
