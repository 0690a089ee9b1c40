"""The report: one HTML page that needs no script, file or network."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files

from graphwright._analysis.summary import Summary
from graphwright._errors import GraphError, did_you_mean, missing_extra, printable
from graphwright._ir import Graph, Model, Node, Value
from graphwright._render import sections, words

try:
    from jinja2 import Environment, StrictUndefined

    from graphwright._render.drawing import WHOLE_GRAPH, drawing, drawn_nodes
except ModuleNotFoundError as error:
    raise missing_extra("The report", "report") from error

_WEIGHT_ROWS = 20
_MOST_STAIRS = 2000


def find_value(model: Model, name: str) -> Value:
    """In the main graph or in a body."""
    for graph in model.graph.walk():
        if name in graph.values:
            return graph.values[name]
    offer = did_you_mean(name, list(model.graph.values)[:2000])
    raise GraphError(f"There is no value named {name!r}.{offer}")


def page(summary: Summary, title: str, around: Value | None, times: list[sections.Table]) -> str:
    plan, costs = summary.plan, summary.costs
    graph, centres = _centres(summary, around)
    nodes = drawn_nodes(graph, centres)
    source = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(source).render(
        title=printable(title),
        description=sections.description(summary),
        figures=sections.figures(summary),
        notes=sections.notes(summary),
        words=words,
        stairs=_stairs,
        plan=plan,
        peak_place=sections.peak_place(summary),
        peak_expression=summary.peak_expression,
        flops_expression=summary.flops_expression,
        alive=sections.values(summary, "Alive at the peak", plan.alive_at_peak),
        largest=sections.values(summary, "Values", plan.value_bytes),
        bars=sections.costliest(costs.by_operator, sections.ROWS),
        operators=sections.costs("operator", costs.by_operator),
        scopes=sections.costs("scope", costs.by_scope),
        times=times,
        weights=sections.weights(summary, _WEIGHT_ROWS),
        histograms=[weight.histogram for weight in summary.weights[:_WEIGHT_ROWS]],
        interface=sections.interface(summary),
        drawing=drawing(nodes, centres, plan.alive_at_peak),
        centre="the peak" if around is None else printable(around.name),
        is_part=len(graph.nodes) > WHOLE_GRAPH or graph.parent is not None,
    )


def _stairs(heights: Sequence[int]) -> str:
    """An SVG path that fills the unit square. A stair has the greatest of its heights."""
    count, top = len(heights), max(heights) or 1
    stride = count // _MOST_STAIRS + 1
    stairs = [
        f"H{start / count:.5f}V{1 - max(heights[start : start + stride]) / top:.4f}"
        for start in range(0, count, stride)
    ]
    return f"M0 1{''.join(stairs)}H1V1"


def _centres(summary: Summary, around: Value | None) -> tuple[Graph, list[Node]]:
    graph, step = summary.model.graph, summary.plan.peak_step
    if around is None:
        return graph, [] if step is None else [list(graph.nodes)[step]]
    assert around.graph is not None
    if around.producer is not None and around.tensor is None:
        return around.graph, [around.producer]
    return around.graph, [node for node in around.graph.nodes if around in node.reads()]
