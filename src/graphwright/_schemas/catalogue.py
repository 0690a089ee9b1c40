"""Which operators exist, at which opsets."""

from __future__ import annotations

from functools import cache

from onnx import defs

from graphwright._errors import SchemaError, UnknownOperatorError, did_you_mean
from graphwright._schemas.onnxruntime import runtime_operators
from graphwright._schemas.signature import Signature

_registered: dict[tuple[str, str], dict[int, Signature]] = {}


def register_signature(signature: Signature) -> None:
    """Adds an operator that onnx does not define, or replaces that version of it."""
    _registered.setdefault((signature.domain, signature.op_type), {})[signature.since] = signature


def history(domain: str, op_type: str) -> list[Signature]:
    """Every version of the operator, oldest first."""
    own = _registered.get((domain, op_type))
    return [own[since] for since in sorted(own)] if own else _standard_history(domain, op_type)


@cache
def _standard_history(domain: str, op_type: str) -> list[Signature]:
    found: list[Signature] = []
    version = 2**31 - 1
    while defs.has(op_type, version, domain):
        found.insert(0, _standard_at(domain, op_type, version))
        version = found[0].since - 1
    return found


_standard: dict[tuple[str, str, int], Signature] = {}


def _standard_at(domain: str, op_type: str, opset: int) -> Signature:
    schema = defs.get_schema(op_type, opset, domain)
    key = domain, op_type, schema.since_version
    return _standard.get(key) or _standard.setdefault(key, Signature.from_schema(schema))


def signature_at(domain: str, op_type: str, opset: int) -> Signature | None:
    current: Signature | None
    if (
        (domain, op_type) not in _registered
        and 0 < opset < 2**31
        and defs.has(op_type, opset, domain)
    ):
        current = _standard_at(domain, op_type, opset)  # without reading its other versions
    else:
        current = next((s for s in reversed(history(domain, op_type)) if s.since <= opset), None)
    return None if current is None or current.deprecated else current


def first_use_version(domain: str, op_type: str) -> int | None:
    """The version at which a call to this operator imports its domain."""
    unlisted = 1 if domain and op_type in runtime_operators(domain) else None
    return max((s.since for s in history(domain, op_type) if not s.deprecated), default=unlisted)


def has_domain(domain: str) -> bool:
    """Whether onnx defines the domain, so that an operator which it lacks is a mistake."""
    return domain in defs.C.schema_version_map()


def missing_operator(domain: str, op_type: str, opset: int | None) -> SchemaError:
    """Why there is no such operator at this opset."""
    of_domain = f" of {domain}" if domain else ""
    live = [s.since for s in history(domain, op_type) if not s.deprecated]
    if opset is not None and live:
        if later := [since for since in live if since > opset]:
            wanted = f"{{{domain!r}: {later[0]}}}" if domain else later[0]
            return UnknownOperatorError(
                f"{op_type} is not in opset {opset}{of_domain}: the first opset that has it is "
                f"{later[0]}.",
                hint=f"build with GraphBuilder(opset={wanted}).",
            )
        gone = history(domain, op_type)[-1].since
        return UnknownOperatorError(
            f"{op_type} is not in opset {opset}{of_domain}: it was removed in opset {gone}."
        )
    if opset is None and live:
        return UnknownOperatorError(f"No opset of {domain or 'ai.onnx'} is imported for {op_type}.")
    names = {(schema.domain, schema.name) for schema in defs.get_all_schemas()} | set(_registered)
    offer = did_you_mean(op_type, sorted(name for within, name in names if within == domain))
    if homes := sorted(within for within, name in names if name == op_type):
        offer = f" Did you mean the one in the domain {homes[0]!r}?"
    unchecked = f"opset={{{domain!r}: 1}} imports the domain, and lets its operators go unchecked."
    return UnknownOperatorError(
        f"There is no operator {op_type!r}{of_domain}.{offer}",
        hint="" if offer or has_domain(domain) else unchecked,
    )
