"""An operator as generated code presents it: one parameter list for all its versions."""

from __future__ import annotations

import re
from dataclasses import dataclass

from onnx import defs

from graphwright._schemas import AttributeSpec, Formal, Signature, history

OLDEST_OPSET = 7


@dataclass(frozen=True)
class Entry:
    signature: Signature  # the newest version
    inputs: tuple[Formal, ...]
    attributes: dict[str, AttributeSpec]  # of every version, less those that became inputs
    first_opset: int


def entries(domain: str) -> list[Entry]:
    names = {schema.name for schema in defs.get_all_schemas() if schema.domain == domain}
    return [entry(domain, name) for name in sorted(names)]


def entry(domain: str, op_type: str) -> Entry:
    versions = [version for version in history(domain, op_type) if not version.deprecated]
    floor = max((v.since for v in versions if v.since <= OLDEST_OPSET and not domain), default=0)
    served, latest = [v for v in versions if v.since >= floor], versions[-1]
    inputs = {formal.name for formal in latest.inputs}
    inputs |= {"value"} if op_type == "Pad" else {"k"} if op_type == "TopK" else set()
    attributes: dict[str, AttributeSpec] = {}
    for version in served:
        for name, spec in (version.attributes or {}).items():
            always = all(
                name in (v.attributes or {}) and v.attribute(name).required for v in served
            )
            if name not in inputs:
                attributes[name] = AttributeSpec(spec.kind, always, spec.default)
    return Entry(latest, latest.inputs, dict(sorted(attributes.items())), versions[0].since)


def summary(signature: Signature) -> str:
    """The first sentence of the operator's description in its schema."""
    text = " ".join((signature.schema.doc or "" if signature.schema else "").split())
    sentence = re.split(r"(?<!\b[ie]\.[eg])(?<!\bal)\.\s|:\s|```", text, maxsplit=1)[0]
    return f"{sentence[:280].rstrip('. ')}." if sentence else f"The {signature.op_type} operator."
