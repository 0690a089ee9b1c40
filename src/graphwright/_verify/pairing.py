"""Value numbering across two models: what they have in common, and where they diverge.

Equal computations get equal numbers, whatever they are called. A value that the second model
computes otherwise than its namesake in the first is *changed*. It takes the namesake's number, so
that what follows from it pairs up again. All else that one model lacks lies within a changed step.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from graphwright._inference.keys import Numbers, TensorKey, attributes_key, setting_key
from graphwright._inference.operators import operator_if_known
from graphwright._ir import Function, Graph, Model, Node, TensorType, Value, sorted_nodes
from graphwright._ir.reachability import reachable


class Pairing:
    """For two models with outputs of the same names. `changed` has names, in running order."""

    def __init__(self, first: Model, second: Model) -> None:
        self.first, self.second = first, second
        ours, theirs = _Numbering(table := Numbers()), _Numbering(table)
        in_order = list(ours.number(first.graph, depth=0))
        own_numbers = {*ours.values.values(), *ours.bodies.values()}
        self._changed: dict[Value, Value] = {}  # the first model's, by the second's
        for value in theirs.number(second.graph, depth=0):
            namesake, number = first.graph.values.get(value.name), theirs.values[value]
            if namesake is None or ours.values[namesake] == number:
                continue
            # Names that a tool has counted up are shifted by any change; structure is not.
            is_shifted = number in own_numbers and _is_computed(value)
            are_given = all(v.tensor or not v.producer for v in (value, namesake))
            are_alike = _are_alike(value, namesake)
            if value.is_output or (are_alike and not is_shifted and not are_given):
                self._changed[value] = namesake
                theirs.values[value] = ours.values[namesake] if are_alike else number
        self._values = {first: ours.values, second: theirs.values}
        self.number = ours.values | ours.bodies | theirs.values | theirs.bodies
        self.shared = own_numbers & {*theirs.values.values(), *theirs.bodies.values()}
        own = set(self._changed.values())
        self.changed = {value.name: None for value in in_order if value in own}.keys()
        self._affected = self._spread(first, own) | self._spread(second, self._changed)

    def _spread(self, model: Model, changed: Iterable[Value]) -> set[Value]:
        affected = {*changed, *self.unshared(model)}
        for node in sorted_nodes(model.graph):
            if not affected.isdisjoint(node.reads()):
                affected.update(filter(None, node.outputs))
        return affected

    def numbers(self, model: Model) -> dict[Value, int]:
        """Of its values, in bodies and functions too."""
        return self._values[model]

    def is_shared(self, item: Value | Graph) -> bool:
        """Whether the other model has this value or body too, given the changed values."""
        return self.number[item] in self.shared

    def unshared(self, model: Model) -> list[Value]:
        """The values of its main graph that the other model lacks."""
        return [value for value in model.graph.values.values() if not self.is_shared(value)]

    def is_affected(self, value: Value) -> bool:
        """False for a value of a main graph that both models compute in the very same way."""
        return value in self._affected

    def counterparts(self, model: Model) -> dict[Value, Value]:
        """For each tensor that it computes and shares, the first model's."""
        by_number = {self.number[v]: v for v in self.first.graph.values.values() if _is_computed(v)}
        found = {
            value: by_number[self.number[value]]
            for value in model.graph.values.values()
            if _is_computed(value) and self.is_shared(value) and self.number[value] in by_number
        }
        for theirs, own in self._changed.items():
            found.pop(value := own if model is self.first else theirs, None)
            if _are_alike(theirs, own):
                found[value] = own
        return {value: twin for value, twin in found.items() if _are_alike(value, twin)}

    def changed_before(self, values: Iterable[Value], nearest: bool = False) -> list[str]:
        """The changed values that these values of the second model are, or come from."""

        def sources(value: Value) -> list[Value]:
            is_end = value not in self._affected or (nearest and value in self._changed)
            return value.producer.reads() if value.producer and not is_end else []

        names = {value.name for value in reachable(values, sources) if value in self._changed}
        return [name for name in self.changed if name in names]


def _is_computed(value: Value) -> bool:
    node = value.producer
    return node is not None and value.tensor is None and not _is_identity(node)


def _is_identity(node: Node) -> bool:
    return node.op_type == "Identity" and not node.domain and node.input(0) is not None


def _are_alike(one: Value, other: Value) -> bool:
    """Whether they are tensors that may stand in for each other."""
    a, b = one.type, other.type
    if not (isinstance(a, TensorType) and isinstance(b, TensorType)):
        return False
    if not a.dtype or a.dtype is not b.dtype:
        return False
    if a.shape is None or b.shape is None:
        return True
    sizes = zip(a.shape, b.shape, strict=False)
    return a.rank == b.rank and all(x == y for x, y in sizes if type(x) is type(y) is int)


class _Numbering:
    """Of one model."""

    def __init__(self, table: Numbers) -> None:
        self._table = table
        self._functions: dict[Function, Hashable] = {}
        self.values: dict[Value, int] = {}
        self.bodies: dict[Graph, int] = {}

    def number(self, graph: Graph, depth: int) -> Iterator[Value]:
        """Gives each value once it has its number, which may then be changed for its readers.

        Inputs of the main graph go by name and default, those of a body by place.
        """
        values, table = self.values, self._table
        for value, tensor in graph.initializers.items():
            values[value] = table[TensorKey(tensor)]
        for slot, value in enumerate(graph.inputs):
            place = (depth, slot) if depth else value.name
            values[value] = table["input", place, values.get(value)]
        yield from {**graph.initializers, **dict.fromkeys(graph.inputs)}
        for node in sorted_nodes(graph):
            inputs = tuple([value and values[value] for value in node.inputs])
            settings = attributes_key(node, partial(self._body, depth=depth + 1))
            call = table[self._operator(node), settings, inputs, len(node.outputs)]
            for slot, made in enumerate(node.outputs):
                if made is not None:
                    source = node.input(0) if _is_identity(node) else None
                    key = TensorKey(made.tensor) if made.tensor else (call, slot)
                    values[made] = values[source] if source else table[key]
                    yield made

    def _operator(self, node: Node) -> Hashable:
        assert node.graph is not None
        if (function := node.graph.model.function_of(node)) is not None:
            if function not in self._functions:
                given = tuple(sorted(function.attributes.items()))
                defaults = setting_key(given, partial(self._body, depth=1))
                self._functions[function] = self._body(function.body, 1), defaults
            return self._functions[function]
        signature = operator_if_known(node).signature
        version = signature.since if signature.op_type else node.graph.opsets.get(node.domain)
        return node.domain, node.op_type, version

    def _body(self, body: Graph, depth: int) -> int:
        if body not in self.bodies:
            list(self.number(body, depth))
            results = tuple([self.values[value] for value in body.outputs])
            self.bodies[body] = self._table["body", len(body.inputs), results]
        return self.bodies[body]
