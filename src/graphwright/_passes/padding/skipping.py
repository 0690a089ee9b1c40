"""The pass: the analysis, what it refuses, the edit, and the runs beside the source."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphwright._errors import GraphError, counted, some_of
from graphwright._inference.descriptions import Trait
from graphwright._inference.editing import editing
from graphwright._inference.operators import has_trait
from graphwright._ir import Model, Value, sorted_nodes
from graphwright._ir.copies import copy_model
from graphwright._passes.frame import Check, run_pass
from graphwright._passes.optimize.residuals import keep_residuals_apart
from graphwright._passes.padding.flow import Flow
from graphwright._passes.padding.tokens import Tokens
from graphwright._passes.report import PassReport
from graphwright._runtime import needed_part, random_feeds
from graphwright._runtime.trials import TrialRunner

_ACTION = "skip the padding"


@dataclass(repr=False)
class PaddingReport(PassReport):
    """From `skip_padding`.

    Attributes:
        packed: The nodes that now run on real tokens only, by name.
        zeroed: The outputs that show the padding, and now have zeros there.
    """

    packed: list[str]
    zeroed: list[str]

    def _sections(self) -> list[str]:
        packed, zeroed = counted(len(self.packed), "node"), some_of(self.zeroed) or "no output"
        return [*super()._sections(), f"{packed} on real tokens only. Padding shows in {zeroed}."]


def skip_padding(model: Model, mask: Value, exact: bool, check: Check) -> PaddingReport:
    graph = model.graph
    if mask not in graph.inputs or len(mask.shape or ()) != 2:
        raise GraphError(f"The mask must be an input of [batch, sequence], not {mask}.")
    if graph.opsets.get("", 0) < 11:
        raise GraphError(f"Cannot {_ACTION} before opset 11.", hint="call convert_opset first.")

    def change() -> PaddingReport:
        source = copy_model(model)
        with editing(model, _ACTION, whole=True):
            flow, causes = _analyse(tokens := Tokens(graph, mask.name), exact)
            _try_guards(model, flow, mask, check)
            zeroed = {v.name: flow.taints[v] for v in graph.outputs if v in flow.taints}
            remarks = [f"Since {cause}, all before it stays padded." for cause in causes[-1:]]
            report = PaddingReport([n.handle for n in flow.packed], list(zeroed), remarks=remarks)
            for own in (tokens, Tokens(source.graph, mask.name)):
                for name, axes in zeroed.items():
                    own.zero(name, *axes)
            tokens.pack(flow.packed, flow.guards.values())
            tokens.rewirer.erase(graph.nodes)
        keep_residuals_apart(model)
        found = report.comparison = check.compare(source, model) if check.verify else None
        if found is not None and found.value is not None:
            raise GraphError(f"Cannot {_ACTION}, and nothing was changed. {found}")
        return report

    return run_pass(model, _ACTION, change, check, has_own_judge=True)


def _analyse(tokens: Tokens, exact: bool) -> tuple[Flow, list[str]]:
    """Also says why products stay padded. Raises if all do."""
    graph, flow = tokens.graph, Flow(tokens)
    for node in list(graph.nodes):
        if (node.domain, node.op_type) == ("", "Shape") and node.inputs[0] not in graph.inputs:
            tokens.read_sizes(node)
    tokens.rewirer.erase(graph.nodes)
    for node in list(sorted_nodes(graph)):
        flow.visit(node)
    causes = [f"the {node.label} may read padded positions" for node in flow.stops]
    for value in graph.outputs:
        if value in flow.taints and not flow.mask_off(value) and exact and flow.keep_whole(value):
            causes.append(f"the output {value.name!r} shows padded positions")
    if not any(has_trait(node, Trait.CONTRACTION) for node in flow.packed):
        causes = causes or [f"no product works on each token of {tokens.mask} alone"]
        raise GraphError(f"Cannot {_ACTION}: {causes[-1]}.")
    return flow, causes


def _try_guards(model: Model, flow: Flow, mask: Value, check: Check) -> None:
    """One that fails on ordinary padding would keep every row whole: the mask means otherwise."""
    if nodes := {g: n for n, g in flow.guards.items() if n.op_type not in ("Gather", "Slice")}:
        given = check.feeds[0] if check.feeds else None
        feeds = random_feeds(needed_part(model, nodes).graph, check.sizes, given=given)
        is_first = np.indices(np.shape(feeds[mask.name]))[1] == 0
        passes = TrialRunner(model, list(nodes)).run(
            feeds | {mask.name: is_first.astype(mask.dtype.numpy)}
        )
        if node := next(
            (node for guard, node in nodes.items() if not passes[guard.name].any()), None
        ):
            raise GraphError(f"Cannot {_ACTION}: the {node.label} reads where {mask.name!r} is 0.")
