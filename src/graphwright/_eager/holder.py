"""`TensorHolder`, the handle on a value that eager code computes with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import EllipsisType
from typing import Any, TypeAlias

import numpy as np

from graphwright._dims import Symbolic
from graphwright._eager.numpy import arithmetic, shapes
from graphwright._eager.numpy.indices import index
from graphwright._eager.numpy.methods import ArrayMethods
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import LITERALS, PLAIN, gather
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands, has_float, undeferred
from graphwright._eager.workspace import Workspace
from graphwright._errors import warn
from graphwright._inference import formats
from graphwright._ir import Array, DTypeLike, Format, Value, as_data_type
from graphwright._ir.dtypes import FLOAT, INTEGERS

TensorLike: TypeAlias = (
    "TensorHolder | Symbolic | int | float | complex | str | np.generic | Array | Sequence[Any]"
)
Index: TypeAlias = "TensorLike | slice | EllipsisType | None"
Axes: TypeAlias = int | Sequence[int] | None
_Operator: TypeAlias = "Callable[[TensorHolder, TensorLike], TensorHolder]"


def _operators(compute: Callable[[Any, Any], TensorHolder]) -> tuple[_Operator, _Operator]:
    """The method for one of Python's operators, and its reflection."""
    return compute, lambda self, other: compute(other, self)


def _combining(function: Callable[..., Value], typed_as: str) -> _Operator:
    return lambda self, other: combine(function, typed_as, self, other)


