"""Whether two results of a run agree within a tolerance, and if not, where."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphwright._ir import Array
from graphwright._verify.deviation import tensors_of

_SHARE_OF_LARGEST = 1e-2


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-3
    atol: float = 1e-4

    def __post_init__(self) -> None:
        if not (self.rtol >= 0 and self.atol >= 0):
            raise ValueError(
                f"A tolerance is 0 or more, but rtol is {self.rtol} and atol is {self.atol}."
            )

    @property
    def excuses_rounding(self) -> bool:
        """One below the usual asks about rounding itself."""
        return self.rtol >= Tolerance.rtol and self.atol >= Tolerance.atol

    def suited_to(self, expected: Any) -> Tolerance:
        """With an `atol` that does not swallow a result which is small throughout.

        One above the default is taken at its word.
        """
        largest = largest_finite(expected)
        if self.atol > Tolerance.atol or not largest:
            return self
        return Tolerance(self.rtol, min(self.atol, _SHARE_OF_LARGEST * largest))


def is_inexact(array: Array) -> bool:
    return array.dtype.kind in "fc" or "float" in array.dtype.name


def widened(array: Array) -> Array:
    """An inexact array, in a type that NumPy computes in without loss."""
    return array.astype(np.float32) if array.dtype.itemsize < 4 else array


def largest_finite(result: Any) -> float:
    sizes = [np.abs(widened(array)) for array in tensors_of(result) if is_inexact(array)]
    return max((float(s.max(initial=0, where=np.isfinite(s))) for s in sizes), default=0.0)


def rounding_tolerance(expected: Any) -> Tolerance:
    """What a few operations in another order change, unless large numbers cancel among them.

    A large element widens no other's tolerance. The absolute part is for functions such as Erf,
    which runtimes compute to a number of decimal places.
    """
    is_narrow = any(array.dtype.itemsize < 4 for array in tensors_of(expected))
    share = 1e-2 if is_narrow else 1e-4
    return Tolerance(share, share / 10 * min(1.0, largest_finite(expected)))


def apart(expected: Array, found: Array, tolerance: Tolerance) -> Array:
    """Which elements disagree. NaN agrees with NaN."""
    unequal = np.asarray(expected != found)
    if not is_inexact(expected) or not unequal.any():
        return unequal
    expected, found = widened(expected), widened(found)
    with np.errstate(all="ignore"):
        allowed = tolerance.rtol * np.abs(expected) + tolerance.atol
        is_close = (np.abs(found - expected) <= allowed) & np.isfinite(expected)
    return np.asarray(unequal & ~is_close & ~(np.isnan(expected) & np.isnan(found)))


def difference(expected: Any, found: Any, tolerance: Tolerance) -> str | None:
    """Words that go on from a value's name; None if the results agree."""
    if isinstance(expected, list) and isinstance(found, list) and len(expected) != len(found):
        return f"has {len(found)} items instead of {len(expected)}"
    ours, theirs = tensors_of(expected), tensors_of(found)
    if len(ours) != len(theirs) or isinstance(expected, list) != isinstance(found, list):
        return f"is {_described(found)} instead of {_described(expected)}"
    for a, b in zip(ours, theirs, strict=True):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return f"is {_described(b)} instead of {_described(a)}"
        if (wrong := apart(a, b, tolerance)).any():
            index = np.unravel_index(wrong.argmax(), wrong.shape)
            return (
                f"differs in {wrong.sum()} of {wrong.size} elements, first at "
                f"{list(map(int, index))}: {b[index]!s:.80} instead of {a[index]!s:.80}"
            )
    return None


def _described(result: Any) -> str:
    if isinstance(result, np.ndarray):
        return f"{result.dtype}{list(result.shape)}"
    return "nothing" if result is None else "a map" if isinstance(result, dict) else "a sequence"
