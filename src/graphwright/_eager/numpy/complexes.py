"""Complex numbers between calls: a holder for each part, since runtimes compute in reals only."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, partialmethod
from typing import Any, NamedTuple, NoReturn

import numpy as np

from graphwright._eager.aliases import is_scalar
from graphwright._eager.handle import Handle
from graphwright._eager.holder import sample_of
from graphwright._eager.numpy import dispatch, registry
from graphwright._eager.numpy.basics import by_squaring
from graphwright._eager.numpy.methods import ArrayMethods
from graphwright._eager.numpy.sharing import STRIDED
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.sizes import leaves, map_nested
from graphwright._eager.workspace import Workspace


class Parts(NamedTuple):
    """A complex number on its way into or out of a function on terms."""

    real: Any
    imag: Any


class ComplexHolder(dispatch.Complex):
    """`real` and `imag` are views of it, as in NumPy, and its views are views of those two."""

    def __init__(self, real: Any, imag: Any) -> None:
        real._layout = imag._layout = max(real._layout, STRIDED)  # the parts alternate in memory
        vars(self).update(real=real, imag=imag, _space=real._space)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("real", "imag"):
            raise AttributeError(f"A complex holder's {name} cannot be set.")
        getattr(self, name)[...] = value

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "device", "__array_namespace__"):
            return getattr(self.real, name)
        if name in ("T", "mT"):
            return _by_parts(operator.attrgetter(name), self)
        if name in ("reshape", "transpose", "flatten"):
            return lambda *sizes: _by_parts(operator.methodcaller(name, *sizes), self)
        if name.startswith("_") or not hasattr(np.ndarray, name) or not hasattr(np, name):
            raise AttributeError(f"A complex holder has no {name!r}: take its real and imag.")
        return partial(getattr(np, name), self)

    def __repr__(self) -> str:
        return f"ComplexHolder({self.real!r}, {self.imag!r})"

    def __len__(self) -> int:
        return len(self.real)

    def __iter__(self) -> Any:
        return map(ComplexHolder, self.real, self.imag)

    def __getitem__(self, key: Any) -> ComplexHolder:
        return _by_parts(operator.itemgetter(key), self)

    def __setitem__(self, key: Any, value: Any) -> None:
        with self._space.transaction():
            value = _operand(self._space, self.real.dtype, value)
            self.real[key], self.imag[key] = value.real, value.imag

    def _in_place(self, name: str, other: Any) -> Any:
        if is_scalar(self.real):
            return operate(name, self, other)
        self[...] = operate(name, self, other)
        return self

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise TypeError(
            "A complex holder is neither an array nor a value of the graph, whose inputs, outputs "
            "and operators are real: take z.real and z.imag, or abs(z)."
        )

    __array__ = __bool__ = _refuse
    __array_ufunc__ = dispatch.UfuncHook()
    __array_function__ = ArrayMethods.__array_function__
    __abs__, __neg__, __pos__ = (partialmethod(f) for f in (np.absolute, np.negative, np.positive))
    __eq__, __ne__ = partialmethod(np.equal), partialmethod(np.not_equal)


_UFUNCS = {"sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"}
for _name, _ufunc in {"add": "add", "matmul": "matmul", **_UFUNCS}.items():
    setattr(ComplexHolder, f"__{_name}__", lambda a, b, name=_ufunc: operate(name, a, b))
    setattr(ComplexHolder, f"__r{_name}__", lambda a, b, name=_ufunc: operate(name, b, a))
    setattr(ComplexHolder, f"__i{_name}__", partialmethod(ComplexHolder._in_place, _ufunc))


def _by_parts(function: Callable[..., Any], *operands: Any) -> ComplexHolder:
    return ComplexHolder(*(function(*map_nested(part, operands)) for part in (np.real, np.imag)))


def _product(times: Callable[[Any, Any], Any], a: Any, b: Any) -> ComplexHolder:
    if not isinstance(b, ComplexHolder):
        return _by_parts(lambda x: times(x, b), a)
    if not isinstance(a, ComplexHolder):
        return _by_parts(partial(times, a), b)
    real = times(a.real, b.real) - times(a.imag, b.imag)
    return ComplexHolder(real, times(a.real, b.imag) + times(a.imag, b.real))


def _divide(a: Any, b: Any) -> Any:
    """Twice by the magnitude, whose square may overflow."""
    if isinstance(b, ComplexHolder):
        size = abs(b)
        a, b = a * np.where(size > 0, np.conj(b) / size, 1), size
    return _by_parts(lambda x: x / b, a)


def _polar(size: Any, angle: Any) -> ComplexHolder:
    return ComplexHolder(size * np.cos(angle), size * np.sin(angle))


def _power(base: Any, exponent: Any) -> Any:
    size = abs(base)
    result = np.exp(exponent * ComplexHolder(np.log(size), np.angle(base)))
    return +np.where(exponent == 0, 1, np.where((size == 0) & (exponent.real > 0), 0, result))


# These get holders of one precision, of which at least one is complex.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "absolute": lambda z: np.hypot(z.real, z.imag),
    "angle": lambda z, deg=False: np.degrees(np.angle(z)) if deg else np.arctan2(z.imag, z.real),
    "asarray": lambda z, *_: z if isinstance(z, ComplexHolder) else _by_parts(np.copy, z),
    "conjugate": lambda z: ComplexHolder(+z.real, -z.imag),
    "divide": _divide,
    "equal": lambda a, b: (a.real == b.real) & (a.imag == b.imag),
    "exp": lambda z: _polar(np.exp(z.real), z.imag),
    "log": lambda z: ComplexHolder(np.log(abs(z)), np.angle(z)),
    "not_equal": lambda a, b: ~np.equal(a, b),
    "power": _power,
    "sqrt": lambda z: _polar(np.sqrt(abs(z)), np.angle(z) / 2),
    "square": lambda z: z * z,
    "size": lambda z, axis=None: np.size(z.real, axis),
    **{name: operator.attrgetter(name) for name in ("imag", "ndim", "real", "shape")},
}
_PRODUCTS = ("dot", "inner", "kron", "matmul", "multiply", "outer", "tensordot")
_JOINS = ("concatenate", "hstack", "stack", "vstack")
# These work on each part alone, unless they are given one of the arguments below.
_LINEAR = """add astype broadcast_to copy cumsum diagonal diff expand_dims flip mean moveaxis
    negative pad positive ravel repeat reshape roll squeeze subtract sum swapaxes take
    take_along_axis tile trace transpose where zeros zeros_like"""
_NOT_LINEAR = {"append", "constant_values", "initial", "out", "prepend"}
COVERED = frozenset([*_FUNCTIONS, *_PRODUCTS, *_JOINS, *_LINEAR.split()])


def operate(name: str, left: Any, right: Any) -> Any:
    """Python's operator: complex128 only if a holder among the operands has float64."""
    holders = [x for x in leaves((left, right)) if isinstance(x, Handle | ComplexHolder)]
    is_double = any(x.dtype in (np.float64, np.complex128) for x in holders)
    dtype = None if "equal" in name else np.complex128 if is_double else np.complex64
    return call(holders[0]._space, name, (left, right), {"dtype": dtype})


