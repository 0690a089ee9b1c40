"""What a holder tells of its value and lets be set on it. `TensorHolder` adds the arithmetic."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import numpy as np

from graphwright._dims import VARIES, Dim, equal
from graphwright._dims.formulas import as_operand
from graphwright._dims.public import inner, public_shape
from graphwright._eager import setters
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.preview import preview
from graphwright._eager.private import PrivateValue, read_private, set_private
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, GraphError, ShapeError, printable
from graphwright._inference import formats
from graphwright._ir import Array, DataType, Format, Node, Shape, Value
from graphwright._ir.control_edges import add_control_edges
from graphwright._ir.order import running_key

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder
    from graphwright._eager.holder import TensorLike
    from graphwright._eager.node import Node as NodeView

# In place of None, which a type checker would have each `x.shape[0]` test for.
SeldomNone: TypeAlias = Any
_H = TypeVar("_H")


class Handle:
    __slots__ = ("_space", "_value")
    _space: Workspace
    _value: Value
    _is_deferred = False  # its nodes are added when `_value` is first read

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
    def dtype(self) -> np.dtype[Any] | SeldomNone:
        """The element type, as NumPy's. None where it is not known, or the value is no tensor."""
        return dtype.numpy if (dtype := self._value.dtype) else None

    @property
    def shape(self) -> Shape | SeldomNone:
        """Ints and dims. None where the rank is not known, or the value is not a tensor."""
        shape = self._value.shape
        return public_shape(shape) if shape and self._space.is_public else shape

    @property
    def rank(self) -> int | SeldomNone:
        """The number of axes. None where it is not known, or the value is not a tensor."""
        shape = self.shape
        return None if shape is None else len(shape)

    @property
    def constant(self) -> Array | None:
        """The elements of a constant, read-only; None for any other value."""
        return None if (tensor := self._value.tensor) is None else tensor.read_only()

    @property
    def example(self) -> Array:
        """Its elements for the inputs' examples, read-only. They are computed once, when asked for.

        In a loop's body they are those of the first iteration. A sequence gives a list.
        """
        value = self._present()
        example: Array = self.get_owner_builder()._examples().of(value)
        return example

    def set_constant(self, array: TensorLike) -> Self:
        """Gives a constant other elements, or an input another default, and retypes what follows.

        An array may have another shape or element type, and is copied unless it is read-only. A
        number or a list takes the old type. All the consumers see the change.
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
        """Its builder. In a rewrite rule, one that adds to the graph of the match."""
        builder: GraphBuilder = self._space.builder()
        return builder

    @property
    def format(self) -> Format:
        """What the axes mean; `FORMAT_ND` for nothing in particular."""
        return formats.format_of(self._value)

    def set_data_type(self, data_type: DataType) -> Self:
        """Retypes an input or converts a constant, with all that follows; otherwise declares."""
        value = self._live()
        if not isinstance(data_type, DataType):
            raise TypeError(f"A DataType is needed, such as DT_FLOAT, not {data_type!r:.80}.")
        if not data_type:
            raise DTypeError("DT_UNDEFINED is not an element type.")
        setters.set_type(value, dtype=data_type)
        return self

    def set_shape(self, shape: list[int]) -> Self:
        """Like `set_data_type`: a constant keeps its elements. -1 is a size that is not known."""
        value = self._live()
        if not isinstance(shape, list) or not all(map(is_integer, shape)):
            raise TypeError(f"A list of ints is needed, not {shape!r:.80}.")
        if not all(-1 <= size < 2**63 for size in shape):
            raise ShapeError(f"A size is from 0 up, or -1 for an unknown one: {shape!r:.80}.")
        sizes = tuple(VARIES if size == -1 else size for size in shape)
        setters.set_type(value, shape=sizes)
        return self

    def set_format(self, format: Format) -> Self:
        """Says what the axes mean. It moves no data: `to_format` does."""
        setters.set_format(self._live(), formats.check_format(format))
        return self

    def after(self, *earlier: Handle) -> Self:
        """Makes this value's node run after the nodes of the others. A cycle is refused."""
        node = self._node("wait")
        for other in earlier:
            if not isinstance(other, Handle):
                raise TypeError(f"A TensorHolder is needed, not {other!r:.80}.")
            if other._space.model is not self._space.model:
                require_open(other._space)
                raise foreign(other)
        add_control_edges(node, filter(None, [other._value.producer for other in earlier]))
        return self

    @property
    def runs_after(self) -> list[str]:
        """The names of the nodes that its node waits for through control edges."""
        node = self._value.producer
        return [earlier.name for earlier in node.after] if node else []

    def set_private_attribute(self, name: str, value: PrivateValue) -> Self:
        """Keeps a bool, int, float, str or list with this value, in its metadata."""
        set_private(self._live(), name, value)
        return self

    @property
    def private_attributes(self) -> dict[str, Any]:
        """A copy of this value's private attributes."""
        return read_private(self._value)

    def set_node_attribute(self, name: str, value: PrivateValue) -> Self:
        """Keeps a private attribute with the node that produces this value."""
        set_private(self._node("carry an attribute"), name, value)
        return self

    @property
    def node_attributes(self) -> dict[str, Any]:
        """A copy of the private attributes of the node that produces this value."""
        node = self._value.producer
        return read_private(node) if node else {}

    def _identity(self) -> object:
        """The same object for holders of one value. Reading it adds no node."""
        return self._value

    def _live(self) -> Value:
        require_open(self._space)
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

    def __repr__(self) -> str:
        lines = preview(self._value)
        example = (" = " if len(lines) == 1 else " =\n") + "\n".join(lines) if lines else ""
        return f"<TensorHolder {printable(str(self._value))}{example}>"

    def _repr_html_(self) -> str:
        from html import escape

        value = self._value
        origin = f" from {value.producer.op_type}" if value.producer else ""
        name, type_, origin = (escape(printable(str(x))) for x in (value.name, value.type, origin))
        example = escape("\n".join(preview(value)))
        return f"<code><b>{name}</b>: {type_}</code>{origin}{example and f'<pre>{example}</pre>'}"


