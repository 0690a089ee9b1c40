"""Expressions of sizes that are computed at run time: `n == 3`, `n / 2`, `n ** -0.5`."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from copy import copy
from numbers import Integral, Number, Real
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from graphwright._errors import GraphError

MOST_OPERATIONS = 200
COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])
LOGICAL = frozenset(["&", "|", "^", "~"])
ROUNDINGS = frozenset(["floor", "ceil", "trunc", "round"])

# NumPy's functions that come to the same as Python's.
_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "floor": math.floor,
    "ceil": math.ceil,
    "sqrt": lambda x: x**0.5,
}


class UndecidedError(TypeError):
    """A question about sizes or elements that cannot be answered until the model runs."""


def undecided(test: str) -> UndecidedError:
    """For the truth of a comparison."""
    return UndecidedError(
        f"Whether {test} is not known until the model runs, so Python's if, and, or, not and in "
        "cannot use it. gw.cond and op.Where choose when the model runs, &, | and ~ join such "
        "tests, np.minimum and np.maximum pick a size, np.arange takes one with like=x, and "
        "gw.same(a, b) says whether two are proven to be the same."
    )


class Symbolic:
    """A number that is known only when the model runs: a dim, or a formula of dims."""

    __slots__ = ()
    _kind: type = int  # or bool, or float
    _dtype: np.dtype[Any] | None = None  # where it stands for a NumPy scalar, which does not adapt
    _operations = 0

    def _as(self, dtype: np.dtype[Any] | None) -> Any:
        """With that type. Only what a user holds has one."""
        return self

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **keywords: Any) -> Any:
        """Serves `np.sqrt(n)`, and a NumPy scalar on the left of an operator."""
        function, operands = _UFUNCS.get(ufunc.__name__), list(map(as_operand, given))
        is_plain = method == "__call__" and not keywords and all(x is not None for x in operands)
        if function is not None and is_plain:
            return typed(function(*operands), ufunc(*map(sample_of, given)).dtype)
        if any(map(_is_tensor, given)):
            return NotImplemented
        raise TypeError(
            f"NumPy's {ufunc.__name__} cannot do this with {self!r}, which is not known until the "
            "model runs. Give it np.asarray(a, like=x), or call builder.op.Equal, op.Max and so on."
        )

    def __truediv__(self, other: float | Symbolic) -> Formula:
        return formula("/", self, other)

    def __rtruediv__(self, other: float) -> Formula:
        return formula("/", other, self)

    def __rpow__(self, other: float) -> Formula:
        return formula("**", other, self)

    def _refuse(self) -> NoReturn:
        raise UndecidedError(
            f"{self!r} is not known until the model runs, so Python cannot use it. Give it "
            "to an operator as it is: `n ** 0.5` for math.sqrt(n), `n // 2` or math.floor "
            "for int(), np.arange(n, like=x) or op.Range, np.zeros_like(x, shape=...) or "
            "op.ConstantOfShape for np.zeros, and gw.fori_loop for `range`."
        )

    if not TYPE_CHECKING:  # type checkers must still flag a dim where a number is needed
        __int__ = __index__ = __float__ = _refuse


def _forward(operation: str) -> Callable[[Formula, float | Symbolic], Formula]:
    return lambda self, other: formula(operation, self, other)


def _reflected(operation: str) -> Callable[[Formula, float | Symbolic], Formula]:
    return lambda self, other: formula(operation, other, self)


@Number.register
class Formula(Symbolic):
    """An operation on dims, numbers and other formulas, with the meaning that Python gives it."""

    __slots__ = ("_dtype", "_kind", "_operations", "operands", "operation")
    operation: str
    operands: tuple[Any, ...]

    __add__, __radd__ = _forward("+"), _reflected("+")
    __sub__, __rsub__ = _forward("-"), _reflected("-")
    __mul__, __rmul__ = _forward("*"), _reflected("*")
    __floordiv__, __rfloordiv__ = _forward("//"), _reflected("//")
    __mod__, __rmod__ = _forward("%"), _reflected("%")
    __pow__ = _forward("**")
    __and__ = __rand__ = _forward("&")
    __or__ = __ror__ = _forward("|")
    __xor__ = __rxor__ = _forward("^")
    __lt__, __le__, __gt__, __ge__ = _forward("<"), _forward("<="), _forward(">"), _forward(">=")

    def __eq__(self, other: object) -> Any:
        return formula("==", self, other)

    def __ne__(self, other: object) -> Any:
        return formula("!=", self, other)

    __hash__ = object.__hash__

    def _as(self, dtype: np.dtype[Any] | None) -> Any:
        (made := copy(self))._dtype = dtype
        return made

    def __bool__(self) -> bool:
        raise undecided(repr(self) if self._kind is bool else f"{self!r} is 0")

    def __array_function__(self, function: Any, types: Any, given: Any, keywords: Any) -> Any:
        if any(map(_is_tensor, given)):
            return NotImplemented
        raise UndecidedError(
            f"NumPy's {function.__name__} would decide {self!r} now: give it to an operator, such "
            "as builder.op.Where."
        )

    def __neg__(self) -> Formula:
        return formula("*", -1, self)

    def __pos__(self) -> Formula:
        return self

    def __abs__(self) -> Formula:
        return formula("abs", self)

    def __invert__(self) -> Formula:
        if self._kind is not bool:
            raise TypeError(f"~ is for a comparison of sizes, not for {self!r}.")
        return formula("~", self)

    def __floor__(self) -> Any:
        return self._rounded("floor", lambda a, b: a // b)

    def __ceil__(self) -> Any:
        return self._rounded("ceil", lambda a, b: -(-a // b))

    def __trunc__(self) -> Formula:
        return formula("trunc", self)

    def __round__(self) -> Formula:
        return formula("round", self)

    def _rounded(self, operation: str, in_integers: Callable[[Any, Any], Any]) -> Any:
        """A rounded quotient of sizes is a size, and so can be reasoned about."""
        if self.operation == "/" and all(kind_of(x) is int for x in self.operands):
            return typed(in_integers(*self.operands), None)
        return formula(operation, self)

    def __repr__(self) -> str:
        if len(self.operands) == 1:
            return f"{self.operation}({self.operands[0]!r})"
        texts = map(repr, self.operands)
        return f" {self.operation} ".join(f"({text})" if " " in text else text for text in texts)


def _is_tensor(given: object) -> bool:
    """Whether it is a holder, whose turn it then is to serve NumPy's call."""
    return hasattr(given, "get_owner_builder")


