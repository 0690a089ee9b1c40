"""Where a model's float32 values are made and read, in groups that must have one element type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from graphwright._errors import UnknownOperatorError
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.graphs import infer_graph
from graphwright._inference.merging import shapeless
from graphwright._inference.operators import has_trait, operands_in, operator_of
from graphwright._ir import (
    UNKNOWN,
    AttributeRef,
    DataType,
    Function,
    Graph,
    Node,
    Value,
    sorted_nodes,
)
from graphwright._ir.bodies import is_regular, links_of
from graphwright._ir.dtypes import FLOAT, UNDEFINED
from graphwright._ir.reachability import reachable
from graphwright._passes.precision.job import Job
from graphwright._schemas import Signature
from graphwright._targets import has_kernel

Port: TypeAlias = tuple[Node | Graph, int]  # a node's input, or a graph's output

SMALL = 64  # elements: a constant with more is a weight, of which there is never a second copy

ROUNDING = ("Ceil", "Floor", "Round")


class Kind(Enum):
    COMPUTES = auto()  # it rounds, so the search decides
    MOVES = auto()  # it follows its neighbours, wherever that loses nothing
    PASSES = auto()  # the same, into or out of a body or a function
    INTERFACE = auto()  # an input or output of the model
    FIXED = auto()  # it has no 16-bit form, but may read weights that are stored in one


@dataclass(eq=False)
class Site:
    """What it reads at `ports` and the `values` that it makes are all 16-bit, or all float32."""

    kind: Kind
    node: Node | None
    ports: list[Port] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    start: Port | None = None  # of a loop's state: the port that is read only once

    @property
    def op_type(self) -> str:
        return self.node.op_type if self.node and self.kind is not Kind.PASSES else ""

    @property
    def operands(self) -> list[Value]:
        return list(map(value_at, self.ports))

    @property
    def follows(self) -> bool:
        return self.kind in (Kind.MOVES, Kind.PASSES)


def value_at(port: Port) -> Value:
    owner, slot = port
    value = owner.inputs[slot] if isinstance(owner, Node) else owner.outputs[slot]
    assert value is not None
    return value


def is_weight(value: Value) -> bool:
    return value.tensor is not None and value.tensor.size > SMALL


class Flows:
    """A float32 value that no site makes stays float32, and so does a port that no site has."""

    def __init__(self, job: Job, half: DataType) -> None:
        self.model, self.half = job.model, half
        self.dtypes: dict[Value, DataType] = {}  # a function's are those of its calls
        self.graphs: dict[Graph, None] = {}  # those that can be converted
        self.nodes: list[Node] = []  # of these, each after those of its bodies
        self.calls: dict[Function, list[Node]] = {}
        with job.model.journal.scratch():
            self._enter_all()
        self.sites = [site for node in self.nodes for site in self._sites_of(node)]
        self.sites += self._of_functions()
        if not job.keep_io:
            self.sites += self._of_interface()
        self.maker = {value: site for site in self.sites for value in site.values}
        self.reader = {port: site for site in self.sites for port in site.ports}
        self.ports: dict[Value, list[Port]] = {
            value: list(value.uses) for value, dtype in self.dtypes.items() if dtype is FLOAT
        }
        for graph in self.graphs:
            for slot, value in enumerate(graph.outputs):
                if value in self.ports:
                    self.ports[value].append((graph, slot))

    def readers(self, value: Value) -> list[Site]:
        return [self.reader[port] for port in self.ports[value] if port in self.reader]

    def origins(self, values: Iterable[Value]) -> Iterable[Value]:
        """The values, and those whose elements they have."""
        makers = self.maker
        return reachable(
            values, lambda v: makers[v].operands if v in makers and makers[v].follows else ()
        )

    def dtype(self, value: Value | None) -> DataType:
        return self.dtypes.get(value, UNDEFINED) if value else UNDEFINED

    def exact_slots(self, node: Node) -> list[int]:
        """Those of its sizes, places and settings that are float32."""
        steering = operands_in(node, Role.SIZE, Role.INDEX, Role.SETTING)
        return [slot for slot, value in steering.items() if self._is_float(value)]

    def _enter_all(self) -> None:
        """A function is entered once all its calls are, if they agree in their element types."""
        model = self.model
        for node in (node for graph in model.graphs() for node in graph.nodes):
            if (function := model.function_of(node)) is not None:
                self.calls.setdefault(function, []).append(node)
        self._enter(model.graph)
        waiting = dict(self.calls)
        while ready := [f for f in waiting if all(c.graph in self.graphs for c in waiting[f])]:
            for function in ready:
                calls, count = waiting.pop(function), len(function.body.inputs)
                given = [[call.input(slot) for slot in range(count)] for call in calls]
                if len({tuple(map(self.dtype, values)) for values in given}) == 1:
                    types = [shapeless(value.type) if value else UNKNOWN for value in given[0]]
                    infer_graph(function.body, types)
                    self._enter(function.body)

    def _enter(self, graph: Graph) -> None:
        self.graphs[graph] = None
        self.dtypes.update({value: value.dtype for value in graph.values.values()})
        for node in sorted_nodes(graph):
            for body in node.bodies if is_regular(node) else ():
                self._enter(body)
            self.nodes.append(node)

    def _is_float(self, value: Value | None) -> bool:
        return self.dtype(value) is FLOAT

    def _sites_of(self, node: Node) -> Iterable[Site]:
        if self.model.function_of(node) is not None or _is_typed(node):
            return ()
        try:
            signature = operator_of(node).signature
        except UnknownOperatorError:
            return ()
        if node.bodies:
            is_open = is_regular(node) and self.half in signature.output(0).dtypes
            return self._of_bodies(node) if is_open else ()
        if not node.domain and node.op_type in ("Cast", "Constant", "ConstantOfShape"):
            return self._of_sources(node, signature)
        if not node.domain and (site := self._of_operator(node, signature)):
            return [site]
        ports: list[Port] = [(node, i) for i, v in enumerate(node.inputs) if self._is_float(v)]
        if not ports or self.exact_slots(node):
            return ()
        return [Site(Kind.FIXED, node, [port for port in ports if is_weight(value_at(port))])]

    def _of_sources(self, node: Node, signature: Signature) -> Iterator[Site]:
        """An attribute gives the type of these. A Constant's is settled with the initializers'."""
        is_given = any(isinstance(setting, AttributeRef) for setting in node.attributes.values())
        if is_given or node.op_type == "Constant" or self.half not in signature.output(0).dtypes:
            return
        ports: list[Port] = [(node, 0)] if self._is_float(node.inputs[0]) else []
        values = [node.output] if self._is_float(node.output) else []
        if ports or values:
            yield Site(Kind.MOVES, node, ports, values)

    def _of_operator(self, node: Node, signature: Signature) -> Site | None:
        inputs = {i: signature.input(i) for i, value in enumerate(node.inputs) if value}
        outputs = {v: signature.output(i) for i, v in enumerate(node.outputs) if v is not None}
        exact = self.exact_slots(node)
        variables = {
            formal.variable
            for slot, formal in inputs.items()
            if self._is_float(node.inputs[slot]) and self.half in formal.dtypes
            if slot not in exact and formal.variable
        }
        ports: list[Port] = [(node, i) for i, f in inputs.items() if f.variable in variables]
        site = Site(Kind.COMPUTES, node, ports)
        for value, formal in outputs.items():
            if formal.variable in variables:
                site.values.append(value)
            elif not self.dtype(value) or (self._is_float(value) and "Norm" not in node.op_type):
                return None  # its type may follow an operand's, as a sequence's does
        if not ports or not has_kernel(signature, DataType.DT_FLOAT16, ports[0][1]):
            return None
        if not all(map(self._is_float, [*site.operands, *site.values])):
            return None
        is_lookup = any(map(is_weight, site.operands)) and any(
            value is not None and value.tensor is None for value in node.inputs
        )
        # It hands on elements, or reads none, so rounding may come before or after.
        if (has_trait(node, Trait.MOVES) or operands_in(node, Role.TYPE).get(0)) and not is_lookup:
            site.kind = Kind.MOVES
        return site

    def _of_bodies(self, node: Node) -> Iterator[Site]:
        for link in links_of(node):
            given: list[Port] = [(node, link.slot)] if link.actual else []
            for site in self._boundary(node, [*given, *link.results], link.targets):
                site.start = given[0] if given and link.results else None
                yield site

    def _of_functions(self) -> Iterator[Site]:
        for function, calls in self.calls.items():
            if (body := function.body) not in self.graphs:
                continue
            for slot, formal in enumerate(body.inputs):
                if self._is_float(formal) and all(call.input(slot) for call in calls):
                    yield from self._boundary(None, [(call, slot) for call in calls], [formal])
            for slot in range(len(body.outputs)):
                results = [value for call in calls for value in call.outputs[slot : slot + 1]]
                yield from self._boundary(None, [(body, slot)], results)

    def _boundary(
        self, node: Node | None, ports: list[Port], made: Sequence[Value | None]
    ) -> Iterator[Site]:
        site = Site(Kind.PASSES, node, ports, [value for value in made if value is not None])
        if all(map(self._is_float, [*site.operands, *site.values])):
            yield site

    def _of_interface(self) -> Iterator[Site]:
        graph = self.model.graph
        for value in graph.inputs:
            if self._is_float(value):
                yield Site(Kind.INTERFACE, None, [], [value])
        for value in dict.fromkeys(graph.outputs):
            if self._is_float(value) and value.producer is not None and value.tensor is None:
                slots = [slot for slot, other in enumerate(graph.outputs) if other is value]
                yield Site(Kind.INTERFACE, None, [(graph, slot) for slot in slots])


def _is_typed(node: Node) -> bool:
    """Whether the element type is part of its meaning: it quantises, draws or reinterprets."""
    is_drawn = has_trait(node, Trait.RANDOM) and node.op_type != "Dropout"
    is_quantised = has_trait(node, Trait.SHARED_SCALE) or bool(operands_in(node, Role.SCALE))
    return is_drawn or is_quantised or node.op_type == "BitCast"
