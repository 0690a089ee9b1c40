"""Write, change and understand ONNX models with one eager, checked builder."""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

# The public names, by the module that has them. What is released here stays. Each is loaded at its
# first use, so that `graphwright --help` does not wait for onnx, nor building for the optimiser.
_PUBLIC = {
    "onnx": ["TensorProto"],
    "graphwright._analysis.costs": ["Cost", "Costs"],
    "graphwright._analysis.plan": ["MemoryPlan", "MemoryStep"],
    "graphwright._analysis.reorder": ["Reordering"],
    "graphwright._analysis.weights": ["WeightStatistics"],
    "graphwright._builder": ["Graph", "GraphBuilder", "infer_shapes", "load"],
    "graphwright._builder.comparison": ["compare"],
    "graphwright._builder.tracing": ["trace"],
    "graphwright._builder.differences": ["diff"],
    "graphwright._builder.runtimes": ["Reduction", "compare_runtimes", "reduce"],
    "graphwright._debug.diff.changes": ["Change", "Diff"],
    "graphwright._debug.reduce.comparison": ["RuntimeComparison"],
    "graphwright._dims": ["Dim", "UndecidedError"],
    "graphwright._dims.bounds": ["dim"],
    "graphwright._eager": ["TensorHolder", "TensorLike"],
    "graphwright._eager.node": ["MatchedNode", "Node"],
    "graphwright._eager.ops.custom": ["CustomOperator", "define_operator"],
    "graphwright._eager.subgraphs.control": ["cond", "scan", "while_loop"],
    "graphwright._eager.subgraphs.functions": ["function"],
    "graphwright._errors": [
        "DTypeError",
        "GraphError",
        "GraphWarning",
        "SchemaError",
        "ShapeError",
    ],
    "graphwright._inference": ["shape_rule"],
    "graphwright._ir": ["DataType", "Format", "TensorType"],
    "graphwright._passes.dynamic": ["DynamicReport"],
    "graphwright._passes.lowering": ["Blocker", "LoweringError", "LoweringReport"],
    "graphwright._passes.optimize": ["builtin_rules"],
    "graphwright._passes.optimize.report": ["OptimizationReport"],
    "graphwright._passes.report": ["PassReport"],
    "graphwright._passes.precision": ["PrecisionError", "PrecisionReport"],
    "graphwright._rewrite": ["Declined", "Match", "Rule", "rewrite"],
    "graphwright._verify": ["Comparison", "Deviation"],
    "graphwright.op": ["op"],
    "graphwright.pattern": ["pattern"],
}

if TYPE_CHECKING:  # the same, spelt out for type checkers
    from onnx import TensorProto as TensorProto

    from graphwright import op as op, pattern as pattern
    from graphwright._analysis.costs import Cost as Cost, Costs as Costs
    from graphwright._analysis.plan import MemoryPlan as MemoryPlan, MemoryStep as MemoryStep
    from graphwright._analysis.reorder import Reordering as Reordering
    from graphwright._analysis.weights import WeightStatistics as WeightStatistics
    from graphwright._builder import (
        Graph as Graph,
        GraphBuilder as GraphBuilder,
        infer_shapes as infer_shapes,
        load as load,
    )
    from graphwright._builder.comparison import compare as compare
    from graphwright._builder.differences import diff as diff
    from graphwright._builder.runtimes import (
        Reduction as Reduction,
        compare_runtimes as compare_runtimes,
        reduce as reduce,
    )
    from graphwright._builder.tracing import trace as trace
    from graphwright._debug.diff.changes import Change as Change, Diff as Diff
    from graphwright._debug.reduce.comparison import RuntimeComparison as RuntimeComparison
    from graphwright._dims import Dim as Dim, UndecidedError as UndecidedError
    from graphwright._dims.bounds import dim as dim
    from graphwright._eager import TensorHolder as TensorHolder, TensorLike as TensorLike
    from graphwright._eager.node import MatchedNode as MatchedNode, Node as Node
    from graphwright._eager.ops.custom import (
        CustomOperator as CustomOperator,
        define_operator as define_operator,
    )
    from graphwright._eager.subgraphs.control import (
        cond as cond,
        scan as scan,
        while_loop as while_loop,
    )
    from graphwright._eager.subgraphs.functions import function as function
    from graphwright._errors import (
        DTypeError as DTypeError,
        GraphError as GraphError,
        GraphWarning as GraphWarning,
        SchemaError as SchemaError,
        ShapeError as ShapeError,
    )
    from graphwright._inference import shape_rule as shape_rule
    from graphwright._ir import DataType as DataType, Format as Format, TensorType as TensorType
    from graphwright._passes.dynamic import DynamicReport as DynamicReport
    from graphwright._passes.lowering import (
        Blocker as Blocker,
        LoweringError as LoweringError,
        LoweringReport as LoweringReport,
    )
    from graphwright._passes.optimize import builtin_rules as builtin_rules
    from graphwright._passes.optimize.report import OptimizationReport as OptimizationReport
    from graphwright._passes.precision import (
        PrecisionError as PrecisionError,
        PrecisionReport as PrecisionReport,
    )
    from graphwright._passes.report import PassReport as PassReport
    from graphwright._rewrite import (
        Declined as Declined,
        Match as Match,
        Rule as Rule,
        rewrite as rewrite,
    )
    from graphwright._verify import Comparison as Comparison, Deviation as Deviation
else:
    _HOMES = {name: home for home, names in _PUBLIC.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'graphwright' has no attribute {name!r}")
        module = import_module(_HOMES[name])
        globals()[name] = module if module.__name__.endswith(f".{name}") else getattr(module, name)
        return globals()[name]

    def __dir__():
        return __all__
