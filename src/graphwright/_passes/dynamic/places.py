"""Where the batch is in a tensor, and the ways in which one node can hand it on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from graphwright._dims import VARIES, Size, exact_quotient, product, total
from graphwright._inference.call import call_of
from graphwright._ir import Node, Shape, Value
from graphwright._passes.dynamic.lanes import Lane, axes_of, dims, has_lanes, known_dims, lanes_of

REGROUPERS = ("Reshape", "Flatten", "Squeeze", "Unsqueeze")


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
    results: Mapping[tuple[int, int], Need] = field(default_factory=dict)  # by body and slot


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
        for lane in lanes_of(node) if op_type else self._guessed_lanes():
            yield from self._along(lane)
        if op_type in REGROUPERS and is_data_alone:
            yield from self._regrouping()
        elif op_type in ("Slice", "Split", "Tile") and is_data_alone:
            yield from self._cutting()
        elif op_type == "Concat":
            yield from self._joining()
        elif op_type in ("Gather", "GatherND", "ScatterND"):
            yield from self._indexing()

    def _need(self, slot: int, place: Place, broadcasts: bool = False) -> Need:
        return Need(place, dims(self._node.inputs[slot])[place.axis], broadcasts)

    def _along(self, lane: Lane) -> Iterator[Way]:
        if not lane.outputs or not self._at.keys() <= lane.inputs.keys():
            return
        node, (first, axis) = self._node, next(iter(lane.outputs.items()))
        own = {slot: dims(node.inputs[slot])[at] for slot, at in lane.inputs.items()}
        size = next((s for s in own.values() if s != 1), 1)
        if lane.broadcast:
            size = dims(node.outputs[first])[axis]
        if any(s != size and (s != 1 or slot not in lane.broadcast) for slot, s in own.items()):
            return
        on_lane = [p for slot in self._at for p in self._at[slot] if p.axis == lane.inputs[slot]]
        for outer in dict.fromkeys(place.outer for place in on_lane):
            needs = {
                slot: Need(Place(at, outer), size, slot in lane.broadcast)
                for slot, at in lane.inputs.items()
            }
            yield Way(needs, {slot: Place(at, outer) for slot, at in lane.outputs.items()})

    def _guessed_lanes(self) -> Iterator[Lane]:
        """For another domain's operator: an axis whose size comes out again. A run has to tell."""
        node, slots = self._node, list(self._at)
        shape = dims(node.inputs[slots[0]])
        for axis, size in enumerate(shape[: max(len(shape) - 1, 1)]):
            inputs = {slot: axis for slot in slots if axis < len(dims(node.inputs[slot]))}
            outputs = {}
            for slot, value in enumerate(node.outputs):
                sizes = known_dims(value)
                if value and (not sizes or sizes[axis : axis + 1] == (size,)):
                    outputs[slot] = axis
                elif size in sizes:
                    outputs[slot] = sizes.index(size)
            yield Lane(inputs, outputs)

    def _regrouping(self) -> Iterator[Way]:
        node = self._node
        before, after = dims(node.inputs[0]), dims(node.output)
        for place in self._at[0]:
            found = regrouped(before, place, after, self._old)
            if before[place.axis] == self._old and (own := self._as_written(place)) is not None:
                found = [own]
            for target in found:
                yield Way({0: self._need(0, place)}, {0: target}, regroups=True)

    def _as_written(self, place: Place) -> Place | None:
        """Where an operator that names axes, and no sizes, puts it."""
        node, call = self._node, call_of(self._node)
        before, rank = dims(node.inputs[0]), len(dims(node.output))
        if node.op_type == "Unsqueeze":
            added = axes_of(call, "axes", rank)
            return Place([axis for axis in range(rank) if axis not in added][place.axis])
        if node.op_type == "Squeeze" and (dropped := set(axes_of(call, "axes", len(before)))):
            earlier = sum(axis < place.axis for axis in dropped)
            return None if place.axis in dropped else Place(place.axis - earlier)
        if node.op_type == "Flatten" and (rows := before[: call.attribute("axis")]):
            is_later = place.axis >= len(rows)
            return Place(int(is_later), product(before[len(rows) * is_later : place.axis]))
        return None

    def _cutting(self) -> Iterator[Way]:
        """On the batch's own axis, whole batches may be taken or repeated."""
        node = self._node
        before = dims(node.inputs[0])
        for place in self._at[0]:
            unit = quotient(before[place.axis], place.outer)
            if unit is None or any(lane.inputs[0] == place.axis for lane in lanes_of(node)):
                continue
            counts = [quotient(dims(value)[place.axis], unit) for value in node.outputs]
            if node.op_type == "Slice":
                taken = slice_on(node, place.axis)
                if taken is None or taken.step != 1 or quotient(taken.start, unit) is None:
                    continue
            if all(isinstance(count, int) and count > 0 for count in counts):
                gives = {slot: Place(place.axis, count or 1) for slot, count in enumerate(counts)}
                yield Way({0: self._need(0, place)}, gives)

    def _joining(self) -> Iterator[Way]:
        """Batches one after another, as where two inputs go through the same layers."""
        node, first = self._node, next(iter(self._at))
        (axis,) = axes_of(call_of(node), "axis", len(dims(node.output)), [1])
        sizes = [dims(value)[axis] for value in node.inputs]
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
        data, indices = dims(node.inputs[0]), dims(node.inputs[1])
        depth: Size = 1
        if node.op_type == "Gather":
            (first,) = axes_of(call, "axis", len(data))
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


def slice_on(node: Node, axis: int) -> range | None:
    """The positions that a Slice takes on one of its axes, if they are known."""
    call, length, entry = call_of(node), dims(node.inputs[0])[axis], slice_entry(node, axis)
    operands = [call.elements(name, (1,) * (entry + 1)) for name in ("starts", "ends", "steps")]
    bounds = [each[entry] for each in operands if each and isinstance(each[entry], int)]
    if not isinstance(length, int) or len(bounds) < 3 or bounds[2] == 0:
        return None
    start, end, step = cast("list[int]", bounds)
    return range(length)[start:end:step]


def slice_entry(node: Node, axis: int) -> int:
    call, rank = call_of(node), len(dims(node.inputs[0]))
    return axes_of(call, "axes", rank, range(call.count("starts") or rank)).index(axis)


def is_understood(node: Node) -> bool:
    """Whether there being no way means that the node mixes rows."""
    return has_lanes(node) or (not node.domain and node.op_type in REGROUPERS)


def reads_only_types(node: Node, slot: int) -> bool:
    if node.domain:
        return False
    return node.op_type in ("Shape", "Size", "SequenceLength", "OptionalHasElement") or (
        (node.op_type, slot) == ("CastLike", 1)
    )


def has_rows(value: Value) -> bool:
    """False for what a node works out over the whole batch, only to round by it."""
    node = value.producer
    return not (node and node.op_type == "DynamicQuantizeLinear" and value is not node.outputs[0])
