# Generated from onnx's schemas by `make generate`. Do not edit.
# ruff: noqa
import typing

__version__: str

if typing.TYPE_CHECKING:
    from onnx import TensorProto as TensorProto
    from graphwright._analysis.costs import Cost as Cost
    from graphwright._analysis.costs import Costs as Costs
    from graphwright._analysis.plan import MemoryPlan as MemoryPlan
    from graphwright._analysis.plan import MemoryStep as MemoryStep
    from graphwright._analysis.reorder import Reordering as Reordering
    from graphwright._analysis.weights import WeightStatistics as WeightStatistics
    from graphwright._builder import Graph as Graph
    from graphwright._builder import GraphBuilder as GraphBuilder
    from graphwright._builder import infer_shapes as infer_shapes
    from graphwright._builder import load as load
    from graphwright._builder.weights import Weights as Weights
    from graphwright._builder.comparison import compare as compare
    from graphwright._builder.shipping import ship as ship
    from graphwright._builder.tracing import trace as trace
    from graphwright._builder.differences import diff as diff
    from graphwright._builder.runtimes import Reduction as Reduction
    from graphwright._builder.runtimes import compare_runtimes as compare_runtimes
    from graphwright._builder.runtimes import reduce as reduce
    from graphwright._debug.diff.changes import Change as Change
    from graphwright._debug.diff.changes import Diff as Diff
    from graphwright._debug.profiling import Profile as Profile
    from graphwright._debug.reduce.comparison import RuntimeComparison as RuntimeComparison
    from graphwright._dims import Dim as Dim
    from graphwright._dims import UndecidedError as UndecidedError
    from graphwright._dims.bounds import dim as dim
    from graphwright._eager import TensorHolder as TensorHolder
    from graphwright._eager import TensorLike as TensorLike
    from graphwright._eager.handle import same as same
    from graphwright._eager.node import MatchedNode as MatchedNode
    from graphwright._eager.node import Node as Node
    from graphwright._eager.ops.custom import CustomOperator as CustomOperator
    from graphwright._eager.ops.custom import define_operator as define_operator
    from graphwright._eager.subgraphs.branches import cond as cond
    from graphwright._eager.subgraphs.branches import switch as switch
    from graphwright._eager.subgraphs.control import fori_loop as fori_loop
    from graphwright._eager.subgraphs.control import scan as scan
    from graphwright._eager.subgraphs.control import while_loop as while_loop
    from graphwright._eager.subgraphs.functions import function as function
    from graphwright._errors import DTypeError as DTypeError
    from graphwright._errors import GraphError as GraphError
    from graphwright._errors import GraphWarning as GraphWarning
    from graphwright._errors import SchemaError as SchemaError
    from graphwright._errors import ShapeError as ShapeError
    from graphwright._inference import shape_rule as shape_rule
    from graphwright._ir import DataType as DataType
    from graphwright._ir import Format as Format
    from graphwright._ir import TensorType as TensorType
    from graphwright._passes.dynamic import DynamicReport as DynamicReport
    from graphwright._passes.lowering import Blocker as Blocker
    from graphwright._passes.lowering import LoweringError as LoweringError
    from graphwright._passes.lowering import LoweringReport as LoweringReport
    from graphwright._passes.optimize import builtin_rules as builtin_rules
    from graphwright._passes.optimize.report import OptimizationReport as OptimizationReport
    from graphwright._passes.padding.skipping import PaddingReport as PaddingReport
    from graphwright._passes.report import PassReport as PassReport
    from graphwright._passes.precision import PrecisionError as PrecisionError
    from graphwright._passes.precision import PrecisionReport as PrecisionReport
    from graphwright._passes.shipping.report import ShipReport as ShipReport
    from graphwright._rewrite import Declined as Declined
    from graphwright._rewrite import Match as Match
    from graphwright._rewrite import Rule as Rule
    from graphwright._rewrite import rewrite as rewrite
    from graphwright._verify import Comparison as Comparison
    from graphwright._verify import Deviation as Deviation
    from graphwright import nn as nn
    from graphwright import op as op
    from graphwright import pattern as pattern
