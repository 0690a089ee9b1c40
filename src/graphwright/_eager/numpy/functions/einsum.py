"""Einstein summation

It is made of MatMuls: onnxruntime's Einsum crashes on some empty tensors, and rounds integers.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from graphwright._dims import Size, product
from graphwright._eager.numpy.basics import permuted, require_equal, reshape, with_axes
from graphwright._eager.numpy.functions.reductions import total
from graphwright._eager.numpy.functions.selection import diagonal
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._inference.equations import labels_of


class _Labelled(NamedTuple):
    term: Term
    labels: str  # a letter for each axis

    def sizes(self, labels: str) -> list[Size]:
        return [self.term.shape[self.labels.index(label)] for label in labels]

    def arranged(self, labels: str) -> Term:
        """With its axes in this order, and one of size 1 for each label that it lacks."""
        x = permuted(self.term, [self.labels.index(c) for c in labels if c in self.labels])
        return with_axes(x, [axis for axis, c in enumerate(labels) if c not in self.labels])


@covers()
def einsum(subscripts: str, /, *operands: Term, dtype: Any = None, optimize: Any = False) -> Term:
    if not isinstance(subscripts, str):
        raise NotCovered(" with lists of subscripts: write them as a string")
    np.einsum(subscripts, *(np.zeros((1,) * x.ndim) for x in operands))  # which checks them
    terms = common(*operands) if dtype is None else [x.astype(dtype) for x in operands]
    labels, wanted = labels_of(subscripts, [x.ndim for x in terms])
    parts = list(map(_without_repeats, map(_Labelled, terms, labels)))
    long = {c for x in parts for c, size in zip(x.labels, x.term.shape, strict=True) if size != 1}
    result, *rest = (_without_broadcasts(x, long) for x in parts)
    while rest:
        other = rest.pop(0)
        later = wanted + "".join(x.labels for x in rest)
        pair = _summed(result, later + other.labels), _summed(other, later + result.labels)
        result = _product(*pair, later)
    return _summed(result, wanted).arranged(wanted)


def _without_repeats(x: _Labelled) -> _Labelled:
    while label := next((c for c in x.labels if x.labels.count(c) > 1), ""):
        second = x.labels.index(label, (first := x.labels.index(label)) + 1)
        require_equal(x.term.shape[first], x.term.shape[second], f"The sizes labelled {label}")
        x = _Labelled(diagonal(x.term, 0, first, second), x.labels.replace(label, "", 2) + label)
    return x


def _without_broadcasts(x: _Labelled, long: set[str]) -> _Labelled:
    """Drops the axes of size 1 that are longer in another operand."""
    axes = [axis for axis, c in enumerate(x.labels) if c in long and x.term.shape[axis] == 1]
    kept = "".join(c for axis, c in enumerate(x.labels) if axis not in axes)
    return _Labelled(x.term.op("Squeeze", axes), kept) if axes else x


def _only(labels: str, among: str, is_kept: bool = True) -> str:
    return "".join(label for label in labels if (label in among) is is_kept)


def _summed(x: _Labelled, needed: str) -> _Labelled:
    axes = [axis for axis, label in enumerate(x.labels) if label not in needed]
    return _Labelled(total(x.term, axes, x.term.dtype), _only(x.labels, needed)) if axes else x


def _product(a: _Labelled, b: _Labelled, needed: str) -> _Labelled:
    shared = _only(a.labels, b.labels)
    batch, inner = _only(shared, needed), _only(shared, needed, False)
    rows, columns = _only(a.labels, shared, False), _only(b.labels, shared, False)
    for label, m, n in zip(shared, a.sizes(shared), b.sizes(shared), strict=True):
        require_equal(m, n, f"The sizes labelled {label}")
    if not inner:
        labels = a.labels + columns
        return _Labelled(a.arranged(labels) * b.arranged(labels), labels)

    def matrices(x: _Labelled, down: str, across: str) -> Term:
        shape = [*x.sizes(batch), product(x.sizes(down)), product(x.sizes(across))]
        return reshape(x.arranged(batch + down + across), shape)

    result = matrices(a, rows, inner).op("MatMul", matrices(b, inner, columns))
    shape = [*result.shape[:-2], *a.sizes(rows), *b.sizes(columns)]
    return _Labelled(reshape(result, shape), batch + rows + columns)
