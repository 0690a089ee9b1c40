"""What all ufuncs share: the choice of types, `out` and `where`, and methods such as `reduce`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from graphwright._dims.formulas import kind_of
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import IMPLEMENTATIONS, Implementation, covers
from graphwright._eager.numpy.terms import Term

_F = TypeVar("_F", bound=Callable[..., Any])


def ufunc(name: str = "", *, widens: bool = True, family: str = "") -> Callable[[_F], _F]:
    """Registers a function on terms that have the types of one of the ufunc's loops.

    If it `widens`, it gets float32 for narrower floats, and its result is rounded once.
    """

    def register(kernel: _F) -> _F:
        original = getattr(np, name or kernel.__name__)

        def compute(*operands: Term, dtype: Any = None, casting: Any = "same_kind") -> Any:
            given = [
                kind_of(x.source) if x.is_weak and x.dtype != bool else x.dtype for x in operands
            ]
            fixed = (*[None] * original.nin, *[np.dtype(dtype)] * original.nout)
            settings = {"casting": casting} | ({} if dtype is None else {"signature": fixed})
            loop = original.resolve_dtypes((*given, *[None] * original.nout), **settings)
            typed = [x.astype(wanted) for x, wanted in zip(operands, loop, strict=False)]
            results = kernel(*(x.widened() if widens else x for x in typed))
            if original.nout == 1:
                return results.astype(loop[-1])
            return tuple(map(Term.astype, results, loop[original.nin :]))

        expose(original, compute, family or kernel.__module__)
        return kernel

    return register


def expose(original: np.ufunc, compute: Callable[..., Any], family: str) -> None:
    def call(
        *operands: Term,
        out: Term | None = None,
        where: Term | None = None,
        dtype: Any = None,
        casting: Any = "same_kind",
    ) -> Any:
        if len(operands) != original.nin:
            raise NotCovered(f" with {len(operands)} operands: it takes {original.nin}")
        if out is not None and original.nout > 1:
            raise NotCovered(" with out")
        result = compute(*operands, dtype=dtype, casting=casting)
        if where is None or where.source is True:
            return result if out is None else basics.expand(result, out.shape)
        if out is None:
            raise NotCovered(" with where and no out, which leaves elements without a value")
        return basics.where(where, result, out)

    def outer(a: Term, b: Term) -> Any:
        a, b = a.astype(a.dtype), b.astype(b.dtype)
        return compute(basics.with_axes(a, range(a.ndim, a.ndim + b.ndim)), b)

    def accumulate(array: Term, axis: int = 0, dtype: Any = None) -> Term:
        dtype = original.accumulate(np.ones(1, array.dtype), dtype=dtype).dtype
        return basics.scanned(compute, array.astype(dtype), basics.axis_of(array, axis))

    def reduce(
        array: Term, axis: int | None = 0, dtype: Any = None, keepdims: bool = False
    ) -> Term:
        if isinstance(axis, tuple):
            raise NotCovered(" with several axes")
        sample = original.reduce(np.ones((1, 1), array.dtype), axis, dtype)
        x, at = basics.along(array.astype(sample.dtype), axis)
        if original.identity is not None:
            x = basics.joined([basics.slab(x, at, 1, np.array(original.identity)), x], at)
        last = basics.picked(basics.scanned(compute, x, at), at, -1)
        return basics.with_axes(last, basics.axes_of(array, axis) if keepdims else ())

    name = original.__name__
    covers(name, family=family)(call)
    if original.nin == 2 and original.nout == 1:
        for method in (accumulate, outer, reduce):  # a family may have a faster one
            entry = Implementation(method, family)
            IMPLEMENTATIONS.setdefault(f"{name}.{method.__name__}", entry)


def plain(family: str, **kernels: str | Callable[..., Term]) -> None:
    """Registers ufuncs that are one operator, given by its name, or one step on terms."""
    for name, kernel in kernels.items():
        step = partial(_node, kernel) if isinstance(kernel, str) else kernel
        ufunc(name, widens=False, family=family)(step)


def _node(op_type: str, x: Term, *others: Term) -> Term:
    return x.op(op_type, *others)
