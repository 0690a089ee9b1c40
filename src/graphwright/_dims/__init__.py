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
    length,
    lower,
    maximum,
    minimum,
    product,
    symbols_of,
    total,
    upper,
)
from graphwright._dims.factors import Kind, Symbol
from graphwright._dims.facts import Facts
from graphwright._dims.formulas import Formula, Symbolic, UndecidedError
from graphwright._dims.parse import parse
from graphwright._dims.substitution import substitute
from graphwright._dims.table import LARGEST_SIZE, VARIES, SymbolTable, is_invented
