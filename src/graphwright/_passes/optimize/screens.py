"""Quick tests on the IR, which spare a rule the nodes where it cannot fire."""

from __future__ import annotations

from collections.abc import Callable

from graphwright._ir import Node, Value


def is_only_measured(value: Value) -> bool:
    """Whether nothing needs more of it than its shape."""
    return not value.is_output and all(node.op_type == "Shape" for node, _ in value.uses)


def gives_sizes(node: Node) -> bool:
    value = node.outputs[0]
    return value is not None and value.content is not None


def has_computed_target(node: Node) -> bool:
    target = node.input(1)
    return target is not None and target.tensor is None


def may_keep_shape(node: Node) -> bool:
    """Whether the first operand and the result have the same rank, and differ in no static size."""
    before, after = node.inputs[0] and node.inputs[0].shape, node.output.shape
    if before is None or after is None or len(before) != len(after):
        return False
    for a, b in zip(before, after, strict=True):
        if type(a) is int and type(b) is int and a != b:
            return False
    return True


def may_move_nothing(transpose: Node) -> bool:
    perm = transpose.attributes.get("perm", ())
    return list(perm) == sorted(perm) or 1 in (transpose.output.shape or ())


def has_rank(rank: int) -> Callable[[Node], bool]:
    """Of the result, where it is known."""
    return lambda node: (shape := node.output.shape) is not None and len(shape) == rank


def has_siblings(node: Node) -> bool:
    """Whether something else reads its first operand too."""
    value = node.inputs[0]
    return value is not None and len(value.uses) > 1


def has_spare_part(concat: Node) -> bool:
    """Whether a part is empty, or is a Concat itself."""
    for part in filter(None, concat.inputs):
        if (part.producer and part.producer.op_type == "Concat") or 0 in (part.shape or ()):
            return True
    return False
