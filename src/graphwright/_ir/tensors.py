"""Constant data, held by reference and read only when needed."""

from __future__ import annotations

import copy
import hashlib
import math
import sys
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from onnx import SparseTensorProto, TensorProto, helper, numpy_helper

from graphwright._errors import GraphError
from graphwright._ir.dtypes import (
    BOOL,
    FLOATS,
    INTEGERS,
    STRING,
    UNDEFINED,
    DataType,
    as_data_type,
)
from graphwright._ir.types import LARGEST_CONTENT, Content, TensorType

Array: TypeAlias = npt.NDArray[Any]

PIECE = 1 << 20  # elements; a multiple of 8, so that pieces of packed types are whole bytes
_PACKED = 1 << 16  # elements at a time: larger copies are new pages, and leave the cache
_LARGEST_FLOAT_CONTENT = 8  # enough for scales and bounds; weights are not worth reading
_HEAD = 256  # elements: weights that differ nearly always differ within these
MOST_ELEMENTS = 1 << 40
LARGEST_DENSIFIED = 1 << 28  # elements of a sparse tensor that is read whole
HIGHEST_RANK = 64  # NumPy's
_DTYPES = {int(dtype): dtype for dtype in DataType}
_DATA_FIELDS = ("raw_data", "float_data", "int32_data", "int64_data", "double_data", "uint64_data")


class Tensor:  # no ABC, for which `isinstance` is slow
    """Never changed once made, so values may share one."""

    __slots__ = ("_digests", "_first", "dtype", "shape")
    _digests: dict[bool, bytes]
    _first: bytes
    dtype: DataType
    shape: tuple[int, ...]
    sources: Sequence[Tensor] = ()  # the tensors that it is computed from when it is read

    @abstractmethod
    def numpy(self) -> Array:
        """All elements. Not to be written to."""

    def read_only(self) -> Array:
        """All elements, for a user."""
        return read_only(self.numpy())

    def write(self, proto: TensorProto) -> None:
        """Fills an empty proto with everything but the name."""
        self.write_header(proto)
        if self.dtype is STRING:
            strings = self.numpy().ravel()
            proto.string_data.extend(s.encode() if isinstance(s, str) else s for s in strings)
        else:
            proto.raw_data = pack(self.numpy(), self.dtype)

    def write_header(self, proto: TensorProto) -> None:
        """As `write`, less the elements."""
        proto.dims.extend(self.shape)
        proto.data_type = self.dtype

    @property
    def bytes_field(self) -> int | None:
        """The number of the proto's field in which `write` puts what `chunks` gives, if any."""
        return None if self.dtype is STRING else TensorProto.RAW_DATA_FIELD_NUMBER

    def chunks(self) -> Iterator[bytes]:
        """The elements as `raw_data` holds them, a piece at a time. Not for strings."""
        parts = (x[at : at + _PACKED] for x in self.pieces() for at in range(0, x.size, _PACKED))
        return (pack(part, self.dtype) for part in parts)

    def pieces(self) -> Iterator[Array]:
        """The elements in order, at most `PIECE` at a time."""
        array = self.numpy()
        flat = array.reshape(-1) if array.flags.c_contiguous else array.squeeze().flat
        for start in range(0, array.size, PIECE):
            yield flat[start : start + PIECE]

    def head(self, count: int) -> Array:
        """The first elements, `count` at most, without reading the rest where that is possible."""
        return next(self.pieces(), np.empty(0, self.dtype.numpy))[:count]

    def first_bytes(self) -> bytes:
        """Those of the first element, which tell most tensors apart. They are read once."""
        if not hasattr(self, "_first"):
            self._first = self.head(1).tobytes()
        return self._first

    def digest(self, whole: bool = True) -> bytes:
        """Of the elements, or of just the first ones. They are read once."""
        if not self.is_readable:
            return b"%d" % id(self)  # it is like no other
        if not hasattr(self, "_digests"):
            self._digests = {}
        if (whole := whole and self.size > _HEAD) not in self._digests:
            digest = hashlib.sha256()
            for piece in self.pieces() if whole else [self.head(_HEAD)]:
                texts = piece.tolist() if self.dtype is STRING else None
                digest.update(piece.tobytes() if texts is None else repr(texts).encode())
            self._digests[whole] = digest.digest()
        return self._digests[whole]

    @property
    def is_readable(self) -> bool:
        return bool(self.dtype)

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
            return sum(len(s if isinstance(s, bytes) else s.encode()) for s in self.numpy().ravel())
        return packed_length(self.size, self.dtype)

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


