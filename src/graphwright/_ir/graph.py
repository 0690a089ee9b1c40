"""Values, nodes and graphs, and the edits that keep their links true.

Nothing here checks or infers: nodes are added through `_eager.Workspace.add_node`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from types import CodeType, MappingProxyType
from typing import TYPE_CHECKING, Any

from graphwright._dims import Facts
from graphwright._errors import GraphError
from graphwright._ir.notes import Noted
from graphwright._ir.tensors import Tensor
from graphwright._ir.types import UNKNOWN, Content, Type

if TYPE_CHECKING:
    from graphwright._ir.layout import Layout
    from graphwright._ir.model import Model

NO_ATTRIBUTES: Mapping[str, Any] = MappingProxyType({})


class Value(Noted):
    """A graph input, an initializer or a node's output. `graph` is None once it is removed."""

    __slots__ = ("content", "graph", "is_output", "name", "producer", "tensor", "type", "uses")

    def __init__(self, name: str, type_: Type = UNKNOWN, content: Content | None = None) -> None:
        self.name = name
        self.type = type_
        self.content = content
        self.graph: Graph | None = None
        self.producer: Node | None = None
        # (node, input slot), in subgraphs too. Being a graph's output is `is_output`, not a use.
        self.uses: dict[tuple[Node, int], None] = {}
        self.is_output = False
        # Set for constants alone: initializers that cannot be overridden, and Constant outputs.
        self.tensor: Tensor | None = None
        self.notes = None

    @classmethod
    def constant(cls, tensor: Tensor, name: str = "") -> Value:
        value = cls(name, tensor.type, tensor.content())
        value.tensor = tensor
        return value

    @property
    def users(self) -> list[Node]:
        return list(dict.fromkeys(node for node, _ in self.uses))

    def replace_uses(self, other: Value) -> None:
        """Makes every node that reads this value read the other. Graph outputs stay."""
        for node, slot in list(self.uses):
            node.set_input(slot, other)

    def __repr__(self) -> str:
        return f"{self.name}: {self.type}"


class Node(Noted):
    """One call. None among the inputs or outputs is an optional one that is left out."""

    __slots__ = (
        "after",
        "attributes",
        "before",
        "domain",
        "graph",
        "inputs",
        "name",
        "op_type",
        "origin",
        "outputs",
        "overload",
        "position",
    )

    def __init__(
        self,
        op_type: str,
        inputs: list[Value | None],
        attributes: Mapping[str, Any] = NO_ATTRIBUTES,
        domain: str = "",
        name: str = "",
        overload: str = "",
    ) -> None:
        self.op_type = op_type
        self.domain = domain
        self.overload = overload
        self.name = name
        self.inputs = inputs
        self.outputs: Sequence[Value | None] = ()
        self.attributes = attributes  # never changed in place: nodes share them
        self.graph: Graph | None = None
        # Sorting keeps nodes in this order where it can. A replacement inherits it.
        self.position = 0
        # Control edges, within one graph: this node runs after these, and before those.
        self.after: tuple[Node, ...] = ()
        self.before: dict[Node, None] | None = None
        self.origin: tuple[CodeType, int] | None = None  # the user's code, and the offset in it
        self.notes = None

    @property
    def output(self) -> Value:
        """The first output, which is all that most nodes have."""
        first = self.outputs[0]
        assert first is not None
        return first

    def input(self, slot: int) -> Value | None:
        return self.inputs[slot] if slot < len(self.inputs) else None

    def set_input(self, slot: int, value: Value | None) -> None:
        assert self.graph is not None
        if (old := self.inputs[slot]) is not None:
            del old.uses[self, slot]
        self.inputs[slot] = value
        if value is not None:
            value.uses[self, slot] = None
            if value.producer is not None and value.graph is not None:
                value.graph.is_sorted = False

    def subgraphs(self) -> list[Graph]:
        found: list[Graph] = []
        for value in self.attributes.values():
            if type(value) is Graph:
                found.append(value)
            elif type(value) is tuple and value and type(value[0]) is Graph:
                found.extend(value)
        return found

    def captures(self) -> list[Value]:
        """The values from outside that this node's subgraphs read, at any depth."""
        return list(dict.fromkeys(v for graph in self.subgraphs() for v in graph.captures()))

    def reads(self) -> list[Value]:
        """Inputs and captures."""
        found = [value for value in self.inputs if value is not None]
        return found + self.captures() if self.attributes and self.subgraphs() else found

    def run_after(self, earlier: Node) -> None:
        """Adds a control edge. The caller has made sure that it closes no cycle."""
        assert self.graph is not None and earlier.graph is self.graph
        if earlier.before is None:
            earlier.before = {}
        if self not in earlier.before:
            earlier.before[self] = None
            self.after += (earlier,)
            if earlier.position >= self.position:
                self.graph.is_sorted = False

    @property
    def location(self) -> str:
        """`file.py:line` of the call that made it, or "" for a node of an opened model."""
        if self.origin is None:
            return ""
        code, offset = self.origin
        line = next((line for start, end, line in code.co_lines() if start <= offset < end), None)
        return f"{code.co_filename.replace(chr(92), '/').rpartition('/')[2]}:{line}"

    @property
    def label(self) -> str:
        """How messages name it, also where a model left it unnamed."""
        if self.name:
            return f"{self.op_type} node {self.name!r}"
        made = next((value.name for value in self.outputs if value is not None), "")
        return f"{self.op_type} node that makes {made!r}"

    def __repr__(self) -> str:
        return f"<{self.label}>"


