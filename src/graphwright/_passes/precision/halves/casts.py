"""Carries out a plan: other types, other constants, and a Cast wherever two types meet."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from graphwright._eager.ops.emitter import Emitter
from graphwright._inference.declared import declare, restate
from graphwright._ir import (
    Array,
    ArrayTensor,
    DataType,
    Graph,
    Node,
    Tensor,
    TensorType,
    Type,
    Value,
)
from graphwright._ir.derived import MappedTensor
from graphwright._ir.dtypes import FLOAT
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.precision.halves.flows import Flows, Kind, Port, Site, is_weight, value_at
from graphwright._passes.precision.halves.masks import Masks, filling
from graphwright._passes.precision.halves.plan import Plan
from graphwright._passes.precision.integers.storage import store_int16

_FIRST_OPSET_WITH_WHERE = 9
_BY_ATTRIBUTE = ("Cast", "ConstantOfShape")


def _rounded(dtype: DataType, limit: float | None, array: Array) -> Array:
    if limit is not None:
        array = np.where(np.isfinite(array), np.clip(array, -limit, limit), array)
    with np.errstate(over="ignore"):
        return np.asarray(array).astype(dtype.numpy)


class Caster:
    """Nodes keep their names and places. Only those that it adds are inferred."""

    def __init__(self, flows: Flows, plan: Plan, masks: Masks) -> None:
        self._flows, self._plan, self._masks, self._limits = flows, plan, masks, masks.limits
        self._model, self._half = flows.model, flows.half
        self._sites = [site for site in flows.sites if site in plan.sites]
        self._inner: dict[Value, Value] = {}  # what an output is now cast from
        self._hidden: dict[tuple[Graph, Value], Value] = {}  # where each mask is huge

    def convert(self, emulates: bool) -> None:
        plan = self._plan
        halves = {*plan.stored, *(value for site in self._sites for value in site.values)}
        for site in self._sites:
            self._convert_site(site)
        for constant in plan.stored:
            self._store(constant)
        for value, ports in self._flows.ports.items():
            is_half = value in halves
            if others := [port for port in ports if plan.wants_half(port) != is_half]:
                self._bridge(value, others, FLOAT if is_half else self._half)
        for site, slot in self._masks.swallowing.items():
            # Also a float32 sum, since its mask may have been clamped on the way.
            if site.node and (site in plan.sites or not self._masks.masked.isdisjoint(halves)):
                self._swallow_scores(site.node, slot, self._half if site in plan.sites else FLOAT)
        (self._emulate if emulates else self._drop_idle_casts)()
        for weights in plan.as_int16:
            store_int16(weights)

    def _convert_site(self, site: Site) -> None:
        node = site.node
        for value in site.values:
            assert value.graph is not None
            if node is not None and site.op_type == "Cast":
                node.set_attributes({**node.attributes, "to": int(self._half)})
            elif node is not None and site.op_type == "ConstantOfShape":
                element = filling(site) or ArrayTensor(np.zeros(1, np.float32))
                node.set_attributes({"value": self._narrowed(value, element)})
            elif (default := value.graph.initializers.get(value)) is not None:
                value.graph.set_default(value, self._narrowed(value, default))
            _retype(value, self._half)

    def _narrowed(self, value: Value, tensor: Tensor) -> Tensor:
        rounding = partial(_rounded, self._half, self._limits.get(value))
        return MappedTensor(tensor, self._half, rounding)

    def _store(self, constant: Value) -> None:
        assert constant.tensor is not None
        tensor = self._narrowed(constant, constant.tensor)
        if constant.producer is not None:
            constant.producer.set_attributes({"value": tensor})
        _retype(constant, self._half)
        constant.set_tensor(tensor)

    def _bridge(self, value: Value, ports: list[Port], dtype: DataType) -> None:
        """The ports are to read the value in another type."""
        if value.producer is not None and any(owner is self._model.graph for owner, _ in ports):
            self._bridge_output(value, ports, dtype)
            return
        twin = self._twin(value, dtype)
        for owner, slot in ports:
            if isinstance(owner, Node):
                owner.set_input(slot, twin)
            else:
                declared = value.notes and value.notes.declared
                declare(twin, declared and _as(declared, dtype))
                owner.set_outputs([*owner.outputs[:slot], twin, *owner.outputs[slot + 1 :]])

    def _bridge_output(self, output: Value, ports: list[Port], dtype: DataType) -> None:
        """An output stays the value that it is, so the Cast comes before it."""
        others = [use for use in output.uses if use not in ports]
        inner = self._cast_before(output, self._half if dtype is FLOAT else FLOAT, dtype)
        self._inner[output] = inner
        Rewirer(()).redirect(output, inner, others)
        _retype(output, dtype)

    def _cast_before(self, value: Value, made: DataType, wanted: DataType) -> Value:
        """Has a Cast make the value, and gives what its node makes instead."""
        maker, graph = value.producer, value.graph
        assert maker is not None and graph is not None
        inner = graph.define(Value(self._name_like(value, made), _as(value.type, made)))
        maker.set_output(maker.outputs.index(value), inner)
        Rewirer(()).take_over(value, _emit(graph, maker, "Cast", inner, to=wanted))
        return inner

    def _name_like(self, value: Value, dtype: DataType) -> str:
        return self._model.free_name(f"{value.name}_{dtype.label}")

    def _twin(self, value: Value, dtype: DataType) -> Value:
        """It is made in the value's own graph, so that a loop does not repeat it."""
        graph, name, tensor = value.graph, self._name_like(value, dtype), value.tensor
        assert graph is not None
        if tensor is None or dtype is FLOAT or (is_weight(value) and value not in self._limits):
            if (
                dtype is not FLOAT and value in self._masks.beyond
            ):  # a mask must not become infinite
                limit = self._masks.limit
                value = _emit(graph, value.producer, "Clip", value, -limit, limit)
            twin = _emit(graph, value.producer, "Cast", value, to=dtype)
        elif value.producer is None:
            return Emitter.on(graph).space.add_constant(self._narrowed(value, tensor), name)
        else:
            twin = _emit(graph, value.producer, "Constant", value=self._narrowed(value, tensor))
        graph.rename(twin, name)
        return twin

    def _swallow_scores(self, node: Node, slot: int, dtype: DataType) -> None:
        """In float32 a mask leaves nothing of a score, so a row that it hides whole is uniform.

        A clamped mask is too small for that, and so takes the score's place instead.
        """
        graph, mask, total = node.graph, node.inputs[slot], node.output
        assert graph is not None and mask is not None
        if graph.opsets[""] < _FIRST_OPSET_WITH_WHERE:
            return
        emit = partial(_emit, graph, node) if dtype is FLOAT else partial(self._emit_site, node)
        if (graph, mask) not in self._hidden:
            least = np.array(self._masks.limit / 2, dtype.numpy)
            bound = _emit(graph, node, "Constant", value=least)
            self._hidden[graph, mask] = emit("Greater", emit("Abs", mask), bound)
        hidden = self._hidden[graph, mask]
        if node.op_type == "Sub" and slot == 1:
            mask = emit("Neg", mask)
        where = emit("Where", hidden, mask, total)
        Rewirer(()).redirect(total, where, [u for u in total.uses if u[0] is not where.producer])
        graph.set_outputs([where if value is total else value for value in graph.outputs])

    def _emit_site(self, near: Node, op_type: str, *inputs: Value) -> Value:
        """A 16-bit node that the source lacks."""
        assert near.graph is not None
        made = _emit(near.graph, near, op_type, *inputs)
        node = made.producer
        assert node is not None
        ports: list[Port] = [(node, i) for i in range(op_type == "Where", len(inputs))]
        self._sites.append(Site(Kind.COMPUTES, node, ports, [] if op_type == "Greater" else [made]))
        return made

    def _drop_idle_casts(self) -> None:
        """Those of the source's own that now cast a type to itself."""
        rewirer, flows = Rewirer(self._model.pinned_values(), heeds_edges=True), self._flows
        for site in self._sites:
            node = site.node
            if node is None or site.op_type != "Cast" or node.graph is None:
                continue
            source = node.inputs[0]
            assert source is not None
            reads_half = site.ports or flows.dtype(source) is self._half
            gives_half = site.values or flows.dtype(node.output) is self._half
            if reads_half and gives_half and not rewirer.must_stay(node.output):
                rewirer.redirect(node.output, source)
                rewirer.erase([node])

    def _emulate(self) -> None:
        """Has each 16-bit node compute in float32, between Casts that really round.

        onnxruntime's CPU kernels lack bfloat16, and skip the rounding between float16 nodes.
        """
        widened: dict[Value, Value] = {}
        for site in self._sites:
            node = site.node
            if node is None or site.kind is Kind.PASSES or site.op_type in _BY_ATTRIBUTE:
                continue
            for port in site.ports:
                if (operand := value_at(port)) not in widened:
                    widened[operand] = self._twin(operand, FLOAT)
                node.set_input(port[1], widened[operand])
            for value in site.values:
                self._cast_before(self._inner.get(value, value), FLOAT, self._half)


def _emit(graph: Graph, near: Node | None, op_type: str, *inputs: Any, **attributes: Any) -> Value:
    made = Emitter.on(graph)(op_type, *inputs, **attributes)
    if near is not None and made.producer is not None:
        take_place(near, [made.producer])
    return made


def _as(type_: Type, dtype: DataType) -> Type:
    return TensorType(dtype, type_.shape) if isinstance(type_, TensorType) else type_


def _retype(value: Value, dtype: DataType) -> None:
    value.set_type(_as(value.type, dtype), None)
    restate(value, lambda stated: _as(stated, dtype))
