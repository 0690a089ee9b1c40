"""Whether two models give the same results, and where they first part."""

from graphwright._verify.comparison import Side, compare_models
from graphwright._verify.deviation import Deviation, deviation
from graphwright._verify.difference import Tolerance
from graphwright._verify.verdict import Comparison, summary

__all__ = ["Comparison", "Deviation", "Side", "Tolerance", "compare_models", "deviation", "summary"]
