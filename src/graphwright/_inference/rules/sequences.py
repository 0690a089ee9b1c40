"""Sequences and optionals."""

from __future__ import annotations

from functools import partial

from graphwright._dims import VARIES, Dim, Size, at_least, minimum, total
from graphwright._errors import SchemaError, ShapeError, tolerated
from graphwright._inference.axes import Axis, along, in_place, others, stated_axes
from graphwright._inference.bodies import Outside, check_body, output_types, own_sizes
from graphwright._inference.call import Call, conflict, is_data, normalize_axis, require_rank
from graphwright._inference.checks import element_type, scalar
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._inference.graphs import infer_graph
from graphwright._inference.merging import MOST_ITEMS, merge, sequence_of, shapeless, unwrapped
from graphwright._ir import (
    ANY_TENSOR,
    UNKNOWN,
    Graph,
    Node,
    OptionalType,
    SequenceType,
    Shape,
    TensorType,
    Type,
)
from graphwright._ir.dtypes import FLOAT

_moving = partial(describe, traits=Trait.MOVES, flops=0)
_AT = {"position": Role.INDEX}


def _sequence(type_: Type) -> SequenceType:
    if isinstance(type_, SequenceType) and type_.element is not UNKNOWN:
        return type_
    return SequenceType(ANY_TENSOR)


def _position(call: Call, sequence: SequenceType, beyond: int = 0) -> int | None:
    """The index that `position` gives, if known. It may be `beyond` past the last item."""
    index, length = scalar(call, "position"), sequence.length
    if length is None:
        return None
    if at_least(index, length + beyond) or at_least(-length - 1, index):
        message = f"needs a position within the length {length}, but it is {index}."
        raise conflict(message, length, index)
    return index if isinstance(index, int) else None


@describe("SequenceEmpty", flops=0)
def empty(*, dtype: int = FLOAT) -> Type:
    return sequence_of([], TensorType(element_type(dtype, "dtype"), None))


@_moving("SequenceConstruct", axes="...->...")
def construct(*items: TensorType) -> Type:
    return sequence_of(items)


@_moving(
    "SequenceInsert",
    roles=_AT,
    axes=lambda node: in_place(node, range(len(node.output.dims)), (0, 1)),
)
def insert(given: Type, item: TensorType, *, call: Call) -> Type:
    sequence = _sequence(given)
    element = merge(sequence, sequence_of([item]), "the sequence and the tensor")
    index = _position(call, sequence, 1) if call.has("position") else MOST_ITEMS
    if sequence.items is not None and index is not None:
        return sequence_of([*sequence.items[:index], item, *sequence.items[index:]])
    assert isinstance(element, SequenceType)
    return SequenceType(element.element, None if sequence.length is None else sequence.length + 1)


@_moving("SequenceErase", roles=_AT, axes="...->...")
def erase(given: Type, *, call: Call) -> Type:
    sequence = _sequence(given)
    if sequence.length == 0:
        raise ShapeError("needs a sequence that is not empty.")
    index = _position(call, sequence) if call.has("position") else -1
    if sequence.items is not None and index is not None:
        items = list(sequence.items)
        del items[index]
        return sequence_of(items, shapeless(sequence.element))
    length = None if sequence.length is None else call.size(sequence.length - 1)
    return SequenceType(sequence.element, length)


@_moving("SequenceAt", roles=_AT, axes="...->...")
def at(given: Type, *, call: Call) -> Type:
    sequence = _sequence(given)
    index = _position(call, sequence)
    return sequence.element if sequence.items is None or index is None else sequence.items[index]


@describe("SequenceLength", roles={"input_sequence": Role.TYPE}, flops=0)
def length_of(given: Type, *, call: Call) -> Shape:
    length = _sequence(given).length
    call.output_contents = [[call.fresh() if length is None else length]]
    return ()


