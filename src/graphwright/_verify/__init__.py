"""Whether two models give the same results, and where they first part."""

from graphwright._verify.comparison import Comparison, compare_models, feeds_to_try
from graphwright._verify.difference import Tolerance

__all__ = ["Comparison", "Tolerance", "compare_models", "feeds_to_try"]
