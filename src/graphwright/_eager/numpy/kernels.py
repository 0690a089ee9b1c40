"""What stands in for an element type that onnxruntime does not compute an operator in."""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from graphwright._inference import Operator
from graphwright._ir import as_data_type
from graphwright._targets import has_kernel

DType: TypeAlias = np.dtype[Any]


class NotCovered(TypeError):
    """Its text goes on from "NumPy's sort does not take a holder"."""


_CANDIDATES = [np.dtype(code) for code in "Biqfd"]
# These can compute on a uint64's bits in int64: the second kind once it is shifted by 2**63.
_WRAPPING = frozenset(["CumSum", "MatMul", "Trilu", "Where"])
ORDERING = frozenset(["ArgMax", "ArgMin", "ReduceMax", "ReduceMin", "TopK"])
# These kernels exist, but the first makes 0 of NaN, and the others fail on a sum of nothing.
_UNSOUND = frozenset([("Sign", "float16"), ("MatMul", "uint32"), ("MatMul", "uint64")])


@cache
def working_dtype(operator: Operator, slot: int, dtype: DType) -> DType:
    """The type itself, or the smallest that has a kernel and gives the same result."""
    op_type, allowed = operator.signature.op_type, operator.signature.input(slot).dtypes
    exact = [dtype, *(wider for wider in _CANDIDATES if _holds(wider, dtype))]
    if dtype == np.uint64 and (op_type in _WRAPPING or op_type in ORDERING):
        exact.append(np.dtype(np.int64))
    for each in exact:
        is_sound = (op_type, each.name) not in _UNSOUND
        if is_sound and has_kernel(operator.signature, as_data_type(each), slot):
            return each
    if as_data_type(dtype) in allowed:
        raise NotCovered(f" of {dtype}: onnxruntime has no {op_type} for it. Use astype first")
    raise NotCovered(f" of {as_data_type(dtype).label}: {operator.title} does not have that type")


def _holds(wider: DType, dtype: DType) -> bool:
    is_rounded = dtype.kind in "iu" and dtype.itemsize == 8 and wider.kind == "f"
    return np.can_cast(dtype, wider) and not is_rounded
