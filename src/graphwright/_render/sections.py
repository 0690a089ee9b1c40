"""A summary as figures, notes and tables of plain text, for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from graphwright._analysis.costs import Cost
from graphwright._analysis.summary import Summary
from graphwright._dims import evaluate
from graphwright._errors import printable, some_of
from graphwright._render.words import bytes_text, count_text, number_text

ROWS = 10


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the rest are figures


def _table(
    title: str, columns: list[str], rows: Iterable[Iterable[object]], text_columns: int = 1
) -> Table:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    return Table(title, columns, cells, text_columns)


def _title(title: str, shown: int, count: int) -> str:
    return title if count <= shown else f"{title}: the largest {shown} of {count:,}"


def description(summary: Summary) -> str:
    model = summary.model
    opsets = [f"{domain or 'opset'} {version}" for domain, version in model.opsets.items()]
    sizes = [f"{name} = {size}" for name, size in summary.plan.sizes.items()]
    return printable(" · ".join([f"{len(model.graph.nodes):,} nodes", *opsets, *sizes]))


def figures(summary: Summary) -> dict[str, str]:
    plan, costs = summary.plan, summary.costs
    return {
        "Peak memory": ("≥ " if plan.unknown else "") + bytes_text(plan.peak_bytes),
        "Arena": bytes_text(plan.arena_bytes),
        "Weights": bytes_text(plan.weight_bytes),
        "Inputs": bytes_text(plan.input_bytes),
        "Parameters": count_text(costs.parameters),
        "FLOPs": ("≥ " if costs.uncounted else "") + count_text(evaluate(costs.flops, {})),
    }


def notes(summary: Summary) -> list[str]:
    """What the figures assume or leave out, and what looks wrong."""
    broken = [weight.name for weight in summary.weights if weight.nan_count or weight.inf_count]
    assumed = [f"{name}={summary.plan.sizes[name]}" for name in summary.assumed]
    found = {
        "Sizes that were not given, and are assumed": assumed,
        "Values of unknown size, left out of the memory figures": summary.plan.unknown,
        "Nodes whose FLOPs are not known": summary.costs.uncounted,
        "Weights with NaN or infinity": broken,
    }
    remarks = [f"{remark}: {some_of(names)}." for remark, names in found.items() if names]
    return [printable(summary.misfit), *remarks] if summary.misfit else remarks


def peak_place(summary: Summary) -> str:
    plan = summary.plan
    if plan.peak_step is None:
        return "The graph has no nodes."
    step = plan.profile[plan.peak_step]
    return printable(f"The peak is at step {plan.peak_step}, the {step.op_type} node {step.node}.")


def interface(summary: Summary, rows: int = ROWS) -> Table:
    graph = summary.model.graph
    lines: list[Iterable[object]] = []
    for role, values in (("input", graph.inputs), ("output", graph.outputs)):
        lines += [(value.name, role, value.type) for value in values[:rows]]
        if len(values) > rows:
            lines.append((f"and {len(values) - rows} more", role, ""))
    return _table("Inputs and outputs", ["Name", "Role", "Type"], lines, 3)


def values(summary: Summary, title: str, sizes: dict[str, int], rows: int = ROWS) -> Table:
    graphs = list(summary.model.graph.walk())
    lines = []
    for name in sorted(sizes, key=lambda name: -sizes[name])[:rows]:
        type_ = next((graph.values[name].type for graph in graphs if name in graph.values), "")
        lines.append((name, type_, bytes_text(sizes[name])))
    return _table(_title(title, rows, len(sizes)), ["Value", "Type", "Size"], lines, 2)


def costliest(group: dict[str, Cost], rows: int) -> list[tuple[str, Cost]]:
    """Of costs at given sizes."""
    return sorted(group.items(), key=lambda item: (-item[1].flops, -item[1].parameters))[:rows]


def costs(noun: str, group: dict[str, Cost], rows: int = ROWS) -> Table:
    lines = [
        (key, cost.nodes, count_text(cost.parameters), count_text(evaluate(cost.flops, {})))
        for key, cost in costliest(group, rows)
    ]
    title = _title(f"Costs by {noun}", rows, len(group))
    return _table(title, [noun.capitalize(), "Nodes", "Parameters", "FLOPs"], lines)


def weights(summary: Summary, rows: int = ROWS) -> Table:
    lines = [
        (
            *(w.name, f"{w.dtype}{list(w.shape)}", bytes_text(w.bytes)),
            *map(number_text, (w.min, w.max, w.mean, w.std)),
            *(f"{w.zero_share:.0%}", w.nan_count, w.inf_count),
        )
        for w in summary.weights[:rows]
    ]
    columns = ["Weight", "Type", "Size", "Min", "Max", "Mean", "Std", "Zeros", "NaN", "Inf"]
    return _table(_title("Weights", rows, len(summary.weights)), columns, lines, 2)
