"""Operators that onnxruntime defines and onnx does not."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from onnx import AttributeProto

from graphwright._ir import DataType, TensorType
from graphwright._schemas.signature import AttributeSpec, Formal, Signature

MICROSOFT = "com.microsoft"
SCHEMAS = Path(__file__).with_name("microsoft.json")  # written by tools/derive_microsoft.py

_TENSORS = frozenset(str(TensorType(dtype, None).constraint) for dtype in DataType if dtype)
_FURTHER = Formal("further", "", _TENSORS, optional=True, variadic=True)


def _normalization(op_type: str, inputs: list[str], outputs: list[str]) -> Signature:
    """Its optimiser writes these into the default domain, whatever the model's opset."""
    taken = [Formal(name, "V" * (slot > 0), optional=slot > 1) for slot, name in enumerate(inputs)]
    given = [Formal(name, "V" * (slot == 0)) for slot, name in enumerate(outputs)]
    attributes = dict.fromkeys(["axis", "stash_type"], AttributeSpec(AttributeProto.INT))
    attributes["epsilon"] = AttributeSpec(AttributeProto.FLOAT)
    return Signature("", op_type, 1, tuple(taken), tuple(given), attributes, min_inputs=2)


_NORMALIZATIONS = {
    "LayerNormalization": (["X", "Scale", "B"], ["Y", "Mean", "InvStdDev"]),
    "SimplifiedLayerNormalization": (["X", "scale"], ["Y", "inv_std_var"]),
}


@cache
def runtime_operators(domain: str) -> dict[str, Any]:
    if domain == MICROSOFT:
        return dict(json.loads(SCHEMAS.read_bytes()))
    return {} if domain else _NORMALIZATIONS


def _formal(name: str, variable: str, types: str, option: str) -> Formal:
    allowed = frozenset(types.split())
    return Formal(name, variable, allowed, option == "optional", option == "variadic")


@cache
def exact_signature(op_type: str) -> Signature:
    """Of an operator of com.microsoft, as the oldest onnxruntime that we support has it."""
    facts = runtime_operators(MICROSOFT)[op_type]
    inputs, outputs = (tuple(_formal(*f) for f in facts[side]) for side in ("inputs", "outputs"))
    attributes = {name: AttributeSpec(*spec) for name, spec in facts["attributes"].items()}
    return Signature(MICROSOFT, op_type, 1, inputs, outputs, attributes, *facts["least"])


def _opened(formals: tuple[Formal, ...]) -> tuple[Formal, ...]:
    wider = [f if len(f.dtypes) < 2 else replace(f, allowed=_TENSORS) for f in formals]
    return (*wider, *[_FURTHER] * (not wider or not wider[-1].variadic))


@cache
def runtime_signature(domain: str, op_type: str) -> Signature | None:
    """For any onnxruntime, which adds types, operands and attributes without a new version."""
    known = runtime_operators(domain)
    if op_type not in known:
        return None
    exact = exact_signature(op_type) if domain else _normalization(op_type, *known[op_type])
    return replace(
        exact,
        inputs=_opened(exact.inputs),
        outputs=_opened(exact.outputs),
        attributes={name: AttributeSpec(a.kind) for name, a in (exact.attributes or {}).items()},
        min_outputs=1,
        is_partial=True,
    )
