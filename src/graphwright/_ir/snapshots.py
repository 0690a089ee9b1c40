"""Defensive copies of a user's arrays, which later writes do not reach."""

from __future__ import annotations

import weakref
from functools import partial
from typing import Any

import numpy as np

from graphwright._ir.tensors import Array

_SMALL = 1 << 16  # bytes
# By the id of the array that was copied. Neither it nor its copy is kept alive.
_copies: dict[int, tuple[weakref.ref[Array], weakref.ref[Array]]] = {}


def snapshot(given: Any, shares: bool = True) -> Array:
    """The array itself if nothing can write to it, and otherwise a copy.

    An array that has not changed since it was last copied gets the same copy, which is read-only.
    Without `shares` that holds only for a large one, which spares the small ones the bookkeeping.
    """
    if not isinstance(given, np.ndarray):
        return np.asarray(given)
    if not shares and given.nbytes < _SMALL and given.flags.writeable:
        return np.asarray(given).copy()
    is_fixed = _is_fixed(given)
    if is_fixed and type(given) is np.ndarray:
        return given
    key, array = id(given), np.asarray(given)  # for a memmap, say, another object each time
    if (known := _copies.get(key)) is not None and known[0]() is given:
        copy = known[1]()
        if copy is not None and _is_current(copy, array, is_fixed):
            return copy
    copy = array if is_fixed else _copied(array)
    _copies[key] = weakref.ref(given, partial(_copies.pop, key)), weakref.ref(copy)
    return copy


def _is_fixed(owner: Any) -> bool:
    """A read-only view changes with its base, so all that it is a view of must be read-only too."""
    if isinstance(owner, np.ndarray):
        return not owner.flags.writeable and (owner.base is None or _is_fixed(owner.base))
    if isinstance(inner := getattr(owner, "base", None), np.ndarray):  # as `as_strided` has it
        return _is_fixed(inner)
    try:
        return memoryview(owner.obj if isinstance(owner, memoryview) else owner).readonly
    except TypeError:
        return True  # such as another library's tensor, which has lent it read-only


def _unrepeated(array: Array) -> Array:
    """Without the repeats of a broadcast, which take no memory."""
    if 0 not in array.strides:
        return array
    return array[(*(slice(None) if stride else slice(1) for stride in array.strides), ...)]


def _copied(array: Array) -> Array:
    copy = _unrepeated(array).copy()
    copy.setflags(write=False)
    return copy if copy.shape == array.shape else np.broadcast_to(copy, array.shape)


def _is_current(a: Array, b: Array, is_fixed: bool) -> bool:
    """By bits: `==` would tell NaN from itself, and not 0.0 from -0.0."""
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if np.may_share_memory(a, b):
        return is_fixed
    a, b = _unrepeated(a), _unrepeated(b)
    if not a.dtype.hasobject and a.itemsize:
        bits = f"{'u' if a.itemsize in (1, 2, 4, 8) else 'V'}{a.itemsize}"
        a, b = a.view(bits), b.view(bits)
    return bool(np.array_equal(a, b))