class TensorHolder(ArrayMethods):
    """A value in a builder's graph. Its type and shape are known as soon as it exists.

    Holders come from a builder, and keep it alive. They have Python's arithmetic, comparison and
    bitwise operators, NumPy's indexing and assignment, and NumPy's functions take them. `bool(x)`,
    `iter(x)` and `np.asarray(x)` raise `TypeError`.
    """

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise RuntimeError("A TensorHolder comes from a builder: create_input, or an operator.")

    def to_format(self, format: Format) -> TensorHolder:
        """The same data in another format, through a Transpose if it needs one."""
        self._live()
        if formats.check_format(format) is self.format:
            return self
        return self.transpose(formats.permutation(self.format, format))

    def add(self, other: TensorLike) -> TensorHolder:
        """`self + other`: one Add node."""
        return binary("Add", self, other)

    def sub(self, other: TensorLike) -> TensorHolder:
        """`self - other`: one Sub node."""
        return binary("Sub", self, other)

    def mul(self, other: TensorLike) -> TensorHolder:
        """`self * other`: one Mul node."""
        return binary("Mul", self, other)

    def div(self, other: TensorLike) -> TensorHolder:
        """`self / other`, without the warning that Div cuts off the fraction between integers."""
        return divide(self, other)

    __add__, __radd__ = _operators(add)
    __sub__, __rsub__ = _operators(sub)
    __mul__, __rmul__ = _operators(mul)
    __truediv__, __rtruediv__ = _operators(lambda a, b: divide(a, b, warns=True))
    __matmul__, __rmatmul__ = _operators(lambda a, b: binary("MatMul", a, b))
    __pow__, __rpow__ = _operators(_combining(arithmetic.power, "Mul"))
    __floordiv__, __rfloordiv__ = _operators(_combining(arithmetic.floor_divide, "Div"))
    __mod__, __rmod__ = _operators(_combining(arithmetic.remainder, "Div"))
    __and__, __rand__ = _operators(_combining(partial(arithmetic.bitwise, "And"), "And"))
    __or__, __ror__ = _operators(_combining(partial(arithmetic.bitwise, "Or"), "Or"))
    __xor__, __rxor__ = _operators(_combining(partial(arithmetic.bitwise, "Xor"), "Xor"))
    __le__ = _combining(partial(arithmetic.or_equal, "Less"), "Less")
    __ge__ = _combining(partial(arithmetic.or_equal, "Greater"), "Greater")

    def __lt__(self, other: TensorLike) -> TensorHolder:
        return binary("Less", self, other)

    def __gt__(self, other: TensorLike) -> TensorHolder:
        return binary("Greater", self, other)

    def __eq__(self, other: object) -> TensorHolder:  # type: ignore[override]
        """Compares elements once it is used. Its `bool` is whether the two are the same value."""
        from graphwright._eager.comparison import compare  # which needs this module

        return compare(self, other, is_negated=False)

    def __ne__(self, other: object) -> TensorHolder:  # type: ignore[override]
        from graphwright._eager.comparison import compare

        return compare(self, other, is_negated=True)

    def __hash__(self) -> int:
        return hash(self._value)

    def __neg__(self) -> TensorHolder:
        return _compute(arithmetic.negative, self)

    def __pos__(self) -> TensorHolder:
        return _compute(lambda emit, x: x, self)

    def __abs__(self) -> TensorHolder:
        return _compute(arithmetic.node("Abs"), self)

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
        """The axes in this order, as in NumPy; by default in reverse."""
        return _compute(shapes.transpose, self, list(axes))

    def reshape(self, *shape: TensorLike, order: str = "C") -> TensorHolder:
        """Sizes are ints, dims or scalar holders; one may be -1, and 0 means 0.

        Before opset 14 a literal 0 is refused, and a computed size that turns out 0 copies the
        input's size.
        """
        if order != "C":
            raise TypeError(f'reshape takes the elements in order "C", not {order!r:.80}.')
        return _compute(shapes.reshape, self, list(shape))

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> TensorHolder:
        """A Cast. `copy` is there for code written for arrays, and changes nothing."""
        return _compute(lambda emit, x: emit("Cast", x, to=as_data_type(dtype)), self)

    def sum(
        self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> TensorHolder:
        """As in NumPy, bools and integers are summed in 64 bits unless `dtype` says otherwise."""
        wanted = None if dtype is None else as_data_type(dtype)
        return _compute(shapes.total, self, axis, keepdims, wanted)

    def mean(
        self, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> TensorHolder:
        """As in NumPy, the mean of bools or integers is a float64 unless `dtype` says otherwise."""
        if dtype is not None:
            mean: TensorHolder = self.__array_function__(
                np.mean, (), (self, axis, dtype), {"keepdims": keepdims}
            )
            return mean
        return _compute(shapes.mean, self, axis, keepdims)

    def __bool__(self) -> bool:
        raise TypeError("A tensor has no truth value while the graph is built: use gw.cond.")


def hold(space: Workspace, value: Value) -> TensorHolder:
    holder = object.__new__(TensorHolder)
    holder._space = space
    holder._value = value
    return holder


def held(space: Workspace, operands: Iterable[Any]) -> list[Any]:
    """The operands, with a holder for each value."""
    return [hold(space, x) if type(x) is Value else x for x in operands]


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
    elif type(left) is TensorHolder and type(right) in PLAIN and not left._space.is_closed:
        space, inputs, others = left._space, [left._value, right], LITERALS
    else:
        space, inputs, others = gather(None, (left, right))
        if others > LITERALS or left is None or right is None:
            return combine(arithmetic.node(op_type), op_type, left, right)
    operator = space.operator("", op_type)
    if others:
        inputs = operand_values(space, operator, inputs)
    made: Any = space.add_node(operator, inputs, None, 1, "", 2).outputs[0]
    return hold(space, made)


def divide(left: TensorLike, right: TensorLike, warns: bool = False) -> TensorHolder:
    """ONNX's Div, unless it would take a Python float for an integer."""
    holder = left if type(left) is TensorHolder else right
    if type(holder) is TensorHolder and holder._value.dtype not in INTEGERS:
        return binary("Div", left, right)
    return _compute(partial(_divide_integers, warns), left, right)


def _divide_integers(warns: bool, emit: Emitter, *pair: Any) -> Value:
    if any(map(has_float, pair)):
        pair = tuple(
            emit.cast(x, FLOAT) if isinstance(x, Value) and x.dtype in INTEGERS else x for x in pair
        )
    quotient = emit("Div", *_typed(emit, "Div", pair))
    if warns and quotient.dtype in INTEGERS and not emit.space.is_for_rules:
        warn(
            "Between integers, / is ONNX's Div, which cuts off the fraction. For a float, divide "
            "by a float or use x.astype(np.float32); for an integer, write // or op.Div."
        )
    return quotient


def _compute(function: Callable[..., Value], *arguments: Any) -> TensorHolder:
    """Calls a function that may add several nodes, and takes all of them back if it raises."""
    space, opened, others = gather(None, arguments)
    with space.transaction():
        if others > LITERALS:
            opened = [undeferred(given) for given in opened]
        return hold(space, function(Emitter(space), *opened))


def combine(
    function: Callable[[Emitter, Value, Value], Value],
    typed_as: str,
    left: TensorLike,
    right: TensorLike,
) -> TensorHolder:
    """Gives the function two values. A literal or dim gets the type that `typed_as` would give."""
    return _compute(lambda emit, *pair: function(emit, *_typed(emit, typed_as, pair)), left, right)


def _typed(emit: Emitter, op_type: str, pair: Sequence[Any]) -> tuple[Value, Value]:
    if pair[0] is None or pair[1] is None:
        raise TypeError("An operand is a holder, a number, a list or an array, not None.")
    operator = emit.space.operator("", op_type)
    a, b = operand_values(emit.space, operator, emit_operands(emit, operator, pair))
    assert a is not None and b is not None
    return a, b
