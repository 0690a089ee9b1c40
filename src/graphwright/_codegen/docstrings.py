"""What an editor shows for an operator: a short description, its parameters and its results."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from graphwright._codegen.catalogue import Entry, default_text, first_sentence, identifier, summary
from graphwright._errors import printable
from graphwright._schemas import AttributeSpec, history

_WIDTH = 88


def docstring(entry: Entry) -> str:
    """As a Python literal."""
    signature = entry.signature
    texts: dict[str, str] = {}
    for version in history(signature.domain, signature.op_type):
        if schema := version.schema:
            texts |= {name: spec.description for name, spec in schema.attributes.items()}
    inputs = {formal.name: formal.description for formal in getattr(signature.schema, "inputs", ())}
    outputs = {f.name: f.description for f in getattr(signature.schema, "outputs", ())}
    arguments = [(identifier(f.name), first_sentence(inputs.get(f.name, ""))) for f in entry.inputs]
    arguments += [
        (identifier(name), first_sentence(texts.get(name, "")) + _default(spec))
        for name, spec in entry.attributes.items()
    ]
    results = [
        (f.name + " (on request)" * f.optional, first_sentence(outputs.get(f.name, "")))
        for f in signature.outputs
    ]
    parts = [
        signature.doc.strip() or textwrap.fill(summary(signature), _WIDTH),
        f"Since {signature.domain or 'opset'} {entry.first_opset}.",
        _section("Args", arguments),
        _section("Returns", results),
    ]
    text = "\n\n".join(filter(None, parts)).replace("\\", "\\\\").replace('"', '\\"')
    return '"""{}\n"""'.format("\n".join(map(printable, text.split("\n"))))


def _default(spec: AttributeSpec) -> str:
    return (text := default_text(spec)) and f" Default: {text}."


def _section(title: str, rows: Iterable[tuple[str, str]]) -> str:
    lines = [
        textwrap.fill(
            f"{name}: {text.strip()}", _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name, text in rows
        if text
    ]
    return "\n".join([f"{title}:", *lines]) if lines else ""