def same(a: object, b: object) -> bool:
    """Whether two holders are one value, or two sizes or shapes are proven equal. Never raises.

    False does not say that they differ when the model runs.
    """
    if isinstance(a, Handle) and isinstance(b, Handle):
        return a._identity() is b._identity()
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(same, a, b))
    m, n = (inner(as_operand(x)) for x in (a, b))
    if isinstance(m, int | Dim) and isinstance(n, int | Dim):
        return equal(m, n) is True
    return a is b is not None


def _matches(holders: Iterable[Any], item: object) -> list[bool]:
    return [own is item or same(own, item) for own in holders]


class _ByIdentity:
    """Finds a holder by its value, where a plain sequence would ask for the truth of `==`."""

    __slots__ = ()

    def __contains__(self: Any, item: object) -> bool:
        return any(_matches(self, item))

    def count(self: Any, item: object) -> int:
        return sum(_matches(self, item))

    def index(self: Any, item: object, *bounds: Any) -> int:
        if item not in self:
            raise ValueError(f"{item!r:.80} is not among these holders.")
        return _matches(self, item).index(True, *bounds)


class Holders(_ByIdentity, list[_H]):
    __slots__ = ()

    def remove(self, item: object) -> None:
        del self[self.index(item)]


class HolderTuple(_ByIdentity, tuple[_H, ...]):
    __slots__ = ()


def require_open(space: Workspace) -> None:
    if space.is_closed:
        raise RuntimeError("This holder's builder has been reset by build_and_reset().")


def foreign(holder: Handle) -> ValueError:
    name = repr(holder if holder._is_deferred else holder.value_name)
    return ValueError(f"The holder {name} belongs to another builder.")
