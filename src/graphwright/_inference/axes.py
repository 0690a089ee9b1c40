"""Axis signatures: the axes that run through a node, each position being worked on by itself.

On such an axis, `op(slice(x)) == slice(op(x))`, for a random operator in distribution. The other
axes of a reduction are reduced, and those of a view are regrouped.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from graphwright._inference.call import call_of
from graphwright._inference.descriptions import AxesRule, Role, Trait, by_name
from graphwright._inference.equations import Term
from graphwright._inference.operators import description_of, has_trait, operands_in, operator_of
from graphwright._ir import Content, Node, Shape
from graphwright._ir.types import UnknownRank


@dataclass(frozen=True)
class Axis:
    """It runs through wherever its operands have the results' size on it.

    Attributes:
        inputs: Where each operand has it, by slot. The others serve all positions.
        outputs: Where each result has it. The others are the same for any part of it.
        broadcast: The operands that may also have size 1 on it.
        sized_by: The operand or attribute, and the entry there, that states its size once more.
            A view's whole shape counts as stated.
        without: If the operator also works without the axis, the settings that it then needs.
    """

    inputs: dict[int, int]
    outputs: dict[int, int]
    broadcast: Collection[int] = ()
    sized_by: tuple[str, int] | None = None
    without: Mapping[str, int | tuple[int, ...]] | None = None


def has_signature(node: Node) -> bool:
    return description_of(node).axes is not None or has_trait(node, Trait.ELEMENTWISE)


def regroups(node: Node) -> bool:
    """Whether it is in effect a Reshape."""
    return has_trait(node, Trait.VIEW) and not has_trait(node, Trait.ELEMENTWISE)


def axes_of(node: Node, shared_scale: bool = False) -> list[Axis]:
    """Raises `UnknownRank` where they cannot be told, also where an axis is computed.

    With `shared_scale`, also those whose positions are rounded by a scale that they all decide.
    """
    if not has_signature(node) or (has_trait(node, Trait.SHARED_SCALE) and not shared_scale):
        return []
    rule = description_of(node).axes or _elementwise
    return [
        replace(
            axis,
            inputs={slot: at for slot, at in axis.inputs.items() if node.input(slot) and at >= 0},
            outputs={s: at for s, at in axis.outputs.items() if any(node.outputs[s : s + 1])},
            without=None if node.domain else axis.without,  # their kernels take only some ranks
        )
        for axis in (labelled(node, rule) if isinstance(rule, str) else rule(node))
    ]


def dims(node: Node, slot: int = 0) -> Shape:
    if (operand := node.input(slot)) is None:
        raise UnknownRank
    return operand.dims


def rank(node: Node, slot: int = 0) -> int:
    return len(dims(node, slot))


def stated_numbers(node: Node, name: str) -> Content:
    """Those of the attribute or operand of that name. Raises `UnknownRank` if they are data."""
    if (numbers := call_of(node).elements(name)) is None:
        raise UnknownRank
    return numbers


def stated_axes(node: Node, name: str, rank: int, default: Iterable[int] = ()) -> list[int]:
    """The same for axes, counted from the front."""
    if (axes := call_of(node).ints(name, tuple(default))) is None:
        raise UnknownRank
    return [axis % max(rank, 1) for axis in axes]


def labelled(node: Node, signature: str, whole: str = "") -> Iterator[Axis]:
    """From a term for each formal operand and result, as in `"...k,kn,*...n->...n"`.

    A label that a result has runs through. `_` is no label, and neither have the axes after a
    term's end. A term after `*` is broadcast: its operand may lack the first axes, or have size 1
    under any label but those in `whole`.
    """
    formals, (left, _, right) = operator_of(node).signature, signature.partition("->")

    def by_slot(side: str, count: int, last: int) -> dict[int, str]:
        terms = dict(enumerate(side.split(",")))  # the last formal may take any number
        return {slot: text for slot in range(count) if (text := terms.get(min(slot, last)))}

    given = by_slot(left, len(node.inputs), len(formals.inputs) - 1)
    return linked(node, given, by_slot(right, len(node.outputs), len(formals.outputs) - 1), whole)


def linked(
    node: Node, given: Mapping[int, str], made: Mapping[int, str], whole: str = ""
) -> Iterator[Axis]:
    """`labelled`, with the terms of the operands and the results by slot."""
    inputs = {s: _axis_labels(text, rank(node, s)) for s, text in given.items() if node.input(s)}
    outputs = {
        slot: Term.read(text).labels(len(value.dims)) if "..." in text else text
        for slot, text in made.items()
        if (value := node.outputs[slot])
    }
    for label in dict.fromkeys("".join(outputs.values()).replace("_", "")):
        having = {slot: own.index(label) for slot, own in inputs.items() if label in own}
        if having and all(own.count(label) <= 1 for own in inputs.values()):
            yield Axis(
                having,
                {slot: own.index(label) for slot, own in outputs.items() if label in own},
                [slot for slot in having if given[slot].startswith("*") and label not in whole],
                without=None if label.isascii() else {},
            )


def _axis_labels(text: str, rank: int) -> str:
    labels = Term.read(text.removeprefix("*")).labels(rank)
    return labels[::-1][:rank][::-1].rjust(rank, "_") if text.startswith("*") else labels[:rank]


def named(node: Node, inputs: Mapping[str, str], outputs: str) -> Iterator[Axis]:
    """`labelled`, with the operands' terms by formal name."""
    terms, formals = by_name(inputs), operator_of(node).signature.inputs
    return labelled(node, f"{','.join(terms.get(each.name, '') for each in formals)}->{outputs}")


