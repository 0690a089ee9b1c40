"""Convolutions between calibrated QuantizeLinear and DequantizeLinear pairs.

A runtime computes a node on integers if all its inputs and its output pass through such pairs.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node as NodeView
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Array, ArrayTensor, Node, Value, sorted_nodes
from graphwright._ir.derived import DerivedTensor
from graphwright._ir.dtypes import DataType
from graphwright._passes.precision.integers import grids
from graphwright._passes.precision.integers.forms import (
    constant_for,
    paired,
    run_rules,
    zero_points,
)
from graphwright._passes.precision.integers.observing import calibrate
from graphwright._passes.precision.integers.sites import WeightedNode, stored
from graphwright._passes.precision.job import Job
from graphwright._rewrite import Rule, rewrite
from graphwright._rewrite.queries import operand, rebuilt

_CLAMPS = ("Relu", "Clip")  # a pair's own range does their work
_FOLLOWERS = ("Add", "Concat", "MaxPool", "AveragePool")  # on integers too, if their inputs are
_WEIGHTED = ("Conv", "ConvTranspose")
_SPREADING = ("MaxPool", "Slice", "Transpose")
_LARGEST_BIAS = 1 << 30  # in steps


@dataclass(frozen=True)
class _Filter:
    """A convolution's weights and bias as integers."""

    site: WeightedNode
    steps: Array
    bias: Array  # in steps of the input's step times the weights'


