"""Operators that keep the elements and change the axes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from operator import eq, floordiv

from graphwright._dims import (
    Facts,
    Size,
    Symbol,
    equal,
    exact_quotient,
    is_invented,
    length,
    lower,
    minimum,
    product,
    substitute,
    symbols_of,
    upper,
)
from graphwright._dims.dim import from_factor
from graphwright._errors import ShapeError
from graphwright._inference.axes import Axis, dims, rank
from graphwright._inference.call import (
    Call,
    call_of,
    conflict,
    is_data,
    normalize_axes,
    normalize_axis,
)
from graphwright._inference.checks import Unsure
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Node, Shape, TensorType

_SMALL_SIZES = 17  # a size such as `h // 16` or `n - 3` is 0 for a small symbol
_MOST_SYMBOLS = 8  # of one size, that are tried at each of those


def _view_axes(node: Node) -> Iterator[Axis]:
    """Those that come through whole, with as many elements before them."""
    before, after = dims(node), node.output.dims
    for axis, size in enumerate(after):
        for own in range(len(before)):
            if equal(before[own], size) and equal(product(before[:own]), product(after[:axis])):
                yield Axis({0: own}, {0: axis})
                break


_view = partial(describe, traits=Trait.MOVES | Trait.VIEW, axes=_view_axes, flops=0)


@_view("Reshape", roles={"shape": Role.BOUND})
def reshape(data: TensorType, *, allowzero: int = 0, call: Call) -> Unsure | None:
    target = call.shape("shape")
    if target is None or allowzero not in (0, 1):  # runtimes differ on what another number means
        return None
    if target.count(-1) > 1 or any(upper(size) < -1 for size in target):
        raise ShapeError(f"needs sizes from 0 up and at most one -1, but shape is {list(target)}.")
    if allowzero and 0 in target and -1 in target:
        raise ShapeError(f"cannot have both 0 and -1 with allowzero, but shape is {list(target)}.")
    sizes = [
        None if size == -1 else _target_size(call, data, target, axis, allowzero)
        for axis, size in enumerate(target)
    ]
    count = data.size
    known = product(size for size in sizes if size is not None)
    if count is None or sizes.count(None) > 1 or (None in sizes and known == 0):
        return tuple(sizes)
    fits = equal(count % known, 0) if None in sizes else equal(count, known)
    if fits is False:
        shown = ["?" if is_data(size) else str(size) for size in target]
        message = f"needs to keep all {count} elements, which do not fit [{', '.join(shown)}]."
        raise conflict(message, count, known)
    if None not in sizes or (-1 not in target and lower(known) < 1):
        return tuple(sizes)  # where the rest may be empty, an open size is free
    rest = _rest(count, [(s, t) for s, t in zip(sizes, target, strict=True) if s is not None])
    return tuple(rest if size is None else size for size in sizes)


def spell_target(
    before: Shape, after: Shape, same: Callable[[Size, Size], object] = eq
) -> list[Size]:
    """A Reshape's target, with 0 for a size that is copied and -1 for one that is left over.

    If several are left over they stay sizes, to be computed, but for one that depends on data.
    """
    open_ = [axis for axis, size in enumerate(after) if not isinstance(size, int) or size == 0]
    copied = [axis for axis in open_ if axis < len(before) and same(before[axis], after[axis])]
    rest = [axis for axis in open_ if axis not in copied]
    left = [axis for axis in rest if len(rest) == 1 or is_invented(after[axis])][:1]
    left += [axis for axis in rest if after[axis] == 0 and axis not in left]  # 0 would copy
    return [0 if axis in copied else -1 if axis in left else s for axis, s in enumerate(after)]


def _rest(count: Size, others: list[tuple[Size, Size]]) -> Size:
    """The size that -1 stands for, given each other size and the element that asked for it."""
    sizes = [size for size, _ in others]
    # One size at a time is the shorter spelling where their product has many terms.
    spellings = [count // product(sizes), reduce(floordiv, sizes, count)]
    asked = [size if element == 0 or is_data(element) else element for size, element in others]
    if (plain := exact_quotient(count, product(asked))) is not None:
        # Where a 0 copies another size there are no elements, so the rest is 0.
        copying = [element for element, size in zip(asked, sizes, strict=True) if element != size]
        spellings.append(plain * minimum(*copying, 1))
    return min(spellings, key=length)


def _target_size(
    call: Call, data: TensorType, target: Shape, axis: int, allowzero: int
) -> Size | None:
    """One size of the result. Without `allowzero`, a 0 in the target copies the input's size."""
    size = target[axis]
    if not call.facts.is_non_negative(size):
        if -1 not in target:
            return None
        size = call.size(size)  # the one -1 is elsewhere
    if allowzero or call.facts.is_non_negative(size - 1):
        return size
    if data.shape is None:
        return None
    if axis >= len(data.shape):
        if size == 0:
            raise ShapeError(f"cannot copy axis {axis} of data, which has rank {data.rank}.")
        return size
    copied = data.shape[axis]
    if size == 0 or size == copied:
        return copied
    if _may_copy_another_size(call.facts, data.shape, target, axis):
        return size + copied * (1 - minimum(size, 1))
    # Here a copy fails at run time, unless two sizes are 0 for different reasons: see docs/dims.md.
    return size


