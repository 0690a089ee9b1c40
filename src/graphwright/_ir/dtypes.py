"""Element types and layouts."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import onnx

from graphwright._errors import DTypeError


class DataType(IntEnum):
    """An ONNX element type. The numbers are those of `TensorProto`."""

    DT_UNDEFINED = 0
    DT_FLOAT = 1
    DT_UINT8 = 2
    DT_INT8 = 3
    DT_UINT16 = 4
    DT_INT16 = 5
    DT_INT32 = 6
    DT_INT64 = 7
    DT_STRING = 8
    DT_BOOL = 9
    DT_FLOAT16 = 10
    DT_DOUBLE = 11
    DT_UINT32 = 12
    DT_UINT64 = 13
    DT_COMPLEX64 = 14
    DT_COMPLEX128 = 15
    DT_BFLOAT16 = 16
    DT_FLOAT8E4M3FN = 17
    DT_FLOAT8E4M3FNUZ = 18
    DT_FLOAT8E5M2 = 19
    DT_FLOAT8E5M2FNUZ = 20
    DT_UINT4 = 21
    DT_INT4 = 22
    DT_FLOAT4E2M1 = 23
    DT_FLOAT8E8M0 = 24
    DT_UINT2 = 25
    DT_INT2 = 26
    DT_FLOAT6E2M3 = 27
    DT_FLOAT6E3M2 = 28

    @property
    def numpy(self) -> np.dtype[Any]:
        if not self:
            raise DTypeError("The element type is not known.")
        return _TO_NUMPY[self]

    @property
    def bits(self) -> int:
        """As stored, so sub-byte types count as packed. 0 for strings and the unknown type."""
        return _BITS[self]

    @property
    def label(self) -> str:
        """The name in messages and listings."""
        if self is DataType.DT_STRING:
            return "string"
        return self.numpy.name if self else "?"


class Format(IntEnum):
    """The meaning of a tensor's axes."""

    FORMAT_ND = 0
    FORMAT_NCHW = 1
    FORMAT_NHWC = 2
    FORMAT_NCDHW = 3
    FORMAT_NDHWC = 4


DTypeLike: TypeAlias = DataType | int | npt.DTypeLike

UNDEFINED = DataType.DT_UNDEFINED
BOOL = DataType.DT_BOOL
FLOAT = DataType.DT_FLOAT
INT32 = DataType.DT_INT32
INT64 = DataType.DT_INT64
STRING = DataType.DT_STRING
INTEGERS = frozenset(t for t in DataType if "INT" in t.name)
FLOATS = frozenset(t for t in DataType if "FLOAT" in t.name or t is DataType.DT_DOUBLE)

_TO_NUMPY = {t: np.dtype(onnx.helper.tensor_dtype_to_np_dtype(t)) for t in DataType if t}
_FROM_NUMPY = {dtype: t for t, dtype in _TO_NUMPY.items()}
# NumPy gives a byte to the narrower types, which have their width in their name.
_BITS = {t: dtype.itemsize * 8 for t, dtype in _TO_NUMPY.items()} | {UNDEFINED: 0, STRING: 0}
_BITS |= {t: int(width[0]) for t in DataType if (width := re.search(r"\d+", t.name))}


def as_data_type(given: DTypeLike) -> DataType:
    """From a `DataType`, a `TensorProto` number or a NumPy dtype."""
    if type(given) is DataType:
        return given
    if isinstance(given, np.dtype) and given in _FROM_NUMPY:
        return _FROM_NUMPY[given]
    try:
        if isinstance(given, int | np.integer) and not isinstance(given, bool):
            return DataType(int(given))
        if given is None:
            raise TypeError("NumPy would read None as float64")
        dtype = np.dtype(given)  # type: ignore[arg-type]
        return STRING if dtype.kind in "OSUT" else _FROM_NUMPY[dtype.newbyteorder("=")]
    except (KeyError, TypeError, ValueError):
        raise DTypeError(f"{given!r} is not an ONNX element type.") from None