def call(space: Workspace, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """One of NumPy's functions, where an operand, a dtype or the result is complex."""
    opened = [Parts(x.real, x.imag) if type(x) is ComplexHolder else x for x in arguments]
    space = gather(space, opened)[0]
    if name.startswith("fft.") and keywords.get("out") is None:
        result = registry.call(name, dispatch.implementations()[name], space, opened, keywords)
        return ComplexHolder(*result) if isinstance(result, Parts) else result
    if name not in COVERED:
        raise TypeError(f"NumPy's {name} does not take a complex holder: take its real and imag.")
    with space.transaction():
        return _call(space, name, list(arguments), dict(keywords))


def _call(space: Workspace, name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    is_binary = name in _PRODUCTS or getattr(getattr(np, name), "nin", 1) == 2
    start, stop = {"where": (1, 3), "zeros": (0, 0)}.get(name, (0, 1 + is_binary))
    rest, named = [*arguments[:start], *arguments[stop:]], dict(keywords)
    if found := dispatch.implementations().get(name):
        named |= inspect.signature(found.function).bind_partial(*arguments).arguments
    wanted = named.get("dtype")
    is_real = wanted is not None and np.dtype(wanted).kind != "c"
    others = [x for x in (*rest, *keywords.values()) if x is not wanted]
    if is_real or dispatch.is_complex(others) or _NOT_LINEAR & named.keys():
        raise TypeError(f"NumPy's {name} takes a complex holder, but not with these arguments.")
    given = list(arguments[0]) if name in _JOINS else arguments[start:stop]
    samples = (sample_of(getattr(x, "real", x)) for x in given)
    real = np.finfo(wanted or np.result_type(*samples, 1j)).dtype
    operands = [_operand(space, real, x) for x in given]
    if name == "power" and type(count := arguments[1]) in (int, float) and count in range(-99, 100):
        base = operands[0] if count else np.zeros_like(operands[0]) + 1
        z: Any = by_squaring(operator.mul, base, abs(int(count)))
        return 1 / z if count < 0 else +z
    if name in _FUNCTIONS or name in _PRODUCTS:
        keywords.pop("dtype", None)

    def by_name(*parts: Any) -> Any:
        listed = [*arguments[:start], *([parts] if name in _JOINS else parts), *arguments[stop:]]
        typed = {key: real if key == "dtype" else x for key, x in keywords.items()}
        listed = [real if x is wanted is not None else x for x in listed]
        return dispatch.call_named(space, name, listed, typed)

    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*operands, *rest, **keywords)
    return _product(by_name, *operands) if name in _PRODUCTS else _by_parts(by_name, *operands)


def _operand(space: Workspace, real: Any, given: Any) -> Any:
    """As a holder, whose parts have this type."""
    if dispatch.is_complex([given]):
        given = given if isinstance(given, ComplexHolder) else np.asarray(given)
        return ComplexHolder(_operand(space, real, given.real), _operand(space, real, given.imag))
    is_ready = isinstance(given, Handle) and given.dtype == real
    return given if is_ready else dispatch.call_named(space, "asarray", [given, real], {})
