"""Dims and shapes as users get them: their `==` is about the sizes, not about their spelling.

The library asks all the time whether two sizes are one expression, and for its interned dims `==`
is just that. So a size goes through `public` on its way out, and through `inner` on its way in.
"""

from __future__ import annotations

import dis
import operator
import sys
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import takewhile
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from graphwright._dims.dim import Dim, Size, equal
from graphwright._dims.formulas import (
    Symbolic,
    as_operand,
    formula,
    promoted_type,
    sample_of,
    typed,
)

_T = TypeVar("_T")
_CACHE = 1 << 12


def _delegated(method: Callable[..., Any]) -> Any:
    def call(self: PublicDim, *other: Any) -> Any:
        result = public(method(self._inner, *map(inner, other)))
        if isinstance(result, Symbolic) and (dtype := promoted_type(result._kind, self, *other)):
            return result._as(dtype)
        return result

    return call


@Integral.register
class PublicDim(Dim):
    __slots__ = ("_dtype", "_inner")
    _inner: Dim

    __add__ = __radd__ = _delegated(Dim.__add__)
    __mul__ = __rmul__ = _delegated(Dim.__mul__)
    __sub__, __rsub__ = _delegated(Dim.__sub__), _delegated(Dim.__rsub__)
    __floordiv__, __rfloordiv__ = _delegated(Dim.__floordiv__), _delegated(Dim.__rfloordiv__)
    __mod__, __rmod__ = _delegated(Dim.__mod__), _delegated(Dim.__rmod__)
    __lt__, __le__ = _delegated(Dim.__lt__), _delegated(Dim.__le__)
    __gt__, __ge__ = _delegated(Dim.__gt__), _delegated(Dim.__ge__)
    __neg__, __abs__ = _delegated(Dim.__neg__), _delegated(Dim.__abs__)
    __pow__, __bool__ = _delegated(Dim.__pow__), _delegated(Dim.__bool__)

    def __eq__(self, other: object) -> Any:
        return self._compared("==", other)

    def __ne__(self, other: object) -> Any:
        return self._compared("!=", other)

    def _compared(self, sign: str, other: object) -> Any:
        """A bool where it is proven, and otherwise a formula."""
        size = inner(as_operand(other))
        if size is None and hasattr(other, "__array_interface__"):
            raise TypeError(f"{sign} does not compare a dim with an array: use op.Equal.")
        if isinstance(size, int | Dim) and (answer := equal(self._inner, size)) is not None:
            return answer is (sign == "==")
        return formula(sign, self._inner, other)

    def __hash__(self) -> int:
        caller = sys._getframe(1)
        if caller.f_code.co_code[caller.f_lasti] == dis.opmap["CONTAINS_OP"]:
            # `n in {1, 3}` would go by the hash alone. As `n in (1, 3)` it raises unless decided.
            steps = dis.get_instructions(caller.f_code)
            *_, searched = takewhile(lambda step: step.offset < caller.f_lasti, steps)
            if isinstance(searched.argval, frozenset):
                operator.contains(tuple(searched.argval), self)
        return ~hash(self._inner)  # so that no cache takes the one for the other

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **keywords: Any) -> Any:
        if ufunc.__name__ not in ("maximum", "minimum"):
            return super().__array_ufunc__(ufunc, method, *given, **keywords)
        size = public(super().__array_ufunc__(ufunc, method, *map(inner, given), **keywords))
        return size if size is NotImplemented else typed(size, ufunc(*map(sample_of, given)).dtype)

    def _as(self, dtype: np.dtype[Any] | None) -> Any:
        return _public(self._inner, dtype)

    def __reduce__(self) -> tuple[Callable[..., Size], tuple[object, ...]]:
        return public, (self._inner,)


class PublicShape(tuple[Size, ...]):
    """A shape with a dim in it. A plain tuple would stop at the first size that is undecided."""

    __slots__ = ()

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        return len(self) == len(other) and reduce(operator.and_, map(operator.eq, self, other))

    def __ne__(self, other: object) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        return len(self) != len(other) or reduce(operator.or_, map(operator.ne, self, other))

    __hash__ = tuple.__hash__

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """For `np.prod(x.shape)`, which is an int64."""
        return np.array([typed(size, np.dtype(np.int64)) for size in self], dtype)

    def __getitem__(self, key: Any) -> Any:
        found = tuple.__getitem__(self, key)
        return public_shape(found) if type(key) is slice else found

    def __contains__(self, size: object) -> bool:
        """A dim is looked for as it is spelt; `0 in shape` is a question about the sizes."""
        if isinstance(size, Dim):
            return inner(size) in map(inner, self)
        return bool(reduce(operator.or_, [own == size for own in self]))

    def index(self, size: Any, *bounds: Any) -> int:
        return self._searched(size).index(inner(size), *bounds)

    def count(self, size: Any) -> int:
        return self._searched(size).count(inner(size))

    def _searched(self, size: object) -> tuple[Size, ...]:
        return tuple(map(inner, self) if isinstance(size, Dim) else self)


def inner(given: _T) -> _T:
    """The interned dim for a user's. All else is left as it is."""
    return given._inner if type(given) is PublicDim else given  # type: ignore[attr-defined]


def public(given: _T) -> _T:
    """The user's dim for an interned one. All else is left as it is."""
    return _public(given, None) if type(given) is Dim else given  # type: ignore[return-value]


@lru_cache(_CACHE)
def _public(size: Dim, dtype: np.dtype[Any] | None) -> PublicDim:
    made = object.__new__(PublicDim)
    made._inner, made._terms, made._symbols = size, size._terms, size._symbols
    made._base, made._offset = size._base, size._offset
    made._name, made._text, made._dtype = size._name, size._text, dtype
    return made


@lru_cache(_CACHE)
def public_shape(shape: tuple[Size, ...]) -> tuple[Size, ...]:
    is_fixed = not any(isinstance(size, Dim) for size in shape)
    return shape if is_fixed else PublicShape(map(public, shape))
