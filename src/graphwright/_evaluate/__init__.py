"""One node on arrays: for folding and for examples."""

from graphwright._evaluate.kernels import evaluate, has_kernel, has_quick_kernel

__all__ = ["evaluate", "has_kernel", "has_quick_kernel"]
