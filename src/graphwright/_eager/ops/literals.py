"""Python numbers, lists and arrays as tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._errors import DTypeError, OperandTypeError
from graphwright._ir import Array, ArrayTensor, DataType
from graphwright._ir.dtypes import BOOL, FLOAT, FLOATS, INT64, INTEGERS, STRING
from graphwright._ir.snapshots import snapshot

_NATURAL = {"b": BOOL, "i": INT64, "u": INT64, "f": FLOAT, "c": DataType.DT_COMPLEX64}
_OBJECT_KINDS = (str | bytes, int | float)  # the numbers are those too large for NumPy's types


def is_array(given: object) -> bool:
    """Whether it has an element type of its own, which is never changed silently."""
    return isinstance(given, (np.ndarray, np.generic))


def is_integer(given: object) -> bool:
    return isinstance(given, (int, np.integer)) and not isinstance(given, bool)


def read_literal(given: Any) -> Array:
    """A scalar or nested list, at full precision."""
    try:
        array = np.asarray(given)
    except ValueError:
        raise DTypeError(f"A nested list must be rectangular, but this is {given!r:.80}.") from None
    if array.dtype.kind in "OSU":
        array = np.asarray(given, object)
        if not any(all(isinstance(item, kind) for item in array.ravel()) for kind in _OBJECT_KINDS):
            raise TypeError(f"{given!r:.80} is not a tensor, a number or a list of numbers.")
    elif array.ndim and array.dtype.kind == "f" and (abs(array) >= 2.0**53).any():
        array = np.asarray(given, object)  # float64 may have rounded an int
    return array


def natural_dtype(literal: Array) -> DataType:
    """The element type that a literal has when nothing asks for another."""
    if literal.dtype.kind in "OSUT":
        if not literal.size or isinstance(literal.ravel()[0], str | bytes):
            return STRING
        return INT64 if all(map(is_integer, literal.ravel())) else FLOAT
    return _NATURAL.get(literal.dtype.kind, FLOAT)


def hold_exactly(
    literal: Array, dtype: DataType, may_vanish: bool = False, what: str = ""
) -> Array:
    """Converts a literal. Floats may be rounded, but not to infinity, and by default not to 0.

    `what` is the subject of the error's sentence.
    """
    natural = natural_dtype(literal)
    fits = (natural is STRING) == (dtype is STRING) or not literal.size
    fits &= literal.dtype.kind != "c" or dtype.numpy.kind == "c"
    try:
        with np.errstate(all="ignore"):
            is_rounded = literal.dtype.kind == "O" and dtype in FLOATS
            source = literal.astype(np.float64) if is_rounded and fits else literal
            held = source.astype(dtype.numpy) if fits else literal
            if not fits or dtype is STRING:
                pass
            elif dtype in INTEGERS or dtype is BOOL:
                fits = held.tolist() == literal.tolist()
            else:
                fits = _is_rounding(source, held, may_vanish)
    except (OverflowError, ValueError):
        fits = False
    if not fits:
        error = OperandTypeError if natural is STRING else DTypeError
        raise error(f"{what} cannot hold {literal.tolist()!r:.80} as {dtype.label}.".lstrip())
    return held


def as_constant(given: Any, dtype: DataType | None = None) -> ArrayTensor:
    """An array keeps its element type and is copied; a literal takes the type that is asked for."""
    if is_array(given):
        return ArrayTensor(snapshot(given))
    literal = read_literal(given)
    return ArrayTensor(hold_exactly(literal, dtype or natural_dtype(literal), what="A constant"))


def _is_rounding(source: Array, held: Array, may_vanish: bool) -> bool:
    wide = np.complex128 if held.dtype.kind == "c" else np.float64
    before, after = np.abs(source.astype(wide)), np.abs(held.astype(wide))
    # Some small float types have no infinity, and saturate instead.
    changed = (before > 2 * after) | ((before == 0) != (after == 0))
    if may_vanish:
        changed &= after != 0
    return not (changed | (np.isfinite(before) != np.isfinite(after))).any()
