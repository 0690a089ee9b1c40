"""A size is an int or a `Dim`: a canonical polynomial over symbols and opaque factors.

Normal forms and bounds need each other (`min(a, b)` drops an argument that is provably larger),
so both are here. Every simplification holds for all values that the symbols' bounds allow and for
which no divisor is zero.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any, Protocol, TypeAlias, overload

from graphwright._dims.factors import (
    Factor,
    Kind,
    Opaque,
    Symbol,
    Terms,
    format_terms,
    number_text,
    term_order,
)
from graphwright._dims.formulas import Formula, Symbolic, as_operand, formula, undecided
from graphwright._dims.interning import InternTable
from graphwright._dims.terms import common_factor, divided, interval_low, multiplied, near, without

_CACHE = 1 << 14
_HIGHEST_POWER = 4  # that is multiplied out
# Past these a size is as exact, but is less simplified and less is proven of it.
_LONGEST_EXPANSION = 8192  # characters of a product of sums that is multiplied out
_MOST_COMPARED = 16  # arguments of a min or max that are compared in pairs
_LONGEST_ANALYSED = 1024  # characters of a size whose bounds get all the reasoning
_MOST_CASES = 64  # in that reasoning


class _Arithmetic(Protocol):
    @overload
    def __call__(self, other: Size, /) -> Size: ...
    @overload
    def __call__(self, other: float | Formula, /) -> Formula: ...


def _arithmetic(sign: str, reflected: bool = False) -> _Arithmetic:
    """A size with an integer or a dim, and a formula with any other number."""

    def method(self: Dim, other: Any) -> Any:
        if type(other) is not int and type(other) is not Dim:
            if not isinstance(number := as_operand(other), int):
                return formula(sign, other, self) if reflected else formula(sign, self, other)
            other = int(number)
        return _EXACT[sign](other, self) if reflected else _EXACT[sign](self, other)

    return method  # type: ignore[return-value]


class Dim(Symbolic):
    """A symbolic size such as `past + seq`.

    A comparison is a bool where the answer is proven. Otherwise it serves as an operand
    or a condition, which compares the sizes when the model runs, and `if` on it raises
    `UndecidedError`. `same` asks whether two are proven equal.
    """

    __slots__ = ("__weakref__", "_base", "_name", "_offset", "_symbols", "_terms", "_text")
    _terms: Terms
    # The size less its constant term, and that term. What is worked out for a base serves all the
    # sizes that cuts, pads and windows make of it.
    _base: Dim
    _offset: int
    _name: str | None  # of a lone symbol, as its model spells it
    _text: str | None
    _symbols: frozenset[Symbol]

    def __init__(self) -> None:
        raise TypeError("A Dim comes from a holder's shape, or from graphwright.dim().")

    @property
    def symbols(self) -> frozenset[str]:
        """The names of the symbols in this expression."""
        return frozenset(s.name for s in self._symbols)

    def evaluate(self, sizes: Mapping[str, int]) -> int:
        """The value when each symbol has the size given under its name."""
        return evaluate(self, sizes)

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **keywords: Any) -> Any:
        """`np.maximum` and `np.minimum` of sizes are sizes. Python's own would need a decision."""
        pick = {"maximum": maximum, "minimum": minimum}.get(ufunc.__name__)
        sizes = [x for x in map(as_operand, given) if isinstance(x, int | Dim)]
        if pick and method == "__call__" and not keywords and len(sizes) == len(given):
            return pick(*(x if isinstance(x, Dim) else int(x) for x in sizes))
        return super().__array_ufunc__(ufunc, method, *given, **keywords)

    def __repr__(self) -> str:
        return self._name or expression_text(self)

    __str__ = __repr__

    def __reduce__(self) -> tuple[Callable[..., Size], tuple[object, ...]]:
        alone = as_factor(self)
        if isinstance(alone, Symbol):
            return partial(symbol, kind=alone.kind, identifier=alone.text), (
                alone.name,
                alone.low,
                alone.high,
            )
        if isinstance(alone, Opaque):
            return OPERATIONS[alone.operation], alone.arguments
        return _sum_of_products, tuple((c, *map(from_factor, m)) for m, c in self._terms.items())

    def __copy__(self) -> Dim:
        return self

    def __deepcopy__(self, memo: object) -> Dim:
        return self

    def __bool__(self) -> bool:
        if (is_zero := equal(self, 0)) is None:
            raise undecided(f"{self} is 0")
        return not is_zero

    def __neg__(self) -> Size:
        return _multiply(self, -1)

    def __pos__(self) -> Dim:
        return self

    __floor__ = __ceil__ = __trunc__ = __round__ = __pos__

    def __abs__(self) -> Size:
        return maximum(self, -self)

    __add__ = __radd__ = _arithmetic("+")
    __mul__ = __rmul__ = _arithmetic("*")
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", reflected=True)
    __floordiv__, __rfloordiv__ = _arithmetic("//"), _arithmetic("//", reflected=True)
    __mod__, __rmod__ = _arithmetic("%"), _arithmetic("%", reflected=True)

    def __pow__(self, other: float | Symbolic) -> Any:
        if isinstance(power := as_operand(other), int) and 0 <= power <= _HIGHEST_POWER:
            return product([self] * power)
        return formula("**", self, other)

    # Within the library: whether two are one expression. Users get a `PublicDim`.
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __ge__(self, other: Size) -> bool:
        return _ordered(">=", self, other)

    def __gt__(self, other: Size) -> bool:
        return _ordered(">", self, other)

    def __le__(self, other: Size) -> bool:
        return _ordered(">=", other, self)

    def __lt__(self, other: Size) -> bool:
        return _ordered(">", other, self)


