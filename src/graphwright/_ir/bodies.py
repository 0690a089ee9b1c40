"""How values pass into and out of the bodies of If, Loop and Scan, and of local functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from graphwright._ir.graph import Graph
from graphwright._ir.nodes import Node
from graphwright._ir.reachability import reachable
from graphwright._ir.values import Value

_BODIES = {"If": ("then_branch", "else_branch"), "Loop": ("body",), "Scan": ("body",)}


@dataclass(eq=False)
class Link:
    """Values that are one thing, outside a node and within its bodies.

    A state has all four ends. An argument or a scanned input has the first two, and any other
    result the last two.
    """

    slot: int = 0  # of the first two
    actual: Value | None = None
    formal: Value | None = None
    results: dict[tuple[Graph, int], Value] = field(default_factory=dict)  # by body and slot
    output: Value | None = None
    axis: int | None = None  # that it has only outside, with an item for each iteration
    step: int = 1  # along that axis
    decides: bool = False  # a condition, or a trip count with the counter

    @property
    def is_counter(self) -> bool:
        """Its formal counts the iterations, and is not the actual."""
        return self.decides and self.formal is not None and not self.results

    @property
    def sources(self) -> list[Value]:
        return [value for value in (self.actual, *self.results.values()) if value]

    @property
    def targets(self) -> list[Value]:
        return [value for value in (self.formal, self.output) if value]


def called_body(node: Node) -> Graph | None:
    function = node.graph and node.graph.model.function_of(node)
    return function and function.body


def graphs_within(nodes: Iterable[Node]) -> Iterable[Graph]:
    """Their bodies and the functions that they call, at any depth."""

    def bodies(owners: Iterable[Node]) -> list[Graph | None]:
        return [body for node in owners for body in (*node.bodies, called_body(node))]

    return reachable(bodies(nodes), lambda graph: bodies(graph.nodes))


def is_regular(node: Node) -> bool:
    """Whether it is an If, Loop or Scan whose inputs and outputs line up with its bodies'."""
    return bool(node.bodies) and called_body(node) is None and bool(links_of(node))


def links_of(node: Node, settings: Mapping[str, Any] | None = None) -> list[Link]:
    """Empty unless it is a call or regular. They are in the order of its inputs, and its outputs.

    `settings` are its attributes, where references among them are known.
    """
    if (body := called_body(node)) is not None:
        given = [Link(slot, node.input(slot), formal) for slot, formal in enumerate(body.inputs)]
        return given + _outward([body], node.outputs[: len(body.outputs)])
    if node.domain or not node.bodies:
        return []
    is_loop, names = node.op_type == "Loop", _BODIES.get(node.op_type, ())
    if {node.attributes.get(name) for name in names} != set(node.bodies):
        return []
    if any(len(body.outputs) != is_loop + len(node.outputs) for body in node.bodies):
        return []
    if node.op_type == "If":
        return [Link(actual=node.input(0), decides=True), *_outward(node.bodies, node.outputs)]
    return _of_iteration(node, is_loop, settings or node.attributes)


def _outward(
    bodies: Iterable[Graph], outputs: Iterable[Value | None], first: int = 0
) -> list[Link]:
    return [
        Link(results={(body, slot): body.outputs[slot] for body in bodies}, output=output)
        for slot, output in enumerate(outputs, first)
    ]


def _of_iteration(node: Node, is_loop: bool, settings: Mapping[str, Any]) -> list[Link]:
    (body,), others = node.bodies, 2 if is_loop else settings.get("num_scan_inputs")
    if not isinstance(others, int) or len(body.inputs) != len(node.inputs):
        return []
    if not 0 <= (count := len(node.inputs) - others) <= len(node.outputs):
        return []
    given = [Link(slot, node.inputs[slot], formal) for slot, formal in enumerate(body.inputs)]
    made = _outward([body], node.outputs, is_loop)
    if is_loop:
        given[0].decides = given[1].decides = True
        given[1].results[body, 0] = body.outputs[0]
    for state, result in zip(given[2 * is_loop :], made[:count], strict=False):
        state.results, state.output = result.results, result.output
    for side, scanned in ("input", given[2 * is_loop + count :]), ("output", made[count:]):
        zeros = (0,) * len(scanned)
        axes = settings.get(f"scan_{side}_axes") or zeros
        turns = settings.get(f"scan_{side}_directions") or zeros
        if not all(type(each) is tuple and len(each) == len(scanned) for each in (axes, turns)):
            return []
        for link, axis, turn in zip(scanned, axes, turns, strict=True):
            link.axis, link.step = axis, -1 if turn else 1
    return given + made[count:]
