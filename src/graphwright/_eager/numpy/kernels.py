"""Which element types onnxruntime computes an operator in, and what stands in for the others."""

from __future__ import annotations

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from graphwright._inference import Operator
from graphwright._ir import as_data_type

DType: TypeAlias = np.dtype[Any]


class NotCovered(TypeError):
    """Its text goes on from "NumPy's sort does not take a holder"."""


# In NumPy's type codes. onnxruntime itself computes float16 in float32. An operator that is not
# here has every type of its schema.
_KERNELS = {
    op_type: frozenset(map(np.dtype, codes))
    for op_types, codes in {
        "Acos Acosh Asin Asinh Atan Atanh Cosh Det Erf Sinh Tan": "ef",
        "Ceil Cos Exp Floor Log Reciprocal ReduceL1 ReduceL2 ReduceMean Round Sin": "efd",
        "Pow ReduceProd Sqrt Tanh": "efd",
        "CumSum MatMul ReduceSum": "iqefd",
        "ArgMax ArgMin ReduceMax ReduceMin Where": "Biqefd",
        "Max Min": "bBiIqQefd",
        "Pad": "?bBiIqQefd",
        "TopK": "bBhiqefd",
        "Trilu": "?iqefd",
        "Abs Add Div Greater GreaterOrEqual Less LessOrEqual Mod Mul Neg Sub": "bBhHiIqQefd",
        "Equal Expand Tile": "?bBhHiIqQefdO",
    }.items()
    for op_type in op_types.split()
}
_KERNELS["Sign"] = _KERNELS["Abs"] - {np.dtype(np.float16)}  # in which the sign of NaN is 0
_KERNELS["Where"] |= {np.dtype(object)}
_CANDIDATES = [np.dtype(code) for code in "Biqfd"]
# These can compute on a uint64's bits in int64: the second kind once it is shifted by 2**63.
_WRAPPING = frozenset(["CumSum", "MatMul", "Trilu", "Where"])
ORDERING = frozenset(["ArgMax", "ArgMin", "ReduceMax", "ReduceMin", "TopK"])


@cache
def working_dtype(operator: Operator, slot: int, dtype: DType) -> DType:
    """The type itself, or the smallest that has a kernel and gives the same result."""
    op_type, allowed = operator.signature.op_type, operator.signature.input(slot).dtypes
    exact = [dtype, *(wider for wider in _CANDIDATES if _holds(wider, dtype))]
    if dtype == np.uint64 and (op_type in _WRAPPING or op_type in ORDERING):
        exact.append(np.dtype(np.int64))
    for each in exact:
        if as_data_type(each) in allowed and each in _KERNELS.get(op_type, [each]):
            return each
    if as_data_type(dtype) in allowed:
        raise NotCovered(f" of {dtype}: onnxruntime has no {op_type} for it. Use astype first")
    raise NotCovered(f" of {as_data_type(dtype).label}: {operator.title} does not have that type")


def _holds(wider: DType, dtype: DType) -> bool:
    is_rounded = dtype.kind in "iu" and dtype.itemsize == 8 and wider.kind == "f"
    return np.can_cast(dtype, wider) and not is_rounded
