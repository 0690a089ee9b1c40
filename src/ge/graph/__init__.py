"""Finished graphs and their types."""

from graphwright import DataType, Format, Graph

__all__ = ["DataType", "Format", "Graph"]
