"""Reads C's tagged values as Python's, refusing whatever cannot be read safely."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from onnx import SparseTensorProto, TypeProto

from graphwright._builder import Graph, GraphBuilder
from graphwright._eager import TensorHolder
from graphwright._errors import GraphError, ShapeError
from graphwright._ir import Array, DataType, Format
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._native.handles import Owner, is_destroyed, owner_of
from graphwright._native.protocol import MOST_DIMS, Kind

_Member = TypeVar("_Member", bound=IntEnum)
_UNCHECKED_BYTES = 1024  # a longer range is worth a system call to see that it exists


class RunResult(list[tuple[str, Any]]):
    """The outputs of a run, each with its name."""


_HANDLES: dict[int, tuple[type, str]] = {
    Kind.HOLDER: (TensorHolder, "EsCTensorHolder"),
    Kind.BUILDER: (GraphBuilder, "EsCGraphBuilder"),
    Kind.GRAPH: (Graph, "EsGraph"),
    Kind.RESULT: (RunResult, "EsRunResult"),
}


class NullHandle(ValueError):
    """C replaces this message with that of the call which returned the NULL, if there was one."""

    def __init__(self, name: str, kind: int) -> None:
        super().__init__(f"The argument {name!r} is NULL, where an {_HANDLES[kind][1]} is needed.")
        self.kind = kind


def _member(enum: type[_Member], number: int) -> _Member:
    try:
        return enum(number)
    except ValueError:
        raise ValueError(f"{number} is out of range for C_{enum.__name__}.") from None


class Arguments:
    """One call's arguments. It locks the owner of the first handle, until `release`."""

    __slots__ = ("_depth", "_ffi", "_lib", "_tensor_bytes", "owner")

    def __init__(self, ffi: Any, lib: Any) -> None:
        self._ffi, self._lib = ffi, lib
        self._depth = self._tensor_bytes = 0
        self.owner: Owner | None = None

    def release(self) -> None:
        if self.owner is not None:
            self.owner.tensor_bytes += self._tensor_bytes
            self.owner.lock.release()

    def read(self, value: Any) -> Any:
        reader = _READERS.get(value.kind)
        if reader is None:
            raise ValueError(f"{value.kind} is out of range for EsValueKind.")
        return reader(self, value)

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        name = self._ffi.string(value.name).decode(errors="replace") if value.name else "operand"
        return str(name).removeprefix("call->")

    def _handle(self, value: Any, pointer: Any, kind: int) -> Any:
        handle = int(self._ffi.cast("uintptr_t", pointer))
        if not handle:
            raise NullHandle(self._name(value), kind)
        owner = owner_of(handle)
        if owner is None and is_destroyed(handle):
            raise RuntimeError(
                f"The argument {self._name(value)!r}, or its builder, has been destroyed."
            )
        if owner is not None and self.owner is None:
            owner.lock.acquire()
            self.owner = owner
        found = None if owner is None else owner.find(handle)
        wanted, c_type = _HANDLES[kind]
        if not isinstance(found, wanted):
            raise TypeError(f"The argument {self._name(value)!r} is not an {c_type}.")
        return found

    def _items(self, source: Any, pointer: Any, c_type: str, count: int, size: int = 0) -> Any:
        """A typed pointer to `count` items of `size` bytes, which are known to be there.

        `source` is for messages: a name, or the value that has one.
        """
        if count < 0:
            raise ValueError(f"The length of {self._name(source)!r} is negative: {count}.")
        if count and not pointer:
            name = self._name(source)
            raise ValueError(f"The argument {name!r} is NULL, but should have {count} items.")
        length = count * (size or self._ffi.sizeof(c_type))
        if length > _UNCHECKED_BYTES and not (
            length < 2**62 and self._lib.is_mapped(pointer, length)
        ):
            raise ValueError(f"{self._name(source)!r} does not point to {count} items.")
        return self._ffi.cast(f"{c_type} *", pointer)

    def _list(self, value: Any, c_type: str) -> list[Any]:
        if not value.integer:
            return []
        items = self._items(value, value.pointer, c_type, value.integer)
        found: list[Any] = self._ffi.unpack(items, value.integer)
        return found

    def _text(self, pointer: Any) -> str | None:
        if not pointer:
            return None
        raw: bytes = self._ffi.string(self._ffi.cast("char *", pointer))
        try:
            return raw.decode()
        except UnicodeDecodeError:
            raise ValueError(f"Text must be UTF-8, but this is {raw!r:.80}.") from None

    def _required_text(self, pointer: Any, source: Any) -> str:
        if (text := self._text(pointer)) is None:
            raise ValueError(f"The argument {self._name(source)!r} is NULL, where text is needed.")
        return text

    def _path(self, value: Any) -> str:
        if not value.pointer:
            raise ValueError("The argument 'path' is NULL, where text is needed.")
        return os.fsdecode(self._ffi.string(self._ffi.cast("char *", value.pointer)))

    def _strings(self, value: Any) -> list[str]:
        name = f"{self._name(value)}[...]"
        return [self._required_text(item, name) for item in self._list(value, "char *")]

    def _nested(self, value: Any) -> list[Any]:
        self._depth += 1
        if self._depth > HIGHEST_RANK:
            raise ValueError(f"Lists are nested at most {HIGHEST_RANK} deep.")
        items = [self.read(item) for item in self._list(value, "EsValue")]
        self._depth -= 1
        return items

    def _sizes(self, pointer: Any, dim_num: int, c_type: str = "int64_t") -> list[Any]:
        if not 0 <= dim_num <= MOST_DIMS:
            raise ValueError(f"dim_num is from 0 to {MOST_DIMS}, but this is {dim_num}.")
        return self._ffi.unpack(self._ffi.cast(f"{c_type} *", pointer), dim_num) if pointer else []

    def _symbolic_shape(self, value: Any) -> list[int | str | None] | None:
        dims = [self._text(dim) for dim in self._sizes(value.pointer, value.integer, "char *")]
        sizes = [int(dim) if dim and re.fullmatch(r"-?\d+", dim) else dim for dim in dims]
        return sizes if value.pointer else None

    def _array(self, tensor: Any) -> Array:
        dtype = _member(DataType, tensor.data_type).numpy
        shape = self._sizes(tensor.shape, tensor.dim_num)
        if min(shape, default=0) < 0:
            raise ShapeError(f"A tensor's sizes are from 0 up, but these are {shape}.")
        count = math.prod(shape)
        if dtype.hasobject:
            texts = self._items("data", tensor.data, "char *", count)
            items = [self._required_text(texts[i], f"data[{i}]") for i in range(count)]
            return np.array(items, object).reshape(shape)
        data = self._items("data", tensor.data, "char", count, dtype.itemsize)
        raw = self._ffi.buffer(data, count * dtype.itemsize)
        self._tensor_bytes += len(raw)
        if dtype == np.bool_:  # C takes any byte but 0 for true
            return np.frombuffer(raw, np.uint8).reshape(shape).astype(bool)
        return np.frombuffer(raw, dtype).reshape(shape).copy()

    def _named_tensors(self, value: Any) -> list[tuple[str | None, Array]]:
        return [(self._text(t.name), self._array(t)) for t in self._list(value, "EsTensor")]

    def _named_values(self, value: Any) -> dict[str, Any]:
        found = {}
        for item in self._list(value, "EsValue"):
            name = self._required_text(item.name, "attribute's name")
            if name in found:
                raise GraphError(f"The attribute {name!r} is given twice.")
            found[name] = self.read(item)
        return found

    def _holders(self, value: Any) -> list[TensorHolder]:
        return [self._handle(value, item, Kind.HOLDER) for item in self._list(value, "void *")]

    def _operands(self, value: Any) -> list[Any]:
        operands: list[Any] = []
        for item in self._list(value, "EsValue"):
            operands += self._holders(item) if item.kind == Kind.HOLDERS else [self.read(item)]
        return operands

    def _dim(self, value: Any) -> object:
        holder: TensorHolder = self._handle(value, value.pointer, Kind.HOLDER)
        shape, axis = holder.shape, value.integer
        if shape is None:
            raise ShapeError(f"The rank of {holder.value_name!r} is not known.")
        if not -len(shape) <= axis < len(shape):
            raise ShapeError(f"{holder.value_name!r} has rank {len(shape)}, and no axis {axis}.")
        return shape[axis]

    def _bytes(self, value: Any) -> bytes:
        return bytes(self._list(value, "uint8_t"))


