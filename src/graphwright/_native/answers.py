"""Writes Python's answers as C's tagged values, in memory that their owner keeps."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from graphwright._builder import GraphBuilder
from graphwright._eager import TensorHolder
from graphwright._errors import GraphError
from graphwright._ir import Array, as_data_type
from graphwright._native.handles import Owner
from graphwright._native.protocol import Kind


class Sizes(tuple[int, ...]):
    """Becomes an array of int64_t, where a list becomes an array of EsValue."""


class NamedArray(NamedTuple):
    name: str
    array: Array


def write(ffi: Any, owner: Owner | None, answer: object, into: Any) -> None:
    if answer is None:
        return
    if isinstance(answer, Owner):
        into.pointer = ffi.cast("void *", answer.handle)
        return
    assert owner is not None
    match answer:
        case TensorHolder():
            into.pointer = ffi.cast("void *", owner.adopt(answer))
        case GraphBuilder():
            if id(answer) not in owner.builders:
                owner.builders[id(answer)] = owner.adopt(answer)
            into.pointer = ffi.cast("void *", owner.builders[id(answer)])
        case int():
            into.kind, into.integer = Kind.BOOL if isinstance(answer, bool) else Kind.INT, answer
        case float():
            into.kind, into.real = Kind.FLOAT, answer
        case str():
            into.kind, into.pointer = Kind.STRING, _text(ffi, owner, answer)
        case bytes():
            owner.memory[bytes] = into.pointer = ffi.from_buffer(answer)
            into.kind, into.integer = Kind.BYTES, len(answer)
        case Sizes():
            into.kind, into.integer = Kind.INTS, len(answer)
            into.pointer = _sizes(ffi, owner, answer)
        case NamedArray():
            into.kind, into.pointer = Kind.TENSOR, _tensor(ffi, owner, *answer)
        case list():
            key = list, repr(answer)  # by repr, so that 1, 1.0 and True differ
            items = owner.memory.setdefault(key, ffi.new("EsValue[]", len(answer) + 1))
            for position, item in enumerate(answer):
                write(ffi, owner, item, items + position)
            into.kind, into.pointer, into.integer = Kind.LIST, items, len(answer)
        case _:
            raise TypeError(f"C has no form for {answer!r:.80}.")


def _text(ffi: Any, owner: Owner, text: str | bytes) -> Any:
    raw = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    if b"\0" in raw:
        raise GraphError(f"C cannot be given {text!r:.80}, which has a NUL character.")
    return owner.memory.setdefault(raw, ffi.new("char[]", raw))


def _sizes(ffi: Any, owner: Owner, sizes: tuple[int, ...]) -> Any:
    return owner.memory.setdefault(sizes, ffi.new("int64_t[]", [*sizes, 0]))


def _tensor(ffi: Any, owner: Owner, name: str, array: Array) -> Any:
    key = NamedArray, name
    if key not in owner.memory:
        if array.dtype.kind in "OSU":
            data = ffi.new("char *[]", [_text(ffi, owner, text) for text in array.ravel()])
        else:
            data = ffi.from_buffer(np.ravel(array).view(np.uint8))
        shape, dtype = _sizes(ffi, owner, array.shape), as_data_type(array.dtype)
        tensor = ffi.new("EsTensor *", [_text(ffi, owner, name), dtype, shape, array.ndim, data])
        owner.memory[key] = tensor, data
    return owner.memory[key][0]
