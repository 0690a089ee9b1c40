"""Expanding as late as can be, or not at all."""

from __future__ import annotations

from typing import Any

import numpy as np

import graphwright.op as op
import graphwright.pattern as p
from graphwright._eager import TensorHolder
from graphwright._eager.node import Node
from graphwright._inference.descriptions import Trait, operators_with
from graphwright._rewrite.queries import (
    broadcasts_to,
    is_constant,
    operand,
    producer,
    rebuilt,
    same_shape,
    same_value,
    sizes,
    use_count,
)
from graphwright._rewrite.rule import rewrite

_NEUTRAL = {"And": True, "Or": False, "Add": 0, "Mul": 1}
_BROADCASTING = operators_with(Trait.BROADCASTS)
_ELEMENTWISE = operators_with(Trait.ELEMENTWISE, but=Trait.RANDOM | Trait.VIEW)


@rewrite(p.Expand(p.Expand("x", ...).shared(), "target"))
def merge_expands(x: TensorHolder, target: TensorHolder, root: Node) -> TensorHolder | None:
    """An Expand is left out where the next one reaches the same shape without it."""
    if sizes(target) is None:
        return None
    merged = op.Expand(x, target)
    return merged if same_shape(merged, root.output) else None


_EXPAND = p.Expand().shared()
_VARIADIC = ("Max", "Mean", "Min", "Sum", "Where")


@rewrite(
    *map(p.node, _VARIADIC),
    *(p.node(name, _EXPAND, ...) for name in _BROADCASTING if name not in _VARIADIC),
    *(p.node(name, "first", _EXPAND) for name in _BROADCASTING if name not in _VARIADIC),
    since=8,
)
def broadcast_without_expand(root: Node) -> TensorHolder | None:
    """An operator that broadcasts anyway needs no Expand before it."""
    inputs = [x for x in root.inputs if x is not None]
    for slot, x in enumerate(inputs):
        if (expand := producer(x, "Expand")) is not None:
            fewer = [*inputs[:slot], operand(expand, 0), *inputs[slot + 1 :]]
            if broadcasts_to(root.output, *fewer):
                return rebuilt(root, fewer)
    return None


_EXPANDED = p.any_of(
    *(p.node(name).named("wide").shared() for name in ("Expand", "ConstantOfShape"))
)


@rewrite(
    *(p.node(name, _EXPANDED) for name in _ELEMENTWISE if name not in _BROADCASTING),
    *(p.node(name, _EXPANDED, ...) for name in _BROADCASTING),
    *(p.node(name, "first", _EXPANDED, ...) for name in _BROADCASTING),
    since=8,
)
def expand_last(wide: Node, root: Node) -> TensorHolder | None:
    """An elementwise operator works on a value before it is expanded, not after."""
    dtype = root.output.dtype
    if (
        use_count(wide.output) > 1
        or dtype is None
        or dtype.kind not in "biuf"
        or dtype.isbuiltin != 1
    ):
        return None
    if all(map(is_constant, wide.inputs)):
        return None  # it is folded here if that is allowed, and else by the runtime
    if root.op_type in ("Div", "Mod") and dtype.kind != "f":
        return None  # an empty result hides a divisor of 0
    others = [x for x in root.inputs if x is not None and not same_value(x, wide.output)]
    small: Any = operand(wide, 0)
    if wide.op_type == "ConstantOfShape":
        fill = wide.attribute("value")
        small = np.zeros((), np.float32) if fill is None else fill.reshape(())
    if not all(map(_is_number, others)):
        number = small if isinstance(small, np.ndarray) else _is_number(small) and small.constant
        if not isinstance(number, np.ndarray):
            return None
        if number.item() != _NEUTRAL.get(root.op_type) and not broadcasts_to(root.output, *others):
            return None
    narrow = rebuilt(root, [small if same_value(x, wide.output) else x for x in root.inputs])
    return op.Expand(narrow, wide.inputs[-1])  # type: ignore[arg-type]


def _is_number(x: TensorHolder) -> bool:
    return is_constant(x) and not set(x.shape or ()) - {1}
