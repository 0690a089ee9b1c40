"""Where a model's time goes: onnxruntime's own profile, mapped back to the model's nodes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphwright._analysis.costs import scopes_of
from graphwright._errors import GraphError, missing_extra
from graphwright._ir import Model, Node
from graphwright._passes.frame import Check
from graphwright._passes.report import table
from graphwright._render.sections import ROWS, Table
from graphwright._runtime import needed_inputs, needed_part, random_feeds, worker
from graphwright._runtime.runner import REFERENCE, Feeds
from graphwright._runtime.trials import TrialRunner, latencies, trials
from graphwright._verify.feed_plan import FeedSets


@dataclass(repr=False)
class Profile:
    """From `profile`. Times are in seconds, the longest first.

    Attributes:
        seconds: The CPU time of a run, which is its latency on one thread.
        by_node: A kernel that stands for several nodes counts for one of them.
        by_operator: By the operator that ran, which may be one that the runtime has fused.
        by_scope: As in `costs`.
        beside: The profile of the second model, if there is one.
    """

    seconds: float
    by_node: dict[str, float]
    by_operator: dict[str, float]
    by_scope: dict[str, float]
    beside: Profile | None = None

    def _tables(self, rows: int = ROWS) -> Iterator[Table]:
        both = [self, self.beside] if self.beside else [self]
        units = ["A, ms", "B, ms"] if self.beside else ["ms"]
        for noun in ("run", "operator", "scope", "node"):
            groups = [getattr(each, f"by_{noun}", {"in all": each.seconds}) for each in both]
            keys = sorted(groups[0] | groups[-1], key=lambda k: -max(g.get(k, 0) for g in groups))
            lines = [[k, *(f"{g[k] * 1e3:.3f}" if k in g else "" for g in groups)] for k in keys]
            yield Table(f"Time by {noun}", [noun.capitalize(), *units], lines[:rows])

    def text(self, rows: int = ROWS) -> str:
        """What `print` shows, with at most so many rows in a table."""
        tables = (table(tuple(t.columns), map(tuple, t.rows)) for t in self._tables(rows))
        return "\n\n".join(filter(None, tables))

    __repr__ = text


def profile_models(models: Sequence[Model], check: Check) -> Profile:
    """Of one or two. Their runs take turns, on the same feeds."""
    if len(check.feeds or ()) > 1:
        raise GraphError("A profile takes one set of feeds.")
    if trials().name == REFERENCE:
        raise missing_extra("A profile", "runtime")
    feeds = FeedSets(models[0].graph, check.feeds, check.sizes, needed_inputs(models[0])).sets[0]
    feeds = random_feeds(models[-1].graph, check.sizes, given=feeds, only=needed_inputs(models[-1]))
    with trials():
        runners, nodes = zip(*map(_tagged, models), strict=True)
        first, *others = map(_profile, runners, nodes, latencies(runners, feeds), [feeds] * 2)
    first.beside = next(iter(others), None)
    return first


def _tagged(model: Model) -> tuple[TrialRunner, list[Node]]:
    """Nodes and results are named by number. A fused kernel keeps one of those names."""
    graph = needed_part(model).graph
    nodes = [model.graph.values[next(filter(None, n.outputs)).name].producer for n in graph.nodes]
    for number, node in enumerate(graph.nodes):
        graph.rename_node(node, f"<{number}>")
        for value in filter(None, node.outputs):
            graph.rename(value, f"<{number}>{value.name}")
    return TrialRunner(graph.model, optimize=True), list(filter(None, nodes))


def _profile(runner: TrialRunner, nodes: list[Node], seconds: float, feeds: Feeds) -> Profile:
    given = worker.encoded(runner.taken(feeds))
    kernels = runner.runtime.ask(runner, "profile", runner.path, given)
    groups: list[dict[str, float]] = [defaultdict(float) for _ in range(3)]
    node = nodes[-1] if nodes else None
    for names, op_type, time in kernels:  # last first, so one without a tag counts for the next
        node = (
            _main_node(nodes[int(tag[1])], op_type)
            if (tag := re.search(r"<(\d+)>", names))
            else node
        )
        assert node is not None
        for group, keys in zip(groups, ([node.handle], [op_type], scopes_of(node)), strict=True):
            for key in keys:
                group[key] += time
    by_node, by_operator, by_scope = (dict(sorted(g.items(), key=lambda x: -x[1])) for g in groups)
    return Profile(seconds, by_node, by_operator, by_scope)


def _main_node(last: Node, kernel: str) -> Node:
    """A convolution that has taken in a norm, a sum and an activation is named after the last."""
    chain = [last]
    for _ in range(3):
        chain += [v.producer for v in chain[-1].inputs[:1] if v and v.producer]
    return next((node for node in chain if node.op_type in kernel), last)
