"""What built-in rules ask about values, beyond what a holder says."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import Any

from graphwright import _ir
from graphwright._dims import Dim, Size, broadcast, equal
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node, view
from graphwright._errors import Refusal
from graphwright._inference.call import is_data
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Array, Shape, SparseTensor
from graphwright._ir.types import UnknownRank
from graphwright._rewrite.patterns import is_plain
from graphwright._rewrite.space import RuleSpace

_WIDEST_SEARCH = 32


def is_constant(x: TensorHolder | None) -> bool:
    """Unlike `x.constant`, this reads nothing."""
    return x is not None and x._value.tensor is not None


def array_of(x: TensorHolder) -> Array | None:
    """`x.constant`, for one that may be large."""
    if isinstance(tensor := x._value.tensor, SparseTensor) and tensor.is_vast:
        raise Refusal("sparse weights stay sparse")
    return x.constant


def shape_of(x: TensorHolder) -> Shape:
    """A rule that asks for one that is not known does not fire."""
    if (shape := x._value.shape) is None:
        raise UnknownRank
    return shape


def resolved_content(value: _ir.Value) -> list[_ir.Element]:
    """With all proven equalities applied."""
    assert value.graph is not None
    return [value.graph.facts.resolve(x) if isinstance(x, Dim) else x for x in value.content or ()]


def sizes(x: TensorHolder) -> Shape | None:
    """The elements of a small integer tensor, if all are known as ints and dims."""
    content = x._value.content
    if content is None or any(isinstance(element, float) for element in content):
        return None
    resolve = x._space.graph.facts.resolve
    known = tuple(resolve(e) if isinstance(e, Dim) else int(e) for e in content)
    return None if any(map(is_data, known)) else known


def same_size(x: TensorHolder, a: Size, b: Size) -> bool:
    """Whether the sizes are provably equal where `x` is."""
    resolve = x._space.graph.facts.resolve
    return a == b or bool(equal(resolve(a), resolve(b)))


def same_shape(a: TensorHolder, b: TensorHolder) -> bool:
    if a.shape is None or b.shape is None or len(a.shape) != len(b.shape):
        return False
    return all(same_size(a, x, y) for x, y in zip(a.shape, b.shape, strict=True))


def same_value(a: TensorHolder | None, b: TensorHolder | None) -> bool:
    return (None if a is None else a._value) is (None if b is None else b._value)


def producer(x: TensorHolder, op_type: str | None = None) -> Node | None:
    """The standard node that makes the value, if it is of this type."""
    node = x._value.producer
    if node is None or node.domain or op_type not in (None, node.op_type) or not is_plain(node):
        return None
    return view(x._space, node)


def use_count(x: TensorHolder) -> int:
    return len(x._value.uses) + x._value.is_output


def is_only_measured(value: _ir.Value) -> bool:
    """Whether nothing needs more of it than its shape."""
    return not value.is_output and all(node.op_type == "Shape" for node, _ in value.uses)


def readers_beyond(x: TensorHolder, through: Trait) -> Iterator[tuple[_ir.Node, int]]:
    """The nearest readers and their input slots, also past operators with that trait."""
    pending = [x._value]
    for value in islice(pending, _WIDEST_SEARCH):
        for user, slot in islice(value.uses, _WIDEST_SEARCH):
            yield user, slot
            if has_trait(user, through):
                pending.extend(v for v in user.outputs if v is not None and v not in pending)


def is_local(x: TensorHolder) -> bool:
    """Whether it is of the graph that is being rewritten, not of one around it."""
    return x._value.graph is x._space.graph


def operand(node: Node, slot: int) -> TensorHolder:
    """An input that the operator requires."""
    value = node._node.inputs[slot]
    assert value is not None
    return hold(node._space, value)


def broadcasts_to(result: TensorHolder, *operands: TensorHolder) -> bool:
    """Whether the operands alone provably broadcast to the result's shape."""
    shapes = [x.shape for x in operands if x.shape is not None]
    if result.shape is None or len(shapes) < len(operands):
        return False
    if max(map(len, shapes)) != len(result.shape):
        return False
    for axis, wanted in enumerate(reversed(result.shape), 1):
        found = reduce(broadcast, [shape[-axis] for shape in shapes if axis <= len(shape)])
        if not same_size(result, found, wanted):
            return False
    return True


def rebuilt(node: Node, inputs: Sequence[Any], **changes: Any) -> TensorHolder:
    """The first output of a node like this one, on other inputs or with other attributes."""
    return in_place_of(node, node.copy_with(inputs, **changes)[0])


def in_place_of(node: Node, result: TensorHolder) -> TensorHolder:
    """Has the result's node, if it is new, take this one's scope and notes."""
    if isinstance(space := result._space, RuleSpace) and (made := result._value.producer):
        space.originals.setdefault(made, node._node)
    return result


def shared(make: Callable[..., TensorHolder], x: TensorHolder, *settings: Hashable) -> TensorHolder:
    """`make(x, *settings)`, built once for all layers: no rewrite changes what a value holds."""
    space = x._space
    assert isinstance(space, RuleSpace)
    value = space.made.get(key := (make, x._value, settings, space.graph))
    while value is not None and value.graph is None:
        value = space.heirs.get(value)
    if value is None or (value.producer and value.producer.position >= space.position):
        value = space.made[key] = make(x, *settings)._value
    return hold(space, value)


def scalar(x: TensorHolder | None, beside: TensorHolder) -> float | None:
    """The one element of a constant that adds no axis to the value beside it."""
    if x is None or x.shape is None or set(x.shape) - {1} or len(x.shape) > (beside.rank or 0):
        return None
    array = x.constant
    return None if array is None else float(array.item())
