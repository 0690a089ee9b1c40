"""Protobuf's wire format: cuts weights out of a model and splices them in, as a stream.

Protobuf's own parser and serialiser take the whole message at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from mmap import mmap
from typing import TypeAlias

from graphwright._ir import Tensor

Data: TypeAlias = bytes | mmap
Part: TypeAlias = bytes | Tensor  # a tensor stands for its `chunks`

# The fields that lead from a model to its tensors, by number.
_PATHS = {
    "model": {7: "graph", 25: "function"},
    "graph": {1: "node", 5: "tensor"},
    "function": {7: "node", 11: "attribute"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph"},
}
_DEEPEST = 100  # as in protobuf, which is left to refuse what lies deeper


class Malformed(Exception):
    """The bytes are no protobuf message."""


class Truncated(Malformed):
    """A field runs past the end."""


def sized_fields(data: Data, position: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """Of each field that has a length: its number, its start, and its content's start and end."""
    while position < end:
        start = position
        tag = data[position]
        position += 1
        if tag & 0x80:
            tag, position = _read_varint(data, start, end)
        kind = tag & 7
        if kind not in (0, 1, 2, 5) or tag < 8:
            raise Malformed
        if kind in (0, 2):
            number, position = _read_varint(data, position, end)
        after = position + (number if kind == 2 else 8 if kind == 1 else 4 if kind == 5 else 0)
        if after > end:
            raise Truncated
        if kind == 2:
            yield tag >> 3, start, position, after
        position = after


def _read_varint(data: Data, position: int, end: int) -> tuple[int, int]:
    number = shift = 0
    while position < end and shift < 70:
        if (byte := data[position]) < 0x80:
            return number | byte << shift, position + 1
        number, shift, position = number | (byte & 0x7F) << shift, shift + 7, position + 1
    raise Truncated if shift < 70 else Malformed


def varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def length_of(parts: list[Part]) -> int:
    return sum(len(part) if isinstance(part, bytes) else part.nbytes for part in parts)


def sized_field(number: int, content: list[Part]) -> list[Part]:
    return [varint(number << 3 | 2) + varint(length_of(content)), *content]


def rewrite_tensors(
    data: Data,
    is_wanted: Callable[[int, int], bool],
    rewrite: Callable[[int, int], list[Part]],
) -> list[Part]:
    """The model with some tensors rewritten. Both functions take a range of the data.

    `is_wanted` is asked about a tensor and about each message around it.
    """

    def message(kind: str, kept: int, end: int, depth: int) -> list[Part]:
        if kind == "tensor":
            return rewrite(kept, end)
        parts: list[Part] = []
        paths = _PATHS[kind] if depth < _DEEPEST else {}
        for number, start, content, after in sized_fields(data, kept, end):
            if number in paths and is_wanted(content, after):
                parts.append(data[kept:start])
                parts += sized_field(number, message(paths[number], content, after, depth + 1))
                kept = after
        return [*parts, data[kept:end]]

    return message("model", 0, len(data), 0)


def stream(parts: list[Part]) -> Iterator[bytes]:
    for part in parts:
        yield from [part] if isinstance(part, bytes) else part.chunks()
