"""The Loops and Scans that `fori_loop`, `while_loop` or `scan` can say."""

from collections.abc import Sequence
from typing import NamedTuple

from graphwright._ir import Node, Value
from graphwright._ir.bodies import is_regular
from graphwright._ir.dtypes import INT64

_ENDLESS = 2**63 - 1  # the trip count that exporters give a `while`


class PlainLoop(NamedTuple):
    """None stands for what the function has and the node has not."""

    function: str
    operands: Sequence[Value | None]
    parameters: Sequence[Value | None]
    results: Sequence[Value | None]
    outputs: Sequence[Value | None]


def plain_loop(node: Node) -> PlainLoop | None:
    if node.op_type not in ("Loop", "Scan") or not is_regular(node) or None in node.outputs:
        return None
    (body,) = node.bodies
    is_loop = node.op_type == "Loop"
    count = len(node.inputs) - 1 - is_loop  # of the state
    first, last = node.inputs[2 * is_loop :][:count], body.outputs[is_loop:][:count]
    if not all(map(_keeps_rank, first, last)):
        return None
    if not is_loop:
        is_simple = len(node.attributes) == 2 and node.attributes["num_scan_inputs"] == 1
        if not is_simple or count > 1 or len(node.outputs) != count + 1:
            return None
        sides = node.inputs, body.inputs, body.outputs, node.outputs
        return PlainLoop("scan", *([*[None] * (not count), *side] for side in sides))
    if not 0 < count == len(node.outputs):
        return None
    (limit, begins), (step, goes, *state) = node.inputs[:2], body.inputs
    if limit and limit.shape == () and limit.dtype is INT64 and _always_goes_on(node):
        return PlainLoop("fori_loop", [limit, *first], [step, *state], last, node.outputs)
    is_endless = limit is None or _is_scalar(limit, _ENDLESS)
    is_counted = step.uses or step.is_output
    if is_endless and not is_counted and begins and begins.shape == body.outputs[0].shape == ():
        outputs = [None, *node.outputs]
        return PlainLoop("while_loop", [begins, *first], [goes, *state], body.outputs, outputs)
    return None


def _keeps_rank(first: Value | None, last: Value) -> bool:
    shapes = first and first.shape, last.shape
    return shapes[0] is not None and shapes[1] is not None and len(shapes[0]) == len(shapes[1])


def _is_scalar(value: Value, number: int) -> bool:
    return value.tensor is not None and value.shape == () and value.tensor.numpy() == number


def _always_goes_on(loop: Node) -> bool:
    """Its condition is true, and the body does nothing with that but hand it on."""
    (body,), begins = loop.bodies, loop.inputs[1]
    goes, (told, *others) = body.inputs[1], body.outputs
    is_passed = told.producer is not None and told.producer.op_type == "Identity" and not told.uses
    is_passed = is_passed and goes.users == [told.producer] and told not in others
    is_true = not goes.uses and (told is goes or _is_scalar(told, True))
    return (
        (not begins or _is_scalar(begins, True)) and goes not in others and (is_passed or is_true)
    )
