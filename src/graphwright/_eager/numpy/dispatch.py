"""Where NumPy's functions and ufuncs arrive when they are given a holder.

Left to itself NumPy takes a holder for one opaque element, so that `np.dot(x, w)` multiplies and
`np.flip(x)` does nothing. What is not covered is refused. The functions load at the first call.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from graphwright._eager.handle import Handle
from graphwright._eager.ops.sizes import leaves
from graphwright._eager.workspace import Workspace
from graphwright._families import load_families

if TYPE_CHECKING:
    from graphwright._eager.numpy.registry import Implementation

# `array + holder` comes as `np.add(array, holder)`, and goes to this method of the holder.
_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
    np.floor_divide: "__rfloordiv__",
    np.remainder: "__rmod__",
    np.divmod: "__rdivmod__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__",
    np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__",
    np.left_shift: "__rlshift__",
    np.right_shift: "__rrshift__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
}
# These read no more of an array than its element type.
ON_ELEMENT_TYPES = ("can_cast", "common_type", "iscomplexobj", "isrealobj", "result_type")


class UfuncHook(threading.local):
    """`__array_ufunc__`, which tells `w + x` from `np.add(w, x)`, which may give float64.

    Both arrive as the same call. But an array's operator first looks the hook up to see whether it
    is None, so that one instruction of the caller looks it up twice.
    """

    last_lookup: object = None

    def __get__(self, holder: Handle | None, owner: object = None) -> Callable[..., Any]:
        caller = sys._getframe().f_back
        place = caller and (caller.f_code, caller.f_lasti)
        is_operator, self.last_lookup = place == self.last_lookup, place
        unbound = partial(self._call, is_operator)
        return unbound if holder is None else partial(unbound, holder)

    def _call(
        self,
        is_operator: bool,
        holder: Handle,
        ufunc: np.ufunc,
        method: str,
        /,
        *operands: Any,
        **keywords: Any,
    ) -> Any:
        self.last_lookup = None
        is_plain = is_operator and method == "__call__" and not keywords
        if is_plain and ufunc in _REFLECTED and isinstance(operands[0], np.ndarray | np.generic):
            return getattr(holder, _REFLECTED[ufunc])(operands[0])
        name = ufunc.__name__
        if getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
            name = f"scipy.special.{name}"
        if method != "__call__":
            name = f"{name}.{method}"
        if len(keywords.get("out", ())) == 1:
            (keywords["out"],) = keywords["out"]
        return call_named(holder._space, name, operands, keywords)


class Complex:
    """The base of `ComplexHolder`, which loads with the functions."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(vars(self)["real"].dtype, 1j)


def is_complex(arguments: Sequence[Any]) -> bool:
    """Whether a complex number, array, holder or dtype is among them."""
    for x in leaves(arguments):
        kind = x if type(x) is type else type(x)
        if isinstance(x, (np.ndarray, np.dtype)):
            kind = np.result_type(x).type
        if issubclass(kind, (complex, np.complexfloating, Complex)):
            return True
    return False


def call_named(
    space: Workspace, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    if name in ON_ELEMENT_TYPES:
        given = {key: _stand_in(name, x) for key, x in keywords.items()}
        return getattr(np, name)(*(_stand_in(name, x) for x in arguments), **given)
    if name in ("shape", "ndim") and isinstance(x := [*arguments, *keywords.values()][0], Handle):
        return x.shape if name == "shape" else x.rank
    if name.startswith("fft.") or is_complex([*arguments, *keywords.values()]):
        from graphwright._eager.numpy import complexes

        return complexes.call(space, name, arguments, keywords)
    if name not in implementations():
        raise TypeError(
            f"NumPy's {name} does not take a holder: write it with the functions that "
            "docs/numpy-functions.md lists, or with the operators in graphwright.op."
        )
    from graphwright._eager.numpy.registry import call

    return call(name, implementations()[name], space, arguments, keywords)


@cache
def implementations() -> Mapping[str, Implementation]:
    from graphwright._eager.numpy.registry import IMPLEMENTATIONS

    load_families(f"{__package__}.functions")
    return IMPLEMENTATIONS


def _stand_in(name: str, given: Any) -> Any:
    if isinstance(given, Handle) and given.dtype is None:
        raise TypeError(f"NumPy's {name} needs the element type of {given}.")
    return np.empty(0, given.dtype) if isinstance(given, Handle | Complex) else given
