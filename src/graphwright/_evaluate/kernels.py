"""Kernels for folding: NumPy for the common operators, then onnx's reference for an allow-list."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from graphwright._evaluate import reference
from graphwright._inference.call import Call
from graphwright._inference.rules.indexing import slice_index
from graphwright._ir import Array, Node, TensorType
from graphwright._rewrite.guards import Refusal
from graphwright._rewrite.matched import call_of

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
    "Identity": np.asarray,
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
    "Tile": np.tile,
    "Where": np.where,
    "Xor": np.logical_xor,
}


def compute(node: Node) -> list[Array | None]:
    """The outputs of a node whose inputs are constants. Raises `Refusal` if it cannot be sure."""
    call = call_of(node)
    if node.domain or (
        node.op_type not in _OWN_KERNELS
        and node.op_type not in _UFUNCS
        and not reference.has_kernel(call)
    ):
        raise Refusal(f"there is no kernel for {node.op_type}")
    inputs: list[Any] = [value and value.tensor and value.tensor.numpy() for value in node.inputs]
    with np.errstate(all="ignore"):
        try:
            result = _with_numpy(call, _result_type(node), inputs)
        except (IndexError, ValueError) as error:  # it would fail at run time too, if it ever ran
            raise Refusal(f"{node.op_type} fails on its constants: {error}") from None
        results = reference.evaluate(call, inputs) if result is None else result
    results = results if isinstance(results, list) else [results]
    return [None if array is None else np.asarray(array) for array in results]


def _result_type(node: Node) -> TensorType:
    type_ = next(value.type for value in node.outputs if value is not None)
    assert isinstance(type_, TensorType)
    return type_


def _with_numpy(call: Call, result: TensorType, inputs: list[Any]) -> Any:
    if call.op_type in _UFUNCS:
        return np.asarray(_UFUNCS[call.op_type](*inputs)).astype(result.dtype.numpy, copy=False)
    kernel = _OWN_KERNELS.get(call.op_type)
    return kernel and kernel(call, result, *inputs)


def _static(result: TensorType) -> tuple[int, ...]:
    if result.static_shape is None:
        raise Refusal("the result's shape is not known")
    return result.static_shape


def _reshape(call: Call, result: TensorType, x: Array, *_: Array) -> Array:
    return x.reshape(_static(result))


def _expand(call: Call, result: TensorType, x: Array, _: Array) -> Array:
    return np.broadcast_to(x, _static(result)).copy()


def _fill(call: Call, result: TensorType, _: Array) -> Array:
    value = call.attribute("value")
    return np.full(_static(result), value.numpy().reshape(()) if value else 0, result.dtype.numpy)


def _divide(call: Call, result: TensorType, a: Array, b: Array) -> Any:
    if a.dtype.kind not in "iu":
        return np.asarray(a / b).astype(a.dtype, copy=False)
    if not b.all():
        raise Refusal("an integer is divided by zero")
    return (a - np.fmod(a, b)) // b  # toward zero


def _cast(call: Call, result: TensorType, x: Array, *_: Array) -> Array | None:
    dtype = result.dtype.numpy
    if dtype.hasobject or x.dtype.hasobject:
        raise Refusal("runtimes differ on how numbers are spelt")
    if dtype.kind in "iu" and x.dtype.kind not in "iub" and x.size:
        wide, limits = np.trunc(x.astype(np.float64)), np.iinfo(dtype)
        if not (wide.min() >= limits.min and wide.max() < float(limits.max + 1)):
            raise Refusal("a cast out of range is undefined")
    # The small float types round and saturate by rules of their own.
    return x.astype(dtype) if dtype.isbuiltin == 1 or dtype.name == "bfloat16" else None


def _slice(call: Call, result: TensorType, x: Array, *_: Array) -> Array:
    index = slice_index(call, x.shape)
    assert index is not None
    return x[index].reshape(_static(result)).copy()


def _split(call: Call, result: TensorType, x: Array, *_: Array) -> list[Array]:
    axis = call.attribute("axis")
    sizes = call.ints("split") or [-(-x.shape[axis] // call.output_count)] * call.output_count
    return [part.copy() for part in np.split(x, np.cumsum(sizes)[:-1], axis)]


def _range(call: Call, result: TensorType, start: Array, limit: Array, delta: Array) -> Array:
    (count,) = _static(result)
    if count > _LONGEST_RANGE:
        raise Refusal("the range is too long")
    steps = np.concatenate([start.reshape(1), np.full(max(count - 1, 0), delta.reshape(()))])
    return np.cumsum(steps[:count], dtype=start.dtype)  # by repeated addition, as specified


_OWN_KERNELS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Reshape", "Flatten", "Squeeze", "Unsqueeze"], _reshape),
    **dict.fromkeys(["Cast", "CastLike"], _cast),
    "Concat": lambda call, _, *parts: np.concatenate(parts, call.attribute("axis")),
    "ConstantOfShape": _fill,
    "Div": _divide,
    "Expand": _expand,
    "Gather": lambda call, _, x, indices: np.take(x, indices, call.attribute("axis")),
    "Range": _range,
    "Slice": _slice,
    "Split": _split,
    "Transpose": lambda call, _, x: x.transpose(call.attribute("perm")).copy(),
}
