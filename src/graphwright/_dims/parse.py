"""Reads a size from its text form, or from the forms that PyTorch's exporter writes."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from graphwright._dims.dim import Size, length, maximum, minimum, product, terms_of
from graphwright._dims.factors import Opaque

LONGEST_TEXT = 20_000
_HIGHEST_POWER = 8
_DEEPEST = 48  # divisions, minima and maxima within each other
_LARGEST_NUMBER = 2**1024
_WORD = re.compile(r"[\w.]+")
_NUMBER = re.compile(r"(^|\.)\d")
_KEYWORD = re.compile("and|else|for|if|in|is|not|or")


class _Ratio(NamedTuple):
    top: Size
    bottom: Size = 1

    def whole(self) -> Size:
        if self.bottom != 1:
            raise ValueError("a true division must be rounded")
        return self.top


def parse(text: str, lookup: Callable[[str], Size]) -> Size | None:
    """The size that the text spells, or None if it is no expression and so only a name."""
    if len(text) > LONGEST_TEXT or _has_odd_token(text):
        return None
    try:
        size = _read(ast.parse(text.strip(), mode="eval").body, lookup).whole()
        return size if _nesting(size) <= _DEEPEST else None
    except (SyntaxError, ValueError, ZeroDivisionError, RecursionError, MemoryError):
        return None


def _has_odd_token(text: str) -> bool:
    """A comment, or what Python would warn of: a string's escapes, or `1if`. No size has one."""
    if any(mark in text for mark in "#'\""):
        return True
    return any(_NUMBER.search(word) and _KEYWORD.search(word) for word in _WORD.findall(text))


def _nesting(size: Size) -> int:
    factors = {factor for monomial in terms_of(size) for factor in monomial}
    inner = (a for factor in factors if isinstance(factor, Opaque) for a in factor.arguments)
    return max(map(_nesting, inner), default=-1) + 1


def _bounded(ratio: _Ratio) -> _Ratio:
    for size in ratio:
        numbers = terms_of(size).values()
        if length(size) > 2 * LONGEST_TEXT or any(abs(n) > _LARGEST_NUMBER for n in numbers):
            raise ValueError("too large to work with")
    return ratio


def _read(node: ast.expr, lookup: Callable[[str], Size]) -> _Ratio:
    match node:
        case ast.Constant(value=number) if type(number) is int:
            return _bounded(_Ratio(number))
        case ast.Name(id=name):
            return _Ratio(lookup(name))
        case ast.Attribute() if all(part.isidentifier() for part in ast.unparse(node).split(".")):
            return _Ratio(lookup(ast.unparse(node)))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            top, bottom = _read(operand, lookup)
            return _Ratio(-top, bottom)
        case ast.BinOp(left=left, op=operation, right=right):
            return _bounded(_binary(operation, _read(left, lookup), _read(right, lookup)))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _bounded(_function(name, [_read(argument, lookup) for argument in arguments]))
    raise ValueError("not a size expression")


def _binary(operation: ast.operator, a: _Ratio, b: _Ratio) -> _Ratio:
    match operation:
        case ast.Add() | ast.Sub():
            other = b.top if isinstance(operation, ast.Add) else -b.top
            top = a.top * b.bottom + other * a.bottom
            return _Ratio(top, a.bottom * b.bottom)
        case ast.Mult():
            return _Ratio(a.top * b.top, a.bottom * b.bottom)
        case ast.Div():
            return _Ratio(a.top * b.bottom, a.bottom * b.top)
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
