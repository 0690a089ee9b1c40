"""How a graph shows itself in a notebook."""

from __future__ import annotations

from html import escape
from importlib.util import find_spec

from graphwright._errors import printable
from graphwright._ir import Graph
from graphwright._render.listing import listing

_MOST_LINES = 200


def notebook_html(graph: Graph) -> str:
    """The listing and, for a small graph with the `report` extra installed, its drawing."""
    lines = listing(graph).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES} more lines: print() has all"]
    text = escape("\n".join(lines))
    picture = ""
    if find_spec("pygraphviz") is not None:
        from graphwright._render.drawing import WHOLE_GRAPH, drawing, drawn_nodes

        if 0 < len(graph.nodes) <= WHOLE_GRAPH:
            picture = drawing(drawn_nodes(graph, []))
    return (
        f"<div><b>{escape(printable(graph.name))}</b>: {len(graph.nodes):,} nodes"
        f'<div style="display: flex; flex-wrap: wrap; gap: 2em; max-height: 40em; overflow: auto">'
        f"<div>{picture}</div><pre>{text}</pre></div></div>"
    )
