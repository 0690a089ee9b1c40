"""Rewrites a model in place, on its own graph, shapes and constants, without changing a result."""

from graphwright._optimize.catalogue import builtin_rules, select_rules
from graphwright._optimize.driver import Options, optimize, why_not
from graphwright._optimize.matched import MatchedNode
from graphwright._optimize.report import OptimizationReport
from graphwright._optimize.rule import Declined, Rule, rewrite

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