Size: TypeAlias = int | Dim

_dims: InternTable[Dim] = InternTable()
_factors: InternTable[Factor] = InternTable()


def _ordered(sign: str, left: object, right: object) -> bool:
    a, b = as_operand(left), as_operand(right)
    are_sizes = isinstance(a, (Dim, int)) and isinstance(b, (Dim, int))
    answer = at_least(a - b, int(sign == ">")) if are_sizes else None  # type: ignore[operator, arg-type]
    return formula(sign, left, right) if answer is None else answer  # type: ignore[return-value]


def symbol(
    name: str,
    low: float = 0,
    high: float = math.inf,
    *,
    kind: Kind = Kind.INPUT,
    identifier: str | None = None,
) -> Dim:
    key = (name, identifier or name, kind, low, high)
    return from_factor(_factors.get(key) or _factors.add(key, Symbol(*key)))


def from_factor(factor: Factor) -> Dim:
    return _intern({(factor,): 1})


def from_terms(terms: Terms) -> Size:
    varying = {monomial: c for monomial, c in terms.items() if c and monomial}
    return _shifted(_intern(varying) if varying else 0, terms.get((), 0))


def _shifted(size: Size, offset: int) -> Size:
    if not isinstance(size, Dim):
        return size + offset
    key = base, offset = size._base, size._offset + offset
    if not offset:
        return base
    made = _dims.get(key)
    if made is None:
        made = object.__new__(Dim)
        made._base, made._offset, made._symbols = base, offset, base._symbols
        made._terms, made._text, made._name = {**base._terms, (): offset}, None, None
        made = _dims.add(key, made)
    return made


def _intern(terms: Terms) -> Dim:
    key = frozenset(terms.items())
    made = _dims.get(key)
    if made is None:
        made = object.__new__(Dim)
        if len(terms) > 1:
            terms = {m: terms[m] for m in sorted(terms, key=term_order)}
        made._terms, made._text, made._base, made._offset = terms, None, made, 0
        held = [factor.symbols for monomial in terms for factor in monomial]
        made._symbols = held[0] if len(held) == 1 else frozenset().union(*held)
        made._name = alone.name if len(held) == 1 and (alone := as_symbol(made)) else None
        made = _dims.add(key, made)
    return made


