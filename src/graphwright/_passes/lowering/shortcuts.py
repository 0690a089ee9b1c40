"""Keeps what lowerings make small. The model's own nodes are left for the optimiser."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from graphwright._eager import hold
from graphwright._errors import Refusal
from graphwright._inference import infer_node
from graphwright._inference.randomness import chance_in
from graphwright._ir import Array, Copier, Graph, Node, SparseTensor, Value
from graphwright._passes.lowering.space import LoweringSpace
from graphwright._passes.optimize.folding import fold, known_tensor, reads_only_constants
from graphwright._rewrite.guards import private_attributes

_LARGEST_READ = 1 << 16  # bytes: weights stay where they are
_MOST_GROWTH = 1 << 10


def shortcut(
    space: LoweringSpace, node: Node, must_stay: Callable[[Value], bool]
) -> Callable[[], Any] | None:
    """What gives a new node's outputs without it, if they are known or merely handed on."""
    first = node.input(0)
    if node.domain:
        return None
    if node.op_type == "Identity" and (must_stay(node.output) or private_attributes(node.output)):
        return None  # it is there for the name
    if first is not None and _hands_on(node, first):
        return partial(hold, space, first)
    if node.op_type == "If" and first is not None:
        condition = first.tensor or known_tensor(first)
        if condition is None:
            return None
        branch = node.attributes["then_branch" if condition.numpy().all() else "else_branch"]
        return partial(_inline, space, branch, space.opsets[node])
    if len(node.outputs) == 1 and (tensor := known_tensor(node.output)) is not None:
        return tensor.numpy
    results = None if chance_in(node) else folded(node, _MOST_GROWTH)
    return None if results is None else lambda: results


def _hands_on(node: Node, first: Value) -> bool:
    if private_attributes(node.outputs[0] or first):
        return False
    if node.op_type in ("Cast", "CastLike"):  # the float8 types saturate, even within one type
        kind = first.type.constraint or "float8"
        return "float8" not in kind and kind == node.output.type.constraint
    return node.op_type == "Identity"


def folded(node: Node, allowance: int) -> list[Array | None] | None:
    """The outputs of a node that reads only small constants, if they can be computed."""
    if node.op_type == "Constant":
        tensor = node.output.tensor
        return None if tensor is None or isinstance(tensor, SparseTensor) else [tensor.numpy()]
    if node.bodies or not reads_only_constants(node):
        return None
    if all(v.tensor.nbytes <= _LARGEST_READ for v in node.inputs if v and v.tensor):
        with suppress(Refusal):
            return [None if t is None else t.numpy() for t in fold(node, allowance, ())]
    return None


def _inline(space: LoweringSpace, branch: Graph, opset: int) -> list[Any]:
    copier = Copier({}, space.model.free_name)
    made = copier.copy_contents(branch, space.graph)
    for original, copy in copier.nodes.items():
        space.set_opset(copy, space.opsets[original])
    with space.reading(opset):
        for node in made:
            infer_node(space.graph, node)
    return [hold(space, copier.copy_of(value)) for value in branch.outputs]
