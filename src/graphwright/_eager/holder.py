"""`TensorHolder`, the handle on a value that eager code computes with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import EllipsisType
from typing import Any, TypeAlias, cast

import numpy as np

from graphwright._dims import Symbolic
from graphwright._dims.formulas import kind_of
from graphwright._eager.aliases import Link, as_array, current, is_scalar, set_weakly, store
from graphwright._eager.handle import Handle
from graphwright._eager.numpy import arithmetic, shapes, sharing
from graphwright._eager.numpy.dispatch import call_named, is_complex
from graphwright._eager.numpy.indices import index
from graphwright._eager.numpy.methods import ArrayMethods
from graphwright._eager.numpy.sharing import DENSE, layout_of
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import LITERALS, gather
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands, is_computed, leaves, map_nested, undeferred
from graphwright._eager.workspace import Workspace
from graphwright._inference import formats
from graphwright._ir import (
    Array,
    DataType,
    DTypeLike,
    Format,
    Graph,
    TensorType,
    Value,
    as_data_type,
)
from graphwright._ir.dtypes import BOOL, FLOATS

TensorLike: TypeAlias = (
    "TensorHolder | Symbolic | int | float | complex | str | np.generic | Array | Sequence[Any]"
)
Index: TypeAlias = "TensorLike | slice | EllipsisType | None"
Axes: TypeAlias = int | Sequence[int] | None
_Operator: TypeAlias = "Callable[[TensorHolder, TensorLike], TensorHolder]"
_NUMBERS_HELD = {"b": (), "i": (int,), "u": (int,)}  # by a dtype's kind; floats hold both
_new = object.__new__


def _operator(name: str, is_reflected: bool = False) -> _Operator:
    """The method for one of Python's operators. It is quick where there is nothing to promote."""
    op_type, compute, dtypes = arithmetic.OPERATORS[name]
    plain = {TensorType(dtype, None).constraint: dtype.numpy for dtype in dtypes}
    is_product = name == "matmul"  # with a vector it may take more nodes

    def method(self: TensorHolder, other: Any) -> TensorHolder:
        space, kind = self._space, type(other)
        if type(self) is not TensorHolder or (own := self._value.type.constraint) not in plain:
            fits = False
        elif kind is TensorHolder and not is_reflected:  # the most frequent call of all
            fits = other._space is space and other._value.type.constraint is own
        elif kind is np.ndarray:
            fits = other.dtype is plain[own]
        else:
            number = kind_of(other)
            fits = number in _NUMBERS_HELD.get(plain[own].kind, (int, float))
            if fits and number is not kind:  # a dim
                combine = _combine if other._dtype is None else operate
                return combine(name, *((other, self) if is_reflected else (self, other)))
        if not fits or compute or space.is_closed:
            pair = (other, self) if is_reflected else (self, other)
            return _combine(name, *pair) if fits else operate(name, *pair)
        operator = space.operator("", op_type)
        inputs: list[Value | None]
        if kind is TensorHolder:
            inputs, layout = [self._value, other._value], self._layout or other._layout
        else:
            given = (other, self._value) if is_reflected else (self._value, other)
            inputs = operand_values(space, operator, given)
            layout = self._layout or (kind is np.ndarray and not other.flags.c_contiguous)
        second: Any = inputs[1]
        if is_product and len(second.type.shape or ()) == 1:
            return operate(name, other, self) if is_reflected else operate(name, self, other)
        made: Any = space.add_node(operator, inputs).outputs[0]
        result = _new(TensorHolder)  # as `hold` does, without the cost of a call
        result._space, result._value = space, made
        result._layout = layout_of(made, (self, other), name) if layout else DENSE
        return result

    return method


def _operators(name: str) -> tuple[_Operator, _Operator]:
    return _operator(name), _operator(name, is_reflected=True)


def _in_place(forward: _Operator) -> _Operator:
    def method(self: TensorHolder, other: Any) -> TensorHolder:
        if is_scalar(self):
            return forward(self, other)
        with self._space.model.journal:
            result = forward(self, other)
            if not isinstance(result, TensorHolder):
                raise TypeError(f"A complex result cannot be stored in {self._value}.")
            store(result._space, self, result._value)
        return self

    return method


