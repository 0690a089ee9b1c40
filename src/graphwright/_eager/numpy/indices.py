"""`x[key]` with NumPy's results: slices first, then new axes, single indices and index arrays."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

import numpy as np

from graphwright._dims import Dim, Size, at_least, equal
from graphwright._dims.formulas import kind_of
from graphwright._eager.numpy.slices import apply_slices
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.literals import is_array, is_integer, read_literal
from graphwright._eager.ops.operands import constant_value
from graphwright._eager.ops.sizes import is_computed, leaves, tensor_of
from graphwright._errors import OperandTypeError, ShapeError
from graphwright._ir import Array, Shape, Value
from graphwright._ir.dtypes import BOOL, INT64, INTEGERS


class BadIndexError(ShapeError, IndexError):
    """An index that cannot fit the shape. It is an `IndexError` too, as in NumPy."""


class IndexTypeError(OperandTypeError, IndexError):
    """Something that is not an index."""


def index(emit: Emitter, x: Value, key: list[Any]) -> Value:
    items = [_read_item(emit, item) for item in key]
    shape = x.shape
    skipped = _skipped_axes(x, items)
    slices: dict[int, slice] = {}
    new_axes: list[int] = []
    picks: dict[int, Value] = {}  # by axis, counted once the new axes are in
    masks: dict[int, Value] = {}
    axis = added = 0
    for place, item in enumerate(items):
        if item is ...:
            rest = items[place + 1 :]
            # Counted from the back, the rest needs no rank, and stays right if the rank changes.
            if skipped is None or (emit.opset >= 11 and all(map(_is_basic, items))):
                axis, added = -sum(map(_width, rest)), -sum(other is None for other in rest)
            else:
                axis += skipped
        elif isinstance(item, slice):
            slices[axis] = item
        elif item is None or not _width(item):
            new_axes.append(axis + added)
            if item is not None:  # a mask without axes keeps or drops a new one
                masks[axis + added] = emit("Unsqueeze", item, [0])
            added += 1
        elif item.dtype is BOOL:
            _check_mask(x, axis, item)
            masks[axis + added] = item
        else:
            picks[axis + added] = _within(emit, x, axis, item, shape[axis] if shape else None)
        axis += _width(item)

    x = apply_slices(emit, x, slices)
    if new_axes:
        x = emit("Unsqueeze", x, new_axes)
    for first, mask in masks.items():
        picks.update(enumerate(_positions(emit, mask), first))
    places = [place for place, item in enumerate(items) if isinstance(item, Value)]
    return _pick(emit, x, picks, in_place=not places or places[-1] - places[0] < len(places))


def _read_item(emit: Emitter, item: Any) -> Any:
    """None, ..., a slice, or a value of bools or of int64."""
    if item is None or item is ... or isinstance(item, slice):
        return item
    if is_computed(item):
        like = next((leaf for leaf in leaves(item) if isinstance(leaf, Value)), None)
        is_mask = all(_is_truth(leaf) for leaf in leaves(item))
        item = tensor_of(emit, item, like.dtype if like else BOOL if is_mask else INT64)
    if not isinstance(item, Value):
        return constant_value(emit.space, _read_array(item))
    if item.dtype is BOOL and item.shape is not None:
        return item
    if item.dtype not in INTEGERS:
        raise IndexTypeError(
            f"An index holds integers, or bools in a known rank, but {item.name!r} is {item.type}."
        )
    return emit.cast(item, INT64)


def _is_truth(leaf: Any) -> bool:
    return kind_of(leaf) in (bool, np.bool_)


def _read_array(item: Any) -> Array:
    if is_array(item) or is_integer(item) or isinstance(item, bool | list | tuple | range):
        array = np.asarray(item) if is_array(item) else read_literal(item)
        if array.dtype.kind == "b":
            return array
        is_empty_list = not array.size and not is_array(item)
        if is_empty_list or (array.dtype.kind in "iu" and array.max(initial=0) < 2**63):
            return array.astype(np.int64, copy=False)
    raise IndexTypeError(
        "An index is an int64, a dim, a slice, None, ..., or an array of integers or bools, not "
        f"{item!r:.80}."
    )


def _is_basic(item: Any) -> bool:
    return not isinstance(item, Value) or (item.dtype is not BOOL and item.shape == ())


def _width(item: Any) -> int:
    """How many of the indexed tensor's axes the item takes."""
    if isinstance(item, Value) and item.dtype is BOOL:
        return len(item.shape or ())
    return int(item is not None and item is not ...)


