"""The scope, control edges and metadata that open `with` blocks give to each new node."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from graphwright._ir import Model, Node
from graphwright._ir.control_edges import add_control_edges


@dataclass(frozen=True, slots=True)
class Block:
    prefix: str = ""
    after: tuple[Node, ...] = ()
    metadata: Mapping[str, str] = field(default_factory=dict)

    def apply(self, node: Node) -> None:
        """Nothing reads a new node yet, so its edges can close no cycle."""
        graph = node.graph
        assert graph is not None
        if self.after:
            # A function's body is shared by all its calls: the call waits, not the body.
            add_control_edges(node, [first for first in self.after if graph.sees(first.graph)])
        if self.metadata:
            node.noted().metadata.update(self.metadata)


@contextmanager
def opened(model: Model, block: Block) -> Iterator[None]:
    """Blocks are kept on the model, so that they reach into the bodies that are built in them."""
    outer: Block | None = model.block
    if outer is not None:
        metadata = {**outer.metadata, **block.metadata}
        block = Block(outer.prefix + block.prefix, outer.after + block.after, metadata)
    model.block = block
    try:
        yield
    finally:
        model.block = outer
