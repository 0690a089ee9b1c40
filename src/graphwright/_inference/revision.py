"""What is left of a model's declared types once an edit has changed the nodes behind them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from graphwright._dims import VARIES, Dim, Facts, Size, as_symbol, is_invented
from graphwright._inference.declared import declare
from graphwright._inference.merging import shapeless
from graphwright._ir import Graph, Node, TensorType, Type, Value
from graphwright._ir.edits import Before
from graphwright._ir.types import sizes_in

_SERIAL = re.compile(r"(?<=[_?])\d+")


def revise_outputs(node: Node, before: Before, inferred: Iterable[Type]) -> None:
    """Starts from what was declared before, so that a change which is reversed loses nothing."""
    is_same = _is_same_call(node, before)
    states = [(value, value.type) for body in node.bodies for value in body.inputs]
    for value, type_ in (*zip(node.outputs, inferred, strict=True), *states):
        if value is None or (earlier := before.outputs.get(value)) is None:
            continue
        # A loop's state may have come to change its size. `revise_bodies` has restored that one.
        notes = value.notes
        declared = _restore(value, earlier) if value.producer else notes and notes.declared
        if declared and not is_same:
            if isinstance(type_, TensorType) and type_.shape is not None:
                declare(value, _still_true(declared, earlier.type, type_, before.facts))
            elif type_ != earlier.type:
                kept = _still_trusted(declared, node, before)
                declare(value, kept if value.producer else shapeless(declared))


def revise_bodies(node: Node, before: Before) -> None:
    """The sizes that a body declares for its inputs are those of the node's old operands."""
    is_same = len(node.inputs) == len(before.inputs) and all(map(_fits, before.inputs, node.inputs))
    for value in (value for body in node.bodies for value in body.inputs):
        earlier = before.outputs.get(value)
        if earlier and (declared := _restore(value, earlier)) and not is_same:
            declare(value, without_sizes(declared))


def revise_for_facts(graph: Graph, earlier: Facts) -> None:
    """A size may have been declared under a name that only a lost proof made it equal to."""

    def kept(stated: Size, size: Size) -> Size:
        was_true = earlier.resolve(stated) == earlier.resolve(size)
        is_true = graph.facts.resolve(stated) == graph.facts.resolve(size)
        return VARIES if was_true and not is_true else stated

    for value in graph.values.values():
        declared, type_ = value.producer and value.notes and value.notes.declared, value.type
        if isinstance(declared, TensorType) and isinstance(type_, TensorType):
            stated, sizes = declared.shape or (), type_.shape or ()
            if stated and len(stated) == len(sizes):
                declare(value, TensorType(declared.dtype, tuple(map(kept, stated, sizes))))


def without_sizes(type_: Type) -> Type:
    return type_.map_sizes(lambda _: VARIES)


def _restore(value: Value, earlier: Value) -> Type | None:
    old = earlier.notes
    if old is not None and (value.notes is None or value.notes.declared != old.declared):
        notes = value.noted()
        notes.declared, notes.declared_proto = old.declared, old.declared_proto
    return old and old.declared


def _is_same_call(node: Node, before: Before) -> bool:
    assert node.graph is not None
    if node.bodies or node.graph.model.function_of(node) is not None:
        return False
    return (
        node.attributes == before.attributes
        and len(node.inputs) == before.count
        and all(node.input(slot) is source for slot, source in before.sources.items())
        and list(map(_outline, node.inputs)) == list(map(_outline, before.inputs))
    )


def _outline(value: Value | None) -> object:
    """Invented symbols are numbered anew whenever a graph is inferred whole."""
    if value is None:
        return None
    sizes, content = sizes_in(value.type), value.content or ()
    return without_sizes(value.type), value.tensor, [*map(_blurred, (*sizes, *content))]


def _blurred(size: object) -> object:
    return _SERIAL.sub("", str(size)) if isinstance(size, Dim) and is_invented(size) else size


def _still_true(declared: Type, old: Type, new: TensorType, facts: Facts) -> Type | None:
    """The declaration keeps its own words for each size that is as it was."""
    if not isinstance(declared, TensorType) or not isinstance(old, TensorType) or not new.dtype:
        return None
    if declared.dtype is not new.dtype:
        declared = TensorType(new.dtype, declared.shape)
    if declared.shape is None or len({len(declared.shape), len(old.shape or ()), new.rank}) > 1:
        return TensorType(new.dtype, None)

    def kept(stated: Size, was: Size, now: Size) -> Size:
        is_name = as_symbol(stated) is not None and is_invented(stated)
        if facts.resolve(was) == facts.resolve(now) or stated == now:
            return stated
        return stated if is_name and is_invented(was) and is_invented(now) else VARIES

    return TensorType(new.dtype, tuple(map(kept, declared.shape, old.shape or (), new.dims)))


def _still_trusted(declared: Type, node: Node, before: Before) -> Type | None:
    """Where inference cannot tell the rank, a declaration holds while operands are alike."""
    assert node.graph is not None
    pairs = [(a.type, b.type) for a, b in zip(before.inputs, node.inputs, strict=False) if a and b]
    if any(a.constraint != b.constraint for a, b in pairs):
        return None
    is_opaque = bool(node.domain) and node.graph.model.function_of(node) is None
    is_same = node.attributes == before.attributes and len(node.inputs) == len(before.inputs)
    if not is_opaque or not is_same:
        return shapeless(declared)
    if all(map(_fits, before.inputs, node.inputs)):
        return declared
    same_ranks = all(without_sizes(a) == without_sizes(b) for a, b in pairs)
    return without_sizes(declared) if same_ranks else shapeless(declared)


def _fits(old: Value | None, new: Value | None) -> bool:
    """Whether what was declared for the old operand holds for the new one."""
    if old is None or new is None or _outline(old) == _outline(new):
        return (old is None) == (new is None)
    was, now = old.type, new.type
    if old.tensor is not None or was.constraint != now.constraint:
        return False
    if not isinstance(was, TensorType) or not isinstance(now, TensorType):
        return was == now
    if was.shape is None or now.shape is None or was.rank != now.rank:
        return was.shape is None
    sizes = zip(was.shape, now.shape, strict=True)
    return all(a == b or (isinstance(a, Dim) and isinstance(b, int)) for a, b in sizes)
