"""`TensorHolder`, the handle on a value that eager code computes with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from graphwright._dims import Dim
from graphwright._eager.operands import operand_values
from graphwright._eager.workspace import Workspace
from graphwright._ir import Array, Shape, TensorType, Value

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder

TensorLike: TypeAlias = (
    "TensorHolder | Dim | bool | int | float | complex | str | np.generic | Array | Sequence[Any]"
)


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

    def get_owner_builder(self) -> GraphBuilder:
        builder: GraphBuilder = self._space.owner
        return builder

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

    def __bool__(self) -> bool:
        raise TypeError("A tensor has no truth value while the graph is built: use gw.cond.")

    def __repr__(self) -> str:
        return f"<TensorHolder {self._value}>"


def hold(space: Workspace, value: Value) -> TensorHolder:
    holder = object.__new__(TensorHolder)
    holder._space = space
    holder._value = value
    return holder


def gather(space: Workspace | None, operands: Sequence[Any]) -> tuple[Workspace, list[Any], bool]:
    """The call's workspace, its operands with holders opened, and whether any is a literal."""
    opened: list[Any] = []
    has_literals = False
    for operand in operands:
        if type(operand) is TensorHolder:
            if operand._space is not space:
                space = operand._space if space is None else _common(space, operand)
            operand = operand._value
        elif operand is not None:
            has_literals = True
        opened.append(operand)
    if space is None:
        raise TypeError("No operand says which builder this call is for: use builder.op.<Type>.")
    if space.is_closed:
        raise RuntimeError("This holder's builder has been reset by build_and_reset().")
    return space, opened, has_literals


def _common(space: Workspace, holder: TensorHolder) -> Workspace:
    """A body's builder may read the values of the builders around it."""
    other = holder._space
    if other.is_closed or space.is_closed:
        return other if other.is_closed else space
    if other.model is not space.model:
        raise ValueError(f"The holder {holder.value_name!r} belongs to another builder.")
    return space if space.graph.sees(other.graph) else other


def binary(op_type: str, left: TensorLike, right: TensorLike) -> TensorHolder:
    space, inputs, has_literals = gather(None, (left, right))
    operator = space.operator("", op_type)
    if has_literals:
        inputs = operand_values(space, operator, inputs)
    return hold(space, space.add_node(operator, inputs).output)
