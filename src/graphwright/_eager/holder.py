"""`TensorHolder`, the handle on a value that eager code computes with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from types import EllipsisType
from typing import Any, TypeAlias, cast

import numpy as np

from graphwright._dims import Symbolic
from graphwright._dims.formulas import kind_of
from graphwright._eager.handle import Handle
from graphwright._eager.numpy import arithmetic, shapes
from graphwright._eager.numpy.dispatch import call_named, is_complex
from graphwright._eager.numpy.indices import index
from graphwright._eager.numpy.methods import ArrayMethods
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import LITERALS, gather
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands, is_computed, leaves, map_nested, undeferred
from graphwright._eager.workspace import Workspace
from graphwright._inference import formats
from graphwright._ir import Array, DataType, DTypeLike, Format, TensorType, Value, as_data_type
from graphwright._ir.dtypes import BOOL, FLOATS

TensorLike: TypeAlias = (
    "TensorHolder | Symbolic | int | float | complex | str | np.generic | Array | Sequence[Any]"
)
Index: TypeAlias = "TensorLike | slice | EllipsisType | None"
Axes: TypeAlias = int | Sequence[int] | None
_Operator: TypeAlias = "Callable[[TensorHolder, TensorLike], TensorHolder]"


def _node(name: str, is_reflected: bool = False) -> _Operator:
    """The method for an operator that is one node where nothing is promoted."""
    op_type, _, dtypes = arithmetic.OPERATORS[name]
    plain = {TensorType(dtype, None).constraint: dtype for dtype in dtypes}

    def method(self: TensorHolder, other: Any) -> TensorHolder:
        space, kind = self._space, type(other)
        if type(self) is TensorHolder and not space.is_closed:
            value = self._value
            constraint = value.type.constraint
            if constraint not in plain:
                fits = False
            elif kind is TensorHolder:  # the most frequent call of all
                fits = other._space is space and other._value.type.constraint is constraint
            elif kind is np.ndarray:
                fits = other.dtype == plain[constraint].numpy
            else:
                fits = kind is int or (kind is float and plain[constraint] in FLOATS)
            if fits:
                operator = space.operator("", op_type)
                inputs: list[Any] = [other, value] if is_reflected else [value, other]
                if kind is TensorHolder:
                    inputs[not is_reflected] = other._value
                else:
                    inputs = operand_values(space, operator, inputs)
                made: Any = space.add_node(operator, inputs).outputs[0]
                return hold(space, made)
        return operate(name, other, self) if is_reflected else operate(name, self, other)

    return method


def _nodes(name: str) -> tuple[_Operator, _Operator]:
    return _node(name), _node(name, is_reflected=True)


def _operators(name: str) -> tuple[_Operator, _Operator]:
    """The method for one of Python's operators, and its reflection."""
    return lambda a, b: operate(name, a, b), lambda a, b: operate(name, b, a)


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
        """`self + other`."""
        return self + other

    def sub(self, other: TensorLike) -> TensorHolder:
        """`self - other`."""
        return self - other

    def mul(self, other: TensorLike) -> TensorHolder:
        """`self * other`."""
        return self * other

    def div(self, other: TensorLike) -> TensorHolder:
        """`self / other`: a float, also between integers."""
        return self / other

    __add__, __radd__ = _nodes("add")
    __sub__, __rsub__ = _nodes("subtract")
    __mul__, __rmul__ = _nodes("multiply")
    __truediv__, __rtruediv__ = _nodes("divide")
    __matmul__, __rmatmul__ = _nodes("matmul")
    __pow__, __rpow__ = _nodes("power")
    __lt__, __gt__ = _node("less"), _node("greater")
    __le__, __ge__ = _operators("less_equal")[0], _operators("greater_equal")[0]
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__ = _operators("left_shift")
    __rshift__, __rrshift__ = _operators("right_shift")

    def __divmod__(self, other: TensorLike) -> tuple[TensorHolder, TensorHolder]:
        with self._space.transaction():
            return self // other, self % other

    def __rdivmod__(self, other: TensorLike) -> tuple[TensorHolder, TensorHolder]:
        with self._space.transaction():
            return self.__rfloordiv__(other), self.__rmod__(other)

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
        return _compute(lambda emit, x: x if x.dtype is BOOL else emit("Abs", x), self)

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
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
        **rest: Any,
    ) -> TensorHolder:
        """`np.sum`: bools and integers are summed in 64 bits unless `dtype` says otherwise."""
        return _reduce("sum", self, axis, dtype, keepdims, rest)

    def mean(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
        **rest: Any,
    ) -> TensorHolder:
        """`np.mean`: that of bools or integers is a float64 unless `dtype` says otherwise."""
        return _reduce("mean", self, axis, dtype, keepdims, rest)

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


