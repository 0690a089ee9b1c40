"""Batch-axis transfer functions: where a tensor has the batch, and how a node hands it on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from graphwright._dims import VARIES, Size, exact_quotient, product, total
from graphwright._inference.axes import (
    Axis,
    axes_of,
    dims,
    in_place,
    others,
    regroups,
    stated_axes,
)
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Role
from graphwright._inference.operators import use_of
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._ir import Graph, Node, Shape, Value

RECURRENT = ("RNN", "GRU", "LSTM")


class Place(NamedTuple):
    """That axis counts `outer` times through the batch, and within a row through the rest."""

    axis: int
    outer: Size = 1


class Need(NamedTuple):
    """An operand must have the batch there, on an axis of this size in the frozen model."""

    place: Place
    size: Size
    broadcasts: bool = False  # or else have size 1 there


@dataclass(frozen=True)
class Way:
    """One way for the batch through a node."""

    needs: Mapping[int, Need]
    gives: Mapping[int, Place]
    regroups: bool = False  # the node is in effect a Reshape
    coordinate: int | None = None  # of its indices, that addresses the batch's axis of its data
    sized_by: tuple[str, int] | None = None  # the operand and entry that have the old size
    results: Mapping[tuple[Graph, int], Need] = field(default_factory=dict)  # by body and slot


def known_dims(value: Value | None) -> Shape:
    """Empty where the rank is not known."""
    return value.dims if value and value.item_shape else ()


def through_axes(node: Node) -> list[Axis]:
    """A view is followed by its sizes. For rows, a shared scale has been refused before."""
    return [] if regroups(node) else axes_of(node, shared_scale=True)


def quotient(a: Size, b: Size) -> Size | None:
    return None if b == 0 or VARIES in (a, b) else exact_quotient(a, b)


def outermost(shape: Shape, old: int) -> list[Place]:
    """The axes that a batch could be spread over, those of just its size first."""
    axes = [axis for axis, size in enumerate(shape) if quotient(size, old) is not None]
    return [Place(axis) for axis in sorted(axes, key=lambda axis: shape[axis] != old)]


def regrouped(before: Shape, place: Place, after: Shape, old: int) -> list[Place]:
    """Where it is after a Reshape. Between two axes, a batch of 1 may go to either or to any 1."""
    ahead = product(before[: place.axis]) * place.outer
    within = quotient(before[place.axis], place.outer * old)
    behind = None if within is None else within * product(before[place.axis + 1 :])
    found = []
    for axis, size in enumerate(after):
        outer = quotient(ahead, product(after[:axis]))
        if outer is None and behind is not None:  # some sizes in front have been given other names
            inner = quotient(behind, product(after[axis + 1 :]))
            outer = None if inner is None else quotient(size, inner * old)
        if outer is not None and quotient(size, outer * old) is not None:
            found.append(Place(axis, outer))
    alone = [each for each in found if after[each.axis] == old]
    if alone and before[place.axis] == old:
        found = alone
    is_as_before = before[: place.axis] == after[: place.axis]
    return sorted(
        found, key=lambda p: (p not in alone, not (is_as_before and p.axis == place.axis))
    )


class Ways:
    """`at` has the places at which each operand with a batch can be had, by slot."""

    def __init__(self, node: Node, at: Mapping[int, Sequence[Place]], old: int) -> None:
        self._node, self._at, self._old = node, at, old

    def __iter__(self) -> Iterator[Way]:
        """The likeliest first. Raises `UnknownRank`."""
        node, is_data_alone = self._node, set(self._at) == {0}
        op_type = "" if node.domain else node.op_type
        for through in self._axes():
            yield from self._along(through)
        if regroups(node) and is_data_alone:
            yield from self._regrouping()
        elif op_type in ("Slice", "Split", "Tile") and is_data_alone:
            yield from self._cutting()
        elif op_type == "Concat":
            yield from self._joining()
        elif op_type in ("Gather", "GatherND", "ScatterND"):
            yield from self._indexing()
        elif node.op_type == "ArrayFeatureExtractor" and 0 not in self._at:
            for place in self._at[1]:  # it flattens its indices
                outer = product(dims(node, 1)[: place.axis]) * place.outer
                yield Way({1: self._need(1, place)}, {0: Place(len(node.output.dims) - 1, outer)})

    def _axes(self) -> Iterable[Axis]:
        node = self._node
        if node.op_type == "ZipMap":  # a map for each row
            return in_place(node, range(len(dims(node)) - 1))
        # A pool's indices count through the whole tensor, which only a MaxUnpool does not mind.
        if node.op_type == "MaxUnpool":
            return [Axis({0: 0, 1: 0}, {0: 0}, sized_by=("output_shape", 0))]
        if node.op_type == "MaxPool" and _are_only_unpooled(node.outputs[1:]):
            return in_place(node, [0])
        return through_axes(node)

    def _need(self, slot: int, place: Place, broadcasts: bool = False) -> Need:
        return Need(place, dims(self._node, slot)[place.axis], broadcasts)

    def _along(self, through: Axis) -> Iterator[Way]:
        if not through.outputs or not self._at.keys() <= through.inputs.keys():
            return
        node, (first, axis) = self._node, next(iter(through.outputs.items()))
        own = {slot: dims(node, slot)[at] for slot, at in through.inputs.items()}
        size = next((s for s in own.values() if s != 1), 1)
        if through.broadcast:
            size = cast("Value", node.outputs[first]).dims[axis]
        if any(s != size and (s != 1 or slot not in through.broadcast) for slot, s in own.items()):
            return
        on_axis = [p for slot in self._at for p in self._at[slot] if p.axis == through.inputs[slot]]
        for outer in dict.fromkeys(place.outer for place in on_axis):
            needs = {
                slot: Need(Place(at, outer), size, slot in through.broadcast)
                for slot, at in through.inputs.items()
            }
            gives = {slot: Place(at, outer) for slot, at in through.outputs.items()}
            yield Way(needs, gives, sized_by=through.sized_by)

    def _regrouping(self) -> Iterator[Way]:
        node = self._node
        before, after = dims(node), node.output.dims
        for place in self._at[0]:
            found = regrouped(before, place, after, self._old)
            if before[place.axis] == self._old and (own := self._as_written(place)) is not None:
                found = [own]
            for target in found:
                yield Way({0: self._need(0, place)}, {0: target}, regroups=True)

    def _as_written(self, place: Place) -> Place | None:
        """Where an operator that names axes, and no sizes, puts it."""
        node, call = self._node, call_of(self._node)
        before, count = dims(node), len(node.output.dims)
        if node.op_type == "Unsqueeze":
            added = stated_axes(node, "axes", count)
            return Place(others(count, added)[place.axis])
        if node.op_type == "Squeeze" and (dropped := set(stated_axes(node, "axes", len(before)))):
            earlier = sum(axis < place.axis for axis in dropped)
            return None if place.axis in dropped else Place(place.axis - earlier)
        if node.op_type == "Flatten" and (rows := before[: call.attribute("axis")]):
            is_later = place.axis >= len(rows)
            return Place(int(is_later), product(before[len(rows) * is_later : place.axis]))
        return None

    def _cutting(self) -> Iterator[Way]:
        """On the batch's own axis, whole batches may be taken or repeated."""
        node = self._node
        before = dims(node)
        for place in self._at[0]:
            unit = quotient(before[place.axis], place.outer)
            if unit is None or any(
                through.inputs[0] == place.axis for through in through_axes(node)
            ):
                continue
            counts = [v and quotient(v.dims[place.axis], unit) for v in node.outputs]
            if node.op_type == "Slice":
                taken = slice_on(node, place.axis)
                if taken is None or taken.step != 1 or quotient(taken.start, unit) is None:
                    continue
                if place.outer == 1 and call_of(node).ints("starts") == (-1,):
                    continue  # the last row
            if all(isinstance(count, int) and count > 0 for count in counts):
                gives = {slot: Place(place.axis, count or 1) for slot, count in enumerate(counts)}
                yield Way({0: self._need(0, place)}, gives)

    def _joining(self) -> Iterator[Way]:
        """Batches one after another, as where two inputs go through the same layers."""
        node, first = self._node, next(iter(self._at))
        (axis,) = stated_axes(node, "axis", len(node.output.dims), [1])
        sizes = [dims(node, slot)[axis] for slot in range(len(node.inputs))]
        for place in self._at[first]:
            if place.axis == axis and (unit := quotient(sizes[first], place.outer)) is not None:
                counts = [count for size in sizes if (count := quotient(size, unit)) is not None]
                # A constant that is put beside the batch is a row of its own: it has no batch.
                if len(counts) == len(self._at) == len(sizes):
                    needs = {s: self._need(s, Place(axis, n)) for s, n in enumerate(counts)}
                    yield Way(needs, {0: Place(axis, total(counts))})

    def _indexing(self) -> Iterator[Way]:
        """Each row's indices address that row of the data."""
        node, old, call = self._node, self._old, call_of(self._node)
        data, indices = dims(node), dims(node, 1)
        depth: Size = 1
        if node.op_type == "Gather":
            (first,) = stated_axes(node, "axis", len(data))
            if data[first] == product(indices) == 1 and 1 not in self._at:
                yield from (w for w in self._regrouping() if w.needs[0].place.axis == first)
                return
        else:
            first, depth, indices = call.attribute("batch_dims") or 0, indices[-1], indices[:-1]
        if not isinstance(depth, int) or (first and node.op_type == "GatherND"):
            return
        scatters = node.op_type == "ScatterND"
        spots = self._at.get(1) or self._at.get(2) or outermost(indices, old)
        for place in self._at.get(0) or (outermost(data, old) if scatters else ()):
            for spot in spots:
                if (
                    place.outer == 1
                    and 0 <= place.axis - first < depth
                    and spot.axis < len(indices)
                ):
                    needs = {0: self._need(0, place), 1: self._need(1, spot, old == 1)}
                    needs |= {2: self._need(2, spot)} if scatters else {}
                    result = place if scatters else Place(first + spot.axis, spot.outer)
                    yield Way(needs, {0: result}, coordinate=place.axis - first)


def _are_only_unpooled(indices: Iterable[Value | None]) -> bool:
    return not any(
        v and (v.is_output or {u.op_type for u in v.users} - {"MaxUnpool"}) for v in indices
    )


def slice_on(node: Node, axis: int) -> range | None:
    """The positions that a Slice takes on one of its axes, if they are known."""
    call, length, entry = call_of(node), dims(node)[axis], sliced_axes(node).index(axis)
    operands = [call.elements(name, (1,) * (entry + 1)) for name in ("starts", "ends", "steps")]
    bounds = [each[entry] for each in operands if each and isinstance(each[entry], int)]
    if not isinstance(length, int) or len(bounds) < 3 or bounds[2] == 0:
        return None
    start, end, step = cast("list[int]", bounds)
    return range(length)[start:end:step]


def reads_only_types(node: Node, slot: int) -> bool:
    return use_of(node, slot).role is Role.TYPE
