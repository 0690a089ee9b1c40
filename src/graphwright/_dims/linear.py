"""Sizes such as `2 * s0 + 1`, from which their one symbol can be worked out."""

from __future__ import annotations

from graphwright._dims.dim import Size, terms_of
from graphwright._dims.factors import Symbol


def as_linear(size: Size) -> tuple[Symbol, int, int] | None:
    """The symbol, scale and offset of `scale * symbol + offset`."""
    terms = dict(terms_of(size))
    offset = terms.pop((), 0)
    match list(terms.items()):
        case [((Symbol() as symbol,), scale)]:
            return symbol, scale, offset
    return None
