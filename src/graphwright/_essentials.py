"""The public names that writing and opening a model need. They load without all the others."""

from onnx import TensorProto

import graphwright.op as op
from graphwright._builder import Graph, GraphBuilder, infer_shapes, load
from graphwright._dims import Dim, UndecidedError
from graphwright._dims.bounds import dim
from graphwright._eager import TensorHolder, TensorLike
from graphwright._eager.ops.custom import CustomOperator, define_operator
from graphwright._eager.subgraphs.control import cond, scan, while_loop
from graphwright._eager.subgraphs.functions import function
from graphwright._errors import DTypeError, GraphError, GraphWarning, SchemaError, ShapeError
from graphwright._inference import shape_rule
from graphwright._ir import DataType, Format, TensorType

__all__ = [
    "CustomOperator",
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
    "cond",
    "define_operator",
    "dim",
    "function",
    "infer_shapes",
    "load",
    "op",
    "scan",
    "shape_rule",
    "while_loop",
]
