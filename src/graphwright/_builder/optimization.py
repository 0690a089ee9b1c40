"""Optimising, for a builder and a finished `Graph` alike."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from graphwright._builder.feeds import FeedsLike, feed_sets
from graphwright._builder.state import NodeLike, State
from graphwright._errors import GraphError, GraphWarning

if TYPE_CHECKING:
    from graphwright._rewrite import OptimizationReport, Rule


class Optimizing(State):
    def optimize(
        self,
        rules: Iterable[Rule | str] | None = None,
        *,
        extra: Iterable[Rule | str] = (),
        exclude: Iterable[Rule | str] = (),
        max_growth: int = 1024,
        no_fold: Iterable[str] = (),
        verify: bool = False,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
        progress: Callable[[int, int], None] | None = None,
        opset: int | None = None,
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
            verify: First tries it all on a copy, and runs both as `compare` does. On a mismatch it
                raises an error that names the rule, and changes nothing. If it cannot be told
                whether the results match, it warns.
            feeds: For `verify`, as in `compare`.
            sizes: For `verify`, as in `compare`.
            progress: Called with the nodes done, and the nodes in all.
            opset: First converts the model as `convert_opset` does, so that the fused operators of
                that opset can be used, and no others.
        """
        from graphwright._passes.optimize import optimize, select_rules
        from graphwright._passes.optimize.catalogue import misspelt_operator
        from graphwright._rewrite import Options

        model = self._settled()
        if not self._graph.outputs:
            raise GraphError("There is no output yet, so optimising would remove every node.")
        kept = frozenset([no_fold] if isinstance(no_fold, str) else no_fold)
        if mistake := misspelt_operator(kept, model):
            warnings.warn(f"no_fold: {mistake}", GraphWarning, stacklevel=2)
        options = Options(select_rules(rules, extra, exclude), max_growth, progress)
        verify, sets = verify or feeds is not None, feed_sets(self, feeds)
        with model.journal.transaction():
            if opset is not None and verify:
                from graphwright._passes.lowering.verification import convert_verified

                convert_verified(model, opset, sets, sizes)
            elif opset is not None:
                from graphwright._passes.lowering import convert_model

                convert_model(model, opset)
            verification = ""
            if verify:
                from graphwright._passes.optimize.verification import verify_optimization
                from graphwright._verify import summary

                comparison = verify_optimization(model, options, kept, sets, sizes)
                if not comparison:
                    warnings.warn(summary(comparison), GraphWarning, stacklevel=2)
                verification = str(comparison)
            report = optimize(model, options, kept).report
        report.verification = verification
        return report

    def why_not(self, rule: Rule | str, at: NodeLike) -> str:
        """Says why a rule does not fire at a node: a `Node`, its name, or a value it makes."""
        from graphwright._passes.optimize import find_rule
        from graphwright._rewrite import why_not

        self._settled()
        return why_not(find_rule(rule), self._node_of(at))
