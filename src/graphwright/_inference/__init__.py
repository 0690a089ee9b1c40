"""The type, shape and small contents of a call's outputs. Unknown is allowed; wrong is not."""

from graphwright._inference import rules  # noqa: F401  (registers them)
from graphwright._inference.engine import infer_call
from graphwright._inference.explain import explain
from graphwright._inference.graphs import infer_graph, infer_model, infer_node
from graphwright._inference.operators import Operator, find_operator, operator_of, register_operator
from graphwright._inference.registry import shape_rule

__all__ = [
    "Operator",
    "explain",
    "find_operator",
    "infer_call",
    "infer_graph",
    "infer_model",
    "infer_node",
    "operator_of",
    "register_operator",
    "shape_rule",
]
