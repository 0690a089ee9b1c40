"""A node's form: the features by which a runtime may take one call and fail on another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Role
from graphwright._ir import Node, Value
from graphwright._ir.types import Shape

Form: TypeAlias = dict[str, str]
_Features: TypeAlias = Iterator[tuple[str, str]]

ABSENT = "absent"
# What may follow the name of an operand or attribute. docs/targets.md has their values.
ASPECTS = "type rank sizes batch source from shape differs least most sign".split()  # noqa: SIM905
_LONGEST_LIST, _LONGEST_FOLD = 64, 6  # elements; nodes in a row


def form_of(node: Node) -> Form:
    """A feature that is not known is left out."""
    call, first = call_of(node), next(filter(None, node.inputs), None)
    signature, dims = call.operator.signature, (first and first.shape) or ()
    form = {"version": str(signature.since)}
    form |= {f"{f.name}.type": ABSENT for f in (*signature.inputs, *signature.outputs)}
    for name, spec in (signature.attributes or {}).items():
        given = node.attributes.get(name, ABSENT)
        given = "default" if type(given) is float and given == spec.default else given
        form.update(_of_setting(name, given, len(dims)))
    if "body" in form:
        form["body"] = "captures" if node.captures() else "closed"
    axis = call.attribute("axis") if type(call.attribute("axis")) is int else len(dims)
    for formal_at, values in ((signature.input, node.inputs), (signature.output, node.outputs)):
        for slot, value in ((slot, value) for slot, value in enumerate(values) if value):
            earlier = sum(formal_at(at) is formal_at(slot) for at in range(slot)[-2:])
            name = f"{formal_at(slot).name}{earlier or ''}"
            form[f"{name}.type"] = type_of(value) or "unknown"
            if value.shape is not None:
                form.update(_of_shape(name, value.shape, value is first, dims, axis))
            if values is node.inputs:
                is_data = call.operator.use(slot).role is Role.DATA
                form.update(
                    _of_input(name, value, min(slot, 1) if is_data else _LONGEST_LIST, dims)
                )
    return form


def type_of(value: Value) -> str:
    """Its element type, or "seq", "optional" or "map". Empty if that is not known."""
    return value.dtype.label if value.dtype else (value.type.constraint or "").partition("(")[0]


def _of_input(name: str, value: Value, longest: int, dims: Shape) -> _Features:
    if value.tensor is None:
        yield f"{name}.source", "folded" if _folds(value, _LONGEST_FOLD) else "variable"
        yield f"{name}.from", value.producer.op_type if value.producer else "input"
        return
    yield f"{name}.source", "constant"
    if value.tensor.size <= longest and value.dtype.numpy.kind in "biuf":
        yield from _of_setting(name, tuple(value.tensor.numpy().ravel().tolist()), len(dims))


def _folds(value: Value, depth: int) -> bool:
    if value.tensor or (value.content and all(isinstance(x, int | float) for x in value.content)):
        return True
    operands = [*filter(None, value.producer.inputs)] if value.producer and depth else []
    return bool(operands) and all(_folds(each, depth - 1) for each in operands)


def _of_shape(name: str, shape: Shape, is_first: bool, first: Shape, axis: int) -> _Features:
    fixed = [size for size in shape if isinstance(size, int)]
    kind = "symbolic" if len(fixed) < len(shape) else "fixed" if {*fixed} - {1} else "single"
    yield f"{name}.rank", str(min(len(shape), 6))
    yield f"{name}.sizes", "empty" if 0 in fixed else kind
    if is_first:
        yield f"{name}.batch", "one" if shape[:1] in ((), (1,)) else "more"
        return
    unlike = [at for at in range(-min(len(shape), len(first)), 0) if shape[at] != first[at]]
    words = {"ones" if shape[at] == 1 else "wider" if first[at] == 1 else "other" for at in unlike}
    if len(shape) != len(first):
        words.add("lower" if len(shape) < len(first) else "higher")
    is_trailing = shape and shape == first[axis:]
    yield f"{name}.shape", "trailing" if is_trailing else " ".join(sorted(words)) or "same"
    places = [at + len(first) for at in unlike if axis not in (at, at + len(first))]
    yield f"{name}.differs", "nowhere" if not places else "early" if places[0] < 2 else "late"


def _of_setting(name: str, given: Any, rank: int) -> _Features:
    items = given if isinstance(given, tuple) else (given,)
    half = items[: len(items) // 2]
    if name == "equation":
        terms = str(given).replace("...", "").replace(" ", "").partition("->")[0].split(",")
        marks = {"ellipsis": "..." in str(given), "implicit": "->" not in str(given)}
        marks["diagonal"] = any(len({*term}) < len(term) for term in terms)
        yield name, " ".join(mark for mark in marks if marks[mark]) or "plain"
    elif all(isinstance(item, str) for item in items):
        yield name, " ".join(half if half * 2 == items else items) or "empty"
    elif not all(isinstance(item, int | float) for item in items):
        yield name, "given"
    elif name.endswith("axis") or name == "axes":
        places = {0: "first", 1: "second", rank - 1: "last"}
        yield name, " ".join(sorted({places.get(a + rank * (a < 0), "inner") for a in items}))
        yield f"{name}.sign", "negative" if min(items) < 0 else "positive"
    else:
        least, most = _class_of(min(items)), _class_of(max(items))
        yield name, least if len({*items}) == 1 else "symmetric" if half * 2 == items else "uneven"
        yield from [(f"{name}.least", least), (f"{name}.most", most)] * (items is given)


def _class_of(number: float) -> str:
    if number in (-1, 0, 1, 2):
        return str(int(number))
    kind = "negative" if number < 0 else "fraction" if number % 1 else "more"
    return kind if abs(number) < 2**31 else "huge"