class TensorHolder(ArrayMethods):
    """A value in a builder's graph. Its type and shape are known as soon as it exists.

    Holders come from a builder, and keep it alive. They have an array's operators, indexing, views
    and assignment, and NumPy's functions take them. `bool(x)` and `np.asarray(x)` raise
    `TypeError`.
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

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __matmul__, __rmatmul__ = _operators("matmul")
    __pow__, __rpow__ = _operators("power")
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __le__, __ge__ = _operator("less_equal"), _operator("greater_equal")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__ = _operators("left_shift")
    __rshift__, __rrshift__ = _operators("right_shift")

    __iadd__, __isub__, __imul__ = map(_in_place, (__add__, __sub__, __mul__))
    __itruediv__, __imatmul__, __ipow__ = map(_in_place, (__truediv__, __matmul__, __pow__))
    __ifloordiv__, __imod__ = map(_in_place, (__floordiv__, __mod__))
    __iand__, __ior__, __ixor__ = map(_in_place, (__and__, __or__, __xor__))
    __ilshift__, __irshift__ = map(_in_place, (__lshift__, __rshift__))

    def __divmod__(self, other: TensorLike) -> tuple[TensorHolder, TensorHolder]:
        with self._space.transaction():
            return self // other, self % other

    def __rdivmod__(self, other: TensorLike) -> tuple[TensorHolder, TensorHolder]:
        with self._space.transaction():
            return self.__rfloordiv__(other), self.__rmod__(other)

    def __eq__(self, other: object) -> TensorHolder:  # type: ignore[override]
        """Compares elements once it is used. Its `bool` raises, unless the answer is proven."""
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
        item, opened = _from_items(index, self, key if isinstance(key, tuple) else (key,))
        sharing.relate_item(item, self, key, opened)
        return item

    def __iter__(self) -> Iterator[TensorHolder]:
        return map(self.__getitem__, range(len(self)))

    @property
    def T(self) -> TensorHolder:
        """The axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int] | None) -> TensorHolder:
        """The axes in this order, as in NumPy; by default in reverse."""
        view, opened = _from_items(shapes.transpose, self, axes)
        sharing.relate_view(view, self, sharing.UNORDERED, shapes.transpose, opened)
        return view

    def reshape(self, *shape: TensorLike, order: str = "C") -> TensorHolder:
        """Sizes are ints, dims or scalar holders; one may be -1, and 0 means 0.

        Before opset 14 a literal 0 is refused, and a computed size that turns out 0 copies the
        input's size.
        """
        if order != "C":
            raise TypeError(f'reshape takes the elements in order "C", not {order!r:.80}.')
        view, opened = _from_items(shapes.reshape, self, shape)
        sharing.relate_reshaped(view, self, shapes.reshape, opened)
        return view

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> TensorHolder:
        """A Cast. With `copy=False`, this holder if it has that element type already."""
        if is_complex([dtype]):
            return cast("TensorHolder", call_named(self._space, "astype", (self, dtype), {}))
        if not copy and self._live().dtype is as_data_type(dtype):
            return self
        result = _compute(lambda emit, x: emit("Cast", x, to=as_data_type(dtype)), self)
        return result if is_scalar(self) else as_array(result)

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

    def __copy__(self) -> TensorHolder:
        return +self if is_scalar(self) else as_array(+self)

    def __deepcopy__(self, memo: object) -> TensorHolder:
        return self.__copy__()

    @property
    def _home(self) -> Graph | None:
        """Where it was made. Only there can it be written to."""
        return self._value.graph

    def _stand_for(self, value: Value | None) -> None:
        """None has it ask its link from now on."""
        set_weakly(self, "__class__", _Alias if value is None else TensorHolder)
        if value is not None:
            set_weakly(self, "_value", value)


class _Alias(TensorHolder):
    """What a holder becomes at a write that it shares, so that no other pays for the look-up."""

    __slots__ = ()
    _is_deferred = True

    @property
    def _value(self) -> Value:  # type: ignore[override]
        return current(self._space, self._link)

    def _identity(self) -> object:
        link = self._link
        return link.value if link.seen is link.memory.before else link


class Windows(_Alias):
    """`sliding_window_view`, whose nodes wait for a slice that may keep few of the windows."""

    __slots__ = ()
    shape = property(lambda self: hold(self._space, self._link.value).shape)
    dtype = property(lambda self: self._link.value.dtype.numpy)

    @property
    def _value(self) -> Value:  # type: ignore[override]
        with self._space.inside(self._link.home):  # not once for each step of a loop
            return current(self._space, self._link)

    def __getitem__(self, key: Any) -> TensorHolder:
        items, link = list(key) if isinstance(key, tuple) else [key], self._link
        at = next((place for place, x in enumerate(items) if x is ...), len(items))
        items[at : at + 1] = [slice(None)] * (self.rank - len(items) + (at < len(items)))
        if len(items) > self.rank or set(map(type, items)) - {int} != {slice}:
            return super().__getitem__(key)
        base = hold(self._space, link.value)
        base._link, base.__class__ = cast("Link", link.parent), _Alias
        view, opened = _from_items(lambda emit, x, cuts: link.read(emit, x, *cuts), base, items)
        sharing.relate_view(view, base, self._layout, link.read, *opened)
        view._link.is_read_only = True
        return view


