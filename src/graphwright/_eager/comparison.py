"""`x == y`: a tensor where one is wanted, and to Python a truth only where that is proven."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Number
from typing import Any, TypeVar

import numpy as np

from graphwright._dims import Symbolic
from graphwright._dims.formulas import undecided
from graphwright._eager.aliases import reading_space, set_weakly
from graphwright._eager.handle import SeldomNone, same
from graphwright._eager.holder import TensorHolder, hold, operate
from graphwright._eager.numpy.sharing import layout_of
from graphwright._errors import printable
from graphwright._ir import Array, Format, Graph, Shape, Value
from graphwright._ir.snapshots import snapshot
from graphwright._ir.tensors import HIGHEST_RANK

_T = TypeVar("_T")
_ELEMENTS = (Number, np.ndarray, np.bool_, Symbolic)
_CONTAINERS = (str, bytes, list, tuple, range)


class LazyComparison(TensorHolder):
    """Looking a holder up in a list or a dict compares it, so this adds no node until it is used.

    For the same reason, operands that do not fit are refused only then.
    """

    __slots__ = ("_home", "_is_negated", "_left", "_made", "_right", "_truth")
    _is_deferred = True
    _home: Graph
    _is_negated: bool
    _left: TensorHolder
    _right: Any  # None once it has been assigned to: it then stands for `_left`
    _made: Value | None
    _truth: bool | None

    @property
    def _value(self) -> Value:  # type: ignore[override]
        """Made anew if the last use was taken back, or was in a body that has ended."""
        if self._right is None:
            return self._left._value
        space, made = self._space, self._made
        if made is None or made.graph is None or not space.graph.sees(made.graph):
            name = "not_equal" if self._is_negated else "equal"
            with space.transaction():
                left = hold(reading_space(space), self._left._value)
                made = operate(name, left, self._right)._value
                set_weakly(self, "_made", made)
        return made

    def _stand_for(self, value: Value | None) -> None:
        left = hold(self._space, value or self._link.value)
        left._link = self._link
        left._stand_for(value)
        for field, new in {
            "_left": left,
            "_right": None,
            "_made": value,
            "_truth": None,
        }.items():
            set_weakly(self, field, new)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.bool_)

    @property
    def shape(self) -> Shape | SeldomNone:
        return self._on_trial(lambda holder: holder.shape)

    @property
    def format(self) -> Format:
        return self._on_trial(lambda holder: holder.format)

    @property
    def constant(self) -> None:
        return None

    @property
    def example(self) -> Array:
        return self._on_trial(lambda holder: holder.example)

    def _on_trial(self, read: Callable[[TensorHolder], _T]) -> _T:
        with self._space.transaction() as journal:
            found = read(hold(self._space, self._value))
            journal.undo()
        return found

    def _identity(self) -> object:
        """Each comparison has a left holder of its own, which only its twins share."""
        return self._made or self._left

    def __bool__(self) -> bool:
        if self._truth is None:
            raise undecided(self._test())
        return self._truth

    __hash__ = object.__hash__

    def _test(self) -> str:
        if self._right is None:
            return printable(f"{_text(self._left)} is true")
        sign = "!=" if self._is_negated else "=="
        return printable(f"{_text(self._left)} {sign} {_text(self._right)}")

    def __repr__(self) -> str:
        return repr(self._left) if self._right is None else f"<TensorHolder {self._test()}>"

    def _repr_html_(self) -> str:
        return self._on_trial(TensorHolder._repr_html_)


def compare(left: TensorHolder, right: object, is_negated: bool) -> TensorHolder:
    if not hasattr(right, "__array__") and not isinstance(right, _ELEMENTS + _CONTAINERS):
        return NotImplemented  # type: ignore[no-any-return]
    made = object.__new__(LazyComparison)
    made._space, made._is_negated, made._made = left._space, is_negated, None
    made._left, made._right = _as_it_is(left), _as_it_is(right)
    made._truth = _proven(left, right, is_negated)
    other = right._space if isinstance(right, TensorHolder) else left._space
    if other.model is left._space.model and not left._space.graph.sees(other.graph):
        made._space = other  # a body's, which reads the values around it
    made._home, made._layout = made._space.graph, layout_of(None, (left, right))
    return made


def _proven(left: TensorHolder, right: object, is_negated: bool) -> bool | None:
    dtype = left.dtype
    if isinstance(right, str | bytes):  # as in `if mask == "causal"`
        return is_negated if dtype is not None and dtype.kind in "biufc" else None
    if not same(left, right):
        return None
    # `x != x` and `x == x` ask about NaN. A dict asks only `==`, and only of two objects.
    may_be_nan = dtype is None or dtype.kind not in "biuOSU"
    return None if may_be_nan and (is_negated or left is right) else not is_negated


def _as_it_is(given: Any, depth: int = 0) -> Any:
    """What later changes to the operand do not reach."""
    if isinstance(given, LazyComparison) and given._right is not None:
        twin = object.__new__(LazyComparison)
        for field in ("_space", "_layout", *LazyComparison.__slots__):
            setattr(twin, field, getattr(given, field))
        return twin
    if isinstance(given, TensorHolder):
        return hold(given._space, given._value)
    if isinstance(given, np.ndarray):
        return snapshot(given)
    if isinstance(given, list | tuple) and depth <= HIGHEST_RANK:
        return [_as_it_is(item, depth + 1) for item in given]
    return given


def _text(operand: Any) -> str:
    return operand.value_name if type(operand) is TensorHolder else f"{operand!r:.80}"
