"""The public surface: every name of `graphwright`. What is released here stays."""

from onnx import TensorProto

import graphwright.op as op
from graphwright._builder import Graph, GraphBuilder, infer_shapes, load
from graphwright._dims import Dim, UndecidedError
from graphwright._eager import TensorHolder, TensorLike
from graphwright._errors import DTypeError, GraphError, GraphWarning, SchemaError, ShapeError
from graphwright._inference import shape_rule
from graphwright._ir import DataType, Format, TensorType

__all__ = [
    "DTypeError",
    "DataType",
    "Dim",
    "Format",
    "Graph",
    "GraphBuilder",
    "GraphError",
    "GraphWarning",
    "SchemaError",
    "ShapeError",
    "TensorHolder",
    "TensorLike",
    "TensorProto",
    "TensorType",
    "UndecidedError",
    "infer_shapes",
    "load",
    "op",
    "shape_rule",
]
