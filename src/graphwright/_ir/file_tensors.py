"""Tensors that stay on disk: a range of a model, external-data or safetensors file."""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from onnx import TensorProto

from graphwright._errors import GraphError
from graphwright._ir.dtypes import STRING
from graphwright._ir.tensors import (
    PIECE,
    Array,
    Tensor,
    check_length,
    declared_type,
    packed_length,
    unpack,
)

_CHUNK = 1 << 18  # bytes, which stay in the cache between being read and being written
_LARGEST_READ = 2**31 - 1  # macOS refuses more
_SEEKING = threading.Lock()


class DataFile:
    """A file as it was when opened. While held open, it outlives being replaced or deleted.

    `owner` is the model file whose weights it holds, which may be itself.
    """

    def __init__(self, path: Path, owner: Path | None = None, hold_open: bool = True) -> None:
        self.path, self.owner = path.absolute(), owner and owner.absolute()
        self._held = path.open("rb", buffering=0) if hold_open else None
        if self._held is not None:
            weakref.finalize(self, self._held.close)
        status = os.fstat(self._held.fileno()) if self._held else path.stat()
        self.size = status.st_size
        self._stamp = _stamp(status)

    def fileno(self) -> int:
        assert self._held is not None
        return self._held.fileno()

    def read(self, offset: int, length: int) -> bytes:
        with nullcontext(self._held) if self._held else self.path.open("rb", buffering=0) as file:
            parts, end = [], offset + length
            while offset < end and (part := _read_at(file.fileno(), end - offset, offset)):
                parts.append(part)
                offset += len(part)
            if _stamp(os.fstat(file.fileno())) != self._stamp or offset != end:
                raise GraphError(
                    f"{self.path} has been overwritten since it was opened, and weights that "
                    "were still to be read from it are gone: open the model again."
                )
        return b"".join(parts)


def _read_at(descriptor: int, length: int, offset: int) -> bytes:
    """Forked processes share a file's position, so it is not used where there are any."""
    length = min(length, _LARGEST_READ)
    if sys.platform != "win32":
        return os.pread(descriptor, length, offset)
    with _SEEKING:
        os.lseek(descriptor, offset, os.SEEK_SET)
        return os.read(descriptor, length)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class FileTensor(Tensor):
    """`header` is the tensor's proto less its elements, which were in the field `field`."""

    __slots__ = ("_field", "_header", "_length", "_offset", "file")

    def __init__(
        self,
        header: TensorProto,
        file: DataFile,
        offset: int,
        length: int | None = None,
        field: int = TensorProto.RAW_DATA_FIELD_NUMBER,
    ) -> None:
        name = header.name
        self.dtype, self.shape = declared_type(name, header.data_type, header.dims)
        if self.dtype is STRING:
            raise GraphError(f"The tensor {name!r} holds strings, which cannot be raw data.")
        length = packed_length(self.size, self.dtype) if length is None else length
        check_length(name, self, length)
        if offset + length > file.size:
            raise GraphError(
                f"The data file {file.path} is too short: it has {file.size:,} bytes, but the "
                f"tensor {name!r} ends at {offset + length:,}."
            )
        self._header, self.file, self._field = header, file, field
        self._offset, self._length = offset, length

    @property
    def is_external(self) -> bool:
        return self.file.path != self.file.owner

    def place(self) -> tuple[Path, int] | None:
        """Its file and offset, unless that has been replaced, or has links, which onnx refuses."""
        path = self.file.path.resolve()
        is_there = path.exists() and _stamp(status := path.stat()) == self.file._stamp
        return (path, self._offset) if is_there and status.st_nlink == 1 else None

    @property
    def nbytes(self) -> int:
        return self._length

    @property
    def bytes_field(self) -> int:
        return self._field

    def numpy(self) -> Array:
        return self._unpack(self.file.read(self._offset, self._length), self.shape)

    def pieces(self) -> Iterator[Array]:
        dtype, size = self.dtype, self.size
        for start in range(0, size, PIECE):
            count = min(PIECE, size - start)
            offset = self._offset + packed_length(start, dtype)
            yield self._unpack(self.file.read(offset, packed_length(count, dtype)), (count,))

    def head(self, count: int) -> Array:
        count = min(count, self.size)
        stored = self.file.read(self._offset, packed_length(count, self.dtype))
        return self._unpack(stored, (count,))

    def _unpack(self, stored: bytes, shape: tuple[int, ...]) -> Array:
        if not self.dtype:
            raise GraphError(f"The tensor {self._header.name!r} is of an unknown type.")
        return unpack(stored, self.dtype, shape)

    def chunks(self) -> Iterator[bytes]:
        for start in range(0, self._length, _CHUNK):
            yield self.file.read(self._offset + start, min(_CHUNK, self._length - start))

    def write_header(self, proto: TensorProto) -> None:
        proto.CopyFrom(self._header)

    def write(self, proto: TensorProto) -> None:
        self.write_header(proto)
        set_bytes(proto, self._field, self.file.read(self._offset, self._length))


def set_bytes(proto: TensorProto, field: int, data: bytes) -> None:
    """Sets `raw_data`, or `float_data` or `double_data`, which are stored just as it is."""
    if field == TensorProto.RAW_DATA_FIELD_NUMBER:
        proto.raw_data = data
    else:
        as_raw = TensorProto(raw_data=data).SerializeToString()
        proto.MergeFromString(bytes([field << 3 | 2]) + as_raw[1:])  # under the other field's tag