def terms_of(size: Size) -> Terms:
    """Leading term first. Not to be changed."""
    if isinstance(size, Dim):
        return size._terms
    return {(): int(size)} if size else {}


def symbols_of(size: Size) -> frozenset[Symbol]:
    return size._symbols if isinstance(size, Dim) else frozenset()


def as_factor(size: Size) -> Factor | None:
    """The one factor that the size consists of, if so."""
    if isinstance(size, Dim) and len(size._terms) == 1:
        ((monomial, coefficient),) = size._terms.items()
        if coefficient == 1 and len(monomial) == 1:
            return monomial[0]
    return None


def as_symbol(size: Size) -> Symbol | None:
    factor = as_factor(size)
    return factor if isinstance(factor, Symbol) else None


def expression_text(size: Size) -> str:
    if not isinstance(size, Dim):
        return number_text(size)
    if size._text is None:
        size._text = alone.text if (alone := as_factor(size)) else format_terms(size._terms)
    return size._text


def length(size: Size) -> int:
    """Of its text, which measures the cost of working with it."""
    if isinstance(size, Dim) and size._offset:
        return len(expression_text(size._base)) + len(f" + {number_text(abs(size._offset))}")
    return len(expression_text(size))


def _add(a: Size, b: Size) -> Size:
    if not isinstance(a, Dim):
        return _shifted(b, a)
    if not isinstance(b, Dim):
        return _shifted(a, b)
    return _shifted(_sum(a._base, b._base), a._offset + b._offset)


@lru_cache(_CACHE)
def _sum(a: Dim, b: Dim) -> Size:
    return total((a, b))


def _lone(size: Size, operation: str) -> list[tuple[Opaque, int]]:
    """The terms that are a multiple of one such factor."""
    return [
        (monomial[0], c)
        for monomial, c in terms_of(size).items()
        if len(monomial) == 1 and type(monomial[0]) is Opaque and monomial[0].operation == operation
    ]


def _rejoined(size: Size) -> Size:
    """The two parts of a cut, such as `min(n, 3) + max(n - 3, 0)`, make up the whole."""
    if not isinstance(size, Dim) or len(size._base._terms) < 2:
        return size
    halves = {f.arguments[0]: (f, c) for f, c in _lone(size, "//") if f.arguments[1] == 2}
    for whole, (half, c) in halves.items():  # `n // 2` and `(n + 1) // 2`
        other, d = halves.get(whole + 1, (half, 0))
        if c == d:
            return _without(size, half, other) + whole * c
    lows = _lone(size, "min")[:_MOST_COMPARED]
    highs = _lone(size, "max")[:_MOST_COMPARED] if lows else ()
    for (low, c), (high, d) in itertools.product(lows, highs):
        if c == d and len(low.arguments) == len(high.arguments) == 2:
            a, b = low.arguments
            for p, q in itertools.permutations(high.arguments):
                if p - a == q - b:
                    return _without(size, low, high) + (p + b) * c
    return size


def _without(size: Dim, first: Factor, second: Factor) -> Size:
    return from_terms({m: c for m, c in size._terms.items() if m not in ((first,), (second,))})


def _subtract(a: Size, b: Size) -> Size:
    if not isinstance(b, Dim):
        return _shifted(a, -b)
    if isinstance(a, Dim) and a._base is b._base:
        return a._offset - b._offset
    return _add(_shifted(a, -b._offset), _multiply(b._base, -1))


@lru_cache(_CACHE)
def _multiply(a: Size, b: Size) -> Size:
    if isinstance(a, Dim) and isinstance(b, Dim):
        m, n = len(a._terms), len(b._terms)
        if m + n > 2 and length(a) * n + length(b) * m > _LONGEST_EXPANSION:
            a, b = _bracketed(a), _bracketed(b)
    return from_terms(multiplied(terms_of(a), terms_of(b)))


