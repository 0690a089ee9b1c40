"""Einsum as transposes, sums and matrix products, taking its operands from left to right."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

import graphwright.op as op
from graphwright._dims import Size, equal
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.equations import labels_of
from graphwright._passes.lowering.operands import (
    Extent,
    cast,
    counting,
    dtype_of,
    inputs_of,
    is_float,
    product,
    rank_of,
    reshaped,
    size_of,
    vector,
)
from graphwright._passes.lowering.registry import lowering


class _Term(NamedTuple):
    x: TensorHolder
    labels: list[str]  # one for each axis

    def size(self, label: str) -> Extent:
        return size_of(self.x, self.labels.index(label))

    def dim(self, label: str) -> Size:
        assert self.x.shape is not None
        return self.x.shape[self.labels.index(label)]

    def ordered(self, labels: Sequence[str]) -> TensorHolder:
        order = [self.labels.index(label) for label in labels]
        return self.x if order == sorted(order) else op.Transpose(self.x, perm=order)

    def summed(self, kept: Collection[str]) -> _Term:
        axes = [axis for axis, label in enumerate(self.labels) if label not in kept]
        x = op.ReduceSum(self.x, axes, keepdims=0) if axes else self.x
        return _Term(x, [label for label in self.labels if label in kept])

    def grouped(self, batch: list[str], *groups: list[str]) -> TensorHolder:
        """With the batch axes first, and then one axis for each group."""
        x = self.ordered(batch + [label for group in groups for label in group])
        if all(len(group) == 1 for group in groups):
            return x
        merged = [product([self.size(label) for label in group]) for group in groups]
        return reshaped(x, [*map(self.size, batch), *merged])


@lowering("Einsum")
def einsum(node: Node) -> TensorHolder:
    operands = inputs_of(node, len(node.inputs))
    dtype = dtype_of(operands[0])
    if not is_float(operands[0]) and dtype.itemsize < 4:  # MatMul lacks them; the low bits agree
        operands = [cast(x, np.int32) for x in operands]
    labels, result = labels_of(node.attribute("equation"), map(rank_of, operands))
    done, *rest = (_diagonal(_Term(x, list(own))) for x, own in zip(operands, labels, strict=True))
    for place, term in enumerate(rest):
        later = {label for other in rest[place + 1 :] for label in other.labels}
        done = _contract(done, term, later.union(result))
    return cast(done.summed(result).ordered(result), dtype)


def _diagonal(term: _Term) -> _Term:
    """Where a label is repeated."""
    while repeated := [label for label, count in Counter(term.labels).items() if count > 1]:
        label, size = repeated[0], term.size(repeated[0])
        pair = [axis for axis, each in enumerate(term.labels) if each == label][:2]
        others = [axis for axis in range(len(term.labels)) if axis not in pair]
        sizes = [size_of(term.x, axis) for axis in others]
        flat = reshaped(op.Transpose(term.x, perm=others + pair), [*sizes, size * size])
        x = op.Gather(flat, counting(flat, size) * (size + 1), axis=len(others))
        term = _Term(x, [*(term.labels[axis] for axis in others), label])
    return term


def _contract(a: _Term, b: _Term, kept: set[str]) -> _Term:
    shared = [label for label in a.labels if label in b.labels]
    a, b = a.summed(kept.union(shared)), b.summed(kept.union(shared))
    batch = [label for label in shared if label in kept]
    inner = [label for label in shared if label not in kept]
    rows, columns = ([x for x in term.labels if x not in shared] for term in (a, b))
    labels = batch + rows + columns
    if not inner:
        return _Term(_aligned(a, labels) * _aligned(b, labels), labels)
    a, b = _stretched(a, b, inner), _stretched(b, a, inner)
    if batch or not rows:
        left, is_done = a.grouped(batch, rows, inner), len(rows) == 1
    else:  # a matrix multiplies a stack of any rank
        left, is_done = a.grouped(rows, inner), True
    x = op.MatMul(left, b.grouped(batch, inner, columns))
    if not is_done or len(columns) != 1:
        sizes = [size_of(x, axis) for axis in range(len(batch))]
        x = reshaped(x, [*sizes, *map(a.size, rows), *map(b.size, columns)])
    return _Term(x, labels)


def _aligned(term: _Term, labels: list[str]) -> TensorHolder:
    x = term.ordered([label for label in labels if label in term.labels])
    missing = [axis for axis, label in enumerate(labels) if label not in term.labels]
    return op.Unsqueeze(x, missing) if missing else x


def _stretched(term: _Term, other: _Term, inner: list[str]) -> _Term:
    """Runtimes stretch a size of 1 under any label, and MatMul does so only in the batch."""
    doubtful = [
        label
        for label in inner
        if not equal(term.dim(label), other.dim(label))
        and not equal(other.dim(label), 1)
        and equal(term.dim(label), 1) is not False
    ]
    if not doubtful:
        return term
    sizes = [other.size(label) if label in doubtful else 1 for label in term.labels]
    return _Term(op.Expand(term.x, vector(term.x, sizes)), term.labels)
