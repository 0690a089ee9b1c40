"""Common subexpression elimination (CSE): tables of constants, nodes and computed shapes."""

from __future__ import annotations

from collections.abc import Hashable

from graphwright._dims import Dim
from graphwright._inference.keys import node_key
from graphwright._inference.randomness import determinism_of
from graphwright._ir import Graph, Node, SparseTensor, Tensor, TensorType, Value
from graphwright._rewrite.guards import private_attributes
from graphwright._rewrite.patterns import COMMUTATIVE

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

    def holding(self, tensor: Tensor, graph: Graph | None) -> Value | None:
        """The graph's small constant with these elements, if one is on record."""
        content = tensor.content() if tensor.size <= _SMALL else None
        alike = self._alike.get((graph, tensor.type, content), ())
        return alike[0] if alike and alike[0].graph is graph else None


class Expressions:
    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._contents: dict[Hashable, Value] = {}

    def equal_node(self, node: Node) -> Node | None:
        """A visible node that computes the same; the earlier of two stays on record."""
        key, scope = _node_key(node), node.graph
        while scope is not None:
            other = self._nodes.get((scope, key))
            is_near = other and (scope is node.graph or other.position < node.position)
            if other and is_near and other is not node and other.graph and _node_key(other) == key:
                if other.position > node.position:
                    self._nodes[scope, key] = node
                return None if determinism_of(node) else other
            scope = scope.parent
        self._nodes[node.graph, key] = node
        return None

    def equal_sizes(self, value: Value) -> Value | None:
        """A visible value that is known to hold the same sizes; the earlier one stays on record."""
        graph, node = value.graph, value.producer
        assert graph is not None and node is not None and isinstance(value.type, TensorType)
        resolve = graph.facts.resolve
        content = tuple(resolve(x) if isinstance(x, Dim) else x for x in value.content or ())
        scope: Graph | None = graph
        while scope is not None:
            other = self._contents.get((scope, value.type, content))
            if other is not None and other is not value and other.graph and other.producer:
                if other.producer.position < node.position:
                    return other
                if scope is graph:
                    self._contents[graph, value.type, content] = value
                    return other
            scope = scope.parent
        self._contents[graph, value.type, content] = value
        return None


def _node_key(node: Node) -> Hashable:
    # Small constants count by what they hold, since each body has its own.
    inputs = [
        (v.type, v.content) if v and v.tensor and v.content is not None else v for v in node.inputs
    ]
    is_commutative = node.op_type in COMMUTATIVE and not node.domain
    key = node_key(node, frozenset(inputs) if is_commutative else tuple(inputs))
    return key, (node.notes and frozenset(private_attributes(node).items())) or None
