"""Tells the report of the fusions that only the model's opset stands in the way of."""

from __future__ import annotations

from collections.abc import Sequence

from graphwright._ir import Model
from graphwright._rewrite import Rule
from graphwright._rewrite.driver import RuleStatistics
from graphwright._rewrite.index import RuleIndex
from graphwright._rewrite.patterns import matches


def note_later_fusions(
    model: Model, rules: Sequence[Rule], statistics: dict[str, RuleStatistics]
) -> None:
    """A place counts for the first rule whose pattern matches there."""
    opset = model.graph.opsets.get("", 0)
    later = [rule for rule in rules if rule.name.startswith("fuse_") and rule.since > opset]
    index = RuleIndex(later, heeds_opsets=False)
    roots = {pattern._op_type for rule in later for pattern in rule._patterns}
    for graph in model.graphs() if later else ():
        for node in graph.nodes:
            for rule, patterns in index.candidates(node) if node.op_type in roots else ():
                if matches(patterns, node):
                    statistics[rule.name].skipped[f"it needs opset {rule.since}"] += 1
                    break
