"""onnx's reference kernels, for those operators and inputs on which runtimes agree with them."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import onnx

from graphwright._errors import Refusal
from graphwright._evaluate.call import Call
from graphwright._ir import Array
from graphwright._ir.attributes import write_attribute

# By the first opset that is right. It computes older versions as if they were the newest.
_SINCE = {
    **dict.fromkeys(
        """Acos Acosh AffineGrid ArgMax ArgMin Asin Asinh Atan Atanh Attention BitCast BitShift
        BitwiseAnd BitwiseNot BitwiseOr BitwiseXor BlackmanWindow CausalConvWithState Celu
        CenterCropPad Clip Col2Im Compress Conv ConvInteger Cosh CumProd CumSum DepthToSpace Det
        DynamicQuantizeLinear Einsum Elu Erf Expm1 EyeLike GatherElements GatherND GeGLU Gelu Gemm
        GlobalAveragePool GlobalLpPool GlobalMaxPool GroupedMatMul HammingWindow HannWindow
        HardSigmoid HardSwish InstanceNormalization IsInf IsNaN LayerNormalization LeakyRelu
        LinearAttention Log1p LogCumSumExp LpNormalization MatMulInteger Mean MelWeightMatrix Mish
        Mod NegativeLogLikelihoodLoss NonZero PRelu Pack Pad Pow QLinearConv QLinearMatMul
        QuantizeLinear RMSNormalization ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
        ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare RegexFullMatch ReverseSequence
        RotaryEmbedding Round ScatterElements ScatterND Selu Shrink Sigmoid Sign Sinh
        SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth StringConcat StringSplit Sum SwiGLU
        Swish Tan TensorScatter TfIdfVectorizer ThresholdedRelu Trilu Unique Unpack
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
# Runtimes differ on what these make of NaN and the infinities.
_NEED_FINITE = frozenset(
    """ArgMax ArgMin Clip DFT DynamicQuantizeLinear GlobalMaxPool Hardmax LayerNormalization
    LogSoftmax OneHot QuantizeLinear ReduceLogSumExp ScatterElements ScatterND
    SoftmaxCrossEntropyLoss TopK Unique""".split()  # noqa: SIM905
)
# NumPy adds half floats up as half floats, so that a sum of ones stops at 2048.
_ACCUMULATE = ("Reduce", "GlobalAveragePool", "GlobalLpPool", "LpNormalization")
_HALVES = ("float16", "bfloat16")


def has_kernel(call: Call) -> bool:
    return call.op_type in _SINCE and call.opset >= _SINCE[call.op_type]


def evaluate(call: Call, inputs: list[Any]) -> list[Any]:
    if doubt := _doubt(call, *inputs):
        raise Refusal(f"runtimes differ on {call.op_type} of {doubt}")
    if call.op_type.startswith(_ACCUMULATE) and inputs[0].dtype.name in _HALVES:
        (wide,) = _run(call, [inputs[0].astype(np.float32), *inputs[1:]])
        return [np.asarray(wide).astype(inputs[0].dtype)]
    return _run(call, inputs)


def _doubt(call: Call, x: Array, *others: Any) -> str:
    """What about the inputs leaves the result open, if anything does."""
    floats = [a for a in (x, *others) if a is not None and a.dtype.kind == "f"]
    if call.op_type in _NEED_FINITE and not all(np.isfinite(a).all() for a in floats):
        return "NaN or an infinity"
    match call.op_type:
        case "Attention" if not all(np.isfinite(a).all() for a in (x, *others[:2])):
            return "NaN or an infinity"
        case "ReduceMax" | "ReduceMin" if floats and np.isnan(x).any():
            return "NaN"
        case "QuantizeLinear" if x.size and abs(x).max() >= 2.0**30 * float(abs(others[0]).min()):
            return "numbers beyond int32"
        case "ReduceMean" if not x.size:
            return "nothing"
        case "OneHot" if (x != np.trunc(x)).any():
            return "fractions"
        case "Mod" if x.dtype.kind in "iu" and not others[0].all():
            return "a zero divisor"
        case "Pow" if x.dtype.kind in "iu":
            exact = min(np.iinfo(x.dtype).max, 2**53)
            if not (abs(np.power(x.astype(np.float64), others[0])) <= exact).all():
                return "integers that overflow"
    return ""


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
        with warnings.catch_warnings(action="ignore"):
            return list(ReferenceEvaluator(graph, {"": call.opset}).run(None, feeds))
    except Exception as error:  # it raises many kinds; the node stays and the report says why
        raise Refusal(f"onnx's kernel of {call.op_type} failed: {type(error).__name__}") from None