def _skipped_axes(x: Value, items: list[Any]) -> int | None:
    """How many axes `...` stands for; None if the rank is not known."""
    if sum(item is ... for item in items) > 1:
        raise BadIndexError("An index can have only one ellipsis (...).")
    values = [item for item in items if isinstance(item, Value)]
    if x.shape is None and (len(values) < 2 or all(map(_is_basic, values))):
        return None
    shape, taken = known_shape(x), sum(map(_width, items))
    if taken > len(shape):
        raise BadIndexError(f"Too many indices: {x.name!r} is {x.type}, and got {taken}.")
    return len(shape) - taken


def _check_mask(x: Value, axis: int, mask: Value) -> None:
    sizes = zip((x.shape or ())[axis:], mask.shape or (), strict=False)
    if any(equal(size, masked) is False for size, masked in sizes):
        raise BadIndexError(f"The mask {mask.type} does not fit {x}, from axis {axis} on.")


def _within(emit: Emitter, x: Value, axis: int, indices: Value, size: Size | None) -> Value:
    if size is None:
        return indices
    known: list[Any] = list(indices.content or ())
    array = None if indices.tensor is None else indices.tensor.numpy()
    if array is not None and array.size:
        known = [int(array.min()), int(array.max())]
    for position in known:
        if at_least(position, size) or at_least(-size - 1, position):
            raise BadIndexError(f"The index {position} is out of range for axis {axis} of {x}.")
    if emit.opset >= 11 or array is None or not (array < 0).any():
        return indices
    # Before opset 11, Gather does not count from the back.
    if isinstance(size, Dim):
        shift = emit("Mul", np.asarray(array < 0, np.int64), tensor_of(emit, size))
        return emit("Add", indices, shift)
    return constant_value(emit.space, np.asarray(array % size))


def _positions(emit: Emitter, mask: Value) -> list[Value]:
    """An index array for each of the mask's axes."""
    if mask.tensor is not None:
        rows = np.nonzero(mask.tensor.numpy())
        return [constant_value(emit.space, row.astype(np.int64)) for row in rows]
    found = emit("NonZero", mask)
    return [emit("Gather", found, row) for row in range(_width(mask))]


def _pick(emit: Emitter, x: Value, picks: dict[int, Value], in_place: bool) -> Value:
    """The arrays' axes stay in place, or go first if a slice, None or ... stands between them."""
    single = [axis for axis, indices in picks.items() if indices.shape == ()]
    for axis in sorted(single, key=abs, reverse=True):  # so that the axes to come keep their number
        x = emit("Gather", x, picks[axis], axis=axis or None)
    arrays = {
        axis - sum(gone < axis for gone in single): picks[axis]
        for axis in sorted(picks)
        if axis not in single
    }
    if not arrays:
        return x
    first, indices = next(iter(arrays.items()))
    if len(arrays) == 1 and in_place:
        return emit("Gather", x, indices, axis=first or None)
    others = [axis for axis in range(len(known_shape(x))) if axis not in arrays]
    x = _transposed(emit, x, [*arrays, *others])
    if len(arrays) == 1:
        return emit("Gather", x, indices)
    x = emit("GatherND", x, _coordinates(emit, list(arrays.values())))
    if not in_place or not first:
        return x
    axes = list(range(len(known_shape(x))))
    count = len(axes) - len(others)
    return _transposed(emit, x, axes[count : count + first] + axes[:count] + axes[count + first :])


def _coordinates(emit: Emitter, arrays: list[Value]) -> Value:
    """The arrays, broadcast together and stacked along a last axis."""
    shapes = [array.shape for array in arrays]
    constants = [array.tensor.numpy() for array in arrays if array.tensor is not None]
    try:
        if len(constants) == len(arrays):
            return constant_value(emit.space, np.stack(np.broadcast_arrays(*constants), -1))
        if len(set(shapes)) > 1 or None in shapes:
            common = emit("Shape", reduce(partial(emit, "Add"), arrays))
            arrays = [emit("Expand", array, common) for array in arrays]
    except ValueError:
        listed = " and ".join(str(array.type) for array in arrays)
        raise BadIndexError(f"The index arrays {listed} do not broadcast together.") from None
    return emit("Concat", *(emit("Unsqueeze", array, [-1]) for array in arrays), axis=-1)


def _transposed(emit: Emitter, x: Value, perm: list[int]) -> Value:
    return x if perm == sorted(perm) else emit("Transpose", x, perm=perm)


def known_shape(x: Value) -> Shape:
    if x.shape is None:
        raise ShapeError(
            f"This would need the rank of {x.name!r}, which is not known.",
            hint="set_shape declares it, with -1 for each size that is not known.",
        )
    return x.shape
