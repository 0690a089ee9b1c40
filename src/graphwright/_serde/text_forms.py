"""The text and JSON forms of a model, chosen by a file's extension."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import onnx
from google.protobuf import json_format, text_format
from google.protobuf.message import DecodeError
from onnx import ModelProto

from graphwright._errors import GraphError, warn
from graphwright._serde.limits import too_deep
from graphwright._serde.walks import fields_within

_PARSE_ERRORS = (
    *(onnx.parser.ParseError, json_format.ParseError, text_format.ParseError),
    *(ValueError, IndexError, RuntimeError),  # from onnx's parser, for a number out of range
)
_DEEPEST_BRACKETS = 200  # onnx's parser overflows the stack instead of refusing
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*"|#[^\n]*|([({])|([)}])')


def text_form(path: Path) -> str | None:
    """None for the binary form, which is that of every other extension."""
    form = onnx.serialization.registry.get_format_from_file_extension(path.suffix.lower())
    return None if form == "protobuf" else form


def parse_text(path: Path, form: str) -> ModelProto:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise GraphError(f"{path} is not UTF-8 text, as its extension says it is.") from None
    try:
        if form != "onnxtxt":
            return onnx.serialization.registry.get(form).deserialize_proto(text, ModelProto())
        if _bracket_depth(text) <= _DEEPEST_BRACKETS:
            return onnx.parser.parse_model(text)
    except (RecursionError, DecodeError):
        pass  # too deep for Python or for protobuf
    except _PARSE_ERRORS as error:
        said = error.args[0] if error.args else ""
        reason = " ".join((said.decode(errors="replace") if type(said) is bytes else said).split())
        reason = reason if len(reason) < 300 else f"{reason[:150]} ... {reason[-150:]}"
        raise GraphError(f"{path} is not an ONNX model in the {form} form: {reason}") from None
    raise too_deep()


def _bracket_depth(text: str) -> int:
    depth = deepest = 0
    for opening, closing in _BRACKETS.findall(text):
        depth += len(opening) - len(closing)
        deepest = max(deepest, depth)
    return deepest


def to_text(proto: ModelProto, form: str) -> bytes:
    """Refuses text that could not be opened again, and warns of what the form leaves out."""
    for field, item in fields_within(proto):
        if isinstance(item, bytes):
            raise GraphError(
                f"The {field.name} {item!r:.80} is not UTF-8, so no text form can hold it: "
                "save the model as .onnx."
            )
    try:
        text: bytes = onnx.serialization.registry.get(form).serialize_proto(proto)
        if form == "onnxtxt":
            onnx.parser.parse_model(text.decode())
    except _PARSE_ERRORS:
        if form != "onnxtxt":
            raise
        raise GraphError(
            "onnx's text syntax cannot hold this model: save it as .onnx, .json or .textproto."
        ) from None
    size = proto.ByteSize()
    proto.DiscardUnknownFields()
    lost = ["fields newer than the installed onnx"] if proto.ByteSize() != size else []
    if form == "onnxtxt":
        graph = proto.graph
        parts: list[Any] = [graph, *graph.node, *graph.input, *graph.output, *graph.value_info]
        held = {
            "sparse initializers": graph.sparse_initializer,
            "quantisation annotations": graph.quantization_annotation,
            "training_info": proto.training_info,
            "doc strings and metadata within the graph": any(
                part.doc_string or part.metadata_props for part in parts
            ),
        }
        lost += [name for name, present in held.items() if present]
    if lost:
        warn(f"The {form} form leaves out {', '.join(lost)}.")
    return text
