"""Calls that are not safe to fold: the specification leaves them open, or runtimes part from it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import ml_dtypes
import numpy as np

from graphwright._errors import Refusal
from graphwright._inference.call import Call
from graphwright._ir import Array

# For the others, what becomes of NaN and the infinities depends on how the kernel is written.
_TAKE_NONFINITE = frozenset(
    """Acos Acosh Asin Asinh Atan Atanh BitCast Cast CastLike CenterCropPad Compress Cosh
    DepthToSpace Erf Expm1 EyeLike GatherElements GatherND IsInf IsNaN Log1p Mod NonZero Pack Pad
    ReverseSequence Round Sigmoid Sinh SpaceToDepth Sum Tan TensorScatter Trilu Unpack
    """.split()  # noqa: SIM905
)
_TAKE_INFINITIES = frozenset(["ReduceMax", "ReduceMin", "ReduceSum", "Softmax"])
_WINDOWS = ("left_window_size", "right_window_size")
HALVES = ("float16", "bfloat16")
_EXACT_IN_DOUBLE = 2**53
_INT16 = 2**15


def require(call: Call, is_sure: object, doubt: str) -> None:
    if not is_sure:
        raise Refusal(f"runtimes differ on {call.op_type} of {doubt}")


def require_finite(call: Call, arrays: Iterable[Array | None]) -> None:
    """For operands and results alike, as far as the operator needs it."""
    floats = [array for array in arrays if array is not None and "float" in array.dtype.name]
    if call.op_type in _TAKE_INFINITIES:
        require(call, not any(np.isnan(array).any() for array in floats), "NaN")
    elif call.op_type not in _TAKE_NONFINITE:
        require(call, all(np.isfinite(array).all() for array in floats), "NaN or an infinity")


def doubt_about_call(call: Call, x: Array, *others: Any) -> str:
    """What about the operands or attributes leaves the result open. Empty if nothing does."""
    if x.dtype.kind in "iu" and not _integers_fit(call, x, *others):
        return "integers that overflow"
    if call.attributes.get("keepdims", 1) not in (0, 1):
        return "a keepdims other than 0 and 1"
    match call.op_type:
        case "QuantizeLinear" if x.size and abs(x).max() >= 2.0**30 * float(abs(others[0]).min()):
            return "numbers beyond int32"
        case "QuantizeLinear" if others[0].dtype.name in HALVES:
            return "half floats"
        case "BatchNormalization" if any(other.dtype != x.dtype for other in others):
            return "mixed types"
        case "Attention" if any(call.attribute(side) not in (None, -1) for side in _WINDOWS):
            return "a window"
        case "StringConcat" if any("\0" in text for part in (x, *others) for text in part.ravel()):
            return "text with NUL"
        case "Cast" | "CastLike" if not _casts_alike(call, x):
            return "numbers that the type cannot hold"
        case "NonZero" if not x.ndim:
            return "a scalar"
        case "ReduceMean" if not x.size:
            return "nothing"
        case "OneHot" if (x != np.trunc(x)).any():
            return "fractions"
        case "Mod" if x.dtype.kind in "iu" and not others[0].all():
            return "a zero divisor"
        case "TopK" if not call.attribute("sorted"):
            return "results in any order"
        case "AffineGrid" if call.attribute("align_corners") and 1 in others[0][2:]:
            return "corners that coincide"
        case "DFT" if call.attribute("inverse") and call.attribute("onesided"):
            return "half a spectrum at a given length" if others and others[0] is not None else ""
        case "Shrink" if x.dtype.kind in "iu":
            return "integers"
        case "NegativeLogLikelihoodLoss" | "SoftmaxCrossEntropyLoss":
            labels = others[0][others[0] != call.attribute("ignore_index")]
            return "negative labels" if (labels < 0).any() else ""
        case "ConvInteger" | "MatMulInteger" if _may_saturate(x, others[0]):
            return "pairs of products beyond int16"
    return ""


def _largest(array: Array) -> float:
    return float(np.abs(array.astype(np.float64)).max(initial=0))


def _integers_fit(call: Call, x: Array, *others: Any) -> bool:
    """Some kernels wrap round, some saturate, and some compute in doubles."""
    match call.op_type:
        case "ReduceSum" | "ReduceL1" | "ReduceMean" | "ReduceLogSum":
            bound = _largest(x) * x.size
        case "ReduceL2" | "ReduceSumSquare":
            bound = _largest(x) ** 2 * x.size
        case "ReduceProd":
            bound = float(np.maximum(np.abs(x.astype(np.float64)), 1).prod())
        case "Einsum":
            bound = math.prod(_largest(operand) * operand.size for operand in (x, *others))
        case "Pow":
            bound = _largest(np.power(x.astype(np.float64), others[0]))
        case _:
            return True
    return bound <= min(np.iinfo(x.dtype).max, _EXACT_IN_DOUBLE)


def _casts_alike(call: Call, x: Array) -> bool:
    """To a type that NumPy lacks. They agree on what saturates, but not on what overflows."""
    dtype, wide = call.result.dtype.numpy, x.astype(np.float64)
    if "float" not in dtype.name:
        limits = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call]
        whole = np.clip(np.trunc(wide), limits.min, limits.max)
        return "float" not in x.dtype.name or np.array_equal(wide, whole)
    if dtype == ml_dtypes.float8_e8m0fnu and not (wide > 0).all():
        return False
    largest = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
    return bool(call.attribute("saturate")) or not (abs(wide[np.isfinite(wide)]) > largest).any()


def _may_saturate(a: Array, b: Array) -> bool:
    """On x86 without VNNI, products with signed bytes are added in pairs, in 16 bits."""
    if a.dtype == b.dtype == np.uint8:
        return False
    return 2 * np.iinfo(np.uint8).max * max(_largest(a), _largest(b)) >= _INT16
