"""Adding nodes: the one checked path, and the holders and operator functions on top of it."""

from graphwright._eager.holder import TensorHolder, TensorLike, hold
from graphwright._eager.ops.operators import MlOperators, Operators
from graphwright._eager.workspace import Workspace

__all__ = ["MlOperators", "Operators", "TensorHolder", "TensorLike", "Workspace", "hold"]
