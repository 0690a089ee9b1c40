"""The contents of results whose elements are those of an operand, in other places."""

from __future__ import annotations

from graphwright._dims import Dim
from graphwright._errors import Refusal
from graphwright._evaluate import MOVERS, move
from graphwright._inference.call import Call
from graphwright._inference.registry import content_rule
from graphwright._ir import Array

# The others need only the result's shape.
_NEED_NUMBERS = frozenset(["Gather", "Slice", "Split", "Tile"])


@content_rule(*MOVERS)
def moved(*operands: Array | None, call: Call) -> tuple[Array, ...] | None:
    steering = operands[1:] if call.op_type in _NEED_NUMBERS else ()
    if any(type(x) is Dim for operand in steering if operand is not None for x in operand.flat):
        return None
    try:
        return tuple(move(call, operands))
    except Refusal:
        return None
