"""The type, shape and small contents of a call's outputs. Unknown is allowed; wrong is not."""

from graphwright._inference import rules
from graphwright._inference.engine import infer_call
from graphwright._inference.explain import explain
from graphwright._inference.graphs import infer_graph, infer_model, infer_node
from graphwright._inference.operators import Operator, find_operator, operator_of, register_operator
from graphwright._inference.user_rules import shape_rule
