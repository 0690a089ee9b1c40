"""Integer range analysis: the least and the greatest that a tensor's elements can ever be."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add, mul, sub
from typing import Any, TypeAlias

from graphwright._dims import Size, lower, upper
from graphwright._inference.descriptions import Role, Trait
from graphwright._inference.elements import whole_range
from graphwright._inference.operators import has_trait, operands_in
from graphwright._ir import Node, Tensor, TensorType, Value
from graphwright._ir.dtypes import BOOL, INTEGERS

Range: TypeAlias = tuple[int, int]

_LARGEST_SIZE = 2**63 - 1
_ANYTHING = (-(2**64), 2**64)
# The arithmetic whose range is worked out here, beside what only moves or compares elements.
ARITHMETIC = frozenset(
    ["Abs", "Add", "CumSum", "Div", "Mod", "Mul", "Neg", "Range", "ReduceSum", "Sub"]
)
# In each operand by itself, so that the extremes are at the operands' own.
_MONOTONIC: dict[str, Any] = {"Add": add, "Sub": sub, "Mul": mul, "Max": max, "Min": min}
_COUNTING = frozenset(["ArgMax", "ArgMin", "NonZero", "Shape", "TopK"])


class ValueRanges:
    """Remembers its answers, which hold for as long as the values keep their meaning."""

    def __init__(self) -> None:
        self._known: dict[Value, Range] = {}

    def of(self, value: Value) -> Range:
        pending = [value]
        while pending:
            sources = [] if pending[-1] in self._known else _sources(pending[-1])
            if unknown := [source for source in sources if source not in self._known]:
                pending += unknown
            elif (last := pending.pop()) not in self._known:
                self._known[last] = self._find(last)
        return self._known[value]

    def _find(self, value: Value) -> Range:
        least, most = whole = _of_type(value)
        if whole is _ANYTHING:
            return whole
        if value.tensor is not None:
            pieces = (piece for piece in value.tensor.pieces() if piece.size)
            return _union((int(piece.min()), int(piece.max())) for piece in pieces)
        low, high = whole
        if (node := value.producer) is not None and not node.domain:
            low, high = _made_by(node, value, [v and self._known.get(v) for v in node.inputs])
            if low < least or high > most:  # it may wrap round
                low, high = whole
        if value.content and not any(isinstance(item, float) for item in value.content):
            sizes: Sequence[Size] = value.content  # type: ignore[assignment]
            low, high = (
                int(max(low, min(map(lower, sizes)))),
                int(min(high, max(map(upper, sizes)))),
            )
        return low, high


def longest(value: Value | None, axes: Iterable[int] | None = None) -> int:
    """The most that its size can be on those axes, or on any."""
    if value is None or (shape := value.shape) is None:
        return _LARGEST_SIZE
    sizes = shape if axes is None else [shape[axis] for axis in axes]
    return int(min(max(map(upper, sizes), default=1), _LARGEST_SIZE))


def _count(value: Value | None) -> int:
    size = value.type.size if value is not None and isinstance(value.type, TensorType) else None
    return _LARGEST_SIZE if size is None else int(min(upper(size), _LARGEST_SIZE))


def _of_type(value: Value) -> Range:
    return whole_range(value.dtype) if value.dtype in INTEGERS or value.dtype is BOOL else _ANYTHING


def _sources(value: Value) -> list[Value]:
    node = value.producer
    if node is None or node.domain or value.tensor is not None or _of_type(value) is _ANYTHING:
        return []
    is_known = node.op_type in (*ARITHMETIC, "Cast") or has_trait(
        node, Trait.MOVES | Trait.COMPARES
    )
    return [*filter(None, node.inputs)] if is_known else []


def _union(ranges: Iterable[Range]) -> Range:
    ends = [end for each in ranges for end in each]
    return min(ends, default=0), max(ends, default=0)


def _made_by(node: Node, value: Value, given: list[Range | None]) -> Range:
    """As if integers had no limits."""
    op_type, first = node.op_type, node.input(0)
    if op_type in _COUNTING and (op_type != "TopK" or value is not node.outputs[0]):
        return 0, longest(first)
    if op_type == "Size":
        return 0, _count(first)
    if op_type == "ConstantOfShape" and isinstance(fill := node.attributes.get("value"), Tensor):
        return (number := int(fill.numpy().item())), number
    if not given or given[0] is None:
        return _ANYTHING
    if has_trait(node, Trait.MOVES):
        data = [given[slot] or _ANYTHING for slot in operands_in(node, Role.DATA)]
        return _union([*data, *[(0, 0)] * has_trait(node, Trait.PADS)])
    if op_type in ("Cast", "TopK"):
        return given[0]
    if op_type == "Clip":
        (low, high), floor, ceiling = given[0], *[*given, None, None][1:3]
        low, high = (low, high) if floor is None else (max(low, floor[0]), max(high, floor[1]))
        return (low, high) if ceiling is None else (min(low, ceiling[0]), min(high, ceiling[1]))
    if op_type in ("CumSum", "ReduceSum"):
        count = longest(first) if op_type == "CumSum" else _count(first)
        return min(given[0][0], 0) * count, max(given[0][1], 0) * count
    return _computed(op_type, [each for each in given if each is not None])


def _computed(op_type: str, given: list[Range]) -> Range:
    (low, high), (other_low, other_high) = given[0], given[-1]
    size, other_size = max(-low, high), max(-other_low, other_high)
    if combine := _MONOTONIC.get(op_type):
        return reduce(lambda a, b: _union((combine(x, b[0]), combine(x, b[1])) for x in a), given)
    match op_type:
        case "Div":
            divisor = max(other_low, 1)
            return (0 if low >= 0 and other_low >= 0 else -(size // divisor)), size // divisor
        case "Mod":
            return (0 if low >= 0 and other_low >= 0 else -other_size), other_size
        case "Neg":
            return -high, -low
        case "Abs":
            return 0, size
        case "Sign":
            return -1, 1
        case "Range":
            return _union(given[:2])
    return _ANYTHING
