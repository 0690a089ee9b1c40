"""Einsum, whose equation says how the axes go together."""

from __future__ import annotations

import math
import re
from collections import Counter

from graphwright._dims import Size
from graphwright._errors import SchemaError, ShapeError
from graphwright._inference.call import (
    Call,
    conflict,
    require_rank,
)
from graphwright._inference.checks import (
    dims_of,
)
from graphwright._inference.registry import shape_rule
from graphwright._ir import Shape, TensorType

_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


def _read_term(term: str, equation: str) -> tuple[str, bool, str]:
    """The labels before the ellipsis, whether there is one, and the labels after it."""
    match = _TERM.fullmatch(term)
    if match is None:
        raise SchemaError(
            f"needs letters and at most one '...' in each term, but {equation!r} has {term!r}."
        )
    return match[1], bool(match[2]), match[3]


@shape_rule("Einsum")
def einsum(*operands: TensorType, equation: str, call: Call) -> Shape:
    left, arrow, right = str(equation).replace(" ", "").partition("->")
    terms = [_read_term(term, equation) for term in left.split(",")]
    if len(terms) != len(operands):
        raise SchemaError(
            f"needs a term for each of its {len(operands)} inputs, but {equation!r} has "
            f"{len(terms)}."
        )
    sizes: dict[str, Size] = {}
    batches: list[Shape] = []
    for slot, (operand, (front, has_ellipsis, back)) in enumerate(
        zip(operands, terms, strict=True)
    ):
        name, labels = call.name(slot), front + back
        if has_ellipsis:
            shape = require_rank(operand, name, len(labels), math.inf)
        else:
            shape = dims_of(call, operand, name, len(labels))
        end = len(shape) - len(back)
        batches.append(shape[len(front) : end])
        for label, size in zip(labels, shape[: len(front)] + shape[end:], strict=True):
            sizes[label] = _meet(call, label, sizes.get(label, size), size, name)

    if arrow:
        front, has_ellipsis, back = _read_term(right, equation)
    else:
        counts = Counter("".join(term[0] + term[2] for term in terms))
        front, has_ellipsis, back = "", True, "".join(sorted(x for x in counts if counts[x] == 1))
    for label, count in Counter(front + back).items():
        if count > 1 or label not in sizes:
            fault = "twice" if count > 1 else "but no input has it"
            raise SchemaError(f"cannot follow {equation!r}: the output has {label!r} {fault}.")
    batch = call.broadcast(batches)
    return (*(sizes[x] for x in front), *(batch if has_ellipsis else ()), *(sizes[x] for x in back))


def _meet(call: Call, label: str, earlier: Size, size: Size, name: str) -> Size:
    """Runtimes stretch a size of 1 under any label, so two sizes are not known to be equal."""
    try:
        return call.broadcast([(earlier,), (size,)])[0]
    except ShapeError:
        message = f"needs one size for {label!r}, but it is first {earlier} and in {name} {size}."
        raise conflict(message, earlier, size) from None
