"""Common subexpression elimination (CSE): tables of constants, nodes and computed shapes."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from graphwright._inference.keys import node_key
from graphwright._ir import Node, SparseTensor, Value
from graphwright._rewrite.guards import private_attributes
from graphwright._rewrite.patterns import COMMUTATIVE
from graphwright._rewrite.queries import resolved_content

_SMALL = 64  # elements


class Constants:
    def __init__(self) -> None:
        # By how they begin. A key with a tensor in it would keep that in memory once it is folded.
        self._alike: dict[Hashable, list[Value]] = {}

    def equal_constant(self, value: Value) -> Value | None:
        """An equal constant, perhaps of another body. If there is none, this one is recorded."""
        tensor, scope = value.tensor, value.graph
        if tensor is None or scope is None or isinstance(tensor, SparseTensor):
            return None
        # Small ones stay in their body: only there do runtimes infer shapes from them.
        while scope.parent is not None and tensor.size > _SMALL:
            scope = scope.parent
        start = tensor.digest(whole=False) if value.content is None else value.content
        alike = self._alike.setdefault((scope, value.type, start), [])
        alike[:] = [v for v in alike if v is not value and v.graph and v.tensor]
        for other in alike:
            assert other.tensor is not None
            if value.content is not None or other.tensor.digest() == tensor.digest():
                return other
        alike.append(value)
        return None


class Expressions:
    """Nodes by a key that is equal for those that give the same."""

    def __init__(self, key_of: Callable[[Node], Hashable]) -> None:
        self._key_of = key_of
        self._nodes: dict[Hashable, Node] = {}

    def twin(self, node: Node) -> Node | None:
        """A visible node with the same key; the earlier of two stays on record."""
        key, scope = self._key_of(node), node.graph
        while scope is not None:
            other = self._nodes.get((scope, key), node)
            is_near = other is not node and (scope is node.graph or other.position < node.position)
            if is_near and other.graph and self._key_of(other) == key:
                if other.position > node.position:
                    self._nodes[scope, key] = node
                return other
            scope = scope.parent
        self._nodes[node.graph, key] = node
        return None


class Calls(Expressions):
    """Most nodes are the only reader of an operand. They get a key once it has another."""

    def __init__(self) -> None:
        super().__init__(_call_key)
        self._only_readers: dict[Value | None, Node] = {}

    def twin(self, node: Node) -> Node | None:
        for value in node.inputs:
            if value is not None and value.tensor is None and len(value.uses) == 1:
                self._only_readers[value] = node
                return None
            if (earlier := self._only_readers.pop(value, None)) and earlier.graph:
                super().twin(earlier)
        return super().twin(node)


def sizes_key(node: Node) -> Hashable:
    return node.output.type, *resolved_content(node.output)


def _call_key(node: Node) -> Hashable:
    # Small constants count by what they hold, since each body has its own.
    inputs = [
        (v.type, v.content) if v and v.tensor and v.content is not None else v for v in node.inputs
    ]
    is_commutative = node.op_type in COMMUTATIVE and not node.domain
    key = node_key(node, frozenset(inputs) if is_commutative else tuple(inputs))
    return key, (node.notes and frozenset(private_attributes(node).items())) or None
