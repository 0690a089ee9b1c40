"""Tells the report of the fusions that only the model's opset stands in the way of."""

from __future__ import annotations

from collections.abc import Sequence

from graphwright._ir import Model
from graphwright._rewrite import OptimizationReport, Rule
from graphwright._rewrite.index import RuleIndex
from graphwright._rewrite.patterns import Match, matches


def note_later_fusions(model: Model, rules: Sequence[Rule], report: OptimizationReport) -> None:
    """A place counts for the first rule whose pattern matches there."""
    opset = model.graph.opsets.get("", 0)
    later = [rule for rule in rules if rule.name.startswith("fuse_") and rule.since > opset]
    index = RuleIndex(later, heeds_opsets=False)
    for graph in model.graphs() if later else ():
        for node in graph.nodes:
            for rule in index.candidates(node):
                if any(True for _ in matches(rule._patterns, node, Match())):
                    report.rules[rule.name].skipped[f"it needs opset {rule.since}"] += 1
                    break
