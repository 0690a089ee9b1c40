"""Keeps the fields of a proto that the IR does not interpret, so that a round trip loses none."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from graphwright._ir import Notes


def read_notes(proto: Any, interpreted: Iterable[str]) -> Notes | None:
    """None if the proto has nothing but the interpreted fields."""
    rest = type(proto)()
    rest.CopyFrom(proto)
    for field in interpreted:
        if getattr(rest, field) != "":  # one that is set but empty stays, to be written so again
            rest.ClearField(field)
    if not rest.ByteSize():
        return None
    notes = Notes(rest.doc_string)
    if notes.doc:
        rest.ClearField("doc_string")
    metadata = {entry.key: entry.value for entry in getattr(rest, "metadata_props", ())}
    if metadata and len(metadata) == len(rest.metadata_props):  # repeated keys ride along
        notes.metadata = metadata
        rest.ClearField("metadata_props")
    notes.extra = rest.SerializeToString()
    return notes


def write_notes(proto: Any, notes: Notes | None, more: Mapping[str, str] | None = None) -> bool:
    """Call it before filling in the other fields. Returns whether any metadata was written."""
    metadata = more or {}
    if notes is not None:
        proto.MergeFromString(notes.extra)
        if notes.doc:
            proto.doc_string = notes.doc
        metadata = {**notes.metadata, **metadata}
    for key, value in metadata.items():
        proto.metadata_props.add(key=key, value=value)
    return bool(metadata)
