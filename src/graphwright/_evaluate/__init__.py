"""One node on arrays: for the contents of small tensors and for folding alike."""

from graphwright._evaluate.kernels import MOVERS, evaluate, has_kernel, has_quick_kernel, move

__all__ = ["MOVERS", "evaluate", "has_kernel", "has_quick_kernel", "move"]
