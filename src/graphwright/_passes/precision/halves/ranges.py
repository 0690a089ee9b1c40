"""How large and how small each value gets on the feeds. The run reduces them, so none is held."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from graphwright._ir import Array, Graph, Node, Tensor, TensorType, Value, sorted_nodes
from graphwright._ir.dtypes import FLOAT
from graphwright._passes.precision.halves.flows import Flows
from graphwright._passes.precision.scheme import Job
from graphwright._verify.probes import emit, emit_constant, new_value

Key: TypeAlias = tuple[Value, bool]  # True for the reciprocal of its least magnitude
Readings: TypeAlias = tuple[Value, list[Key]]  # a vector, and what each element is of


@dataclass
class Ranges:
    """Magnitudes. The peak of a value that no run has computed is 0."""

    peaks: dict[Value, float] = field(default_factory=dict)  # a constant's leaves infinities out
    floors: dict[Value, float] = field(default_factory=dict)
    infinite: set[Value] = field(default_factory=set)  # constants that have an infinity
    unreached: set[Graph | None] = field(default_factory=set)  # bodies that have not run

    def add_constant(self, value: Value, tensor: Tensor) -> None:
        self.peaks[value] = 0.0
        for piece in tensor.pieces():
            if not math.isfinite(peak := _peak(piece)):
                self.infinite.add(value)
                peak = _peak(piece[np.isfinite(piece)])
            self.peaks[value] = max(self.peaks[value], peak)


def _peak(array: Array) -> float:
    return float(np.abs(array).max(initial=0))


def measure_ranges(job: Job, flows: Flows, floored: Collection[Value]) -> Ranges:
    """The peak of every float32 value, and the least magnitude of the `floored` ones."""
    ranges = Ranges(dict.fromkeys(flows.ports, 0.0))
    for value in flows.ports:
        if value.tensor is not None:
            ranges.add_constant(value, value.tensor)
    with job.scratch():
        if (readings := _Prober(flows, floored).readings(job.model.graph)) is None:
            return ranges
        vector, keys = readings
        found = np.max([run[vector] for run in job.observe([vector])], axis=0)
    for (value, is_floor), size in zip(keys, found.tolist(), strict=True):
        size = math.inf if math.isnan(size) else size
        if not is_floor:
            ranges.peaks[value] = max(ranges.peaks[value], size)
        elif size > 0:
            ranges.floors[value] = min(ranges.floors.get(value, math.inf), 1 / size)
    probed = [value for value, _ in keys]
    reached = {job.model.graph, *(value.graph for value in probed if ranges.peaks[value])}
    ranges.unreached = {value.graph for value in probed} - reached
    return ranges


class _Prober:
    """Each graph gives one more result: a vector with its own readings and those of its bodies."""

    def __init__(self, flows: Flows, floored: Collection[Value]) -> None:
        self._flows, self._floored = flows, floored
        self._of_functions: dict[Graph, list[Key]] = {}

    def readings(self, graph: Graph) -> Readings | None:
        nodes, flows = list(sorted_nodes(graph)), self._flows
        made = [*graph.inputs, *(value for node in nodes for value in node.outputs)]
        values = [v for v in made if v is not None and v in flows.ports and v.tensor is None]
        parts = [readings for node in nodes if (readings := self._within(node))]
        one = emit_constant(graph, np.array([1], np.int64))
        # onnxruntime starts with what is listed last. Were that the last value, it would hold all.
        for value in reversed(values):
            sizes = emit(graph, "Abs", value)
            peak = emit(graph, "ReduceMax", sizes, keepdims=0)
            parts.append((emit(graph, "Reshape", peak, one), [(value, False)]))
            if value in self._floored:
                floor = emit(graph, "Reciprocal", emit(graph, "ReduceMin", sizes, keepdims=0))
                parts.append((emit(graph, "Reshape", floor, one), [(value, True)]))
        if not parts:
            return None
        keys = [key for _, some in parts for key in some]
        return _joined(graph, [vector for vector, _ in parts], len(keys)), keys

    def _within(self, node: Node) -> Readings | None:
        graphs, function = self._flows.graphs, self._flows.model.function_of(node)
        if function is not None:
            return self._of_call(node, function.body) if function.body in graphs else None
        if not node.bodies or node.bodies[0] not in graphs:
            return None
        return self._of_branches(node) if node.op_type == "If" else self._of_iterations(node)

    def _of_call(self, call: Node, body: Graph) -> Readings | None:
        if body not in self._of_functions:
            self._of_functions[body] = []
            if (readings := self.readings(body)) is not None:
                body.add_output(readings[0], 0)
                self._of_functions[body] = readings[1]
        return _first_output(call, self._of_functions[body])

    def _of_branches(self, node: Node) -> Readings | None:
        found = [self.readings(body) for body in node.bodies]
        keys = [key for readings in found if readings for key in readings[1]]
        for body in node.bodies if keys else ():
            vectors = [
                vector if vector.graph is body else _zeros(body, len(own))
                for vector, own in filter(None, found)
            ]
            body.add_output(_joined(body, vectors, len(keys)), 0)
        return _first_output(node, keys)

    def _of_iterations(self, node: Node) -> Readings | None:
        (body,), skip = node.bodies, int(node.op_type == "Loop")
        if (readings := self.readings(body)) is None:
            return None
        vector, keys = readings
        assert node.graph is not None
        so_far = body.add_input(new_value(body, vector.type), 2 * skip)
        body.add_output(emit(body, "Max", so_far, vector, type_=vector.type), skip)
        start = _zeros(node.graph, len(keys))
        node.set_inputs([*node.inputs[: 2 * skip], start, *node.inputs[2 * skip :]])
        return _first_output(node, keys)


def _zeros(graph: Graph, count: int) -> Value:
    return emit_constant(graph, np.zeros(count, np.float32))


def _joined(graph: Graph, vectors: list[Value], count: int) -> Value:
    return emit(graph, "Concat", *vectors, type_=TensorType(FLOAT, (count,)), axis=0)


def _first_output(node: Node, keys: list[Key]) -> Readings | None:
    if not keys:
        return None
    assert node.graph is not None
    vector = node.graph.define(new_value(node.graph, TensorType(FLOAT, (len(keys),))))
    node.set_outputs([vector, *node.outputs])
    return vector, keys
