"""Repairs a graph for any number of rows, once it is known where each value has them.

Each row is to get what the frozen model would give it. So a value without the batch stays as it is,
and is repeated for a node that needs it in every row.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import cast

from graphwright._dims import Dim, Size, is_invented, product
from graphwright._errors import Refusal
from graphwright._inference.axes import dims, stated_axes
from graphwright._inference.call import call_of
from graphwright._inference.checks import replace_at
from graphwright._inference.declared import declare, restate
from graphwright._inference.randomness import Determinism, determinism_of
from graphwright._inference.rules.indexing import sliced_axes
from graphwright._ir import (
    Array,
    Graph,
    Node,
    SequenceType,
    Shape,
    TensorType,
    Type,
    Value,
    sorted_nodes,
)
from graphwright._ir.reachability import reachable
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.dynamic.batch_axis import (
    Need,
    Place,
    Way,
    known_dims,
    quotient,
    regrouped,
    slice_on,
)
from graphwright._passes.dynamic.flow import Flow
from graphwright._passes.dynamic.report import Findings
from graphwright._passes.dynamic.tensors import END, Mender
from graphwright._runtime.examples import Examples


class RowRepairs:
    """Make it while the graph is frozen, and `run` it in an edit."""

    def __init__(self, flow: Flow, rows: Dim, findings: Findings) -> None:
        self._flow, self._old, self._rows, self._findings = flow, flow.old, rows, findings
        self._frozen = {value: known_dims(value) for value in flow.places}
        self._brought: dict[tuple[Graph, Value, Need], Value] = {}
        self._measures = set(flow.measures)
        self._taken = {
            node: slice_on(node, ways[0].needs[0].place.axis)
            for node, ways in flow.ways.items()
            if (node.domain, node.op_type) == ("", "Slice")
            and ways[0].needs[0].place.axis in sliced_axes(node)
        }

    def run(self, graph: Graph) -> None:
        mender = Mender(graph)
        for value in graph.inputs:
            self._retype(value)
        for node in list(sorted_nodes(graph)):
            with self._findings.watching(node):
                if node in self._measures:
                    self._keep_measure(mender, node)
                for way in self._flow.ways.get(node, ()):
                    self._repair(mender, node, way)
            for body in node.bodies:
                self.run(body)
            with self._findings.watching(node):
                self._bring_results(node)
            for output in filter(None, node.outputs):
                self._retype(output)

    def are_needless(self, shapes: Mapping[Value, Shape]) -> bool:
        """Given the shapes that the graph has when its inputs' axes are only named."""
        ranges = {
            v
            for v in shapes
            if v.producer and v.producer.op_type == "Range" and self._rows in shapes[v]
        }
        for node, way in ((node, way) for node, ways in self._flow.ways.items() for way in ways):
            if way.coordinate is not None and ranges.isdisjoint(_sources(node.inputs[1])):
                return False
            for slot, need in way.needs.items():
                size = shapes[cast("Value", node.inputs[slot])][need.place.axis :][:1]
                if size != (self._grown(need.size),) and not (need.broadcasts and size == (1,)):
                    return False
        starts = [taken.start for taken in self._taken.values() if taken]
        fit = (
            shapes[value] == self._shape(value) for value, shape in self._frozen.items() if shape
        )
        return not self._flow.moves and not any(starts) and all(fit)

    def move_outputs(self, graph: Graph) -> None:
        """Each keeps its name, and is made by a Reshape."""
        for output, place in self._flow.moves.items():
            node, mender = output.producer, Mender(graph)
            assert node is not None
            with self._findings.watching(node):
                merged = graph.define(Value(graph.model.unique_name("merged"), output.type))
                node.set_output(node.outputs.index(output), merged)
                rewirer = Rewirer(())
                rewirer.redirect(output, merged)
                made = self._shifted(mender, merged, output, place)
                self._flow.places[output] = place
                rewirer.take_over(output, made)
                declare(output, made.type)
                self._findings.repairs.setdefault(node, "its result gets an axis for the rows")

    def _grown(self, size: Size) -> Size:
        if (each := quotient(size, self._old)) is None:
            raise Refusal(f"has the size {size} where the rows should be")
        return each * self._rows

    def _shape(self, value: Value | None) -> Shape:
        assert value is not None
        shape, axis = self._frozen[value], self._flow.places[value].axis
        return replace_at(shape, axis, self._grown(shape[axis]))

    def _retype(self, value: Value) -> None:
        if value not in self._flow.places:
            return
        axis, frozen = self._flow.places[value].axis, self._frozen[value]
        each = quotient(frozen[axis], self._old) if axis < len(frozen) else None

        def changed(type_: Type) -> Type:
            if isinstance(type_, SequenceType):
                return SequenceType(changed(type_.element), type_.length)
            if not isinstance(type_, TensorType) or type_.shape is None:
                return type_
            if each is None or type_.rank != len(frozen):
                return TensorType(type_.dtype, None)
            return TensorType(type_.dtype, replace_at(type_.shape, axis, each * self._rows))

        value.set_type(changed(value.type), None)
        restate(value, changed)

    def _keep_measure(self, mender: Mender, node: Node) -> None:
        """It gives the frozen shape: what is computed from that is repaired where it is used."""
        (source,) = filter(None, node.inputs)
        shape, axis = self._frozen[source], self._flow.places[source].axis
        span = slice(node.attributes.get("start"), node.attributes.get("end"))
        axes = range(len(shape))[span]
        if node.op_type == "Size":
            kept = mender.tensor(product(shape))
        elif axis not in axes:
            return
        elif all(isinstance(size, int) for size in shape[span]):
            kept = mender.tensor(shape[span])
        else:
            live = mender.emit("Shape", source)
            parts = {a: mender.emit("Gather", live, [a]) for a in axes}
            if is_invented(shape[axis]):
                each = mender.emit("Div", parts[axis], mender.tensor(self._rows))
                parts[axis] = mender.emit("Mul", each, self._old)
            else:
                parts[axis] = mender.tensor([shape[axis]])
            kept = mender.emit("Concat", *parts.values(), axis=0)
        node.set_inputs([kept])
        node.set_attributes({}, "Identity")

    def _repair(self, mender: Mender, node: Node, way: Way) -> None:
        for slot, need in way.needs.items():
            operand = node.inputs[slot]
            assert operand is not None
            node.set_input(slot, self._bring(mender, operand, need))
        if way.coordinate is not None:
            if self._old == 1:
                node.set_input(1, self._with_offsets(mender, node, way))
            elif mender.counters.isdisjoint(_sources(node.inputs[1])):
                raise Refusal("has indices that may address any row")
        elif not node.inputs:  # it draws a fixed shape
            like = mender.emit("ConstantOfShape", mender.tensor(self._shape(node.output)))
            settings = {key: given for key, given in node.attributes.items() if key != "shape"}
            node.set_inputs([like])
            node.set_attributes(settings, f"{node.op_type}Like")
        elif node in self._taken:
            self._move_bounds(mender, node, way.gives[0].axis)
        elif way.regroups or way.sized_by or (node.domain, node.op_type) == ("", "Split"):
            shapes = [self._shape(value) for value in node.outputs]
            if not mender.gives(node, shapes):
                self._restate(mender, node, way, shapes)

    def _restate(self, mender: Mender, node: Node, way: Way, shapes: list[Shape]) -> None:
        """Mends the operand in which an exporter wrote the sizes that it saw."""
        call, axis = call_of(node), way.gives[0].axis
        if way.regroups:
            mender.retarget(node, shapes[0])
        elif way.sized_by and call.count(way.sized_by[0]):
            name, entry = way.sized_by
            mender.set_entries(
                node, name, {entry: 1 if way.needs[0].broadcasts else shapes[0][axis]}
            )
        elif call.has("split") and stated_axes(node, "axis", len(shapes[0])) == [axis]:
            mender.set_entries(node, "split", {i: s[axis] for i, s in enumerate(shapes)})

    def _move_bounds(self, mender: Mender, node: Node, axis: int) -> None:
        taken, entry, call = self._taken[node], sliced_axes(node).index(axis), call_of(node)
        assert taken is not None
        is_last = self._grown(taken.stop) == dims(node)[axis]
        starts, ends = call.elements("starts") or (), call.elements("ends") or ()
        if starts[entry] != 0:
            mender.set_entries(node, "starts", {entry: self._grown(taken.start)})
        if not is_last or ends[entry] < 2**31 - 1:
            mender.set_entries(node, "ends", {entry: END if is_last else self._grown(taken.stop)})

    def _bring_results(self, node: Node) -> None:
        for way in self._flow.ways.get(node, ()):
            for (body, slot), need in way.results.items():
                outputs, mender = list(body.outputs), Mender(body)
                if (brought := self._bring(mender, outputs[slot], need)) is not outputs[slot]:
                    outputs[slot] = mender.emit("Identity", brought)
                    body.set_outputs(outputs)
                    self._findings.repairs[node] = "a result of its body is repeated for each row"

    def _bring(self, mender: Mender, value: Value, need: Need) -> Value:
        key = mender.emit.space.graph, value, need
        if value in self._flow.lost:
            return value
        if key not in self._brought:
            is_shared = value not in self._flow.places
            self._brought[key] = (self._shared if is_shared else self._moved)(mender, value, need)
        return self._brought[key]

    def _moved(self, mender: Mender, value: Value, need: Need) -> Value:
        shape, axis = self._frozen[value], need.place.axis
        if self._flow.places[value] == need.place and shape[axis] == need.size:
            return value
        moved = self._shifted(
            mender, value, value, need.place if shape[axis] == need.size else Place(axis)
        )
        return moved if shape[axis] == need.size else self._filled(mender, moved, need)

    def _shifted(self, mender: Mender, value: Value, original: Value, place: Place) -> Value:
        """With the rows at another place. They may have to pass other positions on the way."""
        shape, now = self._frozen[original], self._flow.places[original]
        if self._old == 1 and place not in regrouped(shape, now, shape, 1):
            ahead, wanted = (product(shape[: p.axis]) * p.outer for p in (now, place))
            for size, sizes in (ahead, (ahead, self._rows)), (wanted, (self._rows, wanted)):
                if size != 1:
                    value = mender.reshape(value, (*sizes, product(shape) // size))
                    value = mender.emit("Transpose", value, perm=(1, 0, 2))
        return mender.reshape(value, replace_at(shape, place.axis, self._grown(shape[place.axis])))

    def _parts(self, need: Need) -> tuple[Size, Size]:
        """What the axis counts through in front of the rows, and behind them."""
        if (inner := quotient(need.size, need.place.outer * self._old)) is None:
            raise Refusal(f"has the size {need.size} where the rows should be")
        return need.place.outer, inner

    def _filled(self, mender: Mender, value: Value, need: Need) -> Value:
        """From one position for each row, to all that the axis has."""
        (outer, inner), axis, shape = self._parts(need), need.place.axis, value.dims
        if inner != 1:
            value = mender.reshape(value, replace_at(shape, axis, self._rows, 1))
            value = mender.repeat(value, {axis + 1: inner})
            value = mender.reshape(value, replace_at(shape, axis, self._rows * inner))
        return mender.repeat(value, {axis: outer})

    def _shared(self, mender: Mender, value: Value, need: Need) -> Value:
        shape, axis, rows = value.dims, need.place.axis, self._rows
        if shape[axis] == 1 and need.broadcasts:
            return value
        outer, inner = self._parts(need)
        if self._old == 1 and outer == 1:
            return mender.repeat(value, {axis: rows})
        if self._old == 1:
            apart = mender.reshape(value, replace_at(shape, axis, outer, 1, inner))
            apart = mender.repeat(apart, {axis + 1: rows})
        else:
            try:
                return mender.stretched(value, axis, self._grown(need.size), need.broadcasts)
            except Refusal:
                if (array := _elements(value)) is None:
                    raise
            assert isinstance(outer, int)
            array = array.reshape(
                *array.shape[:axis], outer, self._old, -1, *array.shape[axis + 1 :]
            )
            apart = mender.continued(array, axis + 1, rows, value)
            apart = mender.repeat(apart, {axis + 1: rows if apart.dims[axis + 1] == 1 else 1})
        return mender.reshape(apart, replace_at(shape, axis, self._grown(need.size)))

    def _with_offsets(self, mender: Mender, node: Node, way: Way) -> Value:
        """Indices into one row become indices into the batch."""
        emit, indices = mender.emit, node.inputs[1]
        assert indices is not None and way.coordinate is not None
        need, length, rank = way.needs[1], way.needs[0].size, len(indices.dims)
        lengths: Shape = (length,)
        if node.op_type != "Gather" and isinstance(depth := indices.dims[-1], int):
            lengths = replace_at(dims(node), way.coordinate, length)[:depth]
        if not emit.is_non_negative(indices):
            indices = emit("Mod", indices, mender.tensor(lengths, indices))
        rows = mender.count_up(self._rows, need.place.axis, rank, indices)
        offsets = self._filled(mender, rows, need)
        steps = [length if entry == way.coordinate else 0 for entry in range(len(lengths))]
        return emit("Add", indices, emit("Mul", offsets, mender.tensor(steps, indices)))


def _sources(value: Value | None) -> Iterable[Value]:
    return reachable([value], lambda v: v.producer.reads() if v.producer and not v.tensor else ())


def _elements(value: Value) -> Array | None:
    """None if they depend on an input."""
    assert value.graph is not None
    makers = [each.producer for each in _sources(value) if each.tensor is None]
    if any(
        node is None or determinism_of(node) is not Determinism.DETERMINISTIC for node in makers
    ):
        return None
    array: Array = Examples(value.graph.model).of(value)
    return array
