"""Carries out a plan: other types, other constants, and a Cast wherever two types meet."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from graphwright._inference.declared import declare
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
from graphwright._ir.dtypes import BOOL, FLOAT
from graphwright._ir.order import take_place
from graphwright._ir.rewiring import Rewirer
from graphwright._passes.precision.derived import MappedTensor
from graphwright._passes.precision.halves.flows import Flows, Kind, Port, Site, is_weight, value_at
from graphwright._passes.precision.halves.masks import Masks, filling
from graphwright._passes.precision.halves.plan import Plan

_FIRST_OPSET_WITH_WHERE = 9
_BY_ATTRIBUTE = ("Cast", "ConstantOfShape")


def _rounded(dtype: DataType, limit: float | None, array: Array) -> Array:
    if limit is not None:
        array = np.where(np.isfinite(array), np.clip(array, -limit, limit), array)
    with np.errstate(over="ignore"):
        return np.asarray(array).astype(dtype.numpy)


class Caster:
    """Nodes keep their names and places; it infers nothing."""

    def __init__(self, flows: Flows, plan: Plan, masks: Masks) -> None:
        self._flows, self._plan, self._masks, self._limits = flows, plan, masks, masks.limits
        self._model, self._half = flows.model, flows.half
        self._sites = [site for site in flows.sites if site in plan.sites]
        self._inner: dict[Value, Value] = {}  # what an output is now cast from
        self._hidden: dict[tuple[Graph, Value], Value] = {}  # where each mask is huge

    def convert(self) -> None:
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
            if site in plan.sites and site.node is not None:
                self._swallow_scores(site.node, slot)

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
        graph = value.graph
        assert graph is not None
        if value.producer is not None and any(owner is self._model.graph for owner, _ in ports):
            self._bridge_output(value, ports, dtype)
            return
        is_small = value.tensor is not None and not is_weight(value)
        if value.tensor is not None and dtype is not FLOAT and (is_small or value in self._limits):
            twin = self._constant_like(value, self._narrowed(value, value.tensor))
        else:
            twin = self._cast(value, dtype)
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
        inner = graph.define(self._value_like(value, made))
        maker.set_output(maker.outputs.index(value), inner)
        self._link_cast(inner, wanted, None).set_output(0, value)
        return inner

    def _value_like(self, value: Value, dtype: DataType) -> Value:
        return Value(self._model.free_name(f"{value.name}_{dtype.label}"), _as(value.type, dtype))

    def _constant_like(self, value: Value, tensor: Tensor) -> Value:
        graph, twin = value.graph, self._value_like(value, tensor.dtype)
        assert graph is not None
        twin.tensor = tensor
        if value.producer is None:
            return graph.add_initializer(twin)
        graph.link(node := Node("Constant", [], {"value": tensor}), [twin])
        take_place(value.producer, [node])
        return twin

    def _cast(self, value: Value, dtype: DataType) -> Value:
        return self._link_cast(value, dtype, self._value_like(value, dtype)).output

    def _link_cast(self, value: Value, dtype: DataType, made: Value | None) -> Node:
        """In the value's own graph, so that a loop does not repeat it."""
        assert value.graph is not None
        node = self._link(value.graph, "Cast", [value], {"to": int(dtype)}, made)
        if value.producer is not None:
            take_place(value.producer, [node])
        return node

    def _link(
        self,
        graph: Graph,
        op_type: str,
        inputs: list[Value],
        attributes: Mapping[str, object],
        made: Value | None = None,
    ) -> Node:
        model = self._model
        model.import_domain(graph.opsets, "", graph.opsets.get("") or model.opsets[""])
        node = Node(op_type, [*inputs], attributes, name=model.unique_name(op_type))
        graph.link(node, [made])
        model.journal.put(model.node_names, node.name, node)
        return node

    def _swallow_scores(self, node: Node, slot: int) -> None:
        """In float32 a mask leaves nothing of a score, so a row that it hides whole is uniform.

        A clamped mask is too small for that, and so takes the score's place instead.
        """
        graph, mask, total = node.graph, node.inputs[slot], node.output
        assert graph is not None and mask is not None
        if graph.opsets[""] < _FIRST_OPSET_WITH_WHERE:
            return
        if (graph, mask) not in self._hidden:
            least = ArrayTensor(np.array(self._masks.limit / 2, self._half.numpy))
            bound = self._emit(node, "Constant", [], least.type, value=least)
            size = self._emit(node, "Abs", [mask], mask.type)
            hidden = self._emit(node, "Greater", [size, bound], _as(mask.type, BOOL))
            self._hidden[graph, mask] = hidden
        hidden = self._hidden[graph, mask]
        if node.op_type == "Sub" and slot == 1:
            mask = self._emit(node, "Neg", [mask], mask.type)
        where = self._emit(node, "Where", [hidden, mask, total], total.type)
        Rewirer(()).redirect(total, where, [u for u in total.uses if u[0] is not where.producer])
        graph.set_outputs([where if value is total else value for value in graph.outputs])

    def _emit(
        self, near: Node, op_type: str, inputs: list[Value], type_: Type, **attributes: Tensor
    ) -> Value:
        """A 16-bit node that the source lacks."""
        assert near.graph is not None
        node = self._link(near.graph, op_type, inputs, attributes)
        node.set_outputs([near.graph.define(Value(node.name, type_))])
        take_place(near, [node])
        if inputs:
            ports: list[Port] = [(node, i) for i in range(op_type == "Where", len(inputs))]
            values = [] if op_type == "Greater" else [node.output]
            self._sites.append(Site(Kind.COMPUTES, node, ports, values))
        return node.output

    def drop_idle_casts(self) -> None:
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

    def emulate(self) -> None:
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
                    widened[operand] = self._cast(operand, FLOAT)
                node.set_input(port[1], widened[operand])
            for value in site.values:
                self._cast_before(self._inner.get(value, value), FLOAT, self._half)


def _as(type_: Type, dtype: DataType) -> Type:
    return TensorType(dtype, type_.shape) if isinstance(type_, TensorType) else type_


def _retype(value: Value, dtype: DataType) -> None:
    value.set_type(_as(value.type, dtype), None)
    if (notes := value.notes) is not None:
        declare(value, notes.declared and _as(notes.declared, dtype))
        if notes.asserted is not None:
            value.noted().asserted = _as(notes.asserted, dtype)
