"""Norms"""

from __future__ import annotations

from typing import Any

import numpy as np

from graphwright._eager.numpy.basics import axes_of, choice
from graphwright._eager.numpy.functions.reductions import (
    count_nonzero,
    largest,
    reduced,
    smallest,
    total,
)
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term
from graphwright._errors import ShapeError


@covers("linalg.vector_norm")
def vector_norm(x: Term, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Term:
    axes, x = axes_of(x, axis), x if x.is_float else x.astype(np.float64)
    if isinstance(ord, str):
        raise ValueError(f"{ord!r} is not the order of a vector's norm.")
    if ord in (1, 2):
        return reduced(f"ReduceL{int(ord)}", x, axes, keepdims) if axes else abs(x)
    if ord == 0:
        return count_nonzero(x, axes, keepdims=keepdims).astype(x.dtype)
    if ord == np.inf:
        return largest(abs(x), axes, keepdims=keepdims, initial=x.of(0))
    if ord == -np.inf:
        return smallest(abs(x), axes, keepdims=keepdims)
    wide = x.widened()
    power, root = (x.of(number).astype(wide.dtype) for number in (ord, 1 / ord))
    return (
        total(abs(wide).op("Pow", power), axes, keepdims=keepdims).op("Pow", root).astype(x.dtype)
    )


@covers("linalg.norm")
def norm(x: Term, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Term:
    axes = axes_of(x, axis)
    if len(axes) not in (1, 2) and (ord is not None or axis is not None):
        raise ShapeError(f"A norm is taken over one or two axes, not {len(axes)}.")
    if ord is None or len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    choice("ord", ord, "fro", 1, -1, np.inf, -np.inf)
    if ord == "fro":
        return vector_norm(x, axis=axes, keepdims=keepdims)
    sums = vector_norm(x, axis=axes[abs(ord) != 1], keepdims=True, ord=1)
    return vector_norm(sums, axis=axes, keepdims=keepdims, ord=ord * np.inf)


@covers("linalg.matrix_norm")
def matrix_norm(x: Term, /, *, keepdims: bool = False, ord: Any = "fro") -> Term:
    return norm(x, ord, (-2, -1), keepdims)
