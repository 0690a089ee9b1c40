"""One namespace serves every opset: a call in the newest spelling is fitted to an older one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from graphwright._eager.ops.literals import is_array, read_literal
from graphwright._errors import SchemaError
from graphwright._inference import Operator
from graphwright._ir import Value
from graphwright._schemas import Signature, history

_UNUSED = np.empty(0, np.float32)


@cache
def newest(signature: Signature) -> Signature:
    """The version whose inputs the operator's function takes."""
    live = [s for s in history(signature.domain, signature.op_type) if not s.deprecated]
    return live[-1] if live else signature


@cache
def input_names(signature: Signature) -> list[str]:
    """This version's inputs under their newest names."""
    names = [formal.name for formal in signature.inputs]
    latest = [formal.name for formal in newest(signature).inputs]
    return latest if len(names) == len(latest) else names


def as_attribute(name: str) -> str:
    """What an input was called when it was an attribute."""
    return {"constant_value": "value", "K": "k"}.get(name, name)


def fit_call(operator: Operator, operands: list[Any], attributes: dict[str, Any]) -> list[Any]:
    """The operands for this version, less those left out at the end. May add to the attributes."""
    signature = operator.signature
    latest = newest(signature)
    if latest is not signature:
        if len(latest.inputs) != len(signature.inputs):
            operands = _fit_inputs(operator, operands, attributes)
        elif signature.op_type == "Resize" and signature.since == 11:
            # Here roi and scales cannot be left out: an empty tensor says that they are unused.
            operands[1:3] = [_UNUSED if x is None else x for x in [*operands, None, None][1:3]]
        if attributes:
            _check_attribute_versions(operator, attributes)
    while operands and operands[-1] is None and signature.input(len(operands) - 1).optional:
        operands.pop()
    return operands


def fit_split(
    operator: Operator, operands: Sequence[Any], attributes: dict[str, Any], outputs: int | None
) -> int | None:
    """`outputs=N` and `num_outputs=N` say the same, and only one of them is in any opset."""
    stated = attributes.pop("num_outputs", None)
    if stated is not None and outputs not in (None, stated):
        raise SchemaError(f"{operator.title} got num_outputs={stated!r} but outputs={outputs!r}.")
    count: int | None = outputs if stated is None else stated
    has_sizes = len(operands) > 1 and operands[1] is not None
    if count is not None and operator.signature.since >= 18 and not (has_sizes and stated is None):
        attributes["num_outputs"] = count
    return count


def _fit_inputs(
    operator: Operator, operands: Sequence[Any], attributes: dict[str, Any]
) -> list[Any]:
    """The operands in this version's order. Those that it has as attributes are moved there."""
    signature = operator.signature
    latest = newest(signature)
    if latest.inputs[-1].variadic:  # Scan once had an input in front of its variadic one
        return [None] * (len(signature.inputs) - len(latest.inputs)) + list(operands)
    given = {f.name: x for f, x in zip(latest.inputs, operands, strict=False) if x is not None}
    fitted = [given.pop(name, None) for name in input_names(signature)]
    for name, operand in given.items():
        attribute = as_attribute(name)
        if attribute not in (signature.attributes or {}):
            raise _too_new(operator, "input", name)
        if isinstance(operand, Value):
            if operand.tensor is None:
                raise _too_new(operator, "computed input", name)
            operand = operand.tensor.numpy()
        is_list = signature.attribute(attribute).kind > 5
        array = np.asarray(operand) if is_array(operand) else read_literal(operand)
        flat = array.ravel().tolist()
        attributes[attribute] = flat if is_list or len(flat) != 1 else flat[0]
    return fitted


def _check_attribute_versions(operator: Operator, attributes: dict[str, Any]) -> None:
    known = operator.signature.attributes
    for name in attributes:
        if known is not None and name not in known and _first_opset(operator, name) is not None:
            raise _too_new(operator, "attribute", name)


def _first_opset(operator: Operator, name: str, as_input: bool = False) -> int | None:
    signature = operator.signature
    versions = history(signature.domain, signature.op_type)
    having = [
        s.since for s in versions if name in (input_names(s) if as_input else s.attributes or ())
    ]
    return next((since for since in having if since > signature.since), None)


def _too_new(operator: Operator, what: str, name: str) -> SchemaError:
    first = _first_opset(operator, name, as_input=what != "attribute")
    return SchemaError(
        f"{operator.title} has no {what} {name!r}: the first opset that has it is {first}."
    )
