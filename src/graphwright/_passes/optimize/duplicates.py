"""Finds the earlier twin of a constant, a node or a computed shape."""

from __future__ import annotations

from collections.abc import Hashable
from hashlib import blake2b

from graphwright._dims import Dim
from graphwright._inference import operator_of
from graphwright._inference.randomness import chance_in
from graphwright._ir import Graph, Node, SparseTensor, Tensor, TensorType, Value
from graphwright._ir.dtypes import STRING
from graphwright._rewrite.guards import private_attributes
from graphwright._rewrite.patterns import COMMUTATIVE

_HEAD = 256  # elements: weights that differ nearly always differ within these
_SMALL = 64  # elements


def _digest(tensor: Tensor, head_only: bool) -> Hashable:
    if tensor.dtype is STRING:
        return tuple(tensor.numpy().ravel())
    if head_only:
        return tensor.head(_HEAD).tobytes()
    digest = blake2b()
    for piece in tensor.pieces():
        digest.update(piece.tobytes())
    return digest.digest()


class Constants:
    """Tells constants apart by type, then by their first elements, and only then by all."""

    def __init__(self) -> None:
        self._by_key: dict[tuple[Hashable, ...], Value | None] = {}  # None: look closer

    def twin(self, value: Value) -> Value | None:
        """An equal constant, perhaps of another body. If there is none, this one is recorded."""
        tensor, scope = value.tensor, value.graph
        if tensor is None or scope is None or isinstance(tensor, SparseTensor):
            return None
        # Small ones stay in their body: only there do runtimes infer shapes from them.
        while scope.parent is not None and tensor.size > _SMALL:
            scope = scope.parent
        key: tuple[Hashable, ...] = (scope, value.type)
        if value.content is not None:
            return self._claim((*key, value.content), value)
        for head_only in (True, False):
            other = self._by_key.setdefault(key, value)
            if other is not None:
                if other is value or other.graph is None or other.tensor is None:
                    self._by_key[key] = value
                    return None
                self._by_key[key] = None
                self._by_key[*key, _digest(other.tensor, head_only)] = other
            key += (_digest(tensor, head_only),)
        return self._claim(key, value)

    def holding(self, tensor: Tensor, graph: Graph | None) -> Value | None:
        """The graph's small constant with these elements, if one is on record."""
        content = tensor.content() if tensor.size <= _SMALL else None
        found = None if content is None else self._by_key.get((graph, tensor.type, content))
        return found if found is not None and found.graph is graph else None

    def _claim(self, key: tuple[Hashable, ...], value: Value) -> Value | None:
        other = self._by_key.get(key)
        if other is None or other is value or other.graph is None:
            self._by_key[key] = value
            return None
        return other


class Computations:
    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._contents: dict[Hashable, Value] = {}

    def twin_node(self, node: Node) -> Node | None:
        """A visible node that computes the same; the earlier of two stays on record."""
        key, scope = _node_key(node), node.graph
        while scope is not None:
            other = self._nodes.get((scope, key))
            is_near = other and (scope is node.graph or other.position < node.position)
            if other and is_near and other is not node and other.graph and _node_key(other) == key:
                if other.position > node.position:
                    self._nodes[scope, key] = node
                return None if chance_in(node) else other
            scope = scope.parent
        self._nodes[node.graph, key] = node
        return None

    def twin_content(self, value: Value) -> Value | None:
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
    return (
        node.domain,
        node.op_type,
        node.overload,
        frozenset(inputs) if node.op_type in COMMUTATIVE and not node.domain else tuple(inputs),
        tuple([value is None for value in node.outputs]),
        (node.attributes and _settings(node)) or None,
        (node.notes and frozenset(private_attributes(node).items())) or None,
    )


def _settings(node: Node) -> Hashable:
    specs = operator_of(node).signature.attributes
    settings = []
    for name, value in node.attributes.items():
        setting = _setting(value)
        if not specs or name not in specs or _setting(specs[name].default) != setting:
            settings.append((name, setting))
    return frozenset(settings)


def _setting(value: object) -> Hashable:
    if value is None or type(value) is int:
        return value
    if isinstance(value, Tensor):
        return (value.type, _digest(value, True)) if value.size <= _HEAD else value
    if isinstance(value, tuple):
        return tuple(map(_setting, value))
    return value.hex() if isinstance(value, float) else value  # tells -0.0 from 0.0
