"""Control flow whose course is known."""

from __future__ import annotations

import graphwright.pattern as p
from graphwright._eager import TensorHolder, hold
from graphwright._eager.node import Node
from graphwright._inference import infer_node
from graphwright._ir import Array, Copier, Graph
from graphwright._rewrite.rule import Declined, rewrite


@rewrite(p.If(p.const("condition")))
def inline_known_branch(condition: Array, root: Node) -> tuple[TensorHolder, ...] | Declined:
    """An If on a known condition becomes the branch that it takes."""
    branch: Graph = root._node.attributes["then_branch" if condition.all() else "else_branch"]
    if any(graph.faults or graph.pinned_values() for graph in branch.walk()):
        return Declined("the branch has a faulty node or a quantisation annotation")
    space = root._space
    copier = Copier({}, space.model.free_name)
    for node in copier.copy_contents(branch, space.graph):
        infer_node(space.graph, node)
    return tuple(hold(space, copier.copy_of(value)) for value in branch.outputs)