_Reader = Callable[[Arguments, Any], Any]


def _nullable(reader: _Reader) -> _Reader:
    """NULL, with a length of 0, stands for no value."""
    return lambda self, value: reader(self, value) if value.pointer or value.integer else None


_READERS: dict[int, _Reader] = {
    Kind.NONE: lambda self, value: None,
    Kind.BOOL: lambda self, value: bool(value.integer),
    Kind.INT: lambda self, value: value.integer,
    Kind.DATA_TYPE: lambda self, value: _member(DataType, value.integer),
    Kind.FORMAT: lambda self, value: _member(Format, value.integer),
    Kind.FLOAT: lambda self, value: value.real,
    Kind.STRING: lambda self, value: self._text(value.pointer),
    Kind.REQUIRED_STRING: lambda self, value: self._required_text(value.pointer, value),
    Kind.PATH: Arguments._path,
    Kind.INTS: _nullable(lambda self, value: self._list(value, "int64_t")),
    Kind.FLOATS: _nullable(lambda self, value: self._list(value, "float")),
    Kind.STRINGS: _nullable(Arguments._strings),
    Kind.LIST: _nullable(Arguments._nested),
    Kind.TENSOR: _nullable(
        lambda self, value: self._array(self._items("tensor", value.pointer, "EsTensor", 1))
    ),
    Kind.TYPE_PROTO: _nullable(lambda self, value: TypeProto.FromString(self._bytes(value))),
    Kind.SPARSE_TENSOR: _nullable(
        lambda self, value: SparseTensorProto.FromString(self._bytes(value))
    ),
    Kind.HOLDERS: Arguments._holders,
    Kind.DIM: Arguments._dim,
    Kind.SHAPE: lambda self, value: self._sizes(value.pointer, value.integer),
    Kind.SYMBOLIC_SHAPE: Arguments._symbolic_shape,
    Kind.NAMED_TENSORS: Arguments._named_tensors,
    Kind.NAMED_VALUES: Arguments._named_values,
    Kind.OPERANDS: Arguments._operands,
    **dict.fromkeys(_HANDLES, lambda self, value: self._handle(value, value.pointer, value.kind)),
}
