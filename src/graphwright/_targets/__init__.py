"""The shipped targets' files, and the kernels of the current onnxruntime as its file has them."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from graphwright._ir import DataType
from graphwright._schemas import Signature

SHIPPED = Path(__file__).with_name("shipped")


class Condition(NamedTuple):
    """On one feature of a node's form. It does not hold where that is not known."""

    feature: str
    values: frozenset[str]
    is_negated: bool = False

    def holds(self, form: Mapping[str, str]) -> bool:
        return self.feature in form and (form[self.feature] in self.values) != self.is_negated


@cache
def _onnxruntime() -> tuple[int, dict[str, dict[str, Any]]]:
    """Its last opset and its kernels. To check the file as a user's is would take every schema."""
    data = tomllib.loads((SHIPPED / "onnxruntime.toml").read_text("utf-8"))
    entries: dict[str, Any] = data["operators"]
    kernels: dict[str, Any] = {name: {} if x is True else x for name, x in entries.items()}
    return data["opset"]["ai.onnx"][1], kernels


def has_operator(op_type: str, opset: int) -> bool:
    kernels = _onnxruntime()[1]
    return op_type in kernels and opset <= kernels[op_type].get("until", opset)


def has_kernel(signature: Signature, dtype: DataType, slot: int = 0) -> bool:
    """Whether the schema and onnxruntime both take that type there. It casts float16 by itself."""
    formal = signature.input(slot)
    alike = {f.name: dtype.label for f in signature.inputs if f.variable == formal.variable}
    return dtype in formal.dtypes and not missing_kernel(signature, 1, alike)


def missing_kernel(signature: Signature, opset: int, types: Mapping[str, str]) -> str:
    """Why a call of a standard operator does not load, given its operands' types by name."""
    (newest, kernels), name = _onnxruntime(), signature.op_type
    if opset > newest or not has_operator(name, opset):
        return f"opset {opset}" if opset > newest else f"{name} at opset {opset}"
    limits = kernels[name]
    for operand, label in types.items():
        if label not in limits.get(operand, [label]):
            return f"{name} for {label} {operand}"
    form = {f"{operand}.type": label for operand, label in types.items()}
    form["version"] = str(signature.since)
    for rule in limits.get("never", ()):
        if all(_condition(*entry).holds(form) for entry in rule.items()):
            return f"{name} for {', '.join(dict.fromkeys(types.values()))} at opset {opset}"
    return ""


def _condition(feature: str, given: Any) -> Condition:
    is_negated = isinstance(given, dict)
    return Condition(feature, frozenset(given["not"] if is_negated else given), is_negated)
