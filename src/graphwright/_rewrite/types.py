"""Keeps the builder's own types as sharp as the edits allow. There is no second inference."""

from __future__ import annotations

from collections.abc import Mapping

from graphwright._dims import is_invented
from graphwright._inference import infer_model, infer_node
from graphwright._inference.call import is_data
from graphwright._ir import Content, Model, Node, TensorType, Type, Value


def has_sure_proofs(model: Model) -> bool:
    return all(graph.has_sure_proofs for graph in model.graphs())


def prepare_types(model: Model, anew: bool) -> None:
    """Spells equal sizes alike. `anew` infers again, forgetting what removed nodes proved."""
    if anew:
        infer_model(model)
    for graph in model.graphs():
        if graph.facts.has_equalities:
            plain: dict[Type, Type] = {}
            for node in graph.nodes:
                for value in filter(None, node.outputs):
                    if value.type not in plain:
                        plain[value.type] = value.type.map_sizes(graph.facts.resolve)
                    value.set_type(plain[value.type], value.content)


def keep_output_types(types: Mapping[Value, Type]) -> None:
    """Outputs are saved with the dims that they had, also where those are now spelt otherwise."""
    for value, type_ in types.items():
        if value.type is not type_ and not (value.notes and value.notes.declared):
            value.noted().declared = type_


def sharpen_outputs(node: Node) -> list[Value]:
    """Infers a node again after more became known of an input; returns the outputs that gained."""
    graph = node.graph
    before = [(v, v.type, v.content) for v in node.outputs if v is not None]
    if graph is None or node.bodies or not any(_doubt(t, c) for _, t, c in before):
        return []
    infer_node(graph, node)
    gained = []
    for value, type_, content in before:
        if _doubt(value.type, value.content) < _doubt(type_, content):
            gained.append(value)
        else:
            value.set_type(type_, content)
    return gained


def _doubt(type_: Type, content: Content | None) -> float:
    """How much is unknown: 0 if all is expressed in the inputs' sizes."""
    if not isinstance(type_, TensorType) or type_.shape is None:
        return float("inf")
    sizes = sum(map(is_invented, type_.shape))
    if content is None:
        return sizes + (0.5 if type_.static_shape is not None else 0)
    return sizes + sum(map(is_data, content)) / (2 * len(content) + 1)
