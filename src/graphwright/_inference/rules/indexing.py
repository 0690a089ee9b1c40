"""Operators that pick elements out of tensors, or join tensors."""

from __future__ import annotations

from collections.abc import Iterator

from graphwright._dims import Size, at_least, lower, maximum, minimum, one_only_with, total, upper
from graphwright._errors import ShapeError
from graphwright._inference.axes import Axis, along, in_place, others, rank, stated_axes
from graphwright._inference.call import Call, call_of, conflict, is_data, normalize_axis
from graphwright._inference.checks import ceil_divide, chosen_axes, with_sizes
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Node, Shape, TensorType

FAR = 2**62  # beyond any size, and far from overflow
INT32_MAX = 2**31 - 1  # as an end, onnxruntime reads it as "all the way", also going backwards


@describe("Concat", traits=Trait.MOVES, axes=along(), flops=0)
def concat(*parts: TensorType, axis: int = 1, call: Call) -> Shape | None:
    known = [(slot, part.shape) for slot, part in enumerate(parts) if part.shape is not None]
    if not known:
        return None
    (first, shape), *others = known
    sizes = list(shape)
    axis = normalize_axis(axis, len(sizes))
    for slot, shape in others:
        if len(shape) != len(sizes):
            call.unify(len(sizes), len(shape), "ranks", (call.name(first), call.name(slot)))
        for i, size in enumerate(shape):
            if i != axis and size is not sizes[i] and size != sizes[i]:
                names = call.name(first), call.name(slot)
                sizes[i] = call.unify(sizes[i], size, f"sizes on axis {i}", names)
    sizes[axis] = total([shape[axis] for _, shape in known])
    if len(known) < len(parts):
        sizes[axis] += call.fresh()
    return tuple(map(call.facts.resolve, sizes))


def index_axes(node: Node, axis: int) -> list[Axis]:
    """A part of what a lookup on that axis finds is what a part of its indices finds."""
    return [Axis({1: own}, {0: axis + own}, without={}) for own in range(rank(node, 1))]


def _gather_axes(node: Node) -> Iterator[Axis]:
    (axis,), added = stated_axes(node, "axis", rank(node)), rank(node, 1) - 1
    for own in others(rank(node), [axis]):
        yield Axis({0: own}, {0: own if own < axis else own + added})
    yield from index_axes(node, axis)


@describe(
    "Gather",
    traits=Trait.MOVES,
    roles={"indices": Role.INDEX.of("data", "axis")},
    axes=_gather_axes,
    flops=0,
)
def gather(data: TensorType, indices: TensorType, *, axis: int, call: Call) -> Shape:
    axis = normalize_axis(axis, data.rank)
    size = data.dims[axis]
    if call.inputs[1] is not None and call.inputs[1].content is not None:
        for index in call.sizes(1) or ():
            if at_least(index, size) or at_least(-size - 1, index):
                message = (
                    f"needs indices within the size {size} of axis {axis}, but one is {index}."
                )
                raise conflict(message, size, index)
    call.read_contents = True
    return (*data.dims[:axis], *indices.dims, *data.dims[axis + 1 :])


def sliced_axes(node: Node) -> list[int]:
    """Those of a Slice, in the order of its bounds. Raises `UnknownRank`."""
    return stated_axes(node, "axes", rank(node), range(call_of(node).count("starts") or rank(node)))


@describe(
    "Slice",
    traits=Trait.MOVES,
    roles={"starts ends steps": Role.BOUND, "axes": Role.AXES},
    axes=lambda node: in_place(node, others(rank(node), sliced_axes(node))),
    flops=0,
)
def slice_(data: TensorType, *, call: Call) -> tuple[Size | None, ...]:
    counts = {name: call.count(name) for name in ("starts", "ends", "axes", "steps")}
    if len({*counts.values()} - {None}) > 1:
        found = ", ".join(f"{name} has {n}" for name, n in counts.items() if n is not None)
        raise ShapeError(f"needs starts, ends, axes and steps of one length, but {found}.")
    starts, ends = call.sizes("starts"), call.sizes("ends")
    axes = chosen_axes(call, data.rank, None if starts is None else range(len(starts)))
    if axes is None:
        return (None,) * data.rank
    steps = call.sizes("steps") if call.has("steps") else (1,) * len(axes)
    if starts is None or ends is None or steps is None:
        return with_sizes(data.dims, axes, None)
    sizes = list(data.dims)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if step == 0:
            raise ShapeError("needs steps that are not 0.")
        length = slice_length(call, sizes[axis], start, end, step)
        sizes[axis] = call.fresh(0, upper(sizes[axis])) if length is None else length
    return tuple(sizes)


def slice_length(call: Call, size: Size, start: Size, end: Size, step: Size) -> Size | None:
    first, last = _position(call, start, size), _position(call, end, size)
    if first is None or last is None or not isinstance(step, int):
        return None
    if step > 0:
        last = size if end == INT32_MAX else last
        begin = call.clamp(first)
        stop = last if call.facts.is_non_negative(size - last) else minimum(last, size)
        span = stop - begin
        if begin != first:  # spelt without the clamp inside, which is plainer
            span = minimum(stop, stop - first)
    elif isinstance(end, int) and end >= INT32_MAX:
        return None  # onnxruntime and the specification disagree
    else:
        span = minimum(maximum(first, 0), size - 1) - maximum(last, -1)
    return call.clamp(ceil_divide(call.clamp(span), abs(step)))


def _position(call: Call, index: Size, size: Size) -> Size | None:
    """An index counted from the front, not yet clamped; None if it is data."""
    if isinstance(index, int) and abs(index) >= FAR:
        return size if index > 0 else -1
    if call.facts.is_non_negative(index):
        return index
    if upper(index) < 0:
        return index + size
    if upper(index) == 0:  # -n counts from the end, but for n = 0
        return index + size * minimum(-index, 1)
    if is_data(index):
        return None
    if lower(index) == -1 and one_only_with(index + 2, size + 1):
        return index  # negative only where the axis is empty, as in `x[n - 1:]`
    return index + size * minimum(maximum(-index, 0), 1)