def _bracketed(size: Dim) -> Size:
    """A sum as one factor, which products leave whole. To all else it is a division by 1."""
    return size if len(size._terms) == 1 else _opaque("//", (size, 1), lower(size), upper(size))


def total(sizes: Iterable[Size]) -> Size:
    """`sum`, in linear time however many different terms there are."""
    terms: Terms = {}
    number = 0
    for size in sizes:
        if isinstance(size, Dim):
            for monomial, coefficient in size._terms.items():
                terms[monomial] = terms.get(monomial, 0) + coefficient
        else:
            number += int(size)
    if not terms:
        return number
    terms[()] = terms.get((), 0) + number
    return _rejoined(from_terms(terms))


def product(sizes: Iterable[Size]) -> Size:
    return math.prod(sizes)


def _sum_of_products(*terms: Iterable[Size]) -> Size:
    return sum(map(product, terms))


def exact_quotient(a: Size, b: Size) -> Size | None:
    """The polynomial `q` with `q * b == a`, if one is found. `b` is not zero."""
    quotient = divided(terms_of(a), terms_of(b))
    return None if quotient is None else from_terms(quotient)


def _opaque(operation: str, arguments: tuple[Size, ...], low: float, high: float) -> Size:
    if low == high:
        return int(low)
    key = (operation, arguments)
    found = _factors.get(key)
    if found is None:
        made = Opaque()
        made.operation, made.arguments = operation, arguments
        made.low, made.high = near(low, high)
        made.symbols = frozenset().union(*map(symbols_of, arguments))
        texts = [expression_text(argument) for argument in arguments]
        if operation in ("min", "max"):
            made.text = f"{operation}({', '.join(texts)})"
        elif arguments[1] == 1:
            made.text = f"({texts[0]})"
        else:
            made.text = f" {operation} ".join(t if " " not in t else f"({t})" for t in texts)
        found = _factors.add(key, made)
    return from_factor(found)


def _floor(bound: float, divisor: int) -> float:
    return bound if bound in (math.inf, -math.inf) else bound // divisor


