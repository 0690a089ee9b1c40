"""`GraphBuilder` and `Graph`: a thin front over the other layers, a file per group of methods.

A method imports what building and exporting do not need, so that a program starts quickly.
"""

from graphwright._builder.builder import Graph, GraphBuilder, infer_shapes, load

__all__ = ["Graph", "GraphBuilder", "infer_shapes", "load"]