@dataclass
class Convolutions:
    """Calibrates all that may be converted, and gives the rule for any of them."""

    job: Job
    errors: dict[Node, float] = field(default_factory=dict)  # estimates, for those it can convert
    _grids: dict[Value, tuple[np.float32, np.integer]] = field(default_factory=dict)
    _filters: dict[Node, _Filter] = field(default_factory=dict)

    def study(self, sites: Sequence[WeightedNode]) -> None:
        ranks = {site.x: len(site.tensor.shape) for site in sites}
        ends = self._ends({site.node for site in sites})
        ranges, means = calibrate(self.job, {v: (v, lambda x: x) for v in [*ranks, *ends]}, ranks)
        self._grids = {v: grids.activation_grid(*r, self.job.is_static) for v, r in ranges.items()}
        for value in ends:  # a maximum of integers needs no new step
            node = value.producer
            if node and node.op_type == "MaxPool" and (x := node.inputs[0]) and x in self._grids:
                self._grids[value] = self._grids[x]
        for site in sites:
            if site.x in self._grids and _end(site.node) in self._grids:
                self._fit(site, means[site.x])

    def _fit(self, site: WeightedNode, means: Array) -> None:
        weights, (x_step, _) = site.tensor.numpy(), self._grids[site.x]
        source = stored(site.node.input(2))[0]
        bias = source.tensor.numpy() if source and source.tensor else np.zeros(len(weights))
        bias = bias.astype(float)
        if not (np.isfinite(bias).all() and np.isfinite(means).all()):
            return
        # Runtimes lay the input channels side by side, so an odd number of them pairs any two.
        matrix = np.moveaxis(weights, 1, -1).reshape(len(weights), -1).T
        is_odd = weights.shape[1] % 2  # then weights up to 64, of which no two can pass 16 bits
        steps = grids.int8_steps(matrix) * 127 / 64 if is_odd else grids.paired_steps(matrix)
        steps = np.maximum(steps, np.abs(bias) / x_step / _LARGEST_BIAS).astype(np.float32)
        # What rounding adds to each channel on average is taken out of its bias.
        groups = site.node.attributes.get("group", 1)
        lost = (matrix - grids.to_int8(matrix, steps) * steps).T
        lost = lost.reshape(groups, len(weights) // groups, -1, weights.shape[1]).sum(axis=2)
        bias = bias + (lost @ means.reshape(groups, -1, 1)).ravel()
        integers = np.rint(bias / steps / x_step).astype(np.int32)
        self._filters[site.node] = _Filter(site, steps, integers)
        typical = float(np.sqrt(np.square(means, dtype=float).mean()))
        self.errors[site.node] = float(x_step / (typical + x_step))

    def sensitive_start(self) -> list[Node]:
        """The first tenth, if most of the error is theirs: fine detail is rounded away early."""
        job, nodes = self.job, list(self.errors)
        if not (count := len(nodes) // 10):
            return []

        def error(converted: Sequence[Node]) -> float:
            change = partial(run_rules, job.model, [self.rule(set(converted))])
            return job.trial(change, job.fitting[:1], optimize=True).typical

        return nodes[:count] if 2 * error(nodes[count:]) < error(nodes) < math.inf else []

    def rule(self, nodes: Collection[Node]) -> Rule:
        ends = {value: None for value in self._ends(nodes) if value in self._grids}
        makers = {*nodes, *(value.producer for value in ends)}
        pairs: dict[Value, TensorHolder] = {}
        floats = [
            n for n in self.job.model.graph.nodes if n.op_type in _WEIGHTED and n not in nodes
        ]
        exposed = {node for node in floats if _is_from(node.inputs[0], ends)}

        @rewrite(*(p.node(name) for name in (*_WEIGHTED, *_CLAMPS, *_FOLLOWERS)))
        def quantize_convolution(root: NodeView) -> TensorHolder | None:
            """A Conv reads integers, and its result and those of its followers are rounded."""
            node = root._node
            if node in exposed:
                # Between two pairs onnxruntime would round its weights itself. A copy parts them.
                return rebuilt(root, [op.Sum([operand(root, 0)]), *root.inputs[1:]])
            if node not in makers:
                return None
            inputs: list[TensorHolder | None] = list(root.inputs)
            if node in nodes:
                x, source = operand(root, 0), self._filters[node].site.x
                if source not in ends:  # its other readers go on with floats
                    if source not in pairs or pairs[source]._value.graph is None:
                        pairs[source] = paired(x, *self._grids[source])
                    x = pairs[source]
                inputs = [x, *self._weights(x, self._filters[node])]
            elif self.job.is_static and node.op_type in _CLAMPS:
                # A symmetric range cannot do its work, so the node before it needs a pair too.
                inputs[0] = paired(operand(root, 0), *self._grids[node.output])
            y = rebuilt(root, inputs)
            return paired(y, *self._grids[node.output]) if node.output in ends else y

        return quantize_convolution

    def _ends(self, convolutions: Collection[Node]) -> dict[Value, None]:
        """The results of all that will run on integers."""
        graph = self.job.model.graph
        ends: dict[Value, None] = {}
        for node in sorted_nodes(graph) if convolutions else ():
            follows = node.op_type in _FOLLOWERS and not node.domain and len(node.outputs) == 1
            follows = follows and node not in self.job.keep
            if node in convolutions or (follows and all(x in ends for x in node.inputs)):
                ends[_end(node)] = None
        return ends

    def _weights(self, x: TensorHolder, found: _Filter) -> list[TensorHolder]:
        site, steps, shape = found.site, found.steps, found.site.tensor.shape

        def compute() -> Array:
            return grids.to_int8(site.tensor.numpy().reshape(shape[0], -1).T, steps).T

        weights = DerivedTensor(DataType.DT_INT8, shape, compute, [site.tensor])
        integers = constant_for(x, site, "quantized", weights)
        scales, is_static = steps * self._grids[site.x][0], self.job.is_static
        # Pairs alone: runtimes that take nothing else round a bias themselves.
        stated = np.asarray(found.bias * scales, np.float32) if is_static else found.bias
        bias = constant_for(x, site, "bias", ArrayTensor(stated))
        return [
            op.DequantizeLinear(integers, steps, zero_points(x, site), axis=0),
            bias if is_static else op.DequantizeLinear(bias, scales, axis=0),
        ]


def _is_from(value: Value | None, ends: Collection[Value]) -> bool:
    """onnxruntime spreads a pair over views and a few other nodes that hand elements on."""
    while value not in ends and (node := value and value.producer):
        if not has_trait(node, Trait.VIEW) and node.op_type not in _SPREADING:
            break
        value = node.inputs[0]
    return value in ends


def _end(node: Node) -> Value:
    """Its output, or that of a clamp that alone reads it."""
    value = node.output
    if len(value.uses) == 1 and not value.is_output and node.op_type != "MaxPool":
        ((user, slot),) = value.uses
        if user.op_type in _CLAMPS and not user.domain and not slot and user.graph is node.graph:
            return user.output
    return value
