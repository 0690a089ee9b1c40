"""Rewrites a model in place, on its own graph, shapes and constants, without changing a result."""

from graphwright._passes.optimize.catalogue import builtin_rules, select_rules
from graphwright._rewrite.driver import Options, optimize, why_not
from graphwright._rewrite.matched import MatchedNode
from graphwright._rewrite.report import OptimizationReport
from graphwright._rewrite.rule import Declined, Rule, rewrite

__all__ = [
    "Declined",
    "MatchedNode",
    "OptimizationReport",
    "Options",
    "Rule",
    "builtin_rules",
    "optimize",
    "rewrite",
    "select_rules",
    "why_not",
]
