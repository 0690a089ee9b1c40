"""The recurrent layers."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from graphwright._dims import Size, product
from graphwright._inference.axes import Axis, dims, labelled
from graphwright._inference.call import Call
from graphwright._inference.checks import dims_of, require_at_least, require_length, require_shape
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.flops import input_size
from graphwright._ir import Node, Shape, TensorType

_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
_ACTIVATIONS = {"RNN": 1, "GRU": 2, "LSTM": 3}
STEPS = {"sequence_lens": Role.LENGTH.of("X", "layout")}


def _recurrent_axes(node: Node) -> Iterable[Axis]:
    is_first = node.attributes.get("layout")
    return labelled(node, "b,,,,b,b,b->b,b,b" if is_first else "_b,,,,b,_b,_b->__b,_b,_b")


def _recurrent_flops(node: Node) -> Size:
    """The matrix products: every element of W and R is used once for each step and sample."""
    return product(dims(node)[:2]) * (input_size(node, 1) + input_size(node, 2)) * 2


describe_recurrent = partial(describe, axes=_recurrent_axes, flops=_recurrent_flops)


@describe_recurrent(*_GATES, traits=Trait.CONTRACTION, roles=STEPS)
def recurrent(
    x: TensorType,
    w: TensorType,
    r: TensorType,
    bias: TensorType | None,
    lengths: TensorType | None,
    initial_h: TensorType | None,
    initial_c: TensorType | None,
    peepholes: TensorType | None,
    *,
    direction: str,
    hidden_size: int | None,
    layout: int = 0,
    call: Call,
) -> list[Shape]:
    directions = count_directions(direction)
    activations = call.attributes.get("activations")
    # RNN's default has two, whatever the direction, and exporters write it out.
    if activations and not (call.op_type == "RNN" and len(activations) == 2):
        require_length("activations", activations, _ACTIVATIONS[call.op_type] * directions)
    require_at_least("hidden_size", hidden_size, 1)
    steps, batch, width = dims_of(call, x, "X", 3)
    if layout:
        steps, batch = batch, steps
    hidden = hidden_size or dims_of(call, r, "R", 3)[2]
    rows = _GATES[call.op_type] * hidden
    state = (batch, directions, hidden) if layout else (directions, batch, hidden)
    require_shape(w, "W", (directions, rows, width))
    require_shape(r, "R", (directions, rows, hidden))
    require_shape(bias, "B", (directions, 2 * rows))
    require_shape(lengths, "sequence_lens", (batch,))
    require_shape(initial_h, "initial_h", state)
    require_shape(initial_c, "initial_c", state)
    require_shape(peepholes, "P", (directions, 3 * hidden))
    return [(batch, steps, directions, hidden) if layout else (steps, *state), state, state]


def count_directions(direction: str) -> int:
    return 2 if direction == "bidirectional" else 1
