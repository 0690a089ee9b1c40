"""`GraphBuilder` and `Graph`: a thin front over the other layers, a file per group of methods."""

from graphwright._builder.builder import Graph, GraphBuilder, infer_shapes, load

__all__ = ["Graph", "GraphBuilder", "infer_shapes", "load"]
