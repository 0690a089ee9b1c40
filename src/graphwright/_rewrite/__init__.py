"""The engine that every pass runs its rules on: patterns, the matcher and the worklist."""

from graphwright._rewrite.driver import REMOVE_DEAD, Driver, Options, apply_rules, why_not
from graphwright._rewrite.matches import Match, find
from graphwright._rewrite.report import OptimizationReport
from graphwright._rewrite.rule import Declined, Rule, rewrite

__all__ = [
    "REMOVE_DEAD",
    "Declined",
    "Driver",
    "Match",
    "OptimizationReport",
    "Options",
    "Rule",
    "apply_rules",
    "find",
    "rewrite",
    "why_not",
]
