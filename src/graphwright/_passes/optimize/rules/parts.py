"""Cutting tensors apart and joining them."""

from __future__ import annotations

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright import _ir
from graphwright._dims import Size
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._rewrite.queries import (
    is_local,
    operand,
    producer,
    rebuilt,
    same_value,
    shape_of,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import only_where, rewrite

_MOST_SIBLINGS = 64
_MOST_PARTS = 256  # of a Concat: going further would cost the square of the graph's size
_FAR = 2**63 - 1


def constant_cuts(node: Node) -> dict[int, tuple[int, int, int]] | None:
    """A Slice's start, end and step by axis, if all are known."""
    starts, ends, rank = node.ints("starts"), node.ints("ends"), node.output.rank
    if starts is None or ends is None or rank is None:
        return None
    axes = node.ints("axes", tuple(range(len(starts))))
    steps = node.ints("steps", (1,) * len(starts))
    if axes is None or steps is None:
        return None
    return {axis % rank: (a, b, c) for axis, a, b, c in zip(axes, starts, ends, steps, strict=True)}


def sliced(x: TensorHolder, cuts: dict[int, tuple[int, int, int]]) -> TensorHolder:
    if not cuts:
        return x
    starts, ends, steps = zip(*cuts.values(), strict=True)
    return op.Slice(x, starts, ends, list(cuts), steps if set(steps) != {1} else None)


def _span(node: Node) -> tuple[int, int, int] | None:
    """The axis, start and end of a Slice or Gather of one stretch of an axis of known size."""
    if node.op_type == "Gather":
        return _gathered_span(node)
    cuts, shape = constant_cuts(node), operand(node, 0).shape
    if cuts is None or len(cuts) != 1 or shape is None:
        return None
    ((axis, (start, end, step)),) = cuts.items()
    if step != 1 or not isinstance(size := shape[axis], int):
        return None
    start, end, _ = slice(start, end).indices(size)
    return (axis, start, end) if start < end else None


def _gathered_span(gather: Node) -> tuple[int, int, int] | None:
    if operand(gather, 1).rank != 1 or not (indices := gather.ints("indices")):
        return None
    shape = shape_of(operand(gather, 0))
    axis = gather.attribute("axis") % len(shape)
    if not isinstance(size := shape[axis], int) or not -size <= indices[0] < size:
        return None
    start = indices[0] % size
    is_run = all(index in (place, place - size) for place, index in enumerate(indices, start))
    return (axis, start, start + len(indices)) if is_run else None


@rewrite(p.Slice(p.Slice("x", ...).named("inner"), ...))
def merge_slices(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two Slices are one if they cut different axes, or both count forward from the front."""
    first, second = constant_cuts(inner), constant_cuts(root)
    if first is None or second is None:
        return None
    merged = first | second
    for axis in first.keys() & second.keys():
        (a, b, outer_step), (c, d, step) = first[axis], second[axis]
        if outer_step != 1 or step < 1 or min(a, b, c, d) < 0:
            return None
        merged[axis] = (min(a + c, _FAR), min(b, a + d), step)
    return sliced(x, merged)


def _has_siblings(node: _ir.Node) -> bool:
    return (x := node.inputs[0]) is not None and 2 <= len(x.uses) <= _MOST_SIBLINGS


@only_where(_has_siblings)
@rewrite(p.Slice("x", ...))
def slices_to_split(x: TensorHolder, root: Node) -> dict[TensorHolder, TensorHolder] | None:
    """Sibling Slices that share out an axis are one Split."""
    return _as_split(x, root)


@only_where(_has_siblings)
@rewrite(p.Gather("x", p.const("indices")))
def gathers_to_split(x: TensorHolder, root: Node) -> dict[TensorHolder, TensorHolder] | None:
    """Sibling Gathers of index lists that share out an axis are one Split."""
    return _as_split(x, root) if sizes(x) is None else None  # sizes have rules of their own


def _as_split(x: TensorHolder, root: Node) -> dict[TensorHolder, TensorHolder] | None:
    if (own := _span(root)) is None:
        return None
    axis, size = own[0], x.shape and x.shape[own[0]]
    alike = [node for node in x.consumers if node.op_type == root.op_type and is_local(node.output)]
    siblings = [node for node in alike if producer(node.output) and same_value(operand(node, 0), x)]
    spans = {s[1:]: node for node in siblings if (s := _span(node)) and s[0] == axis}
    # The Split takes the place of the earliest.
    if len(spans) < 2 or not same_value(next(iter(spans.values())).output, root.output):
        return None
    ordered = sorted(spans)
    if [start for start, _ in ordered] + [size] != [0] + [end for _, end in ordered]:
        return None
    parts = op.Split(x, [end - start for start, end in ordered], axis=axis)
    return {spans[span].output: part for span, part in zip(ordered, parts, strict=True)}


@rewrite(p.Slice(p.Concat().named("concat").shared(), ...))
def slice_of_concat(concat: Node, root: Node) -> TensorHolder | None:
    """A Slice that takes back one part of a Concat is that part."""
    span, rank = _span(root), root.output.rank
    if span is None or rank is None or concat.attribute("axis") % rank != span[0]:
        return None
    start: Size = 0
    for slot, part in enumerate(concat._node.inputs[:_MOST_PARTS]):
        if part is None or (shape := part.shape) is None:
            break
        if (start, start := start + shape[span[0]]) == span[1:]:
            return operand(concat, slot)
    return None


@rewrite(p.Concat())
def flatten_concat(root: Node) -> TensorHolder | None:
    """A Concat takes over the parts of one that only it reads, and drops empty parts."""
    rank = len(shape_of(root.output))
    axis, changed = root.attribute("axis") % rank, False
    parts: list[TensorHolder] = []
    for slot in range(len(root.inputs)):
        part = operand(root, slot)
        inner = producer(part, "Concat") if use_count(part) == 1 and is_local(part) else None
        is_short = inner is not None and len(inner._node.inputs) < _MOST_PARTS
        if inner and is_short and inner.attribute("axis") % rank == axis:
            parts += [x for x in inner.inputs if x is not None]
        elif part.shape is None or part.shape[axis] != 0:
            parts.append(part)
            continue
        changed = True
    if not changed or not parts:
        return None
    return parts[0] if len(parts) == 1 else rebuilt(root, parts)


@rewrite(p.Concat(p.Split("x", ...).named("split").shared(), ...))
def concat_of_split(x: TensorHolder, split: Node, root: Node) -> TensorHolder | None:
    """A Concat of all the parts of a Split, in order and on its axis, is the whole."""
    if x.rank is None or split.attribute("axis") % x.rank != root.attribute("axis") % x.rank:
        return None
    parts, pieces = root.inputs, split.outputs
    return x if len(parts) == len(pieces) and all(map(same_value, parts, pieces)) else None


@rewrite(p.Gather(p.Gather("x", p.const("first")).named("inner"), p.const("second")))
def merge_gathers(
    x: TensorHolder, first: Array, second: Array, inner: Node, root: Node
) -> TensorHolder | None:
    """Two Gathers of constant indices along one axis are one."""
    if first.ndim != 1 or not np.all((-first.size <= second) & (second < first.size)):
        return None
    axis, other = (node.attribute("axis") % len(shape_of(x)) for node in (inner, root))
    return op.Gather(x, first[second], axis=axis) if axis == other else None


def constant_padding(pad: Node) -> tuple[list[int], bytes] | None:
    """A constant Pad's amounts for every axis, none negative, and the bytes of its value."""
    pads, rank, dtype = pad.ints("pads"), pad.output.rank, pad.output.dtype
    if pads is None or rank is None or dtype is None or pad.attribute("mode") != "constant":
        return None
    axes = pad.ints("axes", tuple(range(rank)))
    given = [*pad.inputs, None, None][2]
    value = np.array(pad.attribute("value") or 0, dtype) if given is None else given.constant
    if axes is None or value is None or dtype.hasobject or min(pads, default=0) < 0:
        return None
    amounts = [0] * (2 * rank)
    for place, axis in enumerate(axes):
        amounts[axis % rank], amounts[rank + axis % rank] = pads[place], pads[len(axes) + place]
    return amounts, value.tobytes()


@rewrite(p.Pad(p.Pad("x", ...).named("inner"), ...), since=11)
def merge_pads(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two Pads with one constant value are one."""
    first, second = constant_padding(inner), constant_padding(root)
    if first is None or second is None or first[1] != second[1]:
        return None
    return op.Pad(x, np.add(first[0], second[0], dtype=np.int64), *root.inputs[2:3])


@rewrite(p.SequenceAt(p.SequenceConstruct().named("sequence").shared(), p.const("position")))
def item_of_sequence(sequence: Node, position: Array) -> TensorHolder | None:
    """A known item of a sequence that was just made is that value."""
    index, count = position.item(), len(sequence._node.inputs)
    return operand(sequence, index) if -count <= index < count else None


@rewrite(
    p.SequenceAt(
        p.SplitToSequence("x", p.const("split")).named("cut").shared(), p.const("position")
    )
)
def item_of_split(x: TensorHolder, split: Array, cut: Node, position: Array) -> TensorHolder | None:
    """A known item of a tensor that was split into a sequence is a Slice."""
    index = position.item()
    if index < 0 or (split.ndim and index >= split.size):
        return None
    if not split.ndim and not cut.attribute("keepdims"):
        return None  # runtimes differ on whether the axis stays
    length = int(split[index] if split.ndim else split)
    start = int(split[:index].sum()) if split.ndim else index * length
    return op.Slice(x, [start], [start + length], [cut.attribute("axis")])
