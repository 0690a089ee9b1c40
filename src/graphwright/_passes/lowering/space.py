"""Where lowerings build. Until a pass ends, the nodes of one graph are of several opsets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from onnx import defs

from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._eager.node import Node as NodeView
from graphwright._eager.subgraphs.traces import as_value
from graphwright._inference.operators import NEWEST_KNOWN_OPSET, operator_at
from graphwright._ir import Graph, Node
from graphwright._rewrite.space import RuleSpace

NEWEST = min(NEWEST_KNOWN_OPSET, defs.onnx_opset_version())  # what `op` calls mean in a lowering


class LoweringSpace(RuleSpace):
    __slots__ = ("opsets", "target")

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.opsets: dict[Node, int] = {}  # under which each is to be read
        self.target = 0  # the opset that they are going to

    def set_opset(self, node: Node, opset: int) -> None:
        self.model.journal.put(self.opsets, node, opset)

    @contextmanager
    def reading(self, opset: int) -> Iterator[None]:
        """Within the block, the current graph's nodes are read and made as of that opset."""
        opsets = self.graph.opsets
        earlier = opsets[""]
        self.model.journal.put(opsets, "", opset)  # so that Ctrl-C just here leaves no trace
        try:
            yield
        finally:
            opsets[""] = earlier


def destination(node: NodeView) -> int:
    """The opset that the node is going to, for a lowering into an operator that has since ended."""
    assert isinstance(node._space, LoweringSpace)
    return node._space.target


def call_at(
    space: Workspace,
    opset: int,
    op_type: str,
    inputs: Sequence[Any],
    attributes: Mapping[str, Any],
    outputs: int = 1,
) -> tuple[TensorHolder, ...]:
    """Adds a node that is spelt and meant as in that opset."""
    assert isinstance(space, LoweringSpace)
    values = [None if given is None else as_value(space, given) for given in inputs]
    node = space.add_node(operator_at("", op_type, opset), values, attributes, outputs)
    space.set_opset(node, opset)
    return tuple(hold(space, value) for value in node.outputs if value is not None)
