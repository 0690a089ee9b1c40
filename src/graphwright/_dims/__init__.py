"""Symbolic sizes. This layer knows nothing of ONNX."""

from graphwright._dims.broadcast import broadcast, one_only_with
from graphwright._dims.dim import (
    Dim,
    Size,
    as_symbol,
    at_least,
    equal,
    evaluate,
    exact_quotient,
    lower,
    maximum,
    minimum,
    product,
    substitute,
    symbol,
    symbols_of,
    upper,
)
from graphwright._dims.factors import Kind, Symbol
from graphwright._dims.facts import Facts
from graphwright._dims.formulas import Formula, Symbolic, UndecidedError
from graphwright._dims.parse import parse
from graphwright._dims.table import VARIES, SymbolTable, is_invented

__all__ = [
    "VARIES",
    "Dim",
    "Facts",
    "Formula",
    "Kind",
    "Size",
    "Symbol",
    "SymbolTable",
    "Symbolic",
    "UndecidedError",
    "as_symbol",
    "at_least",
    "broadcast",
    "equal",
    "evaluate",
    "exact_quotient",
    "is_invented",
    "lower",
    "maximum",
    "minimum",
    "one_only_with",
    "parse",
    "product",
    "substitute",
    "symbol",
    "symbols_of",
    "upper",
]
