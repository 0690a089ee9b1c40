"""Reads a size from its text form, or from the forms that PyTorch's exporter writes."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable
from typing import NamedTuple

from graphwright._dims.dim import Size, maximum, minimum, product, terms_of

LONGEST_TEXT = 20_000
_HIGHEST_POWER = 8
_MOST_TERMS = 1024


class _Ratio(NamedTuple):
    top: Size
    bottom: Size = 1

    def whole(self) -> Size:
        if self.bottom != 1:
            raise ValueError("a true division must be rounded")
        return self.top


def parse(text: str, lookup: Callable[[str], Size]) -> Size | None:
    """The size that the text spells, or None if it is no expression and so only a name."""
    if len(text) > LONGEST_TEXT or "#" in text:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's remarks on odd literals
            tree = ast.parse(text.strip(), mode="eval")
        return _read(tree.body, lookup).whole()
    except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
        return None


def _read(node: ast.expr, lookup: Callable[[str], Size]) -> _Ratio:
    match node:
        case ast.Constant(value=number) if type(number) is int:
            return _Ratio(number)
        case ast.Name(id=name):
            return _Ratio(lookup(name))
        case ast.Attribute() if all(part.isidentifier() for part in ast.unparse(node).split(".")):
            return _Ratio(lookup(ast.unparse(node)))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            top, bottom = _read(operand, lookup)
            return _Ratio(-top, bottom)
        case ast.BinOp(left=left, op=operation, right=right):
            return _binary(operation, _read(left, lookup), _read(right, lookup))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _function(name, [_read(argument, lookup) for argument in arguments])
    raise ValueError("not a size expression")


def _times(a: Size, b: Size) -> Size:
    if len(terms_of(a)) * len(terms_of(b)) > _MOST_TERMS:
        raise ValueError("too large to expand")
    return a * b


def _binary(operation: ast.operator, a: _Ratio, b: _Ratio) -> _Ratio:
    match operation:
        case ast.Add() | ast.Sub():
            other = b.top if isinstance(operation, ast.Add) else -b.top
            top = _times(a.top, b.bottom) + _times(other, a.bottom)
            return _Ratio(top, _times(a.bottom, b.bottom))
        case ast.Mult():
            return _Ratio(_times(a.top, b.top), _times(a.bottom, b.bottom))
        case ast.Div():
            return _Ratio(_times(a.top, b.bottom), _times(a.bottom, b.top))
        case ast.FloorDiv():
            return _Ratio(a.whole() // b.whole())
        case ast.Mod():
            return _Ratio(a.whole() % b.whole())
        case ast.Pow() if b.whole() in range(_HIGHEST_POWER + 1) and len(str(a.whole())) < 32:
            assert isinstance(b.top, int)
            return _Ratio(product([a.top] * b.top))
    raise ValueError("not a size operation")


def _function(name: str, arguments: list[_Ratio]) -> _Ratio:
    match name, arguments:
        case "min" | "Min", [_, *_]:
            return _Ratio(minimum(*(argument.whole() for argument in arguments)))
        case "max" | "Max", [_, *_]:
            return _Ratio(maximum(*(argument.whole() for argument in arguments)))
        case "floor" | "FloorToInt", [(top, bottom)]:
            return _Ratio(top // bottom)
        case "ceiling" | "ceil" | "CeilToInt", [(top, bottom)]:
            return _Ratio(-(-top // bottom))
        case "FloorDiv" | "CleanDiv", [a, b]:
            return _binary(ast.FloorDiv(), a, b)
        case "Mod" | "PythonMod", [a, b]:
            return _binary(ast.Mod(), a, b)
        case "IntTrueDiv" | "FloatTrueDiv", [a, b]:
            return _binary(ast.Div(), a, b)
        case "ToFloat" | "Identity", [a]:
            return a
    raise ValueError("not a size function")
