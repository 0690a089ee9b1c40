"""Rewrites a model in place, on its own graph, shapes and constants, without changing a result."""

from graphwright._passes.optimize.catalogue import builtin_rules, find_rule, select_rules
from graphwright._passes.optimize.steps import optimize

__all__ = ["builtin_rules", "find_rule", "optimize", "select_rules"]
