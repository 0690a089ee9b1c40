"""The public surface: every name of `graphwright`. What is released here stays."""

from onnx import TensorProto

import graphwright.op as op
import graphwright.pattern as pattern
from graphwright._analysis import Cost, Costs, MemoryPlan, MemoryStep, Reordering, WeightStatistics
from graphwright._builder import Graph, GraphBuilder, infer_shapes, load
from graphwright._builder.comparing import compare
from graphwright._dims import Dim, UndecidedError
from graphwright._dims.bounds import dim
from graphwright._eager import TensorHolder, TensorLike
from graphwright._eager.control import cond, scan, while_loop
from graphwright._eager.custom import CustomOperator, define_operator
from graphwright._eager.functions import function
from graphwright._errors import DTypeError, GraphError, GraphWarning, SchemaError, ShapeError
from graphwright._inference import shape_rule
from graphwright._ir import DataType, Format, TensorType
from graphwright._optimize import (
    Declined,
    MatchedNode,
    OptimizationReport,
    Rule,
    builtin_rules,
    rewrite,
)
from graphwright._verify import Comparison

__all__ = [
    "Comparison",
    "Cost",
    "Costs",
    "CustomOperator",
    "DTypeError",
    "DataType",
    "Declined",
    "Dim",
    "Format",
    "Graph",
    "GraphBuilder",
    "GraphError",
    "GraphWarning",
    "MatchedNode",
    "MemoryPlan",
    "MemoryStep",
    "OptimizationReport",
    "Reordering",
    "Rule",
    "SchemaError",
    "ShapeError",
    "TensorHolder",
    "TensorLike",
    "TensorProto",
    "TensorType",
    "UndecidedError",
    "WeightStatistics",
    "builtin_rules",
    "compare",
    "cond",
    "define_operator",
    "dim",
    "function",
    "infer_shapes",
    "load",
    "op",
    "pattern",
    "rewrite",
    "scan",
    "shape_rule",
    "while_loop",
]