class Graph(Noted):
    """The main graph, a function's body, or (with a parent) the body of a control operator."""

    def __init__(
        self,
        model: Model,
        name: str,
        parent: Graph | None = None,
        opsets: dict[str, int] | None = None,
    ) -> None:
        self.model = model
        self.name = name
        self.parent = parent
        self.owner: Node | None = None  # the node that has this graph as an attribute
        self.waits_for: dict[Node, None] = {}  # control edges for an owner that is yet to come
        # Shared with the parent or the model; only a function's body has its own.
        self.opsets: dict[str, int] = (
            opsets if opsets is not None else parent.opsets if parent else model.opsets
        )
        self.inputs: list[Value] = []
        self.outputs: list[Value] = []  # always this graph's own values
        # An input's entry is its default: that value is no constant, and has no `tensor`.
        self.initializers: dict[Value, Tensor] = {}
        self.nodes: dict[Node, None] = {}  # in running order only while `is_sorted`
        self.is_sorted = True
        self.values: dict[str, Value] = {}
        self.facts: Facts = Facts(parent.facts if parent else None)
        self.faults: dict[Node, GraphError] = {}  # nodes that failed their check
        self.never_runs = False  # a branch that a known condition rules out: it may be faulty
        self.is_just_traced = False  # a branch, typed call by call, whose If is yet to be added
        self.corrections: dict[Value, str] = {}  # declared types that inference disproved
        # For a quantised value: its parameters, by key ("SCALE_TENSOR", "ZERO_POINT_TENSOR").
        self.quantization: dict[Value, dict[str, Value]] = {}
        # The values that the model's training_info refers to, by the name that it uses.
        self.trained: dict[str, Value] = {}
        self.layout: Layout | None = None  # of a graph that was opened
        self.notes = None

    def pinned_values(self) -> set[Value]:
        """What quantisation annotations and training_info refer to: not to be removed or merged.

        A body's annotations may name values of the graphs around it.
        """
        pinned = set(self.trained.values())
        for value, parameters in self.quantization.items():
            pinned.update([value, *parameters.values()])
        return pinned

    def find(self, name: str) -> Value | None:
        """The value of that name here or in an enclosing graph."""
        graph: Graph | None = self
        while graph is not None and name not in graph.values:
            graph = graph.parent
        return graph.values[name] if graph else None

    def sees(self, other: Graph | None) -> bool:
        """Whether values of the other graph can be read here."""
        graph: Graph | None = self
        while graph is not None and graph is not other:
            graph = graph.parent
        return graph is not None

    @property
    def may_run(self) -> bool:
        return not self.never_runs and (self.parent is None or self.parent.may_run)

    def walk(self) -> Iterator[Graph]:
        """This graph and all that are nested in it, outer ones first."""
        pending = [self]
        while pending:
            yield (graph := pending.pop())
            inner = [g for node in graph.nodes if node.attributes for g in node.subgraphs()]
            pending.extend(reversed(inner))

    def captures(self) -> list[Value]:
        found: dict[Value, None] = {}
        for node in self.nodes:
            for value in node.reads() if node.attributes else node.inputs:
                if value is not None and value.graph is not self:
                    found[value] = None
        return list(found)

    def define(self, value: Value) -> Value:
        value.graph = self
        self.values[value.name] = value
        self.model.names[value.name] = True
        return value

    def add_input(self, value: Value) -> Value:
        self.inputs.append(self.define(value))
        return value

    def add_initializer(self, value: Value) -> Value:
        assert value.tensor is not None
        self.initializers[self.define(value)] = value.tensor
        return value

    def remove_initializer(self, value: Value) -> None:
        del self.initializers[value], self.values[value.name]
        value.graph = None

    def set_outputs(self, outputs: Sequence[Value]) -> None:
        for value in self.outputs:
            value.is_output = False
        self.outputs = list(outputs)
        for value in outputs:
            value.is_output = True

    def rename(self, value: Value, name: str) -> None:
        del self.values[value.name]
        value.name = name
        self.define(value)

    def link(self, node: Node, outputs: Sequence[Value | None]) -> None:
        """Appends a node, with the values that it makes."""
        model = self.model
        node.graph = self
        node.outputs = outputs
        node.position = model.positions
        model.positions += 1
        self.nodes[node] = None
        for slot, value in enumerate(node.inputs):
            if value is not None:
                value.uses[node, slot] = None
        for value in outputs:
            if value is not None:
                value.producer = node
                value.graph = self
                self.values[value.name] = value
                model.names[value.name] = True
        if node.attributes:
            for body in node.subgraphs():
                body.owner = node
                for earlier in body.waits_for:
                    if earlier.graph is self:
                        node.run_after(earlier)

    def remove(self, node: Node) -> None:
        """Takes out a node with its bodies. What ran before it still precedes what ran after."""
        later = list(node.before or ())
        for successor in later:
            successor.after = tuple(n for n in successor.after if n is not node)
        for earlier in node.after:
            assert earlier.before is not None
            del earlier.before[node]
            for successor in later:
                successor.run_after(earlier)
        node.after, node.before = (), None
        for body in node.subgraphs():
            body.clear()
        for slot, value in enumerate(node.inputs):
            if value is not None:
                value.uses.pop((node, slot), None)  # a draft's nodes are no users of outer values
        for value in node.outputs:
            if value is not None and value.producer is node:
                if self.values.get(value.name) is value:
                    del self.values[value.name]
                value.graph = None
        del self.nodes[node]
        self.faults.pop(node, None)
        node.graph = None

    def clear(self) -> None:
        """Removes everything, so that no outer value counts this graph among its users."""
        for node in reversed(list(self.nodes)):
            self.remove(node)
        for value in self.values.values():
            value.graph = None
        self.values, self.initializers, self.inputs, self.outputs = {}, {}, [], []

    def __repr__(self) -> str:
        return f"<graph {self.name!r}>"
