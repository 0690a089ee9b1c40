"""What a graph does with an input, and so which elements make sense for it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from graphwright._dims import VARIES, Size, as_symbol
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Role, Trait, Use
from graphwright._inference.operators import has_trait, use_of
from graphwright._ir import Graph, Node, Shape, Value
from graphwright._ir.bodies import links_of
from graphwright._ir.dtypes import FLOATS
from graphwright._ir.reachability import reachable


@dataclass
class Demands:
    rows: list[Size] = field(default_factory=list)  # the axes that its elements index
    lengths: list[Size] = field(default_factory=list)  # the axes that they give a part of
    exactly: Size | None = None  # what an operator demands of them
    is_mask: bool = False
    is_position: bool = False


def role_of(value: Value) -> Demands:
    """From the operators that read its elements, and else from its name."""
    name = value.name.lower()
    role = Demands(is_position="position" in name)
    for node, slot in readers(value):
        _note_use(role, node, slot)
    role.is_mask |= "mask" in name and not role.lengths
    return role


def _note_use(role: Demands, node: Node, slot: int) -> None:
    use, operand = use_of(node, slot), node.inputs[slot]
    assert operand is not None
    if (node.op_type, slot) == ("OneHot", 0):
        depth = node.inputs[1] and node.inputs[1].content
        role.rows += [int(x) for x in depth or () if isinstance(x, int | float)]
    elif node.op_type == "GroupQueryAttention" and slot in (5, 6):
        sizes = _axis(node, 0, 1) + _axis(node, 3, 2)
        if sizes and not any(size is VARIES for size in sizes):  # all the tokens, or the last
            role.exactly = sum(sizes) - (slot == 5)
    elif use.role is Role.MASK and len(operand.shape or ()) > 1:
        role.is_mask |= operand.dtype not in FLOATS  # floats are added to the scores
    elif use.operand and use.role in (Role.INDEX, Role.POSITION):
        role.is_position |= use.role is Role.POSITION
        role.rows += _extents(node, use) or [1] * (use.role is Role.INDEX)
    elif use.operand:
        role.lengths += _extents(node, use) or _axis(node, 0, use.axis)


def _extents(node: Node, use: Use) -> list[Size]:
    """The sizes of the axes that an operand's elements refer to, if they are known."""
    call = call_of(node)
    shape = (table := call.operand(use.operand)) and table.shape
    axis = call.attribute(use.axis) or 0 if isinstance(use.axis, str) else use.axis
    return list(shape or ()) if axis is None else _at(shape, axis)


def size_limits(graph: Graph) -> dict[str, int]:
    """The largest sizes that onnxruntime takes for fused operators, by symbol."""
    limits: dict[str, int] = {}

    def limit(sizes: list[Size], most: list[Size]) -> None:
        for size, bound in zip(sizes, most, strict=False):
            if size is not VARIES and (symbol := as_symbol(size)) and isinstance(bound, int):
                limits[symbol.name] = min(bound, limits.get(symbol.name, bound))

    for node in (node for inner in graph.walk() for node in inner.nodes):
        if node.op_type.endswith("EmbedLayerNormalization"):
            limit(_axis(node, 0, 1), _axis(node, 3, 0))
        elif node.op_type == "RotaryEmbedding" and node.input(3) is not None:
            limit(_axis(node, 0, -2), _axis(node, 2, 0))
        elif node.op_type == "GroupQueryAttention" and node.input(3) is not None:
            limit(_axis(node, 0, 0), [1])  # a past and several new tokens: one sequence alone
    return limits


def _axis(node: Node, slot: int, axis: object) -> list[Size]:
    return _at((operand := node.input(slot)) and operand.shape, axis)


def _at(shape: Shape | None, axis: object) -> list[Size]:
    """That size, if it is known."""
    return list(shape[axis:][:1]) if shape and isinstance(axis, int) else []


def readers(value: Value) -> list[tuple[Node, int]]:
    """Where its elements are read: also after they are moved or cast, or passed into a body."""
    holders = reachable([value], lambda v: (on for use in v.uses for on in _passed_on(*use)))
    return [use for holder in holders for use in holder.uses]


def _passed_on(node: Node, slot: int) -> Iterable[Value | None]:
    if links := links_of(node):
        return [link.formal for link in links if link.slot == slot and not link.is_counter]
    keeps = has_trait(node, Trait.MOVES) or node.op_type in ("Cast", "CastLike")
    return node.outputs if keeps and use_of(node, slot).role is Role.DATA else ()