def hold(space: Workspace, value: Value, layout: int = DENSE) -> TensorHolder:
    holder = _new(TensorHolder)
    holder._space = space
    holder._value = value
    holder._layout = layout
    return holder


def held(space: Workspace, operands: Iterable[Any]) -> list[Any]:
    """The operands, with a holder for each value."""
    return [hold(space, x) if type(x) is Value else x for x in operands]


def operate(name: str, left: Any, right: Any) -> TensorHolder:
    """Python's operator for the ufunc of this name: the ufunc, but it brings in no float64."""
    space = gather(None, (left, right))[0]
    if is_complex((left, right)):
        from graphwright._eager.numpy import complexes

        return complexes.operate(name, left, right)  # type: ignore[no-any-return]
    if left is None or right is None:
        raise TypeError("An operand is a holder, a number, a list or an array, not None.")
    plain = arithmetic.OPERATORS[name][2]
    dtypes = {x.dtype for x in leaves((left, right)) if isinstance(x, Handle)}
    samples = [sample_of(left), sample_of(right)]
    if not all(map(_is_number, samples)):  # NumPy promotes none of these
        if name == "add" and dtypes == {np.dtype(object)}:
            return cast("TensorHolder", call_named(space, name, (left, right), {}))
        return _combine(name, left, right)
    own = as_data_type(next(iter(dtypes)))
    if (
        name == "power"
        and own is BOOL
        and type(right) is int
        and right == 2
        and not is_scalar(left)
    ):
        return cast("TensorHolder", np.square(left))  # an array's shortcut, which gives int8
    if name in ("floor_divide", "remainder") and type(right) is int and right > 0:
        plain = arithmetic.WIDE  # integers need no care for a divisor of 0 or -1
    is_alike = len(dtypes) == 1 and all(_is_held_by(own, x) for x in samples)
    if is_alike and own in plain and name != "matmul":
        return _combine(name, left, right)
    common = np.result_type(*samples)
    is_double = common == np.float64 or (name == "divide" and common.kind in "biu")
    is_narrowed = is_double and name not in arithmetic.COMPARISONS and np.dtype(float) not in dtypes
    # A rounded operand would move the steps of these two.
    is_early = is_narrowed and name not in ("floor_divide", "remainder")
    with space.transaction():
        keywords = {"dtype": np.float32} if is_early else {}
        result: TensorHolder = call_named(space, name, (left, right), keywords)
        return result.astype(np.float32) if is_narrowed and not is_early else result


def sample_of(given: Any) -> Any:
    """What NumPy promotes as it does the operand: a Python number, or an array."""
    if isinstance(given, Handle):
        return np.zeros((), object if given.dtype is None else given.dtype)
    if isinstance(given, Symbolic):
        return kind_of(given)() if given._dtype is None else np.zeros((), given._dtype)
    if type(given) in (bool, int, float):
        return given
    return np.asarray(map_nested(sample_of, given) if is_computed(given) else given)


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
        made = function(Emitter(space), *opened)
    return hold(space, made, layout_of(made, arguments))


def _from_items(
    function: Callable[..., Value], base: TensorHolder, items: Sequence[Any]
) -> tuple[TensorHolder, list[Any]]:
    """The same for what may be a view, with the items as the function got them, to be kept."""
    listed = [x.copy() if type(x) is list else x for x in items]
    space, (value, opened), others = gather(None, (base, listed))
    with space.transaction():
        if others > LITERALS:
            value, opened = base._value, undeferred(opened)
        made = function(Emitter(space), value, opened)
    return hold(space, made), opened


def _combine(name: str, left: Any, right: Any) -> TensorHolder:
    """The operator without promotion: a literal or a dim gets the other operand's type."""
    op_type, compute, _ = arithmetic.OPERATORS[name]

    def typed(emit: Emitter, *pair: Any) -> Value:
        operator = emit.space.operator("", op_type)
        values = operand_values(emit.space, operator, emit_operands(emit, operator, pair))
        return compute(emit, *values) if compute else emit(op_type, *values)

    return _compute(typed, left, right)
