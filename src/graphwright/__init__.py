"""Write, change and understand ONNX models with one eager, checked builder."""

from importlib import import_module

__version__ = "0.2.0"

# The public names, by the module that has them. What is released here stays. Each is loaded at its
# first use, so that `graphwright --help` does not wait for onnx, nor building for the optimiser.
# Type checkers read __init__.pyi, which `make generate` writes from this table.
_PUBLIC = {
    "onnx": ["TensorProto"],
    "graphwright._analysis.costs": ["Cost", "Costs"],
    "graphwright._analysis.plan": ["MemoryPlan", "MemoryStep"],
    "graphwright._analysis.reorder": ["Reordering"],
    "graphwright._analysis.weights": ["WeightStatistics"],
    "graphwright._builder": ["Graph", "GraphBuilder", "infer_shapes", "load"],
    "graphwright._builder.weights": ["Weights"],
    "graphwright._builder.comparison": ["compare"],
    "graphwright._builder.shipping": ["ship"],
    "graphwright._builder.tracing": ["trace"],
    "graphwright._builder.differences": ["diff"],
    "graphwright._builder.runtimes": ["Reduction", "compare_runtimes", "reduce"],
    "graphwright._debug.diff.changes": ["Change", "Diff"],
    "graphwright._debug.profiling": ["Profile"],
    "graphwright._debug.reduce.comparison": ["RuntimeComparison"],
    "graphwright._dims": ["Dim", "UndecidedError"],
    "graphwright._dims.bounds": ["dim"],
    "graphwright._eager": ["TensorHolder", "TensorLike"],
    "graphwright._eager.handle": ["same"],
    "graphwright._eager.node": ["MatchedNode", "Node"],
    "graphwright._eager.ops.custom": ["CustomOperator", "define_operator"],
    "graphwright._eager.subgraphs.branches": ["cond", "switch"],
    "graphwright._eager.subgraphs.control": ["fori_loop", "scan", "while_loop"],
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
    "graphwright._passes.padding.skipping": ["PaddingReport"],
    "graphwright._passes.report": ["PassReport"],
    "graphwright._passes.precision": ["PrecisionError", "PrecisionReport"],
    "graphwright._passes.shipping.report": ["ShipReport"],
    "graphwright._rewrite": ["Declined", "Match", "Rule", "rewrite"],
    "graphwright._verify": ["Comparison", "Deviation"],
    "graphwright.nn": ["nn"],
    "graphwright.op": ["op"],
    "graphwright.pattern": ["pattern"],
}
_HOMES = {name: home for home, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphwright' has no attribute {name!r}")
    module = import_module(_HOMES[name])
    globals()[name] = module if module.__name__.endswith(f".{name}") else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
