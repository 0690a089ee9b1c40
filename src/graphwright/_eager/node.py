"""`Node`, the view through which users and rules read and change a node."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from graphwright import _ir
from graphwright._eager import node_edits
from graphwright._eager.handle import Holders
from graphwright._eager.holder import TensorHolder, TensorLike, hold
from graphwright._eager.subgraphs.bodies import is_body
from graphwright._eager.workspace import Workspace
from graphwright._errors import FinishedError, GraphError, printable
from graphwright._inference.call import call_of
from graphwright._ir.order import predecessors, running_key, successors
from graphwright._ir.type_protos import type_to_proto

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder


class Node:
    """A node of a graph. Two views of one node are equal.

    Once the node has been removed, all but `op_type`, `domain` and `name` raise `GraphError`.
    """

    __slots__ = ("_node", "_space")

    _node: _ir.Node
    _space: Workspace

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise RuntimeError(
            "A Node comes from a builder: nodes, node(name), or a holder's producer."
        )

    @property
    def op_type(self) -> str:
        """The operator's name, such as `"Conv"`, or that of the local function that it calls."""
        return self._node.op_type

    @property
    def domain(self) -> str:
        """Empty for the standard operators."""
        return self._node.domain

    @property
    def name(self) -> str:
        """Empty where a model has left the node unnamed."""
        return self._node.name

    @property
    def opset(self) -> int:
        """The version at which the graph imports this node's domain."""
        return self._graph().opsets[self._node.domain]

    @property
    def inputs(self) -> list[TensorHolder | None]:
        """The holders that it reads. None stands for an optional one that is left out."""
        return Holders([value and hold(self._space, value) for value in self._present().inputs])

    @property
    def outputs(self) -> list[TensorHolder | None]:
        """The holders that it makes. None stands for an optional one that is left out."""
        return Holders([value and hold(self._space, value) for value in self._present().outputs])

    @property
    def output(self) -> TensorHolder:
        """The first output."""
        first = next(iter(self._present().outputs), None)
        if first is None:
            raise GraphError(f"The {self._node.label} leaves out its first output: see `outputs`.")
        return hold(self._space, first)

    @property
    def attributes(self) -> dict[str, Any]:
        """A copy of those that are set, ready to pass on as keywords."""
        return {name: self._public(value) for name, value in self._present().attributes.items()}

    def attribute(self, name: str) -> Any:
        """As set, else the schema's default, else None.

        Lists are tuples, tensors are read-only arrays, and graphs are as in `subgraphs`.
        """
        node = self._present()
        if name in node.attributes or node in self._graph().faults:  # its operator may be unknown
            return self._public(node.attributes.get(name))
        return self._public(call_of(node).attribute(name))

    def ints(self, name: str, default: tuple[int, ...] | None = None) -> tuple[int, ...] | None:
        """An operand such as `axes`, whether this opset has it as an input or an attribute.

        None if it is not known before the run; `default` if it is left out.
        """
        return call_of(self._present()).ints(name, default)

    @property
    def predecessors(self) -> list[Node]:
        """The nodes of its own graph that it waits for, by input, subgraph or control edge."""
        return views(self._space, dict.fromkeys(predecessors(self._present())))

    @property
    def successors(self) -> list[Node]:
        """The nodes of its own graph that wait for it, in running order."""
        return views(self._space, sorted(set(successors(self._present())), key=running_key))

    @property
    def subgraphs(self) -> dict[str, GraphBuilder]:
        """A builder for each graph attribute. The items of a list are `name[0]`, `name[1]`..."""
        found = {}
        for name, value in self._present().attributes.items():
            if isinstance(value, _ir.Graph):
                found[name] = self._builder(value)
            elif isinstance(value, tuple) and value and isinstance(value[0], _ir.Graph):
                found |= {f"{name}[{i}]": self._builder(body) for i, body in enumerate(value)}
        return found

    @property
    def function(self) -> GraphBuilder | None:
        """A builder for the local function that it calls. An edit there reaches every call."""
        function = self._graph().model.function_of(self._node)
        return function and self._builder(function.body)

    def set_attribute(self, name: str, value: Any) -> Node:
        """Checked like a call, and what follows is retyped. None takes the attribute off."""
        node_edits.set_attribute(self._editable(), self._node, name, value)
        return self

    def set_input(self, index: int | str, value: TensorLike | None) -> Node:
        """Checked like a call, and what follows is retyped. The old input stays in the graph.

        `index` may be the input's name in the schema. The value is any operand, a value's name,
        or None to leave an optional input out.
        """
        node_edits.set_input(self._editable(), self._node, index, value)
        return self

    def copy_with(
        self, inputs: Sequence[TensorLike | None] | None = None, **attributes: Any
    ) -> list[TensorHolder]:
        """Adds a node like this one, with other inputs or attributes, and gives its outputs."""
        node, space = self._present(), self._editable()
        given = self.inputs if inputs is None else inputs
        bodies = (
            {k: self._public(v) for k, v in node.attributes.items() if is_body(v)}
            if node.bodies
            else {}
        )
        settings = {**node.attributes, **bodies, **attributes}
        made = node_edits.add_like(space, node, given, settings)
        return Holders([hold(space, value) for value in made.outputs if value is not None])

    def _graph(self) -> _ir.Graph:
        if (graph := self._node.graph) is None:
            raise GraphError(f"The {self._node.label} has been removed from the graph.")
        return graph

    def _present(self) -> _ir.Node:
        if self._node.graph is None:
            self._graph()
        return self._node

    def _editable(self) -> Workspace:
        self._graph()
        if self._space.is_closed:
            raise FinishedError(
                f"The {self._node.label} is in a finished graph, which is only read."
            )
        return self._space

    def _builder(self, graph: _ir.Graph) -> GraphBuilder:
        builder: GraphBuilder = Workspace.of(self._space, graph).builder()
        return builder

    def _public(self, value: Any) -> Any:
        if isinstance(value, int | float | str) or value is None:
            return value
        if isinstance(value, _ir.Tensor):
            return value.read_only()
        if isinstance(value, tuple) and value and not isinstance(value[0], int | float | str):
            return tuple(map(self._public, value))
        if isinstance(value, _ir.Type):
            return type_to_proto(value)
        return self._builder(value) if isinstance(value, _ir.Graph) else value

    def __eq__(self, other: object) -> bool:
        return self._node is other._node if isinstance(other, Node) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._node)

    def __repr__(self) -> str:
        return printable(f"<{'removed ' * (self._node.graph is None)}{self._node.label}>")


MatchedNode = Node  # its name in rules of the first release


class Nodes(list[Node]):
    """A snapshot. A loop over it passes over the nodes that are removed while it runs."""

    __slots__ = ()

    def __iter__(self) -> Iterator[Node]:
        return _while_present(super().__iter__())

    def __reversed__(self) -> Iterator[Node]:
        return _while_present(super().__reversed__())


def _while_present(nodes: Iterator[Node]) -> Iterator[Node]:
    started = [(node, node._node.graph) for node in nodes]
    return (node for node, graph in started if graph is None or node._node.graph is not None)


def view(near: Workspace, node: _ir.Node) -> Node:
    made = object.__new__(Node)
    made._node = node
    made._space = near if node.graph is None else near.of(node.graph)
    return made


def views(near: Workspace, nodes: Iterable[_ir.Node]) -> Nodes:
    return Nodes([view(near, node) for node in nodes])
