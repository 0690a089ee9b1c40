"""Where NumPy's functions and ufuncs arrive when they are given a holder.

Left to itself NumPy takes a holder for one opaque element, so that `np.dot(x, w)` multiplies and
`np.flip(x)` does nothing. What `IMPLEMENTATIONS` lacks is refused, with the way to write it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from graphwright._eager.handle import Handle
from graphwright._schemas import history

# NumPy's function or ufunc, to one that takes the same arguments.
IMPLEMENTATIONS: dict[Callable[..., Any], Callable[..., Any]] = {}

# `array + holder` comes as `np.add(array, holder)`, and goes to this method of the holder.
_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
    np.floor_divide: "__rfloordiv__",
    np.remainder: "__rmod__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__",
    np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
}

# Besides these, a function such as `tanh` has an operator of its own name.
_SPELLINGS = {
    "a + b": "add",
    "a - b": "subtract",
    "a * b": "multiply",
    "a / b": "divide",
    "a // b": "floor_divide",
    "a % b": "remainder",
    "a ** b": "power square",
    "a @ b": "matmul dot",
    "a & b": "bitwise_and logical_and",
    "a | b": "bitwise_or logical_or",
    "a ^ b": "bitwise_xor logical_xor",
    "a == b": "equal array_equal",
    "a != b": "not_equal",
    "a < b": "less",
    "a <= b": "less_equal",
    "a > b": "greater",
    "a >= b": "greater_equal",
    "-x": "negative",
    "~x": "invert logical_not",
    "abs(x)": "absolute fabs",
    "x.sum(axis)": "sum",
    "x.mean(axis)": "mean",
    "x.reshape(shape)": "reshape ravel",
    "x.transpose(axes)": "swapaxes moveaxis matrix_transpose",
    "x.astype(dtype)": "astype",
    "x.rank": "ndim",
    "math.prod(x.shape)": "size",
    "x[::-1]": "flip",
    "x[indices]": "take",
    "op.GatherElements": "take_along_axis",
    "op.Unsqueeze": "expand_dims",
    "op.Concat(a, b, axis=...)": "concatenate hstack vstack append",
    "op.Concat(a[None], b[None], axis=0)": "stack",
    "op.Einsum": "inner outer tensordot",
    "op.Expand": "broadcast_to",
    "op.Max": "maximum",
    "op.Min": "minimum",
    "op.ReduceMax(x, axes, keepdims=0)": "max amax",
    "op.ReduceMin(x, axes, keepdims=0)": "min amin",
    "op.ReduceProd(x, axes, keepdims=0)": "prod",
    "op.ReduceL2(x, axes, keepdims=0)": "norm",
    "op.ArgMax(x, axis=..., keepdims=0)": "argmax",
    "op.ArgMin(x, axis=..., keepdims=0)": "argmin",
    "op.CumSum": "cumsum",
    "op.TopK": "sort argsort",
    "op.Trilu": "triu tril",
    "op.NonZero": "nonzero",
    "op.IsNaN": "isnan",
    "op.IsInf": "isinf",
    "op.ConstantOfShape(op.Shape(x), value=...)": "zeros_like ones_like full_like",
}


def call_ufunc(
    ufunc: np.ufunc, method: str, operands: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    if method != "__call__":
        raise _refusal(f"{ufunc.__name__}.{method}")
    if "out" in keywords:
        raise TypeError("An array cannot take in a holder: for `a += x`, write `a = a + x`.")
    if ufunc in _REFLECTED and not keywords and isinstance(operands[0], np.ndarray | np.generic):
        return getattr(operands[1], _REFLECTED[ufunc])(operands[0])
    return call_function(ufunc, operands, keywords)


def call_function(
    function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    if function not in IMPLEMENTATIONS:
        raise _refusal(function.__name__)
    return IMPLEMENTATIONS[function](*arguments, **keywords)


def not_an_array() -> TypeError:
    return TypeError(
        "A holder is no array: it has no elements until the model runs. op.Gather(array, x) is "
        "array[x], a plain list of holders stacks them as an operand, builder.run gives elements, "
        "and x.constant has those of a constant."
    )


def _refusal(name: str) -> TypeError:
    way = next((text for text, names in _SPELLINGS.items() if name in names.split()), None)
    op_type = name.replace("arc", "a", 1).capitalize()
    if way is None:
        way = f"op.{op_type}" if history("", op_type) else "it with the operators in graphwright.op"
    return TypeError(f"NumPy's {name} does not take a holder: write {way}.")


def _on_element_types(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that reads no more of an array than its element type."""

    def stand_in(given: Any) -> Any:
        if isinstance(given, Handle) and given.dtype is None:
            raise TypeError(f"NumPy's {function.__name__} needs the element type of {given}.")
        return np.empty(0, given.dtype) if isinstance(given, Handle) else given

    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*map(stand_in, arguments), **{k: stand_in(v) for k, v in keywords.items()})

    return call


IMPLEMENTATIONS[np.shape] = lambda a: a.shape
IMPLEMENTATIONS[np.transpose] = lambda a, axes=None: a.transpose(axes)
IMPLEMENTATIONS.update(
    (function, _on_element_types(function))
    for function in (np.can_cast, np.common_type, np.iscomplexobj, np.isrealobj, np.result_type)
)
