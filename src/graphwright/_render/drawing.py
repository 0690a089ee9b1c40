"""A graph, or the part of it around one node, as SVG laid out by Graphviz."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from html import escape
from itertools import islice

from pygraphviz import AGraph

from graphwright._analysis import value_tags
from graphwright._analysis.liveness import computed_outputs
from graphwright._analysis.tags import ACTIVATION
from graphwright._ir import Graph, Node, Value, predecessors, sorted_nodes
from graphwright._ir.order import successors
from graphwright._render.words import shortened

WHOLE_GRAPH = 60  # nodes; of a larger graph a neighbourhood is drawn
_NEIGHBOURHOOD = 18
_MOST_ENDS = 6  # operands or results shown for one node
# Faces of like widths, so that a browser fills the boxes as Graphviz measured them.
_FONT = {"fontname": "DejaVu Sans,Verdana,sans-serif", "fontsize": "10"}


def drawn_nodes(graph: Graph, centres: list[Node]) -> list[Node]:
    """All but the constants, or the nearest to the centres. Shape arithmetic is not followed."""
    nodes = [node for node in sorted_nodes(graph) if computed_outputs(node)]
    if len(nodes) <= WHOLE_GRAPH:
        return nodes
    tags = value_tags(graph.model.graph)
    found = dict.fromkeys(centres[:_NEIGHBOURHOOD] or nodes[:1])
    # Only ancestors and descendants: through a shared mask, every layer would be a neighbour.
    pending = deque((node, step) for node in found for step in (predecessors, successors))
    while pending and len(found) < _NEIGHBOURHOOD:
        node, step = pending.popleft()
        for other in step(node):
            is_wanted = node in centres or ACTIVATION in map(tags.get, filter(None, other.outputs))
            is_new = other not in found and computed_outputs(other)
            if is_wanted and is_new and len(found) < _NEIGHBOURHOOD:
                found[other] = None
                pending.append((other, step))
    return [node for node in nodes if node in found]


def drawing(nodes: list[Node], marked: Collection[Node] = (), alive: Collection[str] = ()) -> str:
    """The `marked` nodes stand out, and so do the edges of the values named in `alive`."""
    picture = AGraph(directed=True, bgcolor="transparent", ranksep="0.25", nodesep="0.3")
    picture.node_attr.update(_FONT, shape="box", style="rounded,filled", margin="0.1,0.05")
    picture.node_attr.update(height="0.25", fillcolor="#eaf1fd", color="#9db9ea")
    picture.edge_attr.update(color="#8892a2", arrowsize="0.6")
    ids: dict[object, str] = {}

    def add(item: object, lines: list[str], tip: str, **style: str) -> str:
        if item not in ids:
            ids[item] = f"n{len(ids)}"
            label = f"<{'<br/>'.join(lines)}>"
            picture.add_node(ids[item], label=label, tooltip=_text(tip, 400), **style)
        return ids[item]

    def end(key: object, value: Value, role: str) -> str:
        lines = [f"{role} {_text(value.name, 32)}", _small(str(value.type))]
        return add(key, lines, str(value), fillcolor="#f6f7f9", color="#c9cfd9")

    def connect(source: str, target: str, value: Value) -> None:
        style = {"color": "#d9480f", "penwidth": "1.8"} if value.name in alive else {}
        picture.add_edge(source, target, tooltip=_text(str(value), 400), **style)

    for node in nodes:
        style = {"fillcolor": "#ffe8d9", "color": "#d9480f"} if node in marked else {}
        add(node, _lines(node), node.label, **style)
    for node in nodes:
        operands = [value for value in dict.fromkeys(node.reads()) if value.tensor is None]
        for value in operands:
            if value.producer in ids:
                connect(ids[value.producer], ids[node], value)
        for value in islice((v for v in operands if v.producer not in ids), _MOST_ENDS):
            connect(end(value, value, "from" if value.producer else "input"), ids[node], value)
        for value in islice(filter(None, node.outputs), _MOST_ENDS):
            if value.is_output:
                connect(ids[node], end(value, value, "output"), value)
            elif any(user.within(value.graph) not in ids for user in value.users):
                rest = add(value, ["…"], f"more readers of {value.name}", shape="plain", style="")
                connect(ids[node], rest, value)
        for earlier in node.after:
            if earlier in ids and not picture.has_edge(ids[earlier], ids[node]):
                picture.add_edge(ids[earlier], ids[node], style="dashed", tooltip="control edge")
    svg: str = picture.draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :]


def _lines(node: Node) -> list[str]:
    made = list(islice(filter(None, node.outputs), _MOST_ENDS))
    name = _small(made[0].name, 36) if made else ""
    constants = [value for value in node.inputs if value is not None and value.tensor is not None]
    return [
        f"<b>{_text(node.op_type, 32)}</b>  {name}",
        *(_small(str(value.type), 64, "#1d2430") for value in made),
        *(_small(f"with {value.type}") for value in constants[:_MOST_ENDS]),
        *(_small(f"body {body.name}: {len(body.nodes)} nodes") for body in node.bodies),
    ]


def _small(text: str, width: int = 64, colour: str = "#5b6575") -> str:
    return f'<font point-size="9" color="{colour}">{_text(text, width)}</font>'


def _text(text: str, width: int) -> str:
    """For Graphviz, which reads both HTML and backslashes, and refuses an empty element."""
    return escape(shortened(text, width)).replace("\\", "\\\\") or " "
