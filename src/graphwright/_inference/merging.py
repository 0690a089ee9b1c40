"""The type of a value that may come from either of two places."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeAlias

from graphwright._dims import VARIES, Size
from graphwright._errors import DTypeError
from graphwright._ir import UNKNOWN, MapType, OptionalType, SequenceType, TensorType, Type

MergeSizes: TypeAlias = Callable[[Size, Size], Size]

MOST_ITEMS = 256  # of a sequence whose items are followed one by one


def same_or_varies(a: Size, b: Size) -> Size:
    return a if a == b else VARIES


def merge(a: Type, b: Type, what: str, sizes: MergeSizes = same_or_varies) -> Type:
    """A type that fits both. Kinds and element types must agree; `what` names the two."""
    if a is UNKNOWN or b is UNKNOWN:
        return shapeless(b if a is UNKNOWN else a)
    if isinstance(a, OptionalType) or isinstance(b, OptionalType):
        return OptionalType(merge(unwrapped(a), unwrapped(b), what, sizes))
    if isinstance(a, SequenceType) and isinstance(b, SequenceType):
        return _merge_sequences(a, b, what, sizes)
    if isinstance(a, MapType) and isinstance(b, MapType) and a.key is b.key:
        return MapType(a.key, merge(a.element, b.element, what))
    if (
        isinstance(a, TensorType)
        and isinstance(b, TensorType)
        and (a.dtype is b.dtype or not a.dtype or not b.dtype)
    ):
        if a.shape is None or b.shape is None or len(a.shape) != len(b.shape):
            return TensorType(a.dtype or b.dtype, None)
        return TensorType(a.dtype or b.dtype, tuple(map(sizes, a.shape, b.shape)))
    if a != b:
        raise DTypeError(f"needs {what} to have one element type, but they are {a} and {b}.")
    return a


def _merge_sequences(a: SequenceType, b: SequenceType, what: str, sizes: MergeSizes) -> Type:
    element = merge(a.element, b.element, what)
    if (a.length == 0) != (b.length == 0):  # an empty sequence says nothing of its items' shapes
        filled = b if a.length == 0 else a
        element = filled.element if filled.element.constraint else element
    length = None if a.length is None or b.length is None else sizes(a.length, b.length)
    items = None
    if a.items is not None and b.items is not None and len(a.items) == len(b.items):
        items = tuple(merge(x, y, what) for x, y in zip(a.items, b.items, strict=True))
    return SequenceType(element, None if length is VARIES else length, items)


def sequence_of(items: Iterable[Type], empty: Type = UNKNOWN) -> SequenceType:
    items = tuple(items)
    element = reduce(lambda a, b: merge(a, b, "all items"), items) if items else empty
    return SequenceType(element, len(items), items if len(items) <= MOST_ITEMS else None)


def unwrapped(type_: Type) -> Type:
    return type_.element if isinstance(type_, OptionalType) else type_


def with_open_items(declared: Type) -> Type:
    """Models name the dims of a sequence's items even where each item has its own size."""
    if isinstance(unwrapped(declared), SequenceType):
        return declared.map_sizes(lambda size: size if isinstance(size, int) else VARIES)
    return declared


def shapeless(type_: Type) -> Type:
    """The kind and element type alone."""
    match type_:
        case TensorType():
            return TensorType(type_.dtype, None)
        case SequenceType():
            return SequenceType(shapeless(type_.element))
        case OptionalType():
            return OptionalType(shapeless(type_.element))
    return type_
