"""An operator as generated code presents it: one parameter list for all its versions."""

from __future__ import annotations

import keyword
import re
import textwrap
from dataclasses import dataclass

from onnx import defs

from graphwright._eager.ops.versions import as_attribute
from graphwright._schemas import AttributeSpec, Formal, Signature, history
from graphwright._schemas.onnxruntime import exact_signature

OLDEST_OPSET = 7
# C takes attributes by position, so a newer onnx must not add to a released function's parameters.
_NEWEST_OPSETS = {"": 29, "ai.onnx.ml": 5}
_LONGEST_SENTENCE = 280


@dataclass(frozen=True)
class Entry:
    signature: Signature  # the newest version
    inputs: tuple[Formal, ...]
    attributes: dict[str, AttributeSpec]  # of every version, less those that became inputs
    first_opset: int


def entries(domain: str) -> list[Entry]:
    names = {schema.name for schema in defs.get_all_schemas() if schema.domain == domain}
    found = [entry(domain, name) for name in sorted(names)]
    return [known for known in found if known.first_opset <= _NEWEST_OPSETS[domain]]


def entry(domain: str, op_type: str) -> Entry:
    versions = [version for version in history(domain, op_type) if not version.deprecated]
    versions = versions or [exact_signature(op_type)]
    newest = max(_NEWEST_OPSETS.get(domain, versions[-1].since), versions[0].since)
    versions = [version for version in versions if version.since <= newest]
    floor = max((v.since for v in versions if v.since <= OLDEST_OPSET and not domain), default=0)
    served, latest = [v for v in versions if v.since >= floor], versions[-1]
    inputs = {formal.name if domain else as_attribute(formal.name) for formal in latest.inputs}
    attributes: dict[str, AttributeSpec] = {}
    for version in served:
        for name, spec in (version.attributes or {}).items():
            always = all(
                name in (v.attributes or {}) and v.attribute(name).required for v in served
            )
            if name not in inputs:
                attributes[name] = AttributeSpec(spec.kind, always, spec.default)
    return Entry(latest, latest.inputs, dict(sorted(attributes.items())), versions[0].since)


def identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    return f"{name}_" if keyword.iskeyword(name) or name in ("self", "name", "outputs") else name


def default_text(spec: AttributeSpec) -> str:
    """Empty unless the default is short enough to show."""
    if isinstance(spec.default, float):
        return f"{spec.default:.6g}"
    return repr(spec.default) if isinstance(spec.default, int | str | tuple) else ""


def first_sentence(text: str, least: int = 0) -> str:
    """Without links and markup. Further sentences are added until it has `least` characters."""
    text = re.sub(r"\[([^]]*)\]\([^)]*\)|<br/?>", r"\1", " ".join(text.split("```")[0].split()))
    ends = re.finditer(r"(?<!\b[ie]\.[eg])(?<!\bal)\.(?=\s)", text)
    text = text[: next((end.start() for end in ends if end.start() >= least), None)]
    if len(text) > _LONGEST_SENTENCE:
        return textwrap.shorten(text, _LONGEST_SENTENCE, placeholder=" ...")
    return text and f"{text.rstrip('.:, ')}."


def summary(signature: Signature) -> str:
    """The start of the operator's description in its schema or definition."""
    text = signature.doc or (signature.schema and signature.schema.doc) or ""
    return first_sentence(text.strip().split("\n\n")[0], 30) or f"The {signature.op_type} operator."
