"""Patterns, and how they are matched: from the root towards the inputs, with backtracking."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import Any, TypeAlias

import numpy as np

from graphwright._eager.ops.literals import hold_exactly, read_literal
from graphwright._errors import DTypeError
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._ir import AttributeRef, DataType, Node, SparseTensor, TensorType, Value
from graphwright._ir.dtypes import STRING

OLDEST_OPSET = 7  # before it, operators broadcast and behaved in other ways
ANY = "*"  # in place of an operator's name
_CONSTANT = frozenset(["Constant"])
LEFT_OUT = ""  # in place of an input's maker
_ONCE, _NEVER = (None,), ()  # the ways in which something matches that binds no name
COMMUTATIVE = frozenset(operators_with(Trait.COMMUTATIVE))


@dataclass(frozen=True, slots=True)
class AsArray:
    """A bound constant, which is read only if the whole pattern matches."""

    value: Value


@dataclass(slots=True)
class Match:
    """The state of one attempt. Patterns add to it on the way down and undo that on the way up."""

    bound: dict[str, Value | Node | AsArray | None] = field(default_factory=dict)
    nodes: list[tuple[Node, bool]] = field(default_factory=list)  # and whether it may be shared
    # With a list here, each failure is noted with how many nodes had matched by then.
    failures: list[tuple[int, str]] | None = None

    def fail(self, template: str, *details: object) -> Iterable[None]:
        if self.failures is not None:
            self.failures.append((len(self.nodes), template.format(*details)))
        return _NEVER

    def bind(self, name: str, found: Value | Node | AsArray | None) -> Iterable[None]:
        if name not in self.bound:
            return self._bind_anew(name, found)
        if self.bound[name] == found:
            return _ONCE
        template = "{!r} must be the same in each place, but is {} and {}"
        return self.fail(template, name, self.bound[name], found)

    def _bind_anew(self, name: str, found: Value | Node | AsArray | None) -> Iterator[None]:
        self.bound[name] = found
        yield
        del self.bound[name]


class Pattern:
    """What a value must look like. Made by the functions of `graphwright.pattern`."""

    __slots__ = ()

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        """Yields once for each way in which the value matches."""
        raise NotImplementedError

    def _parts(self) -> Sequence[Pattern]:
        return ()

    def _makers(self) -> frozenset[str] | None:
        """What can make a matching value, as `maker_of` names it; None if anything can."""
        return None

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

    def _makers(self) -> frozenset[str] | None:
        return _CONSTANT if self._is_constant else None

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        if value is None:
            return match.fail("the {.label} has no input for {!r}", reader, self._name)
        if not self._is_constant:
            return match.bind(self._name, value)
        if value.tensor is None:
            return match.fail("{!r} must be a constant, but {!r} is not", self._name, value.name)
        return match.bind(self._name, AsArray(value))


@dataclass(frozen=True, slots=True)
class Absent(Pattern):
    def _makers(self) -> frozenset[str] | None:
        return frozenset([LEFT_OUT])

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        if value is None:
            return _ONCE
        return match.fail("the {.label} must not have the input {!r}", reader, value.name)


@dataclass(frozen=True, slots=True, eq=False)
class Literal(Pattern):
    _elements: np.ndarray[Any, Any]
    _by_dtype: dict[DataType, bytes | None] = field(default_factory=dict)

    def _makers(self) -> frozenset[str] | None:
        return _CONSTANT

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        if value is not None and self._fits(value, reader):
            return _ONCE
        template = "the {.label} must read the constant {}, not {}"
        return match.fail(template, reader, self._elements, value)

    def _fits(self, value: Value, reader: Node) -> bool:
        tensor, is_list = value.tensor, self._elements.ndim > 0
        if (
            tensor is None
            or 0 in tensor.shape
            or (is_list and self._elements.shape != tensor.shape)
        ):
            return False
        if tensor.dtype not in self._by_dtype:  # as bytes, so that -0.0 is not 0.0
            try:
                self._by_dtype[tensor.dtype] = hold_exactly(self._elements, tensor.dtype).tobytes()
            except DTypeError:
                self._by_dtype[tensor.dtype] = None
        exact = self._by_dtype[tensor.dtype]
        if exact is None or tensor.dtype is STRING:
            return False
        if is_list:
            return tensor.numpy().tobytes() == exact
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


@dataclass(frozen=True, slots=True)
class AnyOf(Pattern):
    _choices: tuple[Pattern, ...]
    _by_maker: dict[str, list[Pattern]] = field(default_factory=dict, compare=False, repr=False)

    def _parts(self) -> Sequence[Pattern]:
        return self._choices

    def _makers(self) -> frozenset[str] | None:
        makers = [choice._makers() for choice in self._choices]
        return None if None in makers else frozenset().union(*filter(None, makers))

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        choices = self._choices if match.failures is not None else self._fitting(maker_of(value))
        if len(choices) > 1:
            return (way for choice in choices for way in choice._match(value, reader, match))
        return choices[0]._match(value, reader, match) if choices else _NEVER

    def _fitting(self, maker: str) -> Sequence[Pattern]:
        if maker not in self._by_maker:
            self._by_maker[maker] = [c for c in self._choices if admits(c._makers(), maker)]
        return self._by_maker[maker]


@dataclass(frozen=True, slots=True, eq=False)
class NodePattern(Pattern):
    """The first output of a node."""

    _op_type: str
    _domain: str
    _inputs: tuple[Pattern, ...]
    _has_more_inputs: bool
    _attributes: Mapping[str, Any]
    _name: str = ""
    _is_shared: bool = False

    @classmethod
    def _of(
        cls,
        op_type: str,
        domain: str,
        inputs: Sequence[PatternLike | EllipsisType],
        attributes: Mapping[str, Any],
    ) -> NodePattern:
        listed = tuple(as_pattern(given) for given in inputs if not isinstance(given, EllipsisType))
        return cls(op_type, domain, listed, len(listed) < len(inputs) or not inputs, attributes)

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

    def _makers(self) -> frozenset[str] | None:
        return None if self._op_type == ANY else frozenset([self._op_type])

    def _takes(self, node: Node) -> bool:
        return self._op_type in (node.op_type, ANY)

    def _match(self, value: Value | None, reader: Node, match: Match) -> Iterable[None]:
        node = None if value is None else value.producer
        if node is None or self._op_type not in (node.op_type, ANY) or node.outputs[0] is not value:
            template = "the {.label} must read a {._title}, not {}"
            return match.fail(template, reader, self, node or value)
        return self._match_node(node, match)

    def _match_node(self, node: Node, match: Match) -> Iterable[None]:
        if (self._op_type != ANY and node.domain != self._domain) or not is_plain(node):
            return match.fail("the {.label} is not a {} that can be rewritten", node, self._title)
        inputs, count = node.inputs, len(self._inputs)
        if len(inputs) < count:
            inputs = inputs + [None] * (count - len(inputs))
        elif len(inputs) > count and not self._has_more_inputs and any(inputs[count:]):
            return match.fail("the {.label} has more than {} inputs", node, count)
        for name, wanted in self._attributes.items() if self._attributes else ():
            if (found := _setting(node, name)) != _stored(wanted):
                return match.fail("the {.label} must have {}={}, not {}", node, name, wanted, found)
        return self._match_operands(inputs, node, match)

    def _match_operands(
        self, inputs: list[Value | None], node: Node, match: Match
    ) -> Iterator[None]:
        match.nodes.append((node, self._is_shared))
        for _ in match.bind(self._name, node) if self._name else _ONCE:
            yield from self._match_inputs(0, inputs, node, match)
            if self._swaps(node) and inputs[0] is not inputs[1]:
                yield from self._match_inputs(0, [inputs[1], inputs[0]], node, match)
        match.nodes.pop()

    def _swaps(self, node: Node) -> bool:
        return node.op_type in COMMUTATIVE and not node.domain and len(self._inputs) == 2

    def _match_inputs(
        self, slot: int, inputs: list[Value | None], node: Node, match: Match
    ) -> Iterable[None]:
        """From this slot on."""
        left = len(self._inputs) - slot
        ways = self._inputs[slot]._match(inputs[slot], node, match) if left else _ONCE
        if left <= 1 or ways is _NEVER:
            return ways
        if ways is _ONCE:
            return self._match_inputs(slot + 1, inputs, node, match)
        return (way for _ in ways for way in self._match_inputs(slot + 1, inputs, node, match))


def roots_of(pattern: Pattern) -> list[NodePattern]:
    if isinstance(pattern, AnyOf):
        return [root for choice in pattern._choices for root in roots_of(choice)]
    if not isinstance(pattern, NodePattern):
        raise TypeError(f"A pattern starts at an operator, not at {pattern!r}.")
    return [pattern]


def matches(roots: Sequence[NodePattern], node: Node, match: Match) -> Iterable[None]:
    """Yields once for each way in which one of the patterns matches at the node."""
    if len(roots) == 1 and roots[0]._op_type == node.op_type:
        return roots[0]._match_node(node, match)
    return (way for root in roots if root._takes(node) for way in root._match_node(node, match))


def maker_of(value: Value | None) -> str:
    if value is None or value.tensor is not None:
        return LEFT_OUT if value is None else "Constant"
    return "an input" if value.producer is None else value.producer.op_type


def admits(makers: frozenset[str] | None, maker: str) -> bool:
    return makers is None or maker in makers


def is_plain(node: Node) -> bool:
    """Whether the node passed its check and means the same for every caller of its function."""
    from_caller = node.attributes and AttributeRef in map(type, node.attributes.values())
    graph = node.graph
    return (
        graph is not None
        and node not in graph.faults
        and not from_caller
        and (bool(node.domain) or graph.opsets[""] >= OLDEST_OPSET)
    )


def _setting(node: Node, name: str) -> object:
    call = call_of(node)
    found = call.attribute(name)
    return call.elements(name) if found is None else found


def _stored(wanted: object) -> object:
    if isinstance(wanted, list | tuple):
        return tuple(map(_stored, wanted))
    return float(np.float32(wanted)) if isinstance(wanted, float) else wanted
