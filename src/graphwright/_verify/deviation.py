"""How far one result is from another, in figures."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphwright._ir import Array
from graphwright._ir.tensors import PIECE


@dataclass(frozen=True)
class Deviation:
    """The error of a result. Elements that are the same NaN or infinity in both are left out.

    Another shape, or a NaN or infinity in one result alone, is an infinite error with no cosine.

    Attributes:
        max_abs: The largest absolute difference.
        relative_l2: The norm of the difference over that of the expected result.
        cosine: That of the angle between the two.
    """

    max_abs: float = 0.0
    relative_l2: float = 0.0
    cosine: float = 1.0

    def __str__(self) -> str:
        return (
            f"largest error {self.max_abs:.3g}, relative L2 {self.relative_l2:.3g}, "
            f"cosine {self.cosine:.8g}"
        )


BOUNDLESS = Deviation(math.inf, math.inf, math.nan)


def worst(deviations: Iterable[Deviation]) -> Deviation:
    """Each figure at its worst."""
    figures = np.array([(d.max_abs, d.relative_l2, -d.cosine) for d in [Deviation(), *deviations]])
    largest, relative, negated = map(float, figures.max(0))
    return Deviation(largest, relative, -negated)


def tensors_of(result: Any) -> list[Array]:
    """Of a tensor, sequence, optional or map. A map gives its sorted keys, and its values."""
    if isinstance(result, dict):
        keys = sorted(result)
        return [np.array(keys, object), np.array([result[key] for key in keys])]
    if isinstance(result, list):
        return [tensor for item in result for tensor in tensors_of(item)]
    return [] if result is None else [np.asarray(result)]


def deviation(expected: Any, found: Any) -> Deviation:
    """Over all elements of a result. The element types may differ; strings have to be equal."""
    ours, theirs = tensors_of(expected), tensors_of(found)
    if [a.shape for a in ours] != [b.shape for b in theirs]:
        return BOUNDLESS
    pairs = list(zip(ours, theirs, strict=True))
    if any(not np.array_equal(a, b) for a, b in pairs if _is_text(a) or _is_text(b)):
        return BOUNDLESS
    flat = [(a.reshape(-1), b.reshape(-1)) for a, b in pairs if not _is_text(a)]
    return deviation_of_pieces(
        (a[at : at + PIECE], b[at : at + PIECE]) for a, b in flat for at in range(0, a.size, PIECE)
    )


def deviation_of_pieces(pairs: Iterable[tuple[Array, Array]]) -> Deviation:
    largest, scale, sums = 0.0, 0.0, np.zeros(4)
    for pair in pairs:
        a, b = (x.astype(complex if x.dtype.kind == "c" else float) for x in pair)
        if not (finite := np.isfinite(a) & np.isfinite(b)).all():
            if not np.array_equal(a[~finite], b[~finite], equal_nan=True):
                return BOUNDLESS
            a, b = a[finite], b[finite]
        # Squares are taken in units of the largest number so far, so that they stay in range.
        if (size := max(np.abs(a).max(initial=0), np.abs(b).max(initial=0))) > scale:
            sums, scale = sums * (scale / size) ** 2, size
        if scale:
            with np.errstate(over="ignore"):
                largest = max(largest, float(np.abs(a - b).max(initial=0)))
            a, b = a / scale, b / scale
            sums += [np.vdot(x, y).real for x, y in [(a, a), (b, b), (a, b), (a - b,) * 2]]
    if not largest:
        return Deviation()
    own, other, shared, apart = map(float, sums)
    cosine = shared / math.sqrt(own * other) if own * other else 0.0
    return Deviation(largest, math.sqrt(apart / own) if own else math.inf, min(cosine, 1.0))


def _is_text(array: Array) -> bool:
    return array.dtype.kind in "OSUT"
