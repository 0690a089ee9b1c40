"""The eager builder, under the names that programs in the `ge` style import."""

from graphwright import GraphBuilder, TensorHolder, TensorLike
from graphwright._packages import find_operator_packages

__all__ = ["GraphBuilder", "TensorHolder", "TensorLike"]

find_operator_packages()