def kind_of(operand: float | Symbolic) -> type:
    return operand._kind if isinstance(operand, Symbolic) else type(operand)


def sample_of(operand: Any) -> Any:
    """A number that NumPy promotes as it would this one."""
    if not isinstance(operand, Symbolic):
        return operand
    return (operand._kind if operand._dtype is None else operand._dtype.type)(1)


def typed(number: Any, dtype: np.dtype[Any] | None) -> Any:
    """As a NumPy scalar of that type, or as Python's number. A truth is the same either way."""
    if isinstance(number, Symbolic):
        return number._as(dtype)
    return dtype.type(number) if type(number) is int and dtype is not None else number


def promoted_type(kind: type, *operands: Any) -> np.dtype[Any] | None:
    """Of a result of that kind. A NumPy scalar among the operands hands its type on."""
    scalars = [x for x in map(sample_of, operands) if isinstance(x, (np.generic, np.ndarray))]
    return np.result_type(*scalars, kind()) if scalars and kind is not bool else None


def as_operand(given: object) -> float | Symbolic | None:
    """A Python number for NumPy's, and None for what is no number."""
    if isinstance(given, (Symbolic, bool)):
        return given
    if isinstance(given, Real):
        return int(given) if isinstance(given, Integral) else float(given)
    if getattr(given, "ndim", None) == 0 and hasattr(given, "__array_interface__"):
        item = given.item()  # type: ignore[attr-defined]
        return None if item is given else as_operand(item)
    return None


def formula(operation: str, *given: object) -> Formula:
    """Leaves other operands, such as a TensorHolder, to their reflected operator."""
    operands = tuple(x for x in map(as_operand, given) if x is not None)
    kinds = set(map(kind_of, operands))
    if len(operands) < len(given) or (operation in LOGICAL and kinds != {bool}):
        return NotImplemented  # type: ignore[no-any-return]
    if operation in ("&", "|") and type(known := operands[1]) is bool:
        return known if known is (operation == "|") else operands[0]  # type: ignore[return-value]
    made = Formula()
    made.operation, made.operands = operation, operands
    made._operations = 1 + sum(x._operations for x in operands if isinstance(x, Symbolic))
    if made._operations > MOST_OPERATIONS:
        raise GraphError(
            f"A formula of sizes has at most {MOST_OPERATIONS} operations.",
            hint="builder.op.Identity(formula) gives a holder to go on with.",
        )
    if operation in COMPARISONS or operation in LOGICAL:
        made._kind = bool
    elif operation in ROUNDINGS:
        made._kind = int
    else:
        is_fraction = operation == "/" or (operation == "**" and not _is_natural(operands[1]))
        made._kind = float if is_fraction or float in kinds else int
    made._dtype = None if operation in ROUNDINGS else promoted_type(made._kind, *given)
    return made


def _is_natural(exponent: Any) -> bool:
    """Whether it is proven not to be negative."""
    try:
        return bool(exponent >= 0)
    except UndecidedError:
        return False