def read_only(array: Array) -> Array:
    array = array.view()
    array.flags.writeable = False
    return array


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
            if not all(isinstance(item, str | bytes) for item in array.ravel()):
                raise TypeError("An object array must hold only str or bytes. Dims go in a list.")
        self._array = array.astype(self.dtype.numpy, copy=False)  # to this machine's byte order

    def numpy(self) -> Array:
        return self._array


class ProtoTensor(Tensor):
    """Borrows a `TensorProto`, and writes it back with every field it had."""

    __slots__ = ("_content", "proto")

    def __init__(self, proto: TensorProto) -> None:
        self.proto = proto
        self.dtype, self.shape = declared_type(proto.name, proto.data_type, proto.dims)
        self._content: list[Content | None] = []  # once it is known
        if self.is_readable:
            self._check_length()
        else:
            self._content.append(None)

    @classmethod
    def of_caller(cls, proto: TensorProto) -> ProtoTensor:
        """For a proto that its owner may go on to change."""
        tensor = cls(proto)
        tensor.proto = TensorProto()
        tensor.proto.CopyFrom(proto)
        return tensor

    @property
    def is_readable(self) -> bool:
        proto = self.proto
        return bool(self.dtype) and not proto.data_location and not proto.HasField("segment")

    def _check_length(self) -> None:
        proto, dtype = self.proto, self.dtype
        if dtype is not STRING and proto.HasField("raw_data"):
            check_length(proto.name, self, len(proto.raw_data))
            return
        held = len(getattr(proto, helper.tensor_dtype_to_field(dtype)))
        per_element = 2 if dtype.numpy.kind == "c" else 1
        needed = self.nbytes if dtype.bits in (2, 4) else self.size * per_element
        if held != needed:
            raise GraphError(
                f"The tensor {proto.name!r} is {self.type}, which takes {needed:,} entries, "
                f"but it has {held:,}."
            )

    def numpy(self) -> Array:
        proto = self.proto
        if proto.data_location:
            raise unloaded_data(proto)
        if not self.is_readable:
            raise GraphError(f"The tensor {proto.name!r} is a segment or of an unknown type.")
        if self.dtype is STRING:  # onnx's reader drops trailing NULs and refuses other encodings
            strings = [decode(item) for item in proto.string_data]
            return np.array(strings, dtype=object).reshape(self.shape)
        if proto.HasField("raw_data"):
            return unpack(proto.raw_data, self.dtype, self.shape)
        return numpy_helper.to_array(proto)

    def head(self, count: int) -> Array:
        return self.numpy().ravel()[:count]

    def content(self) -> Content | None:
        if not self._content:
            self._content.append(super().content())
        return self._content[0]

    def write(self, proto: TensorProto) -> None:
        proto.CopyFrom(self.proto)

    def write_header(self, proto: TensorProto) -> None:
        header = TensorProto()  # a message frees nothing while it lives, so this one is temporary
        header.CopyFrom(self.proto)
        for field in _DATA_FIELDS:
            header.ClearField(field)
        proto.MergeFromString(header.SerializeToString())

    @property
    def bytes_field(self) -> int | None:
        return super().bytes_field if self.proto.HasField("raw_data") else None

    def chunks(self) -> Iterator[bytes]:
        return iter([self.proto.raw_data]) if self.bytes_field else super().chunks()


