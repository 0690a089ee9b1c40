"""The small steps on terms that many of NumPy's functions share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from graphwright._dims import Dim, Formula, Size, equal, lower, minimum, product
from graphwright._eager.holder import hold
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.terms import LARGEST_FOLDED, Term, promoted
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.subgraphs import control
from graphwright._errors import OperandTypeError, ShapeError
from graphwright._ir import Value


def choice(name: str, given: Any, *covered: Any) -> None:
    """Refuses the other settings of an argument."""
    if isinstance(given, Term) or given not in covered:
        shown = "a holder" if isinstance(given, Term) else f"{given!r:.40}"
        raise NotCovered(f" with {name}={shown}: it covers {', '.join(map(repr, covered))}")


def axis_of(x: Term, axis: int) -> int:
    return normalize_axis_index(axis, x.ndim)


def axes_of(x: Term, axis: Any) -> tuple[int, ...]:
    if isinstance(axis, Term):
        raise NotCovered(" for an axis, which must be known while building")
    if axis is None or (not x.ndim and axis in (0, -1)):  # NumPy reduces a scalar along those too
        return tuple(range(x.ndim))
    return normalize_axis_tuple(axis, x.ndim)


def may_be_zero(size: Any) -> bool:
    return not isinstance(size, int | Dim) or lower(size) < 1


def require_equal(a: Size, b: Size, what: str) -> None:
    if equal(a, b) is False:
        raise ShapeError(f"{what} must be equal, but they are {a} and {b}.")


def as_size(like: Term, given: Any) -> Any:
    """An int or a dim where it can be, else a scalar term."""
    if isinstance(given, Term) and not isinstance(given.source, Value):
        given = given.source
    if is_integer(given) or isinstance(given, Dim):
        return given if isinstance(given, Dim) else int(given)
    if isinstance(given, Term | Formula | np.ndarray):
        term = like.of(given)
        if term.dtype.kind in "iu" and not term.ndim:
            return term.astype(np.int64) if term.array is None else int(term.array)
    shown = given.source if isinstance(given, Term) else given
    raise OperandTypeError(f"A size is an int, a dim or a scalar holder, not {shown!s:.80}.")


def as_sizes(like: Term, given: Any) -> list[Any]:
    if isinstance(given, Term | np.ndarray) and given.ndim == 1:
        if not isinstance(count := given.shape[0], int):
            raise NotCovered(f" with a shape of {count} sizes: the rank must be known")
        given = [given[place] for place in range(count)]
    return [as_size(like, size) for size in (given if isinstance(given, Sequence) else [given])]


def where(condition: Term, a: Any, b: Any) -> Term:
    a, b = promoted(condition.of(a), condition.of(b))
    if condition.array is not None and a.array is not None and b.array is not None:
        return condition.of(np.where(condition.array, a.array, b.array))
    return condition.op("Where", a, b)


def is_nan(x: Term) -> Term:
    return x.op("IsNaN") if x.array is None else x.of(np.isnan(x.array))


def is_inf(x: Term) -> Term:
    return abs(x) == np.inf


def _extreme(op_type: str, fold: np.ufunc, a: Term, b: Any) -> Term:
    a, other = promoted(a, a.of(b))
    if a.array is not None and other.array is not None:
        return a.of(fold(a.array, other.array))
    if a.emit.opset < 12 and not a.is_float:
        return where(a > other if op_type == "Max" else a < other, a, other)
    return a.op(op_type, other)


maximum = partial(_extreme, "Max", np.maximum)
lesser = partial(_extreme, "Min", np.minimum)


def nonzero_or_one(x: Term) -> Term:
    """For a divisor whose quotient is not used at 0. `find_nonfinite` would report that NaN."""
    return where(x == 0, 1, x)


def count_up(like: Term, count: Any) -> Term:
    """0, 1, and so on, as int64."""
    if isinstance(count, int) and count <= LARGEST_FOLDED:
        return like.of(np.arange(count, dtype=np.int64))
    return like.of(0).op("Range", count, 1)


def expand(x: Term, shape: Sequence[Any]) -> Term:
    """Broadcasts both ways, as Expand does."""
    for axis in range(-min(x.ndim, len(shape)), 0):
        if x.shape[axis] == 1 and _are_same([0], [shape[axis]]):
            x = cut(x, axis + x.ndim, 0, 0)  # onnxruntime drops an Expand in which nothing grows
    return x if _are_same(x.shape, shape) else x.op("Expand", shape)


def filled(x: Term, number: Any, dtype: Any) -> Term:
    """In the shape of `x`, whose rank need not be known."""
    return x.of(number).astype(dtype).op("Expand", x.op("Shape"))


def _are_same(own: Sequence[Size], shape: Sequence[Any]) -> bool:
    return not any(isinstance(size, Term) for size in shape) and tuple(own) == tuple(shape)


def reshape(x: Term, shape: Sequence[Any]) -> Term:
    if _are_same(x.shape, shape):
        return x
    if x.array is not None and all(isinstance(size, int) for size in shape):
        return x.of(x.array.reshape(shape))
    changed = [s for i, s in enumerate(shape) if not _are_same(x.shape[i : i + 1], [s])]
    if not any(may_be_zero(size) and not _are_same([-1], [size]) for size in changed):
        return x.op("Reshape", shape)
    if x.emit.opset >= 14:
        return x.op("Reshape", shape, allowzero=1)
    if x.size == 0 and any(_are_same([0], [size]) for size in shape):
        return expand(x.of(np.zeros((), x.dtype)), shape)
    # Until then 0 copies the input's size, so the input gets leading axes that are 0 there too.
    leading = [lesser(abs(s), 1) if isinstance(s, Term) else minimum(abs(s), 1) for s in shape]
    return x.op("Expand", [*leading, *[1] * x.ndim]).op("Reshape", shape)


def flat(x: Term) -> Term:
    return x if x.ndim == 1 else reshape(x, [-1])


def with_axes(x: Term, axes: Sequence[int]) -> Term:
    """New axes of size 1, at these places of the result."""
    if x.array is not None:
        return x.of(np.expand_dims(x.array, tuple(axes)))
    return x.op("Unsqueeze", sorted(axes)) if axes else x


def with_rank(x: Term, rank: int) -> Term:
    """With leading axes added if it has fewer."""
    return with_axes(x, range(rank - x.ndim))


def permuted(x: Term, perm: Sequence[int]) -> Term:
    if x.array is not None:
        return x.of(x.array.transpose(perm))
    return x if list(perm) == sorted(perm) else x.op("Transpose", perm=list(perm))


def moved(x: Term, source: int, destination: int) -> Term:
    perm = list(range(x.ndim))
    perm.insert(axis_of(x, destination), perm.pop(axis_of(x, source)))
    return permuted(x, perm)


def picked(x: Term, axis: int, key: Any) -> Term:
    return x[(*[slice(None)] * axis, key)]


def cut(x: Term, axis: int, start: Any = None, stop: Any = None) -> Term:
    return picked(x, axis, slice(start, stop))


def joined(parts: Sequence[Term], axis: int = 0) -> Term:
    return parts[0] if len(parts) == 1 else parts[0].op("Concat", *parts[1:], axis=axis)


def slab(x: Term, axis: int, count: Any, fill: Any) -> Term:
    """What can be joined to `x` along the axis: `count` places that hold `fill`."""
    return expand(x.of(fill).astype(x.dtype), [*x.shape[:axis], count, *x.shape[axis + 1 :]])


def along(x: Term, axis: int | None) -> tuple[Term, int]:
    """For functions to which no axis means the flattened array."""
    return (flat(x), 0) if axis is None else (x, axis_of(x, axis))


def lanes(x: Term, axes: Sequence[int]) -> Term:
    """With these axes merged into a last one."""
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    shape = [*(x.shape[axis] for axis in kept), product(x.shape[axis] for axis in axes)]
    return reshape(permuted(x, [*kept, *axes]), shape)


def by_squaring(times: Callable[[Term, Term], Term], x: Term, count: int) -> Term:
    """The product of `count` factors `x`, from 1 up."""
    result = x
    for bit in f"{count:b}"[1:]:
        result = times(times(result, result), x) if bit == "1" else times(result, result)
    return result


def scanned(step: Callable[[Term, Term], Term], x: Term, axis: int) -> Term:
    """The running results of `step` along the axis, by a Scan."""
    space, x = x.emit.space, moved(x, axis, 0)

    def body(state: Any, row: Any) -> Any:
        return hold(space, step(x.of(state._value), x.of(row._value)).value), state

    # Two more rows: onnxruntime fails on a Scan over nothing.
    padded = joined([x, slab(x, 0, 2, 1)])
    _, states = control.scan(body, hold(space, padded[0].value), hold(space, padded[1:].value))
    return moved(x.of(states._value)[:-1], 0, axis)


def repeated(
    is_open: Callable[..., Term], step: Callable[..., Sequence[Term]], *state: Term
) -> list[Term]:
    """Takes the state, whose terms have one shape, through `step` while any element is open."""
    like, space = state[0], state[0].emit.space

    def terms(holders: Any) -> list[Term]:
        return [like.of(holder._value) for holder in holders]

    def goes_on(holders: Any) -> Any:
        count = is_open(*terms(holders)).astype(np.int64).op("ReduceSum", keepdims=0)
        return hold(space, (count > 0).value)

    def body(holders: Any) -> Any:
        return tuple(hold(space, x.value) for x in step(*terms(holders)))

    return terms(control.while_loop(goes_on, body, tuple(hold(space, x.value) for x in state)))
