"""`TensorHolder`, the handle on a value that eager code computes with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Number
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from graphwright._dims import VARIES, Dim, Symbolic
from graphwright._eager import setters
from graphwright._eager.numpy import arithmetic, shapes
from graphwright._eager.numpy.indices import index
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands, is_computed
from graphwright._eager.private import PrivateValue, read_private, set_private
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, GraphError, ShapeError, printable
from graphwright._inference import formats
from graphwright._ir import (
    Array,
    DataType,
    DTypeLike,
    Format,
    Node,
    Shape,
    TensorType,
    Value,
    as_data_type,
)
from graphwright._ir.control_edges import add_control_edges
from graphwright._ir.order import running_key
from graphwright._ir.tensors import HIGHEST_RANK

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder
    from graphwright._eager.node import Node as NodeView

TensorLike: TypeAlias = (
    "TensorHolder | Symbolic | int | float | complex | str | np.generic | Array | Sequence[Any]"
)
Index: TypeAlias = "TensorLike | slice | EllipsisType | None"
Axes: TypeAlias = int | Sequence[int] | None

# What `gather` may find among the operands, besides holders.
LITERALS, COMPUTED = 1, 2
_PLAIN = frozenset([bool, int, float, str, np.ndarray])


class TensorHolder:
    """A value in a builder's graph. Its type and shape are known as soon as it exists."""

    __slots__ = ("_space", "_value")
    __array_ufunc__ = None  # so that `array + holder` comes to `__radd__`
    _space: Workspace
    _value: Value

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise RuntimeError("A TensorHolder comes from a builder: create_input, or an operator.")

    @property
    def name(self) -> str:
        """The name of the node that produces it; for an input or a constant, its own name."""
        producer = self._value.producer
        return self._value.name if producer is None else producer.name

    @property
    def value_name(self) -> str:
        """The name of the ONNX value."""
        return self._value.name

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """None where it is not known, or the value is not a tensor."""
        type_ = self._value.type
        return type_.dtype.numpy if isinstance(type_, TensorType) and type_.dtype else None

    @property
    def shape(self) -> Shape | None:
        """Ints and dims. None where the rank is not known, or the value is not a tensor."""
        type_ = self._value.type
        return type_.shape if isinstance(type_, TensorType) else None

    @property
    def rank(self) -> int | None:
        shape = self.shape
        return None if shape is None else len(shape)

    @property
    def constant(self) -> Array | None:
        """The elements of a constant, read-only; None for any other value."""
        if self._value.tensor is None:
            return None
        array = self._value.tensor.numpy().view()
        array.flags.writeable = False
        return array

    def set_constant(self, array: TensorLike) -> TensorHolder:
        """Gives a constant other elements, or an input another default, and retypes what follows.

        An array may have another shape or element type; a number or a list takes the old type.
        """
        setters.set_constant(self._live(), array)
        return self

    @property
    def producer(self) -> NodeView | None:
        """The node that makes it; None for an input or an initializer."""
        from graphwright._eager.node import view  # which needs this module

        node = self._present().producer
        return node and view(self._space, node)

    @property
    def consumers(self) -> list[NodeView]:
        """The nodes that read it, in running order, those in subgraphs included."""
        from graphwright._eager.node import views

        return views(self._space, sorted(self._present().users, key=running_key))

    def get_owner_builder(self) -> GraphBuilder:
        builder: GraphBuilder = self._space.builder()
        return builder

    @property
    def format(self) -> Format:
        return formats.format_of(self._value)

    def set_data_type(self, data_type: DataType) -> TensorHolder:
        """Retypes an input and all that follows from it; on a computed value, declares."""
        value = self._live()
        if not isinstance(data_type, DataType):
            raise TypeError(f"A DataType is needed, such as DT_FLOAT, not {data_type!r:.80}.")
        if not data_type:
            raise DTypeError("DT_UNDEFINED is not an element type.")
        setters.set_type(value, dtype=data_type)
        return self

    def set_shape(self, shape: list[int]) -> TensorHolder:
        """Like `set_data_type`. -1 is a size that is not known."""
        value = self._live()
        if not isinstance(shape, list) or not all(map(is_integer, shape)):
            raise TypeError(f"A list of ints is needed, not {shape!r:.80}.")
        if not all(-1 <= size < 2**63 for size in shape):
            raise ShapeError(f"A size is from 0 up, or -1 for an unknown one: {shape!r:.80}.")
        sizes = tuple(VARIES if size == -1 else size for size in shape)
        setters.set_type(value, shape=sizes)
        return self

    def set_format(self, format: Format) -> TensorHolder:
        """Says what the axes mean. It moves no data: `to_format` does."""
        setters.set_format(self._live(), formats.check_format(format))
        return self

    def to_format(self, format: Format) -> TensorHolder:
        """The same data in another format, through a Transpose if it needs one."""
        self._live()
        if formats.check_format(format) is self.format:
            return self
        return self.transpose(formats.permutation(self.format, format))

    def after(self, *earlier: TensorHolder) -> TensorHolder:
        """Makes this value's node run after the nodes of the others. A cycle is refused."""
        node = self._node("wait")
        for other in earlier:
            if not isinstance(other, TensorHolder):
                raise TypeError(f"A TensorHolder is needed, not {other!r:.80}.")
            if other._space.model is not self._space.model:
                gather(self._space, [other])  # raises: it is of another builder, or a reset one
        add_control_edges(node, filter(None, [other._value.producer for other in earlier]))
        return self

    @property
    def runs_after(self) -> list[str]:
        """The names of the nodes that its node waits for through control edges."""
        node = self._value.producer
        return [earlier.name for earlier in node.after] if node else []

    def set_private_attribute(self, name: str, value: PrivateValue) -> TensorHolder:
        """Keeps a bool, int, float, str or list with this value, in its metadata."""
        set_private(self._live(), name, value)
        return self

    @property
    def private_attributes(self) -> dict[str, Any]:
        """A copy of this value's private attributes."""
        return read_private(self._value)

    def set_node_attribute(self, name: str, value: PrivateValue) -> TensorHolder:
        """Keeps a private attribute with the node that produces this value."""
        set_private(self._node("carry an attribute"), name, value)
        return self

    @property
    def node_attributes(self) -> dict[str, Any]:
        """A copy of the private attributes of the node that produces this value."""
        node = self._value.producer
        return read_private(node) if node else {}

    def _live(self) -> Value:
        gather(None, [self])
        return self._present()

    def _present(self) -> Value:
        if self._value.graph is None:
            raise GraphError(f"The value {self._value.name!r} has been removed from the graph.")
        return self._value

    def _node(self, purpose: str) -> Node:
        node = self._live().producer
        if node is None:
            raise GraphError(
                f"{self.name!r} is an input or a constant: it has no node to {purpose}."
            )
        return node

    def add(self, other: TensorLike) -> TensorHolder:
        return binary("Add", self, other)

    def sub(self, other: TensorLike) -> TensorHolder:
        return binary("Sub", self, other)

    def mul(self, other: TensorLike) -> TensorHolder:
        return binary("Mul", self, other)

    def div(self, other: TensorLike) -> TensorHolder:
        return binary("Div", self, other)

    __add__, __sub__, __mul__, __truediv__ = add, sub, mul, div

    def __matmul__(self, other: TensorLike) -> TensorHolder:
        return binary("MatMul", self, other)

    def __radd__(self, other: TensorLike) -> TensorHolder:
        return binary("Add", other, self)

    def __rsub__(self, other: TensorLike) -> TensorHolder:
        return binary("Sub", other, self)

    def __rmul__(self, other: TensorLike) -> TensorHolder:
        return binary("Mul", other, self)

    def __rtruediv__(self, other: TensorLike) -> TensorHolder:
        return binary("Div", other, self)

    def __rmatmul__(self, other: TensorLike) -> TensorHolder:
        return binary("MatMul", other, self)

    def __pow__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.power, "Mul", self, other)

    def __rpow__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.power, "Mul", other, self)

    def __floordiv__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.floor_divide, "Div", self, other)

    def __rfloordiv__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.floor_divide, "Div", other, self)

    def __mod__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.remainder, "Div", self, other)

    def __rmod__(self, other: TensorLike) -> TensorHolder:
        return _combine(arithmetic.remainder, "Div", other, self)

    def __and__(self, other: TensorLike) -> TensorHolder:
        return _combine(partial(arithmetic.bitwise, "And"), "And", self, other)

    def __or__(self, other: TensorLike) -> TensorHolder:
        return _combine(partial(arithmetic.bitwise, "Or"), "Or", self, other)

    def __xor__(self, other: TensorLike) -> TensorHolder:
        return _combine(partial(arithmetic.bitwise, "Xor"), "Xor", self, other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __lt__(self, other: TensorLike) -> TensorHolder:
        return binary("Less", self, other)

    def __gt__(self, other: TensorLike) -> TensorHolder:
        return binary("Greater", self, other)

    def __le__(self, other: TensorLike) -> TensorHolder:
        return _combine(partial(arithmetic.or_equal, "Less"), "Less", self, other)

    def __ge__(self, other: TensorLike) -> TensorHolder:
        return _combine(partial(arithmetic.or_equal, "Greater"), "Greater", self, other)

    def __eq__(self, other: object) -> bool:
        """Whether two holders stand for the same value. `op.Equal` compares elements."""
        if isinstance(other, Number | np.ndarray | np.bool_ | Dim):
            raise TypeError("== and != do not compare a holder's elements: use op.Equal.")
        return self._value is other._value if isinstance(other, TensorHolder) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._value)

    def __neg__(self) -> TensorHolder:
        return _compute(arithmetic.negative, self)

    def __pos__(self) -> TensorHolder:
        return _compute(lambda emit, x: x, self)

    def __abs__(self) -> TensorHolder:
        return _compute(lambda emit, x: emit("Abs", x), self)

    def __invert__(self) -> TensorHolder:
        return _compute(arithmetic.invert, self)

    def __getitem__(self, key: Index | tuple[Index, ...]) -> TensorHolder:
        return _compute(index, self, list(key) if isinstance(key, tuple) else [key])

    __iter__ = None  # or Python would try x[0], x[1] and so on, for ever on a symbolic size

    @property
    def T(self) -> TensorHolder:
        """The axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int] | None) -> TensorHolder:
        return _compute(shapes.transpose, self, list(axes))

    def reshape(self, *shape: TensorLike) -> TensorHolder:
        """Sizes are ints, dims or scalar holders; one may be -1, and 0 means 0."""
        return _compute(shapes.reshape, self, list(shape))

    def astype(self, dtype: DTypeLike) -> TensorHolder:
        return _compute(lambda emit, x: emit("Cast", x, to=as_data_type(dtype)), self)

    def sum(
        self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> TensorHolder:
        """As in NumPy, bools and integers are summed in 64 bits unless `dtype` says otherwise."""
        wanted = None if dtype is None else as_data_type(dtype)
        return _compute(shapes.total, self, axis, keepdims, wanted)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> TensorHolder:
        """As in NumPy, the mean of bools or integers is a float64."""
        return _compute(shapes.mean, self, axis, keepdims)

    def __bool__(self) -> bool:
        raise TypeError("A tensor has no truth value while the graph is built: use gw.cond.")

    def __repr__(self) -> str:
        return printable(f"<TensorHolder {self._value}>")

    def _repr_html_(self) -> str:
        from html import escape

        value = self._value
        origin = f" from {value.producer.op_type}" if value.producer else ""
        name, type_, origin = (escape(printable(str(x))) for x in (value.name, value.type, origin))
        return f"<code><b>{name}</b>: {type_}</code>{origin}"


def hold(space: Workspace, value: Value) -> TensorHolder:
    holder = object.__new__(TensorHolder)
    holder._space = space
    holder._value = value
    return holder


def held(space: Workspace, operands: Iterable[Any]) -> list[Any]:
    """The operands, with a holder for each value."""
    return [hold(space, x) if type(x) is Value else x for x in operands]


def gather(space: Workspace | None, operands: Sequence[Any]) -> tuple[Workspace, list[Any], int]:
    """The call's workspace, its operands with holders opened, and what else is among them."""
    opened: list[Any] = []
    others = 0
    for operand in operands:
        if type(operand) is TensorHolder:
            if operand._space is not space:
                space = operand._space if space is None else _common(space, operand)
            operand = operand._value
        elif operand is not None:
            others |= LITERALS
            if type(operand) not in _PLAIN:
                space, operand = _open_nested(space, operand)
                others |= COMPUTED if is_computed(operand) else 0
        opened.append(operand)
    if space is None:
        raise TypeError("No operand says which builder this call is for: use builder.op.<Type>.")
    if space.is_closed:
        raise RuntimeError("This holder's builder has been reset by build_and_reset().")
    return space, opened, others


