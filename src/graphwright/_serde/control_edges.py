"""Control edges in node metadata. A node is named by its first output: it may have no name."""

from __future__ import annotations

import json

from onnx import NodeProto

from graphwright._errors import warn
from graphwright._ir import Graph, Node

AFTER = "graphwright.after"


def write_control_edges(node: Node, proto: NodeProto) -> None:
    names = [next(v.name for v in earlier.outputs if v is not None) for earlier in node.after]
    damaged = next((entry for entry in proto.metadata_props if entry.key == AFTER), None)
    (damaged or proto.metadata_props.add(key=AFTER)).value = json.dumps(names)


def read_control_edges(graph: Graph) -> None:
    """An entry that cannot be followed stays in the metadata as it is, with a warning."""
    for node in graph.nodes:
        if node.notes is None or AFTER not in node.notes.metadata:
            continue
        text = node.notes.metadata[AFTER]
        earlier = _named_nodes(graph, text)
        if earlier is None:
            warn(
                f"The control edges of the {node.label} are ignored: {AFTER} must list computed "
                f"values of its graph, but it is {text!r:.80}."
            )
            continue
        del node.notes.metadata[AFTER]
        graph.is_sorted = graph.has_positions = False  # sorting finds a cycle
        for first in earlier:
            node.run_after(first)


def _named_nodes(graph: Graph, text: str) -> list[Node] | None:
    try:
        names = json.loads(text)
        producers = [graph.values[name].producer for name in names]
    except (KeyError, RecursionError, TypeError, ValueError):
        return None
    nodes = [node for node in producers if node is not None]
    return nodes if isinstance(names, list) and len(nodes) == len(names) else None
