"""Optimising, for a builder and a finished `Graph` alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import NodeLike, State
from graphwright._errors import GraphError, warn

if TYPE_CHECKING:
    from graphwright._passes.optimize.report import OptimizationReport
    from graphwright._rewrite import Rule


class Optimization(State):
    def optimize(
        self,
        rules: Iterable[Rule | str] | None = None,
        *,
        extra: Iterable[Rule | str] = (),
        exclude: Iterable[Rule | str] = (),
        max_growth: int = 1024,
        no_fold: Iterable[str] = (),
        verify: bool | None = None,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
        progress: Callable[[int, int], None] | None = None,
        opset: int | None = None,
        target: str | None = None,
    ) -> OptimizationReport:
        """Simplifies the model in place: constant folding, dead code removal and fusion.

        It changes no result, and gives an `OptimizationReport`. If a rule raises, the model is as
        it was.

        Args:
            rules: Just these rules, by name or as objects. `builtin_rules` lists the optimizer's
                own.
            extra: More rules.
            exclude: Rules to leave out.
            max_growth: The bytes of constants that one edit may add beyond those that it frees.
            no_fold: Operators that are never folded.
            verify: Runs the result beside the source, as `compare` does. If they differ it raises
                an error that names the rule, and changes nothing. If that cannot be told, it
                warns. By default it is done if there are `feeds`.
            feeds: For `verify`, as in `compare`.
            sizes: For `verify`, as in `compare`.
            progress: Called with the nodes done, and the nodes in all.
            opset: First converts the model as `convert_opset` does, so that the fused operators of
                that opset can be used, and no others.
            target: "onnxruntime" adds the forms that are measured to be faster there. Unless
                `opset` is given, an older model is first converted to opset 23.
        """
        from graphwright._passes.optimize import select_rules
        from graphwright._passes.optimize.catalogue import TARGET_OPSET, misspelt_operator
        from graphwright._passes.optimize.optimization import optimize_model
        from graphwright._rewrite import Options

        model = self._settled()
        if not self._graph.outputs:
            raise GraphError("There is no output yet, so optimising would remove every node.")
        kept = frozenset([no_fold] if isinstance(no_fold, str) else no_fold)
        if mistake := misspelt_operator(kept, model):
            warn(f"no_fold: {mistake}")
        if target and opset is None and model.graph.opsets.get("", TARGET_OPSET) < TARGET_OPSET:
            opset = TARGET_OPSET
        options = Options(select_rules(rules, extra, exclude, target), max_growth, progress)
        return optimize_model(model, options, kept, opset, check_of(self, verify, feeds, sizes))

    def why_not(self, rule: Rule | str, at: NodeLike) -> str:
        """Says why a rule does not fire at a node: a `Node`, its name, or a value it makes."""
        from graphwright._passes.optimize import find_rule
        from graphwright._rewrite import why_not

        self._settled()
        return why_not(find_rule(rule), self._node_of(at))
