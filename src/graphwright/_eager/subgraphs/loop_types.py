"""The types that a Loop's body must state, also where inference cannot tell them.

onnxruntime reads from them the rank of the counter and of the condition, and the shape of a scan
output after no trips.
"""

from __future__ import annotations

from collections.abc import Mapping

from graphwright._dims import VARIES, equal
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.declared import declare
from graphwright._ir import Node, TensorType, Type, Value
from graphwright._ir.dtypes import BOOL


def without_symbols(type_: Type) -> Type:
    """A name for a size means nothing in another graph, though it may be spelt the same."""
    return type_.map_sizes(lambda size: size if isinstance(size, int) else VARIES)


def misfit(given: Type, stated: Type) -> type[GraphError] | None:
    """The error for a type that another graph's statement rules out."""
    if given.constraint and stated.constraint and given.constraint != stated.constraint:
        return DTypeError
    a, b = (t.shape if isinstance(t, TensorType) else None for t in (given, stated))
    fits = a is None or b is None or (len(a) == len(b) and False not in map(equal, a, b))
    return None if fits else ShapeError


def needed_types(node: Node) -> dict[Value, Type]:
    """For the counter, the condition and the scan outputs. Empty for any other operator."""
    if node.op_type != "Loop" or node.domain or len(node.bodies) != 1:
        return {}
    (body,) = node.bodies
    needed = {}
    for value in [*body.inputs[:2], *body.outputs[len(body.inputs) - 1 :]]:
        known = [value.type, value.notes and value.notes.declared]
        if value in body.inputs[1:2]:
            known.append(TensorType(BOOL, ()))
        shaped = [t for t in known if isinstance(t, TensorType) and t.shape is not None]
        if shaped:
            needed[value] = without_symbols(shaped[0])
    return needed


def declare_for_copies(nodes: Mapping[Node, Node], copies: Mapping[Value, Value | None]) -> None:
    """Copies in a function have no types until a call, so they state those of their originals."""
    for node in nodes:
        for value, type_ in needed_types(node).items():
            declare(copies.get(value) or value, type_)


def declare_condition(node: Node) -> None:
    """A body may give its condition in another rank than it takes it, which leaves that open."""
    for value, type_ in needed_types(node).items():
        if value.producer is None and value.type == TensorType(BOOL, None):
            declare(value, type_)
