"""Frees sizes that an exporter has frozen, and repairs the nodes that have them written in."""

from graphwright._passes.dynamic.freeing import make_dynamic, nodes_to_repair
from graphwright._passes.dynamic.report import DynamicReport

__all__ = ["DynamicReport", "make_dynamic", "nodes_to_repair"]
