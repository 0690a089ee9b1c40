"""Keeps the fields of a proto that the IR does not interpret, so that a round trip loses none."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from graphwright._ir import Notes

# What `annotate` wrote describes the model as it was then.
STALE_KEYS = frozenset(
    f"graphwright.{key}"
    for key in ("release_after", "inplace", "tag", "peak_memory", "unknown_size")
)


def read_notes(proto: Any, interpreted: Collection[str]) -> Notes | None:
    """None if the proto has nothing but the interpreted fields."""
    # A field that is set but empty stays, to be written so again.
    rest = {
        field.name: value
        for field, value in proto.ListFields()
        if field.name not in interpreted or (type(value) is str and not value)
    }
    has_newer_fields = len(UnknownFieldSet(proto))
    if not rest and not has_newer_fields:
        return None
    notes = Notes(rest.pop("doc_string") if rest.get("doc_string") else "")
    if "metadata_props" in rest:
        entries = [entry for entry in rest.pop("metadata_props") if entry.key not in STALE_KEYS]
        notes.metadata = {entry.key: entry.value for entry in entries}
        if len(notes.metadata) < len(entries):  # of a repeated key, the last one counts
            last = {entry.key: entry for entry in entries}
            rest["metadata_props"] = [entry for entry in entries if last[entry.key] is not entry]
            notes.metadata = {e.key: e.value for e in entries if last[e.key] is e}
    if rest:
        notes.extra = type(proto)(**rest).SerializeToString()
    if has_newer_fields:
        notes.extra += _newer_fields(proto)
    return notes if notes.doc or notes.metadata or notes.extra else None


def _newer_fields(proto: Message) -> bytes:
    copy = type(proto)()
    copy.CopyFrom(proto)
    for field, _ in proto.ListFields():
        copy.ClearField(field.name)
    return copy.SerializeToString()


def write_notes(proto: Any, notes: Notes | None, more: Mapping[str, str] | None = None) -> bool:
    """Call it before filling in the other fields. Returns whether any metadata was written."""
    metadata = more or {}
    if notes is not None:
        if notes.extra:
            proto.MergeFromString(notes.extra)
        if notes.doc:
            proto.doc_string = notes.doc
        if notes.metadata:
            metadata = {**notes.metadata, **metadata}
    for key, value in metadata.items():
        proto.metadata_props.add(key=key, value=value)
    return bool(metadata)
