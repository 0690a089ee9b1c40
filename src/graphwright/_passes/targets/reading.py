"""A target from its TOML file, or from the same data as a dict. docs/targets.md has the format."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from onnx import AttributeProto, defs

from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import DataType, canonical_domain
from graphwright._passes.optimize import find_rule
from graphwright._passes.targets.forms import ASPECTS
from graphwright._passes.targets.target import Exclusions, Support, Target, Types
from graphwright._rewrite import Rule
from graphwright._schemas import Signature, has_domain, history, runtime_signature
from graphwright._schemas.onnxruntime import MICROSOFT, runtime_operators
from graphwright._serde.ir_versions import newest_opset, require_ir_version
from graphwright._serde.loading import about
from graphwright._targets import SHIPPED, Condition

TargetLike: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_KEYS = """name ir_version opset types without functions inner_shapes interface rules
    operators""".split()  # noqa: SIM905
_LARGEST_FILE = 1 << 20  # bytes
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


def shipped_names() -> list[str]:
    return sorted(file.stem for file in SHIPPED.glob("*.toml"))


def workarounds() -> list[Rule]:
    """Imported by name, as the optimiser's rules are: `pattern` must not be in an import cycle."""
    module = import_module(f"{__package__}.workarounds")
    return [rule for rule in vars(module).values() if isinstance(rule, Rule)]


def read_target(given: TargetLike) -> Target:
    """A shipped one's name, a file, or a dict."""
    if isinstance(given, Mapping):
        return _target(given, "the target")
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"A target is a name, a path or a dict, not {given!r:.80}.")
    if given in shipped_names():
        return _shipped(given)
    if not os.path.isfile(given):
        offer = did_you_mean(os.fspath(given)[:80], shipped_names())
        raise GraphError(
            f"{os.fspath(given)!r:.200} is no file, and no shipped target: those are "
            f"{', '.join(shipped_names())}.{offer}"
        )
    return _from_file(Path(given))


@cache
def _shipped(name: str) -> Target:
    return _from_file(SHIPPED / f"{name}.toml")


def _from_file(path: Path) -> Target:
    with about(path):
        if path.stat().st_size > _LARGEST_FILE:
            raise GraphError("A target is a TOML file of at most 1 MiB.")
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise GraphError(f"A target is TOML in UTF-8, and this is not: {error}.") from None
        return _target(data, path.stem)


def _target(data: Mapping[str, Any], name: str) -> Target:
    for key in data:
        if key not in _KEYS:
            offer = did_you_mean(str(key), _KEYS) or f" It has {', '.join(_KEYS)}."
            raise GraphError(f"A target has no key {key!r:.80}.{offer}")
    if "opset" not in data:
        raise GraphError("A target needs its highest opset, such as opset = 13.")
    if (ir_version := data.get("ir_version")) is not None:
        require_ir_version(ir_version)
    opsets = _opsets(data["opset"])
    if (newest := newest_opset(ir_version)) < opsets[""][0]:
        raise GraphError(
            f"IR version {ir_version} has opsets up to {newest}, but opset starts at "
            f"{opsets[''][0]}."
        )
    rules = _words(data.get("rules", ()), "rules")
    return Target(
        _checked(data.get("name", name), str, "name is text"),
        ir_version,
        opsets,
        _operators(data["operators"], opsets) if "operators" in data else {},
        _types(data["types"], "types") if "types" in data else None,
        exclusions(_words(data.get("without", ()), "without"), opsets),
        _checked(data.get("functions", True), bool, "functions is true or false"),
        _checked(data.get("inner_shapes", True), bool, "inner_shapes is true or false"),
        tuple(find_rule(rule, workarounds()) for rule in rules),
        _interface(data["interface"]) if "interface" in data else None,
    )


def _checked(given: Any, kind: type, rule: str) -> Any:
    if type(given) is not kind:
        raise GraphError(f"{rule}, not {given!r:.80}.")
    return given


def _words(given: Any, where: str) -> list[str]:
    if not isinstance(given, list | tuple) or not all(isinstance(word, str) for word in given):
        raise GraphError(f"{where} is a list of names, not {given!r:.80}.")
    return list(given)


def _types(given: Any, where: str) -> Types:
    for word in _words(given, where):
        if word.lower() not in _TYPES:
            offer = did_you_mean(word[:80], _TYPES) or " They are named like float32 and int8."
            raise GraphError(f"{where}: there is no element type {word!r:.80}.{offer}")
    return frozenset(_TYPES[word.lower()] for word in given)


def _interface(given: Any) -> frozenset[str]:
    kinds = {"seq", "optional", "map", "empty"}.intersection(words := _words(given, "interface"))
    return frozenset(kinds | {t.label for t in _types([*{*words} - kinds], "interface")})


