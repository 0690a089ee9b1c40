"""How large and how small each value gets on the feeds. The run reduces them, so none is held."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._ir import Array, Graph, Tensor, Value, sorted_nodes
from graphwright._passes.precision.halves.flows import Flows
from graphwright._passes.precision.job import Job
from graphwright._verify.probes import Probes

Key: TypeAlias = tuple[Value, bool]  # True for the reciprocal of its least magnitude


@dataclass
class Magnitudes:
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


def measure_ranges(job: Job, flows: Flows, floored: Collection[Value]) -> Magnitudes:
    """The peak of every float32 value, and the least magnitude of the `floored` ones."""
    ranges = Magnitudes(dict.fromkeys(flows.ports, 0.0))
    for value in flows.ports:
        if value.tensor is not None:
            ranges.add_constant(value, value.tensor)
    with job.model.journal.scratch():
        probes = Probes(partial(_magnitudes, flows, floored))
        if (readings := probes.readings(job.model.graph)) is None:
            return ranges
        vector, keys = readings
        runner = job.load([vector])
    found = reduce(np.maximum, (runner.run(feeds)[vector.name] for feeds in job.feeds))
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


def _magnitudes(
    flows: Flows, floored: Collection[Value], graph: Graph
) -> Iterator[tuple[Value, Key]]:
    emit = Emitter.on(graph)
    made = [*graph.inputs, *(value for node in sorted_nodes(graph) for value in node.outputs)]
    # onnxruntime starts with what is listed last. Were that the last value, it would hold all.
    for value in reversed(made):
        if value is not None and value in flows.ports and value.tensor is None:
            yield emit("ReduceMax", sizes := emit("Abs", value), keepdims=0), (value, False)
            if value in floored:
                yield emit("Reciprocal", emit("ReduceMin", sizes, keepdims=0)), (value, True)