@_moving("SplitToSequence", roles={"split": Role.BOUND}, axes=along())
def split(x: TensorType, parts: TensorType | None, *, axis: int, keepdims: int, call: Call) -> Type:
    if x.shape is None:
        return SequenceType(x)
    axis = normalize_axis(axis, x.rank)
    whole = x.shape[axis]

    def piece(*size: Size) -> TensorType:
        return TensorType(x.dtype, (*x.dims[:axis], *size, *x.dims[axis + 1 :]))

    if parts is None:
        return SequenceType(piece(1) if keepdims else piece(), whole)
    if not keepdims and not parts.shape:
        # The specification keeps the axis when a length is given, but onnxruntime drops it.
        return SequenceType(shapeless(x))
    sizes = call.sizes("split")
    if parts.shape is None or sizes is None:
        return SequenceType(piece(VARIES), parts.shape[0] if parts.shape else None)
    with tolerated():
        require_rank(parts, "split", 0, 1)
    if parts.shape:
        sizes = tuple(map(call.size, sizes))
        call.unify(whole, total(sizes), "totals", (f"axis {axis}", "split"))
        return sequence_of(map(piece, sizes), piece(VARIES))
    (step,) = sizes
    if at_least(0, step):
        raise conflict(f"needs a split above 0, but it is {step}.", step)
    if is_data(step):
        return SequenceType(piece(VARIES))
    count = call.size(-(-whole // step))
    if isinstance(count, int) and count <= MOST_ITEMS:
        pieces = [piece(call.size(minimum(step, whole - i * step))) for i in range(count)]
        return sequence_of(pieces, piece(VARIES))
    return SequenceType(piece(step if whole % step == 0 else VARIES), count)


def _joined_axes(node: Node) -> list[Axis]:
    count, is_new = len(node.output.dims), node.attributes.get("new_axis")
    kept = others(count, stated_axes(node, "axis", count))
    return [Axis({0: place if is_new else axis}, {0: axis}) for place, axis in enumerate(kept)]


@_moving("ConcatFromSequence", axes=_joined_axes)
def concat(given: Type, *, axis: int, new_axis: int, call: Call) -> Type:
    sequence = _sequence(given)
    first, *others = sequence.items or [sequence.element]
    if not all(isinstance(t, TensorType) and t.shape is not None for t in (first, *others)):
        return shapeless(sequence.element)
    assert isinstance(first, TensorType)
    axis = normalize_axis(axis, first.rank + bool(new_axis))
    sizes = list(first.dims)
    for index, item in enumerate(others, 1):
        names = "item 0", f"item {index}"
        call.unify(first.rank, len(own_sizes(item)), "ranks", names)
        for i, size in enumerate(own_sizes(item)):
            if i == axis and not new_axis:
                sizes[i] = VARIES if VARIES in (size, sizes[i]) else call.brief(sizes[i] + size)
            elif VARIES not in (size, sizes[i]):
                sizes[i] = call.unify(sizes[i], size, f"sizes on axis {i}", names)
    length = VARIES if sequence.length is None else sequence.length
    if new_axis:
        sizes.insert(axis, length)
    elif not sequence.items:
        sizes[axis] = VARIES if VARIES in (length, sizes[axis]) else sizes[axis] * length
    return TensorType(first.dtype, tuple(sizes))


@describe("SequenceMap")
def mapped(*operands: Type, body: Graph, call: Call) -> list[Type]:
    check_body(body, "body", len(operands), call.output_count)
    first = _sequence(operands[0])
    for slot, operand in enumerate(operands):
        length = operand.length if isinstance(operand, SequenceType) else None
        if first.length is not None and length is not None:
            call.unify(first.length, length, "lengths", (call.name(0), call.name(slot)))
    outside = Outside(call, body)
    infer_graph(body, [t.element if isinstance(t, SequenceType) else t for t in operands])
    results = output_types(body)
    if not first.items:
        return [SequenceType(outside.view(result), first.length) for result in results]
    # The body's own symbols stand for each item's sizes in turn.
    runs: list[dict[Dim, Size]] = [{} for _ in first.items]
    for value, operand in zip(body.inputs, operands, strict=True):
        items = operand.items if isinstance(operand, SequenceType) else None
        for run, item in zip(runs, items or (), strict=False):
            for inner, size in zip(own_sizes(value.type), own_sizes(item), strict=False):
                if isinstance(inner, Dim) and not outside.knows(inner):
                    run[inner] = size
    return [sequence_of(outside.view(result, run) for run in runs) for result in results]


@_moving("Optional", axes="...->...")
def optional(given: Type | None, *, type: Type | None) -> Type:
    if given is None and type is None:
        raise SchemaError("needs an input or the attribute 'type'.")
    return OptionalType(given or type or UNKNOWN)


@_moving("OptionalGetElement", axes="...->...")
def get_element(given: Type) -> Type:
    return unwrapped(given)


@describe("OptionalHasElement", roles={"input": Role.TYPE}, flops=0)
def has_element(given: Type | None, *, call: Call) -> Shape:
    if given is None or isinstance(given, TensorType | SequenceType):
        call.output_contents = [[given is not None]]
    return ()
