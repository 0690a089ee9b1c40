"""What a model, graph, node or value may carry besides its meaning. Most carry nothing."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from graphwright._ir.types import Type


@dataclass(slots=True)
class Notes:
    doc: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    # The serialised proto less the fields that the IR holds: it is merged back on export.
    extra: bytes = b""
    # On a node: the same for each of its attributes.
    attribute_extras: dict[str, bytes] = field(default_factory=dict)
    # On a value: the type that an opened model gave it, read and as its serialised `TypeProto`.
    declared: Type | None = None
    declared_proto: bytes | None = None
    # On a value: the type that the user gave it, which sharpens what is inferred.
    asserted: Type | None = None

    def copy(self) -> Notes:
        return replace(
            self, metadata=dict(self.metadata), attribute_extras=dict(self.attribute_extras)
        )


class Noted:
    __slots__ = ("notes",)
    notes: Notes | None

    def noted(self) -> Notes:
        """The notes, for writing: they are made if there are none yet."""
        if self.notes is None:
            self.notes = Notes()
        return self.notes
