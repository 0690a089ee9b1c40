"""Lower precision that is measured: one search, and a scheme for each element type."""

from graphwright._passes.precision.conversion import convert_precision
from graphwright._passes.precision.report import PrecisionError, PrecisionReport

__all__ = ["PrecisionError", "PrecisionReport", "convert_precision"]
