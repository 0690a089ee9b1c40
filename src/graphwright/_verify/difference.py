"""How two results of a run differ."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-3
    atol: float = 1e-4


def _is_inexact(array: Any) -> bool:
    return isinstance(array, np.ndarray) and (
        array.dtype.kind in "fc" or "float" in array.dtype.name
    )


def rounding_tolerance(expected: Any) -> Tolerance:
    """What a few operations in another order can change, given the largest number among them."""
    if not _is_inexact(expected):
        return Tolerance(0, 0)
    sizes = np.abs(expected.astype(np.complex128))
    share = 1e-4 if expected.dtype.itemsize >= 4 else 1e-2
    return Tolerance(0, share * float(sizes.max(initial=0, where=np.isfinite(sizes))))


def difference(expected: Any, found: Any, tolerance: Tolerance) -> str | None:
    """Words that go on from a value's name; None if the results agree. NaN agrees with NaN."""
    if isinstance(expected, dict) and isinstance(found, dict) and expected.keys() == found.keys():
        expected, found = list(expected.values()), [found[key] for key in expected]
    if isinstance(expected, list) and isinstance(found, list):
        if len(expected) != len(found):
            return f"has {len(found)} items instead of {len(expected)}"
        pairs = zip(expected, found, strict=True)
        return next(filter(None, (difference(a, b, tolerance) for a, b in pairs)), None)
    expected, found = np.asarray(expected), np.asarray(found)
    if (expected.dtype, expected.shape) != (found.dtype, found.shape):
        return (
            f"is {found.dtype}{list(found.shape)} instead of {expected.dtype}{list(expected.shape)}"
        )
    if _is_inexact(expected):
        if expected.dtype.itemsize < 4:
            expected, found = expected.astype(np.float32), found.astype(np.float32)
        apart = ~np.isclose(found, expected, tolerance.rtol, tolerance.atol, equal_nan=True)
    else:
        apart = np.asarray(expected != found)
    if not apart.any():
        return None
    index = np.unravel_index(apart.argmax(), apart.shape)
    return (
        f"differs in {apart.sum()} of {apart.size} elements, first at {list(map(int, index))}: "
        f"{found[index]} instead of {expected[index]}"
    )
