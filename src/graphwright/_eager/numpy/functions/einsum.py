"""Einstein summation

It is made of MatMuls: onnxruntime's Einsum crashes on some empty tensors, and rounds integers.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from graphwright._dims import Size, equal
from graphwright._eager.numpy import basics
from graphwright._eager.numpy.basics import permuted, require_equal, reshape
from graphwright._eager.numpy.functions.reductions import total
from graphwright._eager.numpy.kernels import NotCovered
from graphwright._eager.numpy.registry import covers
from graphwright._eager.numpy.terms import Term, common
from graphwright._inference.equations import labels_of


class _Labelled(NamedTuple):
    term: Term
    labels: str  # a letter for each axis

    def dim(self, label: str) -> Size:
        return self.term.shape[self.labels.index(label)]

    def size(self, label: str) -> Any:
        """Read off the term itself: in a lowering, a dim might be read off a later value."""
        is_fixed = isinstance(size := self.dim(label), int)
        return size if is_fixed else self.term.op("Shape")[self.labels.index(label)]

    def arranged(self, labels: str) -> Term:
        """With its axes in this order, and one of size 1 for each label that it lacks."""
        x = permuted(self.term, [self.labels.index(c) for c in labels if c in self.labels])
        return basics.with_axes(x, [axis for axis, c in enumerate(labels) if c not in self.labels])

    def grouped(self, *groups: str) -> Term:
        """With one axis for each group of labels."""
        x = self.arranged("".join(groups))
        if all(len(group) == 1 for group in groups):
            return x
        return reshape(x, [reduce(mul, map(self.size, group)) if group else 1 for group in groups])


@covers()
def einsum(subscripts: str, /, *operands: Term, dtype: Any = None, optimize: Any = False) -> Term:
    if not isinstance(subscripts, str):
        raise NotCovered(" with lists of subscripts: write them as a string")
    np.einsum(subscripts, *(np.zeros((1,) * x.ndim) for x in operands))  # which checks them
    terms = common(*operands) if dtype is None else [x.astype(dtype) for x in operands]
    return contracted(subscripts, terms)


def contracted(equation: str, terms: Sequence[Term]) -> Term:
    """Takes the operands from left to right. Einsum is lowered by this too."""
    labels, wanted = labels_of(equation, [x.ndim for x in terms])
    result, *rest = map(_without_repeats, map(_Labelled, terms, labels))
    while rest:
        other = rest.pop(0)
        later = wanted + "".join(x.labels for x in rest)
        pair = _summed(result, later + other.labels), _summed(other, later + result.labels)
        result = _product(*pair, later)
    return _summed(result, wanted).arranged(wanted)


def _without_repeats(x: _Labelled) -> _Labelled:
    """Takes the diagonal of axes with one label. A dot marks the first of each two."""
    while label := next((c for c in x.labels if x.labels.count(c) > 1), ""):
        x = _Labelled(x.term, x.labels.replace(label, ".", 1))
        require_equal(x.dim("."), x.dim(label), f"The sizes labelled {label}")
        pair = [x.labels.index("."), x.labels.index(label)]
        others = [axis for axis in range(x.term.ndim) if axis not in pair]
        size, labels = x.size(label), x.labels.replace(".", "").replace(label, "", 1)
        rows = reshape(permuted(x.term, others + pair), [*map(x.size, labels), size * size])
        diagonal = rows.op("Gather", basics.count_up(rows, size) * (size + 1), axis=len(others))
        x = _Labelled(diagonal, labels + label)
    return x


def _only(labels: str, among: str, is_kept: bool = True) -> str:
    return "".join(label for label in labels if (label in among) is is_kept)


def _summed(x: _Labelled, needed: str) -> _Labelled:
    axes = [axis for axis, label in enumerate(x.labels) if label not in needed]
    return _Labelled(total(x.term, axes, x.term.dtype), _only(x.labels, needed)) if axes else x


def _product(a: _Labelled, b: _Labelled, needed: str) -> _Labelled:
    shared = _only(a.labels, b.labels)
    batch, inner = _only(shared, needed), _only(shared, needed, False)
    rows, columns = _only(a.labels, shared, False), _only(b.labels, shared, False)
    for label in shared:
        if equal(a.dim(label), 1) is False and equal(b.dim(label), 1) is False:
            require_equal(a.dim(label), b.dim(label), f"The sizes labelled {label}")
    if not inner:
        labels = a.labels + columns
        return _Labelled(a.arranged(labels) * b.arranged(labels), labels)
    a, b = _stretched(a, b, inner), _stretched(b, a, inner)
    groups = [rows] if batch or not rows else [*rows]  # a matrix multiplies a stack of any rank
    x = a.grouped(*batch, *groups, inner).op("MatMul", b.grouped(*batch, inner, columns))
    if any(len(group) != 1 for group in (*groups, columns)):
        sizes = map(_Labelled(x, batch).size, batch)
        x = reshape(x, [*sizes, *map(a.size, rows), *map(b.size, columns)])
    return _Labelled(x, batch + rows + columns)


def _stretched(x: _Labelled, other: _Labelled, inner: str) -> _Labelled:
    """A size of 1 is stretched under any label, and MatMul does so only in the batch."""
    short = [c for c in inner if equal(x.dim(c), 1) is not False]
    if not (short := [c for c in short if other.dim(c) not in (1, x.dim(c))]):
        return x
    sizes = [other.size(c) if c in short else 1 for c in x.labels]
    return _Labelled(basics.expand(x.term, sizes), x.labels)
