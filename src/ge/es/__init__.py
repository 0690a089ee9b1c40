"""The eager builder, under the names that programs in the `ge` style import."""

from graphwright import GraphBuilder, TensorHolder, TensorLike

__all__ = ["GraphBuilder", "TensorHolder", "TensorLike"]
