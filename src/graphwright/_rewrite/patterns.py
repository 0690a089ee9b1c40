"""Patterns, and how they are matched: from the root towards the inputs, in every way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any, TypeAlias

import numpy as np

from graphwright._eager.ops.literals import hold_exactly, read_literal
from graphwright._errors import DTypeError
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._inference.keys import TensorKey
from graphwright._ir import AttributeRef, DataType, Node, SparseTensor, Tensor, TensorType, Value
from graphwright._ir.dtypes import STRING

OLDEST_OPSET = 7  # before it, operators broadcast and behaved in other ways
ANY = "*"  # in place of an operator's name
_CONSTANT, _LEFT_OUT = "Constant", ""  # in place of the operator that makes an input
# Runtimes differ on whether a number other than 0 and 1 sets these.
_FLAGS = frozenset(
    """align_corners allowzero antialias ceil_mode exclude_outside interleaved is_causal keepdims
    largest noop_with_empty_axes saturate sorted training_mode""".split()  # noqa: SIM905
)
COMMUTATIVE = frozenset(operators_with(Trait.COMMUTATIVE))


@dataclass(frozen=True, slots=True)
class AsArray:
    """A bound constant, which is read only if the whole pattern matches."""

    value: Value


@dataclass(slots=True)
class Match:
    """What has been matched so far. It never changes, so the ways that go on share it."""

    bound: Mapping[object, Any]  # by name, and what each sub-pattern has matched by its identity
    nodes: tuple[tuple[Node, bool], ...] = ()  # and whether it may be shared
    # With a list here, each failure is noted with how many nodes had matched by then.
    failures: list[tuple[int, str]] | None = None

    def fail(self, template: str, *details: object) -> Sequence[Match]:
        if self.failures is not None:
            self.failures.append((len(self.nodes), template.format(*details)))
        return ()

    def bind(self, key: object, found: object) -> Sequence[Match]:
        if key not in self.bound:
            return (Match({**self.bound, key: found}, self.nodes, self.failures),)
        if self.bound[key] == found:
            return (self,)
        if not isinstance(key, str):
            return self.fail("a sub-pattern that is used twice must match the same value")
        template = "{!r} must be the same in each place, but is {} and {}"
        return self.fail(template, key, self.bound[key], found)


class Pattern:
    """What a value must look like. Made by the functions of `graphwright.pattern`."""

    __slots__ = ()

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        """Each way in which the value matches."""
        raise NotImplementedError

    def _parts(self) -> Sequence[Pattern]:
        return ()

    def _admits(self, maker: str) -> bool:
        """Whether a value may match, by what `maker_of` says of it."""
        return maker == _CONSTANT

    def _names(self) -> set[str]:
        own = getattr(self, "_name", "")
        return ({own} if own else set()).union(*(part._names() for part in self._parts()))


PatternLike: TypeAlias = Pattern | str | int | float | Sequence[int] | Sequence[float] | None


def as_pattern(given: PatternLike) -> Pattern:
    if isinstance(given, Pattern):
        return given
    if isinstance(given, str):
        return Capture(given)
    return Absent() if given is None else Literal(read_literal(given).copy())


@dataclass(frozen=True, slots=True)
class Capture(Pattern):
    _name: str
    _is_constant: bool = False

    def _admits(self, maker: str) -> bool:
        return maker == _CONSTANT if self._is_constant else maker != _LEFT_OUT

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        if value is None:
            return match.fail("the {.label} has no input for {!r}", reader, self._name)
        if not self._is_constant:
            return match.bind(self._name, value)
        if value.tensor is None:
            return match.fail("{!r} must be a constant, but {!r} is not", self._name, value.name)
        return match.bind(self._name, AsArray(value))


@dataclass(frozen=True, slots=True)
class Absent(Pattern):
    def _admits(self, maker: str) -> bool:
        return maker == _LEFT_OUT

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        if value is None:
            return (match,)
        return match.fail("the {.label} must not have the input {!r}", reader, value.name)


@dataclass(frozen=True, slots=True, eq=False)
class Literal(Pattern):
    _elements: np.ndarray[Any, Any]
    _may_repeat: bool = True  # whether a number matches a tensor that is filled with it
    _by_dtype: dict[DataType, bytes | None] = field(default_factory=dict)

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        if value is not None and self._fits(value, reader):
            return (match,)
        template = "the {.label} must read the constant {}, not {}"
        return match.fail(template, reader, self._elements, value)

    def _fits(self, value: Value, reader: Node) -> bool:
        tensor = value.tensor
        if tensor is None or 0 in tensor.shape or tensor.dtype is STRING:
            return False
        if tensor.dtype not in self._by_dtype:  # as bytes, so that -0.0 is not 0.0
            try:
                self._by_dtype[tensor.dtype] = hold_exactly(self._elements, tensor.dtype).tobytes()
            except DTypeError:
                self._by_dtype[tensor.dtype] = None
        if (exact := self._by_dtype[tensor.dtype]) is None:
            return False
        if self._elements.ndim or not self._may_repeat:
            return self._elements.shape == tensor.shape and tensor.numpy().tobytes() == exact
        if tensor.first_bytes() != exact or (tensor.shape and _widens(value, reader)):
            return False
        if tensor.size == 1:
            return True
        pieces = tensor.pieces()
        if isinstance(tensor, SparseTensor) and (stored := tensor.stored()).size < tensor.size:
            pieces = iter([stored, np.zeros(1, stored.dtype)])
        return all(piece.tobytes() == exact * piece.size for piece in pieces)


def _widens(constant: Value, reader: Node) -> bool:
    """Whether the result may owe part of its shape to this constant, which a number would not."""
    if (result := reader.outputs[0] and reader.output.shape) is None:
        return True
    shapes = [v.shape for v in reader.inputs if v is not None and v is not constant]
    if isinstance(constant.type, TensorType) and constant.type.size == 1:
        return all(shape is None or len(shape) < constant.type.rank for shape in shapes)
    return result not in shapes


@dataclass(frozen=True, slots=True, eq=False)
class AnyOf(Pattern):
    _choices: tuple[Pattern, ...]
    _by_maker: dict[str, list[Pattern]] = field(default_factory=dict, repr=False)

    def _parts(self) -> Sequence[Pattern]:
        return self._choices

    def _admits(self, maker: str) -> bool:
        return bool(self._fitting(maker))

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        choices = self._choices if match.failures is not None else self._fitting(maker_of(value))
        found: list[Match] = []
        for choice in choices:
            for way in choice._match(value, reader, match):
                found += way.bind(self, (value, choice))  # used twice, it chooses once
        return found

    def _fitting(self, maker: str) -> Sequence[Pattern]:
        if maker not in self._by_maker:
            self._by_maker[maker] = [c for c in self._choices if c._admits(maker)]
        return self._by_maker[maker]


@dataclass(frozen=True, slots=True, eq=False)
class NodePattern(Pattern):
    """The first output of a node."""

    _op_type: str
    _domain: str
    _inputs: tuple[Pattern, ...]
    _has_more_inputs: bool
    _attributes: Mapping[str, Any]
    _in_turn: Sequence[tuple[int, Pattern]]  # the inputs by slot: numbers, which seldom fit, first
    _name: str = ""
    _is_shared: bool = False
    _opset: int = 0  # the only one in which it matches, if it was traced in one
    _identity: object = field(default_factory=object, repr=False)  # `named` and `shared` keep it

    @classmethod
    def _of(
        cls,
        op_type: str,
        domain: str,
        inputs: Sequence[PatternLike | EllipsisType],
        attributes: Mapping[str, Any],
    ) -> NodePattern:
        listed = tuple(as_pattern(given) for given in inputs if not isinstance(given, EllipsisType))
        has_more = len(listed) < len(inputs) or not inputs
        in_turn = sorted(enumerate(listed), key=lambda item: not isinstance(item[1], Literal))
        return cls(op_type, domain, listed, has_more, attributes, in_turn)

    @property
    def _title(self) -> str:
        return "node" if self._op_type == ANY else self._op_type

    def named(self, name: str) -> NodePattern:
        """Hands the node to the rule under this name. Used twice, it must be the same node."""
        return replace(self, _name=name)

    def shared(self) -> NodePattern:
        """Lets the rule fire although other nodes need this one's result, so that it stays."""
        return replace(self, _is_shared=True)

    def _parts(self) -> Sequence[Pattern]:
        return self._inputs

    def _admits(self, maker: str) -> bool:
        return self._op_type in (maker, ANY)

    def _orders(self, node: Node) -> list[Sequence[Value | None]]:
        """The node's operands in each order in which they may be matched."""
        inputs = node.inputs[: len(self._inputs)] + [None] * (len(self._inputs) - len(node.inputs))
        swaps = node.op_type in COMMUTATIVE and not node.domain and len(self._inputs) == 2
        return [inputs, inputs[1::-1]] if swaps and inputs[0] is not inputs[1] else [inputs]

    def _match(self, value: Value | None, reader: Node, match: Match) -> Sequence[Match]:
        node = None if value is None else value.producer
        if node is None or self._op_type not in (node.op_type, ANY) or node.outputs[0] is not value:
            template = "the {.label} must read a {._title}, not {}"
            return match.fail(template, reader, self, node or value)
        return self._match_node(node, match)

    def _match_node(self, node: Node, match: Match) -> Sequence[Match]:
        if self._opset and node.graph and node.graph.opsets.get("", OLDEST_OPSET) != self._opset:
            return ()
        is_other = node.op_type != self._op_type or node.domain != self._domain
        if (is_other and self._op_type != ANY) or not is_plain(node):
            return match.fail("the {.label} is not a {} that can be rewritten", node, self._title)
        if not self._has_more_inputs and any(node.inputs[len(self._inputs) :]):
            return match.fail("the {.label} has more than {} inputs", node, len(self._inputs))
        for name, wanted in self._attributes.items() if self._attributes else ():
            if _comparable(has := setting_of(node, name)) != _comparable(wanted):
                return match.fail("the {.label} must have {}={}, not {}", node, name, wanted, has)
        if (earlier := match.bound.get(self._identity)) not in (None, node):
            return match.bind(self._identity, node)
        bound = {**match.bound, self._identity: node}
        start = Match(bound, (*match.nodes, (node, self._is_shared)), match.failures)
        named = start.bind(self._name, node) if self._name else (start,)
        if earlier is not None:
            return list(named)
        found: list[Match] = []
        for inputs in self._orders(node):
            ways = list(named)
            for slot, part in self._in_turn:
                earlier, ways = ways, []
                for way in earlier:
                    ways += part._match(inputs[slot], node, way)
            found += ways
        return found