class SparseTensor(Tensor):
    """Read as the dense tensor that it stands for, and written back sparse."""

    __slots__ = ("_places", "_values", "proto")

    def __init__(self, proto: SparseTensorProto) -> None:
        self.proto = proto = copy.copy(proto)  # the caller may go on to change it
        name = proto.values.name
        self.dtype, self.shape = declared_type(name, proto.values.data_type, proto.dims)
        self._values = ProtoTensor(proto.values)
        count = self._values.size
        indices = ProtoTensor(proto.indices).numpy() if count else np.zeros(0, np.int64)
        limits = self.size if indices.ndim == 1 else np.array(self.shape, np.int64)
        if (
            indices.dtype != np.int64
            or indices.shape not in ((count,), (count, len(self.shape)))
            or not np.all((indices >= 0) & (indices < limits))
        ):
            raise GraphError(
                f"The sparse tensor {name!r} needs an int64 index within {list(self.shape)} "
                f"for each of its {count} values."
            )
        strides = [math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))]
        self._places: Array = indices if indices.ndim == 1 else indices @ np.array(strides, int)

    @property
    def is_vast(self) -> bool:
        """Whether the dense form is out of all proportion to what is stored."""
        return self.size > max(1 << 22, 64 * self._values.size)

    def stored(self) -> Array:
        """The elements that have an index, in order. All others are zero."""
        # Of two values for one place the later one counts, as in `numpy`.
        _, last = np.unique(self._places[::-1], return_index=True)
        return self._values.numpy().ravel()[::-1][last]

    @property
    def nbytes(self) -> int:
        """Once it is dense, as runtimes make it."""
        return self._values.nbytes if self.dtype is STRING else super().nbytes

    def numpy(self) -> Array:
        if self.size > LARGEST_DENSIFIED:
            raise GraphError(
                f"The sparse tensor {self.proto.values.name!r} stands for {self.size:,} elements; "
                "the limit for making one dense is 2**28."
            )
        return self._dense(0, self.size).reshape(self.shape)

    def pieces(self) -> Iterator[Array]:
        for start in range(0, self.size, PIECE):
            yield self._dense(start, min(start + PIECE, self.size))

    def digest(self, whole: bool = True) -> bytes:
        """Of what is stored, since the dense form may be vast."""
        return hashlib.sha256(b"sparse" + self._values.digest() + self._places.tobytes()).digest()

    def _dense(self, start: int, end: int) -> Array:
        dense = np.full(end - start, "" if self.dtype is STRING else 0, self.dtype.numpy)
        within = (self._places >= start) & (self._places < end)
        dense[self._places[within] - start] = self._values.numpy().ravel()[within]
        return dense


def declared_type(name: str, number: int, dims: Sequence[int]) -> tuple[DataType, tuple[int, ...]]:
    """What a tensor in a file says it is. An element type newer than us counts as unknown."""
    shape = tuple(dims[:])
    if not number:
        raise GraphError(f"The tensor {name!r} has no element type.")
    if shape:
        if len(shape) > HIGHEST_RANK:
            raise GraphError(
                f"The tensor {name!r} has rank {len(shape)}; the limit is {HIGHEST_RANK}."
            )
        if min(shape) < 0:
            raise GraphError(f"The tensor {name!r} has a negative size: {list(shape)}.")
        if math.prod(filter(None, shape)) > MOST_ELEMENTS:
            raise GraphError(
                f"The tensor {name!r} has the shape {list(shape)}; the limit is 2**40 elements."
            )
    return _DTYPES.get(number, UNDEFINED), shape


def check_length(name: str, tensor: Tensor, length: int) -> None:
    needed = packed_length(tensor.size, tensor.dtype)
    if tensor.dtype and length != needed:
        raise GraphError(
            f"The tensor {name!r} is {tensor.type}, which takes {needed:,} bytes, "
            f"but it has {length:,}."
        )


def unloaded_data(proto: TensorProto) -> GraphError:
    return GraphError(
        f"The data of the tensor {proto.name!r} is in a file, and a proto does not say in which "
        "folder: open the model with graphwright.load(path)."
    )


def packed_length(count: int, dtype: DataType) -> int:
    return (count * dtype.bits + 7) // 8


def pack(array: Array, dtype: DataType) -> bytes:
    """As `raw_data`: little-endian, with sub-byte types packed."""
    if dtype.bits < 8:
        return numpy_helper.from_array(array).raw_data
    return numpy_helper.tobytes_little_endian(array.reshape(-1))  # NumPy 2.0 stops at 32 axes


def unpack(data: bytes, dtype: DataType, shape: tuple[int, ...]) -> Array:
    if dtype.bits < 8 or sys.byteorder == "big":
        return numpy_helper.to_array(TensorProto(dims=shape, data_type=dtype, raw_data=data))
    return np.frombuffer(data, dtype.numpy).reshape(shape)


def decode(text: bytes) -> str | bytes:
    """ONNX strings are meant to be UTF-8. Those that are not stay bytes, so nothing is lost."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text
