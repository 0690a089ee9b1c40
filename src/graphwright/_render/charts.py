"""The report's charts, as SVG from matplotlib."""

from __future__ import annotations

from collections.abc import Sequence
from io import StringIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from graphwright._analysis.costs import Cost
from graphwright._analysis.plan import MemoryPlan
from graphwright._dims import evaluate
from graphwright._render.words import bytes_text, count_text, shortened

BLUE, RED, GREY, RULE = "#2f6fde", "#d9480f", "#5b6575", "#e3e7ee"
_MOST_POINTS = 2000


def memory_curve(plan: MemoryPlan) -> str:
    axes = _axes(11.2, 2.7)
    loads = [step.live_bytes for step in plan.profile]
    stride = len(loads) // _MOST_POINTS + 1
    starts = range(0, len(loads), stride)
    unit_name = bytes_text(plan.peak_bytes).partition(" ")[2]
    unit = 1024 ** "BKMGTP".index(unit_name[0])
    heights = [max(loads[start : start + stride]) / unit for start in starts]
    edges = [step - 0.5 for step in (*starts, len(loads))]
    axes.stairs(heights, edges, fill=True, color=BLUE, alpha=0.15)
    axes.stairs(heights, edges, color=BLUE, linewidth=1.2)
    step, top = plan.peak_step or 0, plan.peak_bytes / unit
    axes.plot(step, top, "o", color=RED, clip_on=False)
    axes.annotate(
        f"peak {bytes_text(plan.peak_bytes)}",
        (step, top),
        (0, 8),
        textcoords="offset points",
        ha="left" if step < len(loads) / 2 else "right",
        color=RED,
        weight="bold",
    )
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, top * 1.18 or 1))
    axes.set_xlabel("nodes, in running order", color=GREY)
    axes.set_ylabel(f"{unit_name} alive", color=GREY)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(axis="y", color=RULE)
    return _svg(axes)


def cost_bars(costs: Sequence[tuple[str, Cost]]) -> str:
    axes = _axes(5.4, 0.5 + 0.3 * len(costs))
    flops = [float(evaluate(cost.flops, {})) for _, cost in costs]
    bars = axes.barh(range(len(costs)), flops, height=0.65, color=BLUE)
    axes.bar_label(bars, [count_text(count) for count in flops], padding=4, color=GREY)
    axes.set_yticks(range(len(costs)), [shortened(key, 24) for key, _ in costs], parse_math=False)
    axes.set(xticks=[], xlim=(0, max(flops) * 1.2 or 1), ylim=(len(costs) - 0.5, -0.5))
    axes.spines["bottom"].set_visible(False)
    return _svg(axes)


def histogram(counts: Sequence[int]) -> str:
    axes = Figure(figsize=(1.3, 0.28)).add_axes((0, 0, 1, 1))
    axes.stairs(counts, fill=True, color=BLUE, linewidth=0)
    axes.axhline(0, color=BLUE, linewidth=1)
    axes.set_xlim(0, len(counts))
    axes.set_axis_off()
    return _svg(axes)


def _axes(width: float, height: float) -> Axes:
    axes = Figure(figsize=(width, height), layout="constrained").add_subplot()
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(RULE)
    axes.tick_params(length=0, labelcolor=GREY, labelsize=9)
    axes.set_axisbelow(True)
    return axes


def _svg(axes: Axes) -> str:
    figure, text = axes.figure, StringIO()
    assert isinstance(figure, Figure)
    # Text stays text, and the same chart gives the same bytes.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "graphwright"}):
        nothing = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", transparent=True, metadata=nothing)
    return text.getvalue()[text.getvalue().index("<svg") :]