def _dotted(table: Mapping[str, Any], domains: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    """TOML reads a bare `com.microsoft` as a table within a table."""
    entries = [(str(key), value) for key, value in table.items()]
    for key, value in entries:
        is_part = domains is None or any(f"{d}.".startswith(f"{key}.") for d in domains)
        if is_part and isinstance(value, Mapping):
            entries += [(f"{key}.{inner}", item) for inner, item in value.items()]
        else:
            yield key, value


def _opsets(given: Any) -> dict[str, range]:
    found = {}
    for domain, versions in _dotted(given, None) if isinstance(given, Mapping) else [("", given)]:
        match [1, versions] if type(versions) is int else versions:
            case [int(low), int(high)] if 1 <= low <= high < 2**31 and type(high) is int:
                found[canonical_domain(domain)] = range(low, high + 1)
            case _:
                raise GraphError(
                    f"The opset of {domain or 'ai.onnx'} is its highest version, or [lowest, "
                    f"highest], not {versions!r:.80}.",
                    hint="keys that follow [opset] belong to it." if domain in _KEYS else "",
                )
    if misplaced := found.keys() & _KEYS:
        raise GraphError(f"{min(misplaced)} must come before [opset], or it is read as a domain.")
    if "" not in found:
        raise GraphError('opset needs the standard domain, such as "ai.onnx" = 13.')
    if found[""][0] > (newest := defs.onnx_opset_version()):
        raise GraphError(f"ai.onnx has opsets 1 to {newest}, not {found[''][0]}.")
    return found


@cache
def _known_operators() -> dict[str, set[str]]:
    known = {domain: set(runtime_operators(domain)) for domain in ("", MICROSOFT)}
    for schema in defs.get_all_schemas():
        known.setdefault(schema.domain, set()).add(schema.name)
    return known


def exclusions(names: Iterable[str], others: Collection[str] = ()) -> Exclusions:
    """`others` are further domains and operators that exist, so that they are no misspellings."""
    if "ai.onnx" in (names := frozenset(names)):
        raise GraphError("No model can do without all of ai.onnx: name its operators.")
    known = {*others}
    for domain, op_types in _known_operators().items():
        known.update([domain], op_types, (f"{domain or 'ai.onnx'}.{name}" for name in op_types))
    known.discard("")
    for name in sorted(names - known):
        domain = name.rpartition(".")[0]
        if domain not in known or has_domain(domain):
            offer = did_you_mean(name[:80], sorted(known))
            raise GraphError(f"There is no operator or domain {name!r:.80}.{offer}")
    return Exclusions(names)


def _operators(given: Any, opsets: Mapping[str, range]) -> dict[str, dict[str, Support]]:
    entries: Iterable[tuple[str, Any]]
    if isinstance(given, Mapping):
        entries = _dotted(given, ["ai.onnx", *opsets, *_known_operators()])
    else:
        entries = ((name, True) for name in _words(given, "operators"))
    found: dict[str, dict[str, Support]] = {"": {}}
    for name, entry in entries:
        domain, _, op_type = name.rpartition(".")
        if name in _KEYS:
            raise GraphError(f"{name} must come before [operators], or it is read as an operator.")
        if (domain := canonical_domain(domain)) not in opsets:
            raise GraphError(f"The domain of {name!r:.80} is not among those of opset.")
        versions = history(domain, op_type) or [*filter(None, [runtime_signature(domain, op_type)])]
        if has_domain(domain) and not versions:
            offer = did_you_mean(op_type[:80], sorted(_known_operators()[domain]))
            raise GraphError(f"There is no operator {name!r:.80}.{offer}")
        listed = found.setdefault(domain, {})
        if op_type in listed and entry is not True:
            raise GraphError(f"The operator {name!r:.80} is described twice.")
        if entry is not False:
            listed[op_type] = _support(name, entry, versions)
    return found


def _support(name: str, entry: Any, versions: list[Signature]) -> Support:
    if entry is True:
        return Support()
    if isinstance(entry, list | tuple):
        entry = {"types": entry}
    if not isinstance(entry, Mapping):
        raise GraphError(f"{name} is true, a list of element types or a table, not {entry!r:.80}.")
    formals = {formal.name for s in versions for formal in (*s.inputs, *s.outputs)}
    specs = {key: spec for s in versions for key, spec in (s.attributes or {}).items()}
    is_open = not versions or versions[-1].is_partial
    operands, attributes = {}, {}
    for key, given in entry.items():
        if key in ("types", "until", "never"):
            continue
        if key in formals:
            operands[key] = _types(given, f"{name}.{key}")
        elif key in specs or is_open:
            kind = _KINDS.get(specs[key].kind, type(None)) if key in specs else object
            attributes[key] = _choices(given, kind, f"{name}.{key}")
        else:
            offer = did_you_mean(
                str(key)[:80], sorted({"types", "until", "never", *formals, *specs})
            )
            raise GraphError(f"{name} has no operand or attribute {key!r:.80}.{offer}")
    if (until := entry.get("until")) is not None and (type(until) is not int or until < 1):
        raise GraphError(f"{name}.until is an opset, not {until!r:.80}.")
    types = _types(entry["types"], name) if "types" in entry else None
    tables = _checked(entry.get("never", []), list, f"{name}.never is a list of tables")
    names = None if is_open else {"version", *formals, *specs}
    never = tuple(tuple(_conditions(table, names, f"{name}.never")) for table in tables)
    return Support(types, operands, attributes, until, never)


def _conditions(table: Any, names: set[str] | None, where: str) -> Iterator[Condition]:
    for feature, given in _dotted(_checked(table, dict, f"{where} holds tables"), None):
        name, _, aspect = (plain := feature.removesuffix(".not")).partition(".")
        is_named = names is None or name in names or name[:-1] in names  # the second of several
        if not is_named or aspect not in ("", *ASPECTS):
            raise GraphError(f"{where}: there is no feature {plain!r:.80}.")
        yield Condition(plain, frozenset(_words(given, f"{where}.{plain}")), plain != feature)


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
