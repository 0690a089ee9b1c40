"""What a rule may ask beyond its operands' types: contents, new symbols and equalities."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from graphwright._dims import (
    Dim,
    Kind,
    Size,
    as_symbol,
    broadcast,
    equal,
    length,
    lower,
    maximum,
    one_only_with,
    product,
    symbols_of,
    upper,
)
from graphwright._errors import Refusal, ShapeError
from graphwright._inference.operators import Operator, operator_of
from graphwright._ir import Content, Element, Graph, Node, Shape, TensorType, Type, Value
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._schemas import Signature

# A size whose text is longer becomes a symbol, so that expressions cannot grow without end.
LONGEST_SIZE = 240
_LONGEST_OPERAND = 1 << 16  # elements read from a constant, such as the condition of a Compress
_MOST_SIZES = 4096  # that one operand gives, unless there is an output for each
_MOST_UNKNOWN_SIZES = 256


def is_data(element: Element | None) -> bool:
    """Whether it depends on an integer of data: such may be moved, but not computed with."""
    return isinstance(element, Dim) and any(s.kind is Kind.DATA for s in symbols_of(element))


def conflict(message: str, *sizes: Size, hint: str = "") -> ShapeError:
    """The error for sizes that are proven not to fit."""
    error = ShapeError(message, hint=hint)
    error._rests_on_symbols = any(isinstance(size, Dim) for size in sizes)
    return error


class Call:
    __slots__ = (
        "attributes",
        "facts",
        "graph",
        "inputs",
        "operator",
        "output_contents",
        "output_count",
        "output_types",
        "read_constants",
        "read_contents",
    )

    def __init__(
        self,
        graph: Graph,
        operator: Operator,
        inputs: Sequence[Value | None],
        attributes: Mapping[str, Any],
        output_count: int,
    ) -> None:
        self.graph = graph
        self.facts = graph.facts
        self.operator = operator
        self.inputs = inputs
        self.attributes = attributes
        self.output_count = output_count
        self.output_types: list[Type] = []
        self.output_contents: Sequence[Any] = ()  # for a shape rule that knows them too
        # What the result depends on besides types, and so what its memo key must hold.
        self.read_contents = False
        self.read_constants = False

    @property
    def version(self) -> int:
        """The opset in which this version of the operator appeared."""
        return self.operator.signature.since

    @property
    def opset(self) -> int:
        return self.operator.opset

    @property
    def op_type(self) -> str:
        return self.operator.signature.op_type

    @property
    def result(self) -> TensorType:
        """The first output's type, once the shape rule has given it."""
        type_ = self.output_types[0]
        assert isinstance(type_, TensorType)
        return type_

    @property
    def result_shape(self) -> tuple[int, ...]:
        if (shape := self.result.static_shape) is None:
            raise Refusal("the result's shape is not known")
        return shape

    def attribute(self, name: str) -> Any:
        """As given, else the schema's default, else None."""
        if name in self.attributes:
            return self.attributes[name]
        spec = (self.operator.signature.attributes or {}).get(name)
        return spec and spec.default

    def name(self, slot: int) -> str:
        return self.operator.signature.input_name(slot)

    def operand(self, which: str | int) -> Value | None:
        """By slot or schema name."""
        if isinstance(which, str):
            which = _slots(self.operator.signature).get(which, len(self.inputs))
        return self.inputs[which] if which < len(self.inputs) else None

    def has(self, which: str | int) -> bool:
        """Whether the call gives this input (by slot or schema name) or attribute."""
        return which in self.attributes or self.operand(which) is not None

    def elements(self, which: str | int, default: Content | None = None) -> Content | None:
        """The elements of an input, or of the attribute that it was in an earlier opset.

        None if they are not known; `default` if neither is given.
        """
        value = self.operand(which)
        if value is None:
            given = self.attribute(which) if isinstance(which, str) else None
            return default if given is None else given if isinstance(given, tuple) else (given,)
        self.read_contents = True
        if value.content is not None:
            resolve = self.facts.resolve
            return tuple(resolve(x) if isinstance(x, Dim) else x for x in value.content)
        self.read_constants = True
        if value.tensor is None or value.tensor.size > _LONGEST_OPERAND:
            return None
        return tuple(value.tensor.numpy().ravel().tolist())

    def sizes(self, which: str | int) -> Shape | None:
        """An integer input's elements as ints and dims, one for each even where it is not known.

        None only if their number is not known, or is too great. They may be negative: see `size`.
        """
        count = self.count(which)
        if count is not None and count > max(_MOST_SIZES, self.output_count):
            return None
        known = self.elements(which)
        if known is not None:
            if any(isinstance(x, float) and not math.isfinite(x) for x in known):
                raise ShapeError(f"needs finite numbers for a size, but has {list(known)}.")
            return tuple(int(x) if isinstance(x, float) else x for x in known)
        if count is None or count > max(_MOST_UNKNOWN_SIZES, self.output_count):
            return None
        return tuple(self.graph.model.symbols.datum() for _ in range(count))

    def shape(self, which: str | int) -> Shape | None:
        """`sizes`, for an input that has one for each axis."""
        return None if (self.count(which) or 0) > HIGHEST_RANK else self.sizes(which)

    def count(self, which: str | int) -> int | None:
        """The number of elements of an input or attribute; None unless it is given and fixed."""
        value = self.operand(which)
        if value is None:
            given = self.elements(which)
            return None if given is None else len(given)
        if (shape := value.shape) is None or len(shape) > HIGHEST_RANK:
            return None
        return count if isinstance(count := product(shape), int) else None

    def ints(
        self, which: str | int, default: tuple[int, ...] | None = None
    ) -> tuple[int, ...] | None:
        """Like `elements`, but None unless each is a plain number."""
        known = self.elements(which, default)
        if known is None or len(known) > _MOST_SIZES or any(isinstance(x, Dim) for x in known):
            return None
        return tuple(int(x) for x in known)  # type: ignore[arg-type]

    def maker(self, slot: int, *op_types: str) -> Node | None:
        """The node that makes an input, if it is one of these: for a rule that looks back."""
        self.read_constants = True  # the answer depends on more than this call's operands
        value = self.operand(slot)
        node = value and value.producer
        if node is None or node.graph is None or node.domain or node.op_type not in op_types:
            return None
        node.graph.journal.put(node.graph.proofs.nodes, node, None)
        return node

    def fresh(self, low: float = 0, high: float = math.inf) -> Size:
        """A new symbol for a size that depends on data. The same data gives the same symbol."""
        if low == high:
            return int(low)
        return self.graph.model.symbols.invent(self.op_type.lower(), low, high)

    def size(self, element: Size) -> Size:
        """An element that the operator uses as a size, which proves that it is not negative."""
        if upper(element) < 0:
            raise conflict(f"would give the negative size {element}.", element)
        if is_data(element):
            named = self.name_size(maximum(element, 0))
            if isinstance(element, Dim) and as_symbol(element):
                self.facts.replace(element, named)
            return named
        if lower(element) < 0:
            self.facts.note_non_negative(element)
        return element

    def name_size(self, size: Size) -> Size:
        """One symbol for an expression that cannot be shown, the same wherever it turns up."""
        if (named := self.facts.recall(size)) is None:
            named = self.facts.share(size, self.fresh(max(lower(size), 0), upper(size)))
        return self.facts.resolve(named)

    def brief(self, size: Size) -> Size:
        """A size that is not negative, or a symbol for it if its text is long."""
        return self.name_size(size) if type(size) is Dim and length(size) > LONGEST_SIZE else size

    def clamp(self, size: Size) -> Size:
        """`max(size, 0)`, using all that is known."""
        return size if self.facts.is_non_negative(size) else maximum(size, 0)

    def unify(self, a: Size, b: Size, what: str, names: tuple[str, str], hint: str = "") -> Size:
        """Two sizes that the operator needs to be equal. From now on they are known to be."""
        if a == b:
            return a
        a, b = self.facts.resolve(a), self.facts.resolve(b)
        if equal(a, b) is False:
            message = f"needs equal {what}, but {names[0]} has {a} and {names[1]} has {b}."
            raise conflict(message, a, b, hint=hint)
        self.facts.equate(a, b)
        return b if isinstance(b, int) else self.facts.resolve(a)

    def broadcast(self, shapes: Iterable[Shape]) -> Shape:
        result: Shape = ()
        for count, shape in enumerate(shapes):
            if count > 2:  # each operand may double the text of a size
                result = tuple(map(self.brief, result))
            if not result:
                result = shape
                continue
            if result[len(result) - len(shape) :] == shape:  # the same, a scalar or a bias
                continue
            extra = len(shape) - len(result)
            left, right = (1,) * extra + result, (1,) * -extra + shape
            sizes = list(map(self._broadcast_sizes, left, right))
            if None in sizes:
                axis = sizes.index(None) - len(sizes)
                a, b = left[axis], right[axis]
                message = f"needs shapes that broadcast, but axis {axis} has {a} against {b}."
                raise conflict(message, a, b)
            result = tuple(sizes)  # type: ignore[arg-type]
        return result

    def _broadcast_sizes(self, a: Size, b: Size) -> Size | None:
        if a == b or b == 1:
            return a
        if a == 1:
            return b
        if equal(a, b) is False and equal(a, 1) is False and equal(b, 1) is False:
            return None
        if one_only_with(a, b) and one_only_with(b, a):
            self.facts.equate(a, b)
        return self.facts.resolve(broadcast(a, b))