def _may_copy_another_size(facts: Facts, shape: Shape, target: Shape, axis: int) -> bool:
    """Whether a run can succeed in which this 0 copies a size that is not 0."""
    size = target[axis]
    if len(symbols_of(size)) > _MOST_SYMBOLS:
        return True
    for symbol, small in itertools.product(symbols_of(size), range(_SMALL_SIZES)):
        if small > symbol.high or facts.is_non_negative(from_factor(symbol) - small - 1):
            continue
        try:
            if _at((size,), symbol, small) != (0,):
                continue
            given, wanted = _at(shape, symbol, small), _at(target, symbol, small)
        except ZeroDivisionError:
            continue  # no run gets this far with that size
        if given[axis] != 0 and 0 not in wanted[len(given) :]:
            result = [given[i] if s == 0 else s for i, s in enumerate(wanted)]
            if -1 in result or (0 in result) == (0 in given):
                return True
    return False


@lru_cache(1 << 10)
def _at(shape: Shape, symbol: Symbol, number: int) -> Shape:
    case = {from_factor(symbol): number}
    return tuple(substitute(size, case) if symbol in symbols_of(size) else size for size in shape)


@_view("Flatten")
def flatten(x: TensorType, *, axis: int) -> Unsure:
    if x.shape is None:
        return None, None
    if axis != x.rank:
        axis = normalize_axis(axis, x.rank)
    return product(x.shape[:axis]), product(x.shape[axis:])


@_view("Squeeze", roles={"axes": Role.AXES})
def squeeze(x: TensorType, *, call: Call) -> Unsure | None:
    axes = call.ints("axes", ())
    if axes is None:
        count = call.sizes("axes")
        if count and len(count) > x.rank:
            raise ShapeError(f"cannot drop {len(count)} axes of data, which has rank {x.rank}.")
        if not count or len(count) > sum(equal(size, 1) is not False for size in x.dims):
            return None  # onnxruntime lets an axis be named twice
        return (None,) * (x.rank - len(count))
    if not axes:
        ones = [equal(size, 1) for size in x.dims]
        if None in ones or (call.has("axes") and True in ones):  # runtimes differ on an empty list
            return None
        return tuple(size for size in x.dims if size != 1)
    dropped = {normalize_axis(axis, x.rank, "each axis") for axis in axes}
    for axis in dropped:
        if equal(size := x.dims[axis], 1) is False:
            raise conflict(f"needs size 1 on axis {axis}, but data has {size}.", size)
    return tuple(size for axis, size in enumerate(x.dims) if axis not in dropped)


@_view("Unsqueeze", roles={"axes": Role.AXES})
def unsqueeze(x: TensorType, *, call: Call) -> Unsure | None:
    axes = call.ints("axes")
    if axes is None:
        count = call.sizes("axes")
        return None if count is None else (None,) * (x.rank + len(count))
    rank = x.rank + len(axes)
    added, rest = set(normalize_axes(axes, rank)), iter(x.dims)
    return tuple(1 if axis in added else next(rest) for axis in range(rank))


def _transpose_axes(node: Node) -> list[Axis]:
    perm = node.attributes.get("perm") or range(rank(node))[::-1]
    return [Axis({0: source}, {0: axis}) for axis, source in enumerate(perm)]


@describe("Transpose", traits=Trait.MOVES, axes=_transpose_axes, flops=0)
def transpose(x: TensorType, *, perm: tuple[int, ...] | None) -> Unsure:
    if perm is None:
        return x.dims[::-1]
    rank = len(perm if x.shape is None else x.shape)
    if sorted(perm) != list(range(rank)):
        raise ShapeError(
            f"needs perm to hold each of the {rank} axes once, but it is {list(perm)}."
        )
    return (None,) * rank if x.shape is None else tuple(x.shape[axis] for axis in perm)


def _expand_axes(node: Node) -> Iterator[Axis]:
    call, count = call_of(node), len(node.output.dims)
    target = call.elements("shape") or [None] * (call.count("shape") or count)
    for axis in range(count - rank(node), count):
        entry = axis - count + len(target)
        sized_by = None if entry < 0 or target[entry] == 1 else ("shape", entry)
        yield Axis({0: axis - count + rank(node)}, {0: axis}, [0], sized_by)


@describe("Expand", traits=Trait.MOVES, roles={"shape": Role.SIZE}, axes=_expand_axes, flops=0)
def expand(x: TensorType, *, call: Call) -> Shape | None:
    target = call.shape("shape")
    return None if target is None else call.broadcast([x.dims, tuple(map(call.size, target))])