def in_place(node: Node, axes: Iterable[int], slots: Collection[int] = (0,)) -> list[Axis]:
    """These operands and all results have each of the axes in the same place."""
    results = range(len(node.outputs))
    return [Axis(dict.fromkeys(slots, axis), dict.fromkeys(results, axis)) for axis in axes]


def others(rank: int, axes: Collection[int]) -> list[int]:
    return [axis for axis in range(rank) if axis not in axes]


def aligned(node: Node, slots: Collection[int], broadcast: Collection[int] = ()) -> list[Axis]:
    """Every axis, for operands that line up with the results from the last."""
    ranks, results = {slot: rank(node, slot) for slot in slots}, range(len(node.outputs))
    most = max(ranks.values())
    return [
        Axis(
            {slot: axis - most + own for slot, own in ranks.items()},
            dict.fromkeys(results, axis),
            broadcast,
            without={},
        )
        for axis in range(most)
    ]


def by_row(node: Node) -> list[Axis]:
    """For an operator that takes one sample, or a row for each."""
    return in_place(node, [0], operands_in(node, Role.DATA)) if rank(node) > 1 else []


def unresized(node: Node, name: str) -> Iterator[Axis]:
    """For an operator that gives its `axes`, or else all, the sizes in that operand."""
    chosen = stated_axes(node, "axes", rank(node), range(rank(node)))
    for axis, size in enumerate(dims(node)):
        if axis not in chosen:
            yield Axis({0: axis}, {0: axis})
        elif size == node.output.dims[axis]:
            yield Axis({0: axis}, {0: axis}, sized_by=(name, chosen.index(axis)))


def _elementwise(node: Node) -> list[Axis]:
    slots = operands_in(node, Role.DATA, Role.CONDITION)
    if node.attributes.get("broadcast") and "axis" in node.attributes:  # before opset 7
        return in_place(node, range(node.attributes["axis"]))
    return aligned(node, slots, slots if has_trait(node, Trait.BROADCASTS) else ())


def along(
    name: str = "axis",
    *,
    default: int | None = None,
    onward: bool = False,
    broadcast: Sequence[int] = (),
) -> AxesRule:
    """For an operator that works along the axes which that attribute or operand states.

    With `onward`, it works along all from the stated one. If none is stated, it works on the whole.
    """

    def rule(node: Node) -> Iterator[Axis]:
        count, usual = rank(node), () if default is None else (default,)
        own, stated = stated_axes(node, name, count, usual), call_of(node).ints(name) or usual
        kept = [] if not own else range(own[0]) if onward else others(count, own)
        axes = aligned(node, operands_in(node, Role.DATA, Role.INDEX), broadcast)
        are_dropped = len(next(filter(None, node.outputs)).dims) < count
        for place, axis in enumerate(kept):
            fewer = [a + (a < axis - count) if a < 0 else a - (a > axis) for a in stated]
            yield replace(
                axes[axis],
                outputs=dict.fromkeys(axes[axis].outputs, place if are_dropped else axis),
                without={name: tuple(fewer) if name == "axes" else fewer[0]},
            )

    return rule
