"""All that is known of a model's costs at one set of sizes: what `inspect` and `report` show."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from graphwright._analysis.costs import Cost, model_costs
from graphwright._analysis.liveness import Liveness
from graphwright._analysis.peak import symbolic_peaks
from graphwright._analysis.plan import MemoryPlan, plan_memory
from graphwright._analysis.sizes import ALIGNMENT, Binding, Sizes, input_symbols
from graphwright._analysis.weights import all_weights, weight_statistics
from graphwright._dims import lower, upper
from graphwright._dims.dim import expression_text
from graphwright._dims.public import inner
from graphwright._errors import GraphError, ShapeError, did_you_mean
from graphwright._ir import Model, Value

_BINS = 32
# For symbols that are given no size: the first of these at which the model can run.
_ASSUMED_SIZES = (1, 32, 256)


class Summary:
    def __init__(self, model: Model, sizes: Sizes | None) -> None:
        given = {}
        for name, size in (sizes or {}).items():
            if (symbol := model.symbols.get(str(name))) is None:
                offer = did_you_mean(str(name), input_symbols(model))
                raise GraphError(f"The model has no symbol {str(name)!r}.{offer}")
            given[str(symbol)] = size
        tied = {str(model.graph.facts.resolve(model.symbols.by_name[name])) for name in given}
        self.model = model
        self.assumed = [name for name in input_symbols(model) if name not in {*given, *tied}]
        self.plan, self.misfit = _plan(model, given, self.assumed)
        self.costs = model_costs(model, Binding(model, self.plan.sizes, lenient=bool(self.misfit)))
        peak = symbolic_peaks(Liveness(model.graph))[model.graph].bytes
        self.peak_expression = None if peak is None else expression_text(peak)
        self.flops_expression = expression_text(inner(model_costs(model, None).flops))
        weights = (weight_statistics(v.name, tensor, _BINS) for v, tensor in all_weights(model))
        self.weights = sorted(weights, key=lambda weight: -weight.bytes)

    def as_json(self) -> dict[str, Any]:
        graph, plan, costs = self.model.graph, self.plan, self.costs

        def typed(values: list[Value]) -> list[dict[str, str]]:
            return [{"name": value.name, "type": str(value.type)} for value in values]

        def table(group: dict[str, Cost]) -> dict[str, Any]:
            return {key: cost._asdict() for key, cost in group.items()}

        return {
            "name": graph.name,
            "opsets": self.model.opsets,
            "nodes": len(graph.nodes),
            "inputs": typed(graph.inputs),
            "outputs": typed(graph.outputs),
            "sizes": plan.sizes,
            "assumed": self.assumed,
            "misfit": self.misfit or None,
            "memory": {key: value for key, value in vars(plan).items() if key != "sizes"}
            | {
                "total_bytes": plan.total_bytes,
                "peak_expression": self.peak_expression,
                "profile": [step._asdict() for step in plan.profile],
            },
            "costs": {
                "parameters": costs.parameters,
                "flops": costs.flops,
                "flops_expression": self.flops_expression,
                "uncounted": costs.uncounted,
                "by_operator": table(costs.by_operator),
                "by_scope": table(costs.by_scope),
                "by_node": table(costs.by_node),
            },
            "weights": [asdict(weight) for weight in self.weights],
        }


def _plan(model: Model, given: dict[str, int], assumed: list[str]) -> tuple[MemoryPlan, str]:
    """With why the model cannot run at the plan's sizes. That is an error if any were given."""

    def at(size: int, lenient: bool = False) -> MemoryPlan:
        symbols = {name: model.symbols.by_name[name] for name in assumed}
        chosen = {name: int(min(max(size, lower(s)), upper(s))) for name, s in symbols.items()}
        return plan_memory(model, given | chosen, ALIGNMENT, lenient)

    errors = []
    for size in _ASSUMED_SIZES if assumed else _ASSUMED_SIZES[:1]:
        try:
            return at(size), ""
        except ShapeError as error:
            errors.append(error)
    if given:
        raise errors[-1]
    return at(_ASSUMED_SIZES[0], lenient=True), errors[0].message
