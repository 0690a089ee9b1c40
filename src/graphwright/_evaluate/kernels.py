"""NumPy kernels for the common operators, then onnx's reference for an allow-list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from graphwright._errors import Refusal
from graphwright._evaluate import resampling
from graphwright._evaluate.call import Call
from graphwright._ir import Array, TensorType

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
    return opset >= 7 and (op_type in _OWN_KERNELS or op_type in _UFUNCS)


def has_kernel(op_type: str, opset: int) -> bool:
    from graphwright._evaluate import reference

    is_ours = op_type in _OWN_KERNELS or op_type in _UFUNCS or op_type in resampling.KERNELS
    return is_ours or reference.has_kernel(op_type, opset)


def evaluate(call: Call, inputs: list[Any]) -> list[Array | None]:
    """The outputs of a standard operator. Raises `Refusal` unless runtimes are sure to agree."""
    from graphwright._evaluate import reference

    if not has_kernel(call.op_type, call.opset):
        raise Refusal(f"there is no kernel for {call.op_type}")
    with np.errstate(all="ignore"):
        try:
            result = _with_numpy(call, inputs)
        except (IndexError, ValueError) as error:  # it would fail at run time too, if it ever ran
            raise Refusal(f"{call.op_type} fails on its constants: {error}") from None
        results = reference.evaluate(call, inputs) if result is None else result
    results = results if isinstance(results, list) else [results]
    return [None if array is None else np.asarray(array) for array in results]


def move(call: Call, inputs: Sequence[Any]) -> list[Array]:
    """The outputs of one of the `MOVERS`, whose indices are known to fit."""
    results = MOVERS[call.op_type](call, *inputs)
    return results if isinstance(results, list) else [results]


def _result(call: Call) -> TensorType:
    type_ = call.output_types[0]
    assert isinstance(type_, TensorType)
    return type_


def _with_numpy(call: Call, inputs: list[Any]) -> Any:
    if call.op_type in _UFUNCS:
        return np.asarray(_UFUNCS[call.op_type](*inputs)).astype(
            _result(call).dtype.numpy, copy=False
        )
    kernel = _OWN_KERNELS.get(call.op_type) or resampling.KERNELS.get(call.op_type)
    return kernel and kernel(call, *inputs)


def _static(call: Call) -> tuple[int, ...]:
    if (shape := _result(call).static_shape) is None:
        raise Refusal("the result's shape is not known")
    return shape


def _reshape(call: Call, x: Array, *_: Array) -> Array:
    return x.reshape(_static(call))


def _expand(call: Call, x: Array, _: Array) -> Array:
    return np.broadcast_to(x, _static(call)).copy()


def _fill(call: Call, _: Array) -> Array:
    value = call.attribute("value")
    return np.full(
        _static(call), value.numpy().reshape(()) if value else 0, _result(call).dtype.numpy
    )


def _divide(call: Call, a: Array, b: Array) -> Any:
    if a.dtype.kind not in "iu":
        return np.asarray(a / b).astype(a.dtype, copy=False)
    if not b.all():
        raise Refusal("an integer is divided by zero")
    return (a - np.fmod(a, b)) // b  # toward zero


def _cast(call: Call, x: Array, *_: Array) -> Array | None:
    dtype = _result(call).dtype.numpy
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


def _concat(call: Call, *parts: Array) -> Array:
    axis = call.attribute("axis")
    return np.concatenate(parts, 1 if axis is None else axis)


def _tile(call: Call, x: Array, *_: Array) -> Array:
    shape = _static(call)  # an empty result may have any number of repeats
    repeats = None if 0 in shape else call.ints("repeats")
    if repeats is None and 0 not in shape:
        raise Refusal("the repeats are not known")
    return np.empty(shape, x.dtype) if repeats is None else np.tile(x, repeats)


def _slice(call: Call, x: Array, *_: Array) -> Array:
    starts, ends = call.ints("starts") or (), call.ints("ends") or ()
    axes = call.ints("axes") or range(len(starts))
    steps = call.ints("steps") or (1,) * len(starts)
    index = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        index[axis] = slice(max(start, -x.shape[axis]), end, step)
    return np.asarray(x[tuple(index)]).reshape(_static(call)).copy()


def _split(call: Call, x: Array, *_: Array) -> list[Array]:
    axis = call.attribute("axis") or 0
    sizes = call.ints("split") or [-(-x.shape[axis] // call.output_count)] * call.output_count
    return [part.copy() for part in np.split(x, np.cumsum(sizes)[:-1], axis)]


def _range(call: Call, start: Array, limit: Array, delta: Array) -> Array:
    (count,) = _static(call)
    if count > _LONGEST_RANGE:
        raise Refusal("the range is too long")
    steps = np.concatenate([start.reshape(1), np.full(max(count - 1, 0), delta.reshape(()))])
    return np.cumsum(steps[:count], dtype=start.dtype)  # by repeated addition, as specified


def _nonzero(call: Call, x: Array) -> Array | None:
    is_plain = x.ndim and x.dtype.isbuiltin == 1 and x.dtype.kind in "biuf"
    return np.array(np.nonzero(x), np.int64) if is_plain else None


# These only rearrange elements, so they serve as well for arrays of symbolic sizes.
MOVERS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["Reshape", "Flatten", "Squeeze", "Unsqueeze"], _reshape),
    "Concat": _concat,
    "Expand": _expand,
    "Gather": lambda call, x, at: np.take(x, at.astype(np.int64), call.attribute("axis")),
    "Identity": lambda _, x: x,
    "Slice": _slice,
    "Split": _split,
    "Tile": _tile,
    "Transpose": lambda call, x: x.transpose(call.attribute("perm")).copy(),
}
_OWN_KERNELS: dict[str, Callable[..., Any]] = {
    **MOVERS,
    **dict.fromkeys(["Cast", "CastLike"], _cast),
    "ConstantOfShape": _fill,
    "Div": _divide,
    "NonZero": _nonzero,
    "Range": _range,
}
