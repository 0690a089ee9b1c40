"""A value, and the primitives that change one."""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from graphwright._ir.dtypes import UNDEFINED, DataType
from graphwright._ir.notes import Noted
from graphwright._ir.tensors import Tensor
from graphwright._ir.types import (
    UNKNOWN,
    Content,
    OptionalType,
    SequenceType,
    Shape,
    TensorType,
    Type,
    UnknownRank,
)

if TYPE_CHECKING:
    from graphwright._ir.graph import Graph
    from graphwright._ir.nodes import Node
    from graphwright._journal import Journal


@final
class Value(Noted):
    """A graph input, an initializer or a node's output. `graph` is None once it is removed."""

    __slots__ = (
        "_uses",
        "content",
        "graph",
        "is_output",
        "name",
        "place",
        "producer",
        "tensor",
        "type",
    )

    place: int  # of an initializer alone: they are listed in this order

    def __init__(self, name: str, type_: Type = UNKNOWN, content: Content | None = None) -> None:
        self.name = name
        self.type = type_
        self.content = content
        self.graph: Graph | None = None
        self.producer: Node | None = None
        self._uses: dict[tuple[Node, int], None] | None = None
        self.is_output = False
        # Set for constants alone: initializers that cannot be overridden, and Constant outputs.
        self.tensor: Tensor | None = None
        self.notes = None

    @classmethod
    def constant(cls, tensor: Tensor, name: str = "") -> Value:
        value = cls(name, tensor.type, tensor.content())
        value.tensor = tensor
        return value

    @property
    def journal(self) -> Journal | None:
        return self.graph and self.graph.journal

    @property
    def dtype(self) -> DataType:
        """Undefined unless it is a tensor of a known element type."""
        return self.type.dtype if isinstance(self.type, TensorType) else UNDEFINED

    @property
    def shape(self) -> Shape | None:
        """None unless it is a tensor of a known rank."""
        return self.type.shape if isinstance(self.type, TensorType) else None

    @property
    def item_shape(self) -> Shape | None:
        """The same, also for the tensors in a sequence or an optional."""
        type_ = self.type
        while isinstance(type_, SequenceType | OptionalType):
            type_ = type_.element
        return type_.shape if isinstance(type_, TensorType) else None

    @property
    def dims(self) -> Shape:
        """`item_shape` with all proven equalities applied. Raises `UnknownRank`."""
        if (shape := self.item_shape) is None:
            raise UnknownRank
        return tuple(map(self.graph.facts.resolve, shape)) if self.graph else shape

    @property
    def uses(self) -> dict[tuple[Node, int], None]:
        """(node, input slot), in subgraphs too. Being an output is `is_output`, not a use."""
        if self.graph is not None and self.graph.unlisted:
            list_uses(self.graph.unlisted)
        if self._uses is None:
            self._uses = {}
        return self._uses

    @property
    def users(self) -> list[Node]:
        return list({node: None for node, _ in self.uses})

    def snapshot(self) -> Value:
        """What is known of it now, as a value of no graph."""
        made = Value(self.name, self.type, self.content)
        made.tensor, made.notes = self.tensor, self.notes
        return made

    def set_type(self, type_: Type, content: Content | None) -> None:
        if type_ == self.type and content == self.content:
            return
        graph = self.graph
        if graph is not None and (log := graph.journal.log) is not None:
            if (edit := graph.model.edit) is not None:
                edit.note_value(self)
            log.append((self._put_type, self.type, self.content))
        self.type, self.content = type_, content

    def _put_type(self, type_: Type, content: Content | None) -> None:
        self.type, self.content = type_, content

    def set_tensor(self, tensor: Tensor | None) -> None:
        """Makes it a constant of that type, or no constant. An initializer's entry follows."""
        graph = self.graph
        assert graph is not None
        if (edit := graph.model.edit) is not None:
            edit.note_data(self)
        graph.journal.set(self, "tensor", tensor)
        if tensor is None:
            self.set_type(self.type, None)
            return
        self.set_type(tensor.type, tensor.content())
        if self in graph.initializers:
            graph.journal.put(graph.initializers, self, tensor)

    def __repr__(self) -> str:
        return f"{self.name}: {self.type}"


def list_uses(unlisted: list[Node]) -> None:
    """Enters new nodes among their inputs' uses, and empties the list.

    Most graphs are built and saved without anybody asking, which spares a third of their objects.
    """
    for node in unlisted:
        for slot, value in enumerate(node.inputs):
            if value is not None:
                if value._uses is None:
                    value._uses = {(node, slot): None}
                else:
                    value._uses[node, slot] = None
    unlisted.clear()
