"""A node as a rewrite rule sees it."""

from __future__ import annotations

from typing import Any

from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._inference import find_operator
from graphwright._inference.call import Call
from graphwright._ir import Node, Tensor


def call_of(node: Node) -> Call:
    """Reads a node's attributes with their defaults, and operands in any opset's spelling."""
    assert node.graph is not None
    operator = find_operator(node.graph, node.domain, node.op_type, node.overload)
    return Call(node.graph, operator, node.inputs, node.attributes, len(node.outputs))


class MatchedNode:
    """A node that a pattern has named. It is read-only: a rule returns a replacement instead."""

    __slots__ = ("_node", "_space")

    def __init__(self, space: Workspace, node: Node) -> None:
        self._space = space
        self._node = node

    @property
    def op_type(self) -> str:
        return self._node.op_type

    @property
    def name(self) -> str:
        return self._node.name

    @property
    def opset(self) -> int:
        """The version at which the graph imports this node's domain."""
        return self._space.graph.opsets[self._node.domain]

    @property
    def inputs(self) -> list[TensorHolder | None]:
        return [None if v is None else hold(self._space, v) for v in self._node.inputs]

    @property
    def outputs(self) -> list[TensorHolder | None]:
        return [None if v is None else hold(self._space, v) for v in self._node.outputs]

    @property
    def output(self) -> TensorHolder:
        """The first output."""
        return hold(self._space, self._node.output)

    @property
    def attributes(self) -> dict[str, Any]:
        """Those that are set, ready to pass on as keywords."""
        return {name: self.attribute(name) for name in self._node.attributes}

    def attribute(self, name: str) -> Any:
        """As set, else the schema's default, else None. Lists are tuples; tensors are arrays."""
        value = call_of(self._node).attribute(name)
        return value.numpy() if isinstance(value, Tensor) else value

    def ints(self, name: str, default: tuple[int, ...] | None = None) -> tuple[int, ...] | None:
        """An operand such as `axes`, whether this opset has it as an input or an attribute.

        None if it is not known before the run; `default` if it is left out.
        """
        return call_of(self._node).ints(name, default)

    def __repr__(self) -> str:
        return repr(self._node)
