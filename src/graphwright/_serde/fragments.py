"""Keeps the fields of a proto that the IR does not interpret, so that a round trip loses none."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from google.protobuf.unknown_fields import UnknownFieldSet

from graphwright._errors import GraphError
from graphwright._ir import Notes

# What `annotate` wrote describes the model as it was then.
STALE_KEYS = frozenset(
    f"graphwright.{key}"
    for key in ("release_after", "inplace", "tag", "peak_memory", "unknown_size")
)


def as_text(name: str | bytes) -> str:
    """For a field that is interpreted. Protobuf gives bytes for a string that it cannot decode."""
    if isinstance(name, bytes):
        raise GraphError(f"The name {name!r:.80} is not UTF-8 text: the model is damaged.")
    return name


def plain_notes(entries: Sequence[Any]) -> Notes | None:
    """Of metadata that a dict holds as it is, like that of each node from dynamo's exporter."""
    plain = {entry.key: entry.value for entry in entries}
    is_whole = len(plain) == len(entries) and bytes not in map(type, (*plain, *plain.values()))
    return Notes(metadata=plain) if is_whole and STALE_KEYS.isdisjoint(plain) else None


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
    # Protobuf gives text that is not UTF-8 as bytes, and will not take it back: it rides along.
    doc = rest.get("doc_string")
    notes = Notes(rest.pop("doc_string") if doc and type(doc) is str else "")
    entries = rest.pop("metadata_props", ())
    taken: dict[str, int] = {}
    for index, entry in enumerate(entries):
        key, value = entry.key, entry.value
        if type(key) is str and type(value) is str and key not in STALE_KEYS:
            notes.metadata.pop(key, None)  # of a repeated key, the last one counts
            notes.metadata[key], taken[key] = value, index
    if len(taken) < len(entries):
        held = set(taken.values())
        others = [e for i, e in enumerate(entries) if i not in held and e.key not in STALE_KEYS]
        rest |= {"metadata_props": others} if others else {}
    if has_newer_fields or bytes in map(type, rest.values()):
        notes.extra = copy_of(proto, rest)
    elif rest:
        notes.extra = type(proto)(**rest).SerializeToString()
    return notes if notes.doc or notes.metadata or notes.extra else None


def copy_of(proto: Any, fields: Mapping[str, Any]) -> bytes:
    """These fields and those newer than the installed onnx, by way of a whole copy."""
    copy = type(proto)()
    copy.CopyFrom(proto)
    for field, _ in proto.ListFields():
        if field.name not in fields or field.name == "metadata_props":
            copy.ClearField(field.name)
    if "metadata_props" in fields:
        copy.metadata_props.extend(fields["metadata_props"])
    return bytes(copy.SerializeToString())


def write_notes(proto: Any, notes: Notes | None, more: Mapping[str, str] | None = None) -> None:
    """Call it before filling in the other fields."""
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
