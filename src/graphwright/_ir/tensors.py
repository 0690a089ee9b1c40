"""Constant data, held by reference and read only when needed."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from onnx import SparseTensorProto, TensorProto, numpy_helper

from graphwright._errors import GraphError
from graphwright._ir.dtypes import BOOL, FLOATS, INTEGERS, STRING, DataType, as_data_type
from graphwright._ir.types import LARGEST_CONTENT, Content, TensorType

Array: TypeAlias = npt.NDArray[Any]

PIECE = 1 << 20  # elements; a multiple of 8, so that pieces of packed types are whole bytes
_LARGEST_FLOAT_CONTENT = 8  # enough for scales and bounds; weights are not worth reading


class Tensor(ABC):
    """Never changed once made, so values may share one."""

    __slots__ = ("dtype", "shape")
    dtype: DataType
    shape: tuple[int, ...]

    @abstractmethod
    def numpy(self) -> Array:
        """All elements. Not to be written to."""

    def write(self, proto: TensorProto) -> None:
        """Fills an empty proto with everything but the name."""
        proto.CopyFrom(numpy_helper.from_array(self.numpy()))

    def pieces(self) -> Iterator[Array]:
        """The elements in order, at most `PIECE` at a time."""
        array = self.numpy()
        flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
        for start in range(0, array.size, PIECE):
            yield flat[start : start + PIECE]

    @property
    def type(self) -> TensorType:
        return TensorType(self.dtype, self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """As stored, with sub-byte types packed."""
        if self.dtype is STRING:
            return sum(len(s if isinstance(s, bytes) else s.encode()) for s in self.numpy().flat)
        return (self.size * self.dtype.bits + 7) // 8

    def content(self) -> Content | None:
        """The elements as inference tracks them, if the tensor is small enough."""
        if self.dtype in INTEGERS or self.dtype is BOOL:
            small = self.size <= LARGEST_CONTENT
            return tuple(map(int, self.numpy().ravel().tolist())) if small else None
        if self.dtype in FLOATS and self.size <= _LARGEST_FLOAT_CONTENT:
            return float_content(self.numpy())
        return None

    def __repr__(self) -> str:
        return f"tensor {self.type}"


def float_content(array: Array) -> Content | None:
    """None if it holds NaN, an infinity or -0.0, which `==` would confuse in a memo key."""
    elements = tuple(map(float, array.ravel().tolist()))
    plain = all(math.isfinite(x) and (x != 0 or math.copysign(1, x) > 0) for x in elements)
    return elements if plain else None


class ArrayTensor(Tensor):
    """Borrows a NumPy array."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self.dtype, self.shape = as_data_type(array.dtype), array.shape
        if self.dtype is STRING:
            array = array.astype(object, copy=False)
            if not all(isinstance(item, str | bytes) for item in array.flat):
                raise TypeError("An array of objects must hold only str or bytes.")
        self._array = array.astype(self.dtype.numpy, copy=False)  # to this machine's byte order

    def numpy(self) -> Array:
        return self._array


class ProtoTensor(Tensor):
    """Borrows a `TensorProto` with inline data, and writes it back with every field it had."""

    __slots__ = ("proto",)

    def __init__(self, proto: TensorProto) -> None:
        self.proto = proto
        self.dtype, self.shape = as_data_type(proto.data_type), tuple(proto.dims)

    def numpy(self) -> Array:
        if self.dtype is STRING:  # onnx's reader drops trailing NULs and refuses other encodings
            strings = [decode(item) for item in self.proto.string_data]
            return np.array(strings, dtype=object).reshape(self.shape)
        try:
            return numpy_helper.to_array(self.proto)
        except (TypeError, ValueError) as error:
            raise GraphError(f"The tensor {self.proto.name!r} cannot be read: {error}") from None

    def write(self, proto: TensorProto) -> None:
        proto.CopyFrom(self.proto)


class SparseTensor(Tensor):
    """Read as the dense tensor that it stands for, and written back sparse."""

    __slots__ = ("proto",)

    def __init__(self, proto: SparseTensorProto) -> None:
        self.proto = proto
        self.dtype, self.shape = as_data_type(proto.values.data_type), tuple(proto.dims)

    def numpy(self) -> Array:
        indices = ProtoTensor(self.proto.indices).numpy()
        dense = np.full(self.shape, "" if self.dtype is STRING else 0, self.dtype.numpy)
        where = np.unravel_index(indices, self.shape) if indices.ndim == 1 else tuple(indices.T)
        dense[where] = ProtoTensor(self.proto.values).numpy()
        return dense


def decode(text: bytes) -> str | bytes:
    """ONNX strings are meant to be UTF-8. Those that are not stay bytes, so nothing is lost."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text