def roots_of(pattern: Pattern) -> list[NodePattern]:
    if isinstance(pattern, AnyOf):
        return [root for choice in pattern._choices for root in roots_of(choice)]
    if not isinstance(pattern, NodePattern):
        raise TypeError(f"A pattern starts at an operator, not at {pattern!r}.")
    return [pattern]


def matches(
    roots: Sequence[NodePattern], node: Node, failures: list[tuple[int, str]] | None = None
) -> list[Match]:
    """Each way in which one of the patterns matches at the node."""
    start = Match({}, (), failures)
    return [way for root in roots for way in root._match_node(node, start)]


def maker_of(value: Value | None) -> str:
    if value is None or value.tensor is not None:
        return _LEFT_OUT if value is None else _CONSTANT
    return "an input" if value.producer is None else value.producer.op_type


def is_plain(node: Node) -> bool:
    """Whether the node passed its check, and means the same for every caller and runtime."""
    for name, setting in node.attributes.items() if node.attributes else ():
        if type(setting) is AttributeRef or (name in _FLAGS and setting not in (0, 1)):
            return False
    graph = node.graph
    return (
        graph is not None
        and node not in graph.faults
        and (bool(node.domain) or graph.opsets[""] >= OLDEST_OPSET)
    )


def setting_of(node: Node, name: str) -> object:
    call = call_of(node)
    found = call.attribute(name)
    return call.elements(name) if found is None else found


def _comparable(setting: object) -> object:
    """A number is a list of one, as it is where a later opset has made it an input."""
    if isinstance(setting, Tensor):
        return TensorKey(setting)
    return setting if isinstance(setting, tuple) else (setting,)