@lru_cache(maxsize=1024)
def _slots(signature: Signature) -> dict[str, int]:
    return {formal.name: slot for slot, formal in enumerate(signature.inputs)}


def call_of(node: Node) -> Call:
    """Reads a node's attributes with their defaults, and operands in any opset's spelling."""
    assert node.graph is not None
    return Call(node.graph, operator_of(node), node.inputs, node.attributes, len(node.outputs))


def normalize_axis(axis: int, rank: int, name: str = "axis") -> int:
    if not -rank <= axis < rank:
        span = f"from {-rank} to {rank - 1} for rank {rank}" if rank else "within the rank, here 0"
        raise ShapeError(f"needs {name} {span}, but it is {axis}.")
    return axis % rank


def normalize_axes(axes: Iterable[int], rank: int) -> list[int]:
    normal = [normalize_axis(axis, rank, "each axis") for axis in axes]
    if len(set(normal)) < len(normal):
        raise ShapeError(f"needs axes that differ, but they are {list(axes)}.")
    return normal


def require_rank(operand: TensorType, name: str, low: int, high: float | None = None) -> Shape:
    """The operand's dims, given that its rank is `low`, or from `low` to `high`."""
    high, dims = low if high is None else high, operand.dims
    if not low <= len(dims) <= high:
        wanted = (
            low if low == high else f"{low} or more" if high == math.inf else f"{low} to {high}"
        )
        raise ShapeError(f"needs {name} to have rank {wanted}, but it has rank {len(dims)}.")
    return dims
