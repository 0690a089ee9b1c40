"""Doc strings, metadata and declared types of a model, graph, node or value. Most have none."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple, final

from graphwright._ir.types import Type
from graphwright._journal import Journal


class Sharding(NamedTuple):
    """What the names in a node's device configurations stood for when it was read."""

    slots: tuple[tuple[bool, int] | None, ...]  # of each spec: whether an output, and which
    configurations: tuple[bytes | None, ...]  # the model's, serialised


@final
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
    sharding: Sharding | None = None

    def copy(self) -> Notes:
        extras = dict(self.attribute_extras)
        return replace(self, metadata=dict(self.metadata), attribute_extras=extras)


class Noted:
    __slots__ = ("notes",)
    notes: Notes | None

    @property
    def journal(self) -> Journal | None:
        """None while it is in no graph."""
        raise NotImplementedError

    def noted(self) -> Notes:
        """The notes, for writing. In a transaction they are a copy: the old ones never change."""
        notes, journal = self.notes, self.journal
        if journal is not None and journal.log is not None:
            journal.set(self, "notes", notes := Notes() if notes is None else notes.copy())
        elif notes is None:
            notes = self.notes = Notes()
        return notes