def operate(name: str, left: Any, right: Any) -> TensorHolder:
    """Python's operator for the ufunc of this name: the ufunc, but it brings in no float64."""
    if is_complex((left, right)):
        from graphwright._eager.numpy import complexes

        return complexes.operate(name, left, right)  # type: ignore[no-any-return]
    space = gather(None, (left, right))[0]
    if left is None or right is None:
        raise TypeError("An operand is a holder, a number, a list or an array, not None.")
    op_type, compute, plain = arithmetic.OPERATORS[name]
    dtypes = {x.dtype for x in leaves((left, right)) if isinstance(x, Handle)}
    samples = [_sample(left), _sample(right)]
    if not all(map(_is_number, samples)):  # NumPy promotes none of these
        if name == "add" and dtypes == {np.dtype(object)}:
            return cast("TensorHolder", call_named(space, name, (left, right), {}))
        return _combine(compute, op_type, left, right)
    own = as_data_type(next(iter(dtypes)))
    if name in ("floor_divide", "remainder") and type(right) is int and right > 0:
        plain = arithmetic.WIDE  # integers need no care for a divisor of 0 or -1
    if len(dtypes) == 1 and own in plain and all(_is_held_by(own, x) for x in samples):
        return _combine(compute, op_type, left, right)
    common = np.result_type(*samples)
    is_double = common == np.float64 or (name == "divide" and common.kind in "biu")
    is_narrowed = is_double and name not in arithmetic.COMPARISONS and np.dtype(float) not in dtypes
    # A rounded operand would move the steps of these two.
    is_early = is_narrowed and name not in ("floor_divide", "remainder")
    with space.transaction():
        keywords = {"dtype": np.float32} if is_early else {}
        result: TensorHolder = call_named(space, name, (left, right), keywords)
        return result.astype(np.float32) if is_narrowed and not is_early else result


def _sample(given: Any) -> Any:
    """What NumPy promotes as it does the operand: a Python number, or an array."""
    if isinstance(given, Handle):
        return np.zeros((), object if given.dtype is None else given.dtype)
    if isinstance(given, Symbolic):
        return kind_of(given)()
    if type(given) in (bool, int, float):
        return given
    return np.asarray(map_nested(_sample, given) if is_computed(given) else given)


def _is_number(sample: Any) -> bool:
    is_typed = isinstance(sample, np.ndarray) and sample.dtype.kind not in "biuc"
    return not is_typed or as_data_type(sample.dtype) in arithmetic.FLOATING


def _is_held_by(dtype: DataType, sample: Any) -> bool:
    if isinstance(sample, np.ndarray):
        return bool(sample.dtype == dtype.numpy)
    return type(sample) is bool or dtype in FLOATS or (type(sample) is int and dtype is not BOOL)


def _reduce(
    name: str, x: TensorHolder, axis: Any, dtype: Any, keepdims: bool, rest: dict[str, Any]
) -> TensorHolder:
    if dtype is None and not rest and (x.dtype is None or as_data_type(x.dtype) in FLOATS):
        return _compute(shapes.total if name == "sum" else shapes.mean, x, axis, keepdims)
    wanted = None if dtype is None else as_data_type(dtype).numpy
    result: TensorHolder = call_named(
        x._space, name, (x, axis, wanted), {"keepdims": keepdims, **rest}
    )
    return result


def _compute(function: Callable[..., Value], *arguments: Any) -> TensorHolder:
    """Calls a function that may add several nodes, and takes all of them back if it raises."""
    space, opened, others = gather(None, arguments)
    with space.transaction():
        if others > LITERALS:
            opened = [undeferred(given) for given in opened]
        return hold(space, function(Emitter(space), *opened))


def _combine(function: Callable[..., Value], typed_as: str, left: Any, right: Any) -> TensorHolder:
    """Gives the function two values. A literal or dim gets the type that `typed_as` would give."""

    def typed(emit: Emitter, *pair: Any) -> Value:
        operator = emit.space.operator("", typed_as)
        return function(
            emit, *operand_values(emit.space, operator, emit_operands(emit, operator, pair))
        )

    return _compute(typed, left, right)
