"""NumPy kernels for the common operators, then onnx's reference for an allow-list."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from graphwright._errors import Refusal
from graphwright._evaluate import reference, resampling
from graphwright._inference.call import Call
from graphwright._inference.rules.content_movement import MOVERS
from graphwright._ir import Array

_LONGEST_RANGE = 1 << 24
_UFUNCS: dict[str, Callable[..., Array]] = {
    "Abs": np.abs,
    "Add": np.add,
    "And": np.logical_and,
    "Ceil": np.ceil,
    "Cos": np.cos,
    "Equal": np.equal,
    "Exp": np.exp,
    "Floor": np.floor,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Log": np.log,
    "MatMul": np.matmul,
    "Max": lambda *operands: reduce(np.maximum, operands),
    "Min": lambda *operands: reduce(np.minimum, operands),
    "Mul": np.multiply,
    "Neg": np.negative,
    "Not": np.logical_not,
    "Or": np.logical_or,
    "Reciprocal": np.reciprocal,
    "Relu": lambda x: np.maximum(x, np.zeros((), x.dtype)),
    "Sin": np.sin,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Tanh": np.tanh,
    "Where": np.where,
    "Xor": np.logical_xor,
}


def has_quick_kernel(op_type: str, opset: int) -> bool:
    """Whether NumPy does it at any size. Before opset 7, attributes said how to broadcast."""
    return opset >= 7 and (op_type in _QUICK_KERNELS or op_type in _UFUNCS)


def has_kernel(op_type: str, opset: int) -> bool:
    return op_type in _KERNELS or op_type in _UFUNCS or reference.has_kernel(op_type, opset)


def evaluate(call: Call, inputs: list[Any]) -> list[Array | None]:
    """The outputs of a call. Raises `Refusal` unless runtimes are sure to agree."""
    if own := call.operator.description.kernel:
        return own(call, inputs)
    if call.operator.signature.domain or not has_kernel(call.op_type, call.opset):
        raise Refusal(f"there is no kernel for {call.op_type}")
    with np.errstate(all="ignore"):
        try:
            result = _with_numpy(call, inputs)
        except (IndexError, ValueError) as error:  # it would fail at run time too, if it ever ran
            raise Refusal(f"{call.op_type} fails on its constants: {error}") from None
        results = reference.evaluate(call, inputs) if result is None else result
    results = results if isinstance(results, list) else [results]
    return [None if array is None else np.asarray(array) for array in results]


def _with_numpy(call: Call, inputs: list[Any]) -> Any:
    if call.op_type in _UFUNCS:
        result = np.asarray(_UFUNCS[call.op_type](*inputs))
        return result.astype(call.result.dtype.numpy, copy=False)
    kernel = _KERNELS.get(call.op_type)
    return kernel and kernel(call, *inputs)


def _fill(call: Call, _: Array) -> Array:
    value = call.attribute("value")
    filling = value.numpy().reshape(()) if value else 0
    return np.full(call.result_shape, filling, call.result.dtype.numpy)


def _divide(call: Call, a: Array, b: Array) -> Any:
    if a.dtype.kind not in "iu":
        return np.asarray(a / b).astype(a.dtype, copy=False)
    if not b.all():
        raise Refusal("an integer is divided by zero")
    return (a - np.fmod(a, b)) // b  # toward zero


def _cast(call: Call, x: Array, *_: Array) -> Array | None:
    dtype = call.result.dtype.numpy
    if dtype.hasobject or x.dtype.hasobject:
        raise Refusal("runtimes differ on how numbers are spelt")
    if dtype.kind in "iu" and x.dtype.kind not in "iub" and x.size:
        wide, limits = np.trunc(x.astype(np.float64)), np.iinfo(dtype)
        if not (wide.min() >= limits.min and wide.max() < float(limits.max + 1)):
            raise Refusal("a cast out of range is undefined")
    if dtype.kind == "b" and x.dtype.name.startswith("float8"):
        raise Refusal("runtimes differ on whether a float8 of -0.0 is true")
    # The small float types round and saturate by rules of their own.
    return x.astype(dtype) if dtype.isbuiltin == 1 or dtype.name == "bfloat16" else None


def _range(call: Call, start: Array, limit: Array, delta: Array) -> Array:
    (count,) = call.result_shape
    if count > _LONGEST_RANGE:
        raise Refusal("the range is too long")
    steps = np.concatenate([start.reshape(1), np.full(max(count - 1, 0), delta.reshape(()))])
    return np.cumsum(steps[:count], dtype=start.dtype)  # by repeated addition, as specified


def _nonzero(call: Call, x: Array) -> Array | None:
    is_plain = x.ndim and x.dtype.isbuiltin == 1 and x.dtype.kind in "biuf"
    return np.array(np.nonzero(x), np.int64) if is_plain else None


_QUICK_KERNELS: dict[str, Callable[..., Any]] = {
    **MOVERS,
    **dict.fromkeys(["Cast", "CastLike"], _cast),
    "ConstantOfShape": _fill,
    "Div": _divide,
    "NonZero": _nonzero,
    "Range": _range,
}
_KERNELS = _QUICK_KERNELS | resampling.KERNELS
