"""What lowerings ask of their operands, and how they handle sizes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

import graphwright.op as op
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node
from graphwright._eager.subgraphs.traces import as_value
from graphwright._errors import Refusal

# A size: a number, or a vector of one int64. A dim would do, but may be read off a later value.
Extent: TypeAlias = int | TensorHolder
END = 2**63 - 1  # of a Slice


def inputs_of(node: Node, count: int) -> list[Any]:
    """The first inputs, with None for those that are left out."""
    return [*node.inputs, *[None] * count][:count]


def gives(node: Node, slot: int) -> bool:
    return slot < len(node.outputs) and node.outputs[slot] is not None


def dtype_of(x: TensorHolder) -> np.dtype[Any]:
    if x.dtype is None:
        raise Refusal("the element type of an operand is not known")
    return x.dtype


def rank_of(x: TensorHolder) -> int:
    if x.rank is None:
        raise Refusal("the rank of an operand is not known")
    return x.rank


def is_float(x: TensorHolder) -> bool:
    return dtype_of(x).name.startswith(("float", "bfloat"))


def constant(beside: TensorHolder, given: Any, dtype: Any = None) -> TensorHolder:
    """Of the other value's element type, unless one is given. It may round to 0 or infinity."""
    with np.errstate(over="ignore"):
        array = np.asarray(given).astype(dtype_of(beside) if dtype is None else dtype)
    return hold(beside._space, as_value(beside._space, array))


def cast(x: TensorHolder, dtype: Any) -> TensorHolder:
    unclamped: Any = {"saturate": 0} if np.dtype(dtype).name == "float8_e5m2" else {}  # it has inf
    return x if x.dtype is not None and x.dtype == dtype else op.Cast(x, to=dtype, **unclamped)


def _fixed(x: TensorHolder, axis: int) -> int | None:
    if x.shape is None:
        return None
    if not -len(x.shape) <= axis < len(x.shape):
        raise Refusal(f"an operand of rank {x.rank} has no axis {axis}")
    return size if isinstance(size := x.shape[axis], int) else None


def size_of(x: TensorHolder, axis: int) -> Extent:
    if (size := _fixed(x, axis)) is not None:
        return size
    return op.Gather(op.Shape(x), [axis if x.rank is None else axis % x.rank])


def sizes_of(x: TensorHolder) -> list[Extent]:
    return [size_of(x, axis) for axis in range(rank_of(x))]


def entry(sizes: TensorHolder, index: int) -> Extent:
    """Of a vector of sizes."""
    known = sizes._value.content
    return size if isinstance(size := known and known[index], int) else op.Gather(sizes, [index])


def fixed_size(x: TensorHolder, axis: int, what: str) -> int:
    if (size := _fixed(x, axis)) is None:
        raise Refusal(f"{what} is not fixed")
    return size


def product(sizes: Sequence[Extent]) -> Extent:
    fixed = int(np.prod([size for size in sizes if isinstance(size, int)]))
    computed: list[Extent] = [size for size in sizes if not isinstance(size, int)]
    return reduce(lambda a, b: a * b, computed + [fixed] * (fixed != 1 or not computed))


def vector(beside: TensorHolder, sizes: Sequence[Extent]) -> TensorHolder:
    """The sizes end to end."""
    parts: list[Any] = []
    for is_fixed, run in groupby(sizes, lambda size: isinstance(size, int)):
        items = list(run)
        parts += [constant(beside, items, np.int64)] if is_fixed else items
    if len(parts) > 1:
        return op.Concat(*parts, axis=0)
    return parts[0] if parts else constant(beside, [], np.int64)


def reshaped(x: TensorHolder, sizes: Sequence[Extent]) -> TensorHolder:
    """Where a size of 0 means 0."""
    return op.Reshape(x, vector(x, sizes), allowzero=1)


def sliced(x: TensorHolder, axis: int, start: Extent, end: Extent, step: int = 1) -> TensorHolder:
    steps = None if step == 1 else [step]
    return op.Slice(x, vector(x, [start]), vector(x, [end]), [axis], steps)


def counting(beside: TensorHolder, count: Extent) -> TensorHolder:
    """0, 1, ... as int64."""
    return op.Range(0, scalar(beside, count), 1)


def moved(x: TensorHolder, source: int, destination: int) -> TensorHolder:
    """With one axis in another place."""
    order = list(range(rank := rank_of(x)))
    order.insert(destination % rank, order.pop(source))
    return x if order == sorted(order) else op.Transpose(x, perm=order)


def along(x: TensorHolder, axis: int, rank: int) -> TensorHolder:
    """A vector, so that it broadcasts along that axis of a tensor of that rank."""
    added = list(range(1, rank - axis % rank))
    return op.Unsqueeze(x, added) if added else x


def places_along(x: TensorHolder, axis: int, rank: int) -> TensorHolder:
    """Each element's index on that axis, ready to be broadcast."""
    return along(counting(x, size_of(x, axis)), axis, rank)


def scalar(beside: TensorHolder, size: Extent) -> TensorHolder:
    return constant(beside, size, np.int64) if isinstance(size, int) else op.Squeeze(size, [0])


def quotient(a: Extent, b: Extent) -> Extent:
    """Of sizes, rounded down."""
    return a // b if isinstance(a, int) and isinstance(b, int) else op.Div(a, b)


def numbers(node: Node, name: str) -> tuple[int, ...]:
    """An operand that must be known before the run. It is empty if it is left out."""
    if (known := node.ints(name, ())) is None:
        raise Refusal(f"its input {name} is computed at run time")
    return known
