"""One operator's entry in a target. docs/targets.md has the format."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from onnx import AttributeProto

from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import DataType, canonical_domain
from graphwright._schemas import Signature, history, runtime_signature

Types: TypeAlias = frozenset[DataType]

# By NumPy's name, and by ONNX's.
_TYPES = {name: t for t in DataType if t for name in (t.label, t.name[3:].lower())}
_KINDS: dict[int, type] = {
    AttributeProto.INT: int,
    AttributeProto.FLOAT: float,
    AttributeProto.STRING: str,
    AttributeProto.INTS: tuple,
    AttributeProto.FLOATS: tuple,
    AttributeProto.STRINGS: tuple,
}


@dataclass(frozen=True)
class Support:
    """The limits of one operator."""

    types: Types | None = None  # for each operand that has a choice
    operands: Mapping[str, Types] = field(default_factory=dict)  # none: it must be left out
    attributes: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    until: int | None = None  # the last opset at which it runs


def versions_of(domain: str, op_type: str) -> list[Signature]:
    return history(domain, op_type) or [*filter(None, [runtime_signature(domain, op_type)])]


def read_words(given: Any, where: str) -> list[str]:
    if not isinstance(given, list | tuple) or not all(isinstance(word, str) for word in given):
        raise GraphError(f"{where} is a list of names, not {given!r:.80}.")
    return list(given)


def read_types(given: Any, where: str) -> Types:
    for word in read_words(given, where):
        if word.lower() not in _TYPES:
            offer = did_you_mean(word[:80], _TYPES) or " They are named like float32 and int8."
            raise GraphError(f"{where}: there is no element type {word!r:.80}.{offer}")
    return frozenset(_TYPES[word.lower()] for word in given)


def read_support(name: str, entry: Any) -> Support:
    if entry is True:
        return Support()
    if isinstance(entry, list | tuple):
        entry = {"types": entry}
    if not isinstance(entry, Mapping):
        raise GraphError(f"{name} is true, a list of element types or a table, not {entry!r:.80}.")
    domain, _, op_type = name.rpartition(".")
    versions = versions_of(canonical_domain(domain), op_type)
    formals = {formal.name for s in versions for formal in (*s.inputs, *s.outputs)}
    specs = {key: spec for s in versions for key, spec in (s.attributes or {}).items()}
    is_open = not versions or versions[-1].is_partial
    operands, attributes = {}, {}
    for key, given in entry.items():
        if key in ("types", "until"):
            continue
        if key in formals:
            operands[key] = read_types(given, f"{name}.{key}")
        elif key in specs or is_open:
            kind = _KINDS.get(specs[key].kind, type(None)) if key in specs else object
            attributes[key] = _choices(given, kind, f"{name}.{key}")
        else:
            offer = did_you_mean(str(key)[:80], sorted({"types", "until", *formals, *specs}))
            raise GraphError(f"{name} has no operand or attribute {key!r:.80}.{offer}")
    if (until := entry.get("until")) is not None and (type(until) is not int or until < 1):
        raise GraphError(f"{name}.until is an opset, not {until!r:.80}.")
    types = read_types(entry["types"], name) if "types" in entry else None
    return Support(types, operands, attributes, until)


def _choices(given: Any, kind: type, where: str) -> tuple[Any, ...]:
    def stored(setting: Any) -> Any:
        if isinstance(setting, list | tuple):
            return tuple(map(stored, setting))
        is_float = isinstance(setting, float) or (kind is float and isinstance(setting, int))
        with np.errstate(over="ignore"):
            return float(np.float32(setting)) if is_float else setting

    choices = stored(given)
    if not isinstance(choices, tuple) or not all(isinstance(each, kind) for each in choices):
        raise GraphError(f"{where} is a list of the values that it may have, not {given!r:.80}.")
    return choices
