"""Einsum, whose equation says how the axes go together."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from graphwright._dims import Size, product
from graphwright._errors import SchemaError, ShapeError
from graphwright._inference.axes import Axis, dims, linked
from graphwright._inference.call import Call, conflict, require_rank
from graphwright._inference.checks import dims_of
from graphwright._inference.descriptions import Trait, describe
from graphwright._inference.equations import labels_of, read_equation
from graphwright._inference.flops import output_size
from graphwright._ir import Node, Shape, TensorType


def _einsum_axes(node: Node) -> Iterable[Axis]:
    terms, result = read_equation(node.attributes["equation"])
    return linked(
        node, {slot: "*" + "".join(term) for slot, term in enumerate(terms)}, {0: "".join(result)}
    )


def _einsum_flops(node: Node) -> Size:
    """Every combination of the indices is visited once."""
    shapes = [dims(node, slot) for slot in range(len(node.inputs))]
    terms, _ = labels_of(node.attributes["equation"], map(len, shapes))
    pairs = zip("".join(terms), chain(*shapes), strict=True)
    visits = product({label: size for label, size in pairs if size != 1}.values())
    return visits * (len(terms) - 1 + bool(visits != output_size(node)))


@describe("Einsum", traits=Trait.CONTRACTION, axes=_einsum_axes, flops=_einsum_flops)
def einsum(*operands: TensorType, equation: str, call: Call) -> Shape:
    terms, _ = read_equation(equation)
    if len(terms) != len(operands):
        raise SchemaError(
            f"needs a term for each of its {len(operands)} inputs, but {equation!r} has "
            f"{len(terms)}."
        )
    shapes = [
        require_rank(operand, call.name(slot), len(term.letters), math.inf)
        if term.ellipsis
        else dims_of(call, operand, call.name(slot), len(term.letters))
        for slot, (operand, term) in enumerate(zip(operands, terms, strict=True))
    ]
    given, made = labels_of(equation, map(len, shapes))
    sizes: dict[str, Size] = {}
    for slot, (labels, shape) in enumerate(zip(given, shapes, strict=True)):
        for label, size in zip(labels, shape, strict=True):
            sizes[label] = _meet(call, label, sizes.get(label, size), size, call.name(slot))
    for label, count in Counter(made).items():
        if count > 1 or label not in sizes:
            fault = "twice" if count > 1 else "but no input has it"
            raise SchemaError(f"cannot follow {equation!r}: the output has {label!r} {fault}.")
    return tuple(sizes[label] for label in made)


def _meet(call: Call, label: str, earlier: Size, size: Size, name: str) -> Size:
    """Runtimes stretch a size of 1 under any label, so two sizes are not known to be equal."""
    try:
        return call.broadcast([(earlier,), (size,)])[0]
    except ShapeError:
        label = label if label.isascii() else "..."
        message = f"needs one size for {label!r}, but it is first {earlier} and in {name} {size}."
        raise conflict(message, earlier, size) from None