@lru_cache(_CACHE)
def _floor_divide(a: Size, b: Size) -> Size:
    if isinstance(b, int):
        if isinstance(a, int) or b == 0:
            return (a if isinstance(a, int) else 1) // b
        return _divide_by_constant(a, b) if b > 0 else _floor_divide(-a, -b)
    if (quotient := exact_quotient(a, b)) is not None:
        return quotient
    if (common := from_terms(common_factor(terms_of(a), terms_of(b)))) != 1:
        return _floor_divide(a // common, b // common)
    if lower(a) < 0 or lower(b) < 0:
        return _opaque("//", (a, b), -math.inf, math.inf)
    if at_least(b - a, 1):
        return 0
    return _opaque("//", (a, b), 0, _floor(upper(a), int(max(lower(b), 1))))


def _divide_by_constant(a: Dim, k: int) -> Size:
    if k == 1:
        return a
    if not 0 <= a._offset < k:
        return _shifted(_shifted(a._base, a._offset % k) // k, a._offset // k)
    whole = from_terms({m: c // k for m, c in a._terms.items() if c % k == 0 or not m})
    rest = a - whole * k
    if isinstance(rest, int):
        return whole
    for remainder, c in _lone(rest, "%"):  # as in `(n + -n % k) // k`, a size padded and cut up
        top, bottom = remainder.arguments
        if bottom == k:
            quotient = exact_quotient(rest + (top - from_factor(remainder)) * c, k)
            if quotient is not None:
                return whole + quotient - top // k * c
    if next(iter(rest._terms.values())) < 0:  # one spelling for a ceiling
        return whole - (k - 1 - rest) // k
    common = math.gcd(k, *(c for m, c in rest._terms.items() if m))
    if common > 1:
        return whole + (rest // common) // (k // common)
    for monomial, coefficient in rest._terms.items():
        inner = monomial[0] if len(monomial) == 1 and coefficient == 1 else None
        if isinstance(inner, Opaque) and inner.operation == "//":
            top, bottom = inner.arguments
            if isinstance(bottom, int):
                return whole + (top + (rest - from_factor(inner)) * bottom) // (bottom * k)
    return whole + _opaque("//", (rest, k), _floor(lower(rest), k), _floor(upper(rest), k))


@lru_cache(_CACHE)
def _modulo(a: Size, b: Size) -> Size:
    if isinstance(b, Dim):
        if exact_quotient(a, b) is not None:
            return 0
        if lower(b) < 0:
            return _opaque("%", (a, b), -math.inf, math.inf)
        if lower(a) >= 0 and at_least(b - a, 1):
            return a
        return _opaque("%", (a, b), 0, max(upper(b) - 1, 0))
    if b <= 0:
        return -_modulo(-a, -b) if b else 1 % b
    for remainder, c in _lone(a, "%"):
        top, bottom = remainder.arguments
        if isinstance(bottom, int) and bottom % b == 0:
            return _modulo(a + (top - from_factor(remainder)) * c, b)
    rest = from_terms({m: c if m and c % b else c % b for m, c in terms_of(a).items()})
    quotient = rest // b
    return rest - quotient * b if isinstance(quotient, int) else _opaque("%", (rest, b), 0, b - 1)


def minimum(*sizes: Size) -> Size:
    return _extreme("min", sizes)


def maximum(*sizes: Size) -> Size:
    return _extreme("max", sizes)


@lru_cache(_CACHE)
def _extreme(operation: str, sizes: tuple[Size, ...]) -> Size:
    pick, outdoes = (max, _subtract) if operation == "max" else (min, lambda a, b: b - a)
    flat = {argument for size in sizes for argument in _opened(operation, size)}
    if len(numbers := {size for size in flat if isinstance(size, int)}) > 1:
        flat = (flat - numbers) | {pick(numbers)}
    kept: list[Size] = []
    for size in sorted(flat, key=lambda s: (isinstance(s, int), expression_text(s))):
        if len(flat) > _MOST_COMPARED:
            kept.append(size)
        elif not any(lower(outdoes(other, size)) >= 0 for other in kept):
            kept = [other for other in kept if lower(outdoes(size, other)) < 0]
            kept.append(size)
    if len(kept) == 1:
        return kept[0]
    return _opaque(operation, tuple(kept), pick(map(lower, kept)), pick(map(upper, kept)))


def _opened(operation: str, size: Size) -> list[Size]:
    """`max(a, b) - 1` gives `a - 1` and `b - 1`, so that a chain of cuts does not nest."""
    factor = as_factor(size._base) if isinstance(size, Dim) else None
    if isinstance(size, Dim) and isinstance(factor, Opaque) and factor.operation == operation:
        return [argument + size._offset for argument in factor.arguments]
    return [size]


def unpruned_maximum(sizes: Iterable[Size]) -> Size:
    """`maximum` without its proofs, which are slow on many long expressions."""
    kept = sorted(set(sizes), key=lambda s: (isinstance(s, int), expression_text(s)))
    if len(kept) == 1 or isinstance(kept[0], int):
        return max(kept)
    return _opaque("max", tuple(kept), max(map(_interval_low, kept)), math.inf)


_EXACT: Mapping[str, Callable[[Size, Size], Size]] = {
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "//": _floor_divide,
    "%": _modulo,
}
OPERATIONS: Mapping[str, Callable[..., Size]] = {
    "//": operator.floordiv,
    "%": operator.mod,
    "min": minimum,
    "max": maximum,
}


def lower(size: Size) -> float:
    """An int that the size is never below, or minus infinity."""
    if not isinstance(size, Dim):
        return size
    return _lower(size._base, 4, _MOST_CASES) + near(size._offset, size._offset)[0]


def upper(size: Size) -> float:
    """An int that the size is never above, or infinity."""
    if not isinstance(size, Dim):
        return size
    return near(size._offset, size._offset)[1] - lower(_multiply(size._base, -1))


def at_least(a: Size, b: Size) -> bool | None:
    """Whether `a >= b`: always, never, or None where it depends or cannot be proven."""
    difference = a - b
    if lower(difference) >= 0:
        return True
    return False if upper(difference) < 0 else None


def equal(a: Size, b: Size) -> bool | None:
    """Whether the sizes are equal: always, never, or None."""
    if a == b:
        return True
    difference = a - b
    if isinstance(difference, int):
        return False
    low, high = lower(difference), upper(difference)
    step = math.gcd(*(c for m, c in difference._terms.items() if m))
    if low > 0 or high < 0 or difference._terms.get((), 0) % step:
        return False
    return True if low == high else None


def _interval_low(size: Size) -> float:
    return interval_low(terms_of(size))


@lru_cache(_CACHE * 4)
def _lower(size: Size, depth: int, cases: int) -> float:
    """Interval arithmetic, sharpened by reasoning on one factor at each of `depth` levels.

    The arguments of a min or max share the `cases` that may still be told apart.
    """
    best = _interval_low(size)
    if depth == 0 or not isinstance(size, Dim) or len(size._terms) - (() in size._terms) == 1:
        return best
    factors = dict.fromkeys(factor for monomial in size._terms for factor in monomial)
    if len(factors) == sum(map(len, size._terms)) and not any(type(f) is Opaque for f in factors):
        return best  # no symbol occurs twice, so the interval is exact
    if length(size) > _LONGEST_ANALYSED:
        if length(size) > _LONGEST_EXPANSION:
            return best
        depth, cases = 1, min(cases, 4)
    # Outer expressions first: opening them may cancel the inner ones.
    for factor in sorted(factors, key=lambda f: (type(f) is Symbol, -len(f.text))):
        parts = {m: without(m, (factor,)) for m in size._terms}
        weight = from_terms({p: size._terms[m] for m, p in parts.items() if p is not None})
        rising = _interval_low(weight) >= 0
        if rising or _interval_low(-weight) >= 0:
            rest = size - weight * from_factor(factor)
            return max([best, *_bounds_through(factor, weight, rest, rising, depth - 1, cases)])
    return best


def _bounds_through(
    factor: Factor, weight: Size, rest: Size, rising: bool, depth: int, cases: int
) -> Iterable[float]:
    """Lower bounds of `weight * factor + rest`, where the weight keeps one sign."""
    end = factor.low if rising else factor.high
    if end not in (math.inf, -math.inf):
        yield _lower(weight * int(end) + rest, depth, cases)
    if not isinstance(factor, Opaque):
        return
    top, bottom = factor.arguments[:2]
    if factor.operation in ("min", "max"):
        if share := cases // len(factor.arguments):
            each = [_lower(weight * argument + rest, depth, share) for argument in factor.arguments]
            yield min(each) if (factor.operation == "min") == rising else max(each)
    elif factor.operation == "//" and isinstance(bottom, int):
        scaled = weight * (top - (bottom - 1) * rising) + rest * bottom
        yield -_floor(-_lower(scaled, depth, cases), bottom)
    elif isinstance(bottom, int):
        yield _lower(weight * (top - top // bottom * bottom) + rest, depth, cases)
    elif not rising and lower(top) >= 0 and lower(bottom) >= 0:
        yield _lower(weight * top + rest, depth, cases)


def evaluate(size: Size, sizes: Mapping[str, int]) -> int:
    """Raises KeyError naming a symbol that has no size."""

    def value(factor: Factor) -> int:
        if isinstance(factor, Symbol):
            return int(sizes[factor.text if factor.text in sizes else factor.name])
        assert isinstance(factor, Opaque)
        first, *others = (evaluate(argument, sizes) for argument in factor.arguments)
        if factor.operation in ("min", "max"):
            return (min if factor.operation == "min" else max)(first, *others)
        return first // others[0] if factor.operation == "//" else first % others[0]

    return sum(c * math.prod(map(value, m)) for m, c in terms_of(size).items())
