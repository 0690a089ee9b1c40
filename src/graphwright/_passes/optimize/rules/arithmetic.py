"""Neutral and constant arithmetic, and logic."""

from __future__ import annotations

import math

import ml_dtypes
import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._ir import Array
from graphwright._passes.optimize.floats import FLOATS, HALVES, TAME
from graphwright._passes.optimize.zeros import sign_of_zero_shows
from graphwright._rewrite.queries import array_of, same_shape, same_value
from graphwright._rewrite.rule import Declined, rewrite
from graphwright._rewrite.space import RuleSpace


@rewrite(
    p.Mul("x", 1),
    p.Div("x", 1),
    p.Sub("x", 0),
    p.Pow("x", 1),
    p.And("x", True),
    p.Or("x", False),
    p.Xor("x", False),
    p.Add("x", -0.0),
)
def remove_neutral(x: TensorHolder) -> TensorHolder:
    """Multiplying by 1, subtracting 0 and the like go."""
    return x


@rewrite(p.Add("x", 0))
def remove_added_zero(x: TensorHolder, root: Node) -> TensorHolder | Declined:
    """Adding 0 goes, unless the sum leads to a divisor: it is what turns -0.0 into 0.0."""
    total, space = root.output, x._space
    assert isinstance(space, RuleSpace)
    is_whole = total.dtype is not None and total.dtype.kind in "iu"
    if not is_whole and sign_of_zero_shows(total._value, space.findings):
        return Declined("the sign of a zero shows in the result")
    return x


@rewrite(p.Neg(p.Neg("x").shared()), p.Not(p.Not("x").shared()))
def cancel_negations(x: TensorHolder) -> TensorHolder:
    """Negating twice is doing nothing."""
    return x


@rewrite(
    *(
        p.node(name, p.node(name).named("inner").shared())
        for name in ("Relu", "Abs", "Ceil", "Floor")
    )
)
def remove_repeat(inner: Node) -> TensorHolder:
    """Relu, Abs, Ceil and Floor change nothing the second time."""
    return inner.output


@rewrite(p.Add("x", p.Neg("y")), p.Sub("x", p.Neg("y")))
def absorb_negation(x: TensorHolder, y: TensorHolder, root: Node) -> TensorHolder:
    """Adding a negation is subtracting, and the other way round."""
    return op.Sub(x, y) if root.op_type == "Add" else op.Add(x, y)


@rewrite(p.Mul("x", p.any_of(p.Reciprocal("y"), p.Div(1, "y"))))
def multiply_by_reciprocal(x: TensorHolder, y: TensorHolder) -> TensorHolder | None:
    """Multiplying by a reciprocal is dividing."""
    return op.Div(x, y) if x.dtype in (*FLOATS, *HALVES) else None


_FACTOR = p.any_of(*(p.node(name, "x", p.const("a")).named("inner") for name in ("Mul", "Div")))
_TERM = p.any_of(*(p.node(name, "x", p.const("a")).named("inner") for name in ("Add", "Sub")))


@rewrite(p.Mul(_FACTOR, p.const("b")), p.Div(_FACTOR, p.const("b")))
def merge_factors(
    x: TensorHolder, a: Array, b: Array, inner: Node, root: Node
) -> TensorHolder | None:
    """Two constant factors are one, if their product is exact."""
    divides = [node.op_type == "Div" for node in (inner, root)]
    if a.dtype.kind in "iu":
        return None if any(divides) else op.Mul(x, np.asarray(np.multiply(a, b)))
    if a.dtype not in (np.float32, np.float64):
        return None
    if not all(np.all((abs(c) <= TAME) & (abs(c) >= 1 / TAME)) for c in (a, b)):
        return None
    first, second = (
        c.astype(np.float64) ** (-1 if d else 1) for c, d in zip((a, b), divides, strict=True)
    )
    factor = np.asarray(first * second, a.dtype)
    # A rounded factor would shift every result the same way, which a phase or a sum adds up.
    return op.Mul(x, factor) if np.array_equal(factor, first * second) else None


@rewrite(p.Add(_TERM, p.const("b")), p.Sub(_TERM, p.const("b")))
def merge_terms(
    x: TensorHolder, a: Array, b: Array, inner: Node, root: Node
) -> TensorHolder | None:
    """Two constant terms are one: for floats, only if neither cancels nor swallows the other."""
    if a.dtype.kind != "i" and a.dtype not in (np.float32, np.float64):
        return None
    with np.errstate(all="ignore"):
        a, b = (
            np.negative(c) if node.op_type == "Sub" else c for c, node in ((a, inner), (b, root))
        )
        total = np.asarray(np.add(a, b))
        is_exact = (total - a == b) & (total - b == a) & (np.sign(a) == np.sign(b))
    return op.Add(x, total) if a.dtype.kind == "i" or is_exact.all() else None


@rewrite(p.Where("condition", "a", "b"))
def decided_where(
    condition: TensorHolder, a: TensorHolder, b: TensorHolder, root: Node
) -> TensorHolder | None:
    """A Where with a constant condition, or with one value on both sides, is that value."""
    known = np.array(True) if same_value(a, b) else array_of(condition)
    if known is None or known.all() != known.any():
        return None
    chosen = a if known.all() else b
    return chosen if same_shape(chosen, root.output) else None


@rewrite(p.Where(p.Not("condition").shared(), "a", "b"))
def swap_where(condition: TensorHolder, a: TensorHolder, b: TensorHolder) -> TensorHolder:
    """A Where on a negated condition swaps its sides instead."""
    return op.Where(condition, b, a)


def _limits(node: Node, largest: float) -> tuple[float, float] | None:
    if node.op_type == "Relu":
        return 0.0, math.inf
    limits = [-largest, largest]  # a Clip takes the largest finite number for a bound left out
    for slot, bound in enumerate(node.inputs[1:]):
        if bound is not None:
            if (array := bound.constant) is None:
                return None
            limits[slot] = float(array.item())
    return (limits[0], limits[1]) if limits[0] <= limits[1] else None


_CLIP = p.any_of(p.Clip("x", ...).named("inner"), p.Relu("x").named("inner"))


@rewrite(p.Clip(_CLIP, ...), p.Relu(p.Clip("x", ...).named("inner")), since=11)
def merge_clips(x: TensorHolder, inner: Node, root: Node) -> TensorHolder | None:
    """Two Clips, or a Clip and a Relu, are one Clip if their ranges overlap."""
    if x.dtype not in (np.float32, *HALVES):
        return None
    largest = float(ml_dtypes.finfo(x.dtype).max)  # type: ignore[no-untyped-call]
    first, second = _limits(inner, largest), _limits(root, largest)
    if first is None or second is None:
        return None
    low, high = max(first[0], second[0]), min(first[1], second[1])
    if low > high:
        return None
    return op.Clip(x, None if low == -largest else low, None if high == largest else high)