def _open_nested(
    space: Workspace | None, given: Any, depth: int = 0
) -> tuple[Workspace | None, Any]:
    """Opens the holders in lists and slices."""
    if type(given) is TensorHolder:
        return given._space if space is None else _common(space, given), given._value
    if isinstance(given, slice):
        space, bounds = _open_nested(space, [given.start, given.stop, given.step], depth)
        return space, slice(*bounds)
    if not isinstance(given, list | tuple) or _PLAIN.issuperset(map(type, given)):
        return space, given
    if depth > HIGHEST_RANK:
        raise ShapeError(f"Lists may be nested at most {HIGHEST_RANK} deep.")
    opened = []
    for item in given:
        space, item = _open_nested(space, item, depth + 1)
        opened.append(item)
    return space, opened


def _common(space: Workspace, holder: TensorHolder) -> Workspace:
    """A body's builder may read the values of the builders around it."""
    other = holder._space
    if other.is_closed or space.is_closed:
        return other if other.is_closed else space
    if other.model is not space.model:
        raise ValueError(f"The holder {holder.value_name!r} belongs to another builder.")
    return space if space.graph.sees(other.graph) else other


def binary(op_type: str, left: TensorLike, right: TensorLike) -> TensorHolder:
    """Called by the holder's methods alone."""
    inputs: list[Any]
    if (
        type(left) is TensorHolder
        and type(right) is TensorHolder
        and (space := left._space) is right._space
        and not space.is_closed
    ):  # the most frequent call of all
        inputs, others = [left._value, right._value], 0
    elif type(left) is TensorHolder and type(right) in _PLAIN and not left._space.is_closed:
        space, inputs, others = left._space, [left._value, right], LITERALS
    else:
        space, inputs, others = gather(None, (left, right))
        if others > LITERALS or left is None or right is None:
            return _combine(partial(_emit, op_type), op_type, left, right)
    operator = space.operator("", op_type)
    if others:
        inputs = operand_values(space, operator, inputs)
    return hold(space, space.add_node(operator, inputs, depth=2).output)


def _emit(op_type: str, emit: Emitter, a: Value, b: Value) -> Value:
    return emit(op_type, a, b)


def _compute(function: Callable[..., Value], *arguments: Any) -> TensorHolder:
    """Calls a function that may add several nodes, and takes all of them back if it raises."""
    space, opened, _ = gather(None, arguments)
    with space.transaction():
        return hold(space, function(Emitter(space), *opened))


def _combine(
    function: Callable[[Emitter, Value, Value], Value],
    typed_as: str,
    left: TensorLike,
    right: TensorLike,
) -> TensorHolder:
    """Gives the function two values. A literal or dim gets the type that `typed_as` would give."""
    if left is None or right is None:
        raise TypeError("An operand is a holder, a number, a list or an array, not None.")

    def combine(emit: Emitter, *operands: Any) -> Value:
        operator = emit.space.operator("", typed_as)
        a, b = operand_values(emit.space, operator, emit_operands(emit, operator, operands))
        assert a is not None and b is not None
        return function(emit, a, b)

    return _compute(combine, left, right)
