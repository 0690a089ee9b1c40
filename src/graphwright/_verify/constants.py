"""Tells which constants of two models are equal, and where the others differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from graphwright._ir import Array, SparseTensor, Tensor, Value
from graphwright._ir.dtypes import INT32, INT64
from graphwright._verify.difference import Tolerance, apart, is_inexact, widened

COMPARISONS = frozenset(
    ["Clip", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min"]
)
_AS_GOOD_AS_INFINITE = 1e4  # in a mask that is added before a softmax


@dataclass(frozen=True)
class Altered:
    """A constant of the first model whose counterpart differs beyond the tolerance."""

    value: Value
    other: Tensor
    count: int  # of the elements that differ
    first: list[int]  # the index of one
    rows: Array  # where they are on the first axis


def altered_constants(
    ours: Mapping[Value, int],
    theirs: Mapping[Value, int],
    shared: Container[int],
    tolerance: Tolerance,
) -> Iterator[Altered]:
    """Takes each model's values with their numbers.

    Counterparts have one name; or they alone have their type and are read by such operators.
    """
    lone: tuple[dict[Hashable, list[Value]], ...] = defaultdict(list), defaultdict(list)
    for by_use, numbers in zip(lone, (ours, theirs), strict=True):
        for value, number in numbers.items():
            if value.tensor is not None and value.uses and number not in shared:
                uses = frozenset((node.op_type, slot) for node, slot in value.uses)
                by_use[value.type, uses].append(value)
    # Exporters let equal weights share one tensor, so a namesake need not be lone.
    namesakes = {value.name: value for value in theirs if value.tensor is not None}
    for key, value in ((key, value) for key, values in lone[0].items() for value in values):
        assert value.tensor is not None
        is_alone = len(lone[0][key]) == len(lone[1][key]) == 1 and value.tensor.size > 1
        other = namesakes.get(value.name) or (lone[1][key][0] if is_alone else None)
        if other is None or other.type != value.type or not _holds_data(value):
            continue
        assert other.tensor is not None
        if any(isinstance(v.tensor, SparseTensor) for v in (value, other)):
            continue
        if (wrong := _places_apart(value.tensor, other.tensor, tolerance)).any():
            first = list(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
            rows = np.flatnonzero(wrong.any(axis=tuple(range(1, wrong.ndim))))
            yield Altered(value, other.tensor, int(wrong.sum()), first, rows)


def _holds_data(value: Value) -> bool:
    """Not shapes and axes, which have several spellings."""
    return value.dtype not in (INT32, INT64) or any(
        (node.op_type, slot) == ("Gather", 0) or node.op_type in COMPARISONS
        for node, slot in value.uses
    )


def _places_apart(ours: Tensor, theirs: Tensor, tolerance: Tolerance) -> Array:
    a, b = ours.numpy(), theirs.numpy()
    wrong = apart(a, b, tolerance)
    if is_inexact(a) and a.dtype.kind != "c":
        wrong = wrong & ~(np.maximum(widened(a), widened(b)) <= -_AS_GOOD_AS_INFINITE)
    return np.asarray(wrong)
