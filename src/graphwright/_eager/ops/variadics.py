"""`op.Concat([a, b])`: one list in the place of any number of inputs."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import GraphProto

from graphwright._eager.handle import Handle
from graphwright._eager.ops.versions import newest
from graphwright._eager.subgraphs.bodies import BuiltApart
from graphwright._schemas import Signature

_IDLE_ON_ONE = frozenset(["Max", "Mean", "Min", "Sum"])  # so a list of numbers is several, too


def spread(
    signature: Signature, operands: Sequence[Any], attributes: Mapping[str, Any] | None
) -> Sequence[Any]:
    """The operands, with the tensors of such a list one by one.

    Anywhere else a list is one tensor, and so it is here if the call can only mean that.
    """
    formals = (signature if signature.domain else newest(signature)).inputs
    if not formals or not formals[-1].variadic or len(operands) != len(formals):
        return operands
    *first, items = operands
    if not isinstance(items, list | tuple):
        return operands
    has_tensor = any(isinstance(item, Handle | np.ndarray) for item in items)
    if not has_tensor and not (
        items and signature.op_type in _IDLE_ON_ONE and not signature.domain
    ):
        return operands
    apart = [*first, *items]
    return apart if signature.domain or _fit(signature, items, len(apart), attributes) else operands


def _fit(
    signature: Signature, items: Sequence[Any], count: int, attributes: Mapping[str, Any] | None
) -> bool:
    given = attributes or {}
    if signature.op_type == "Concat":  # scalars have no axis to be joined along
        return not all(map(_is_scalar, items))
    if signature.op_type == "Einsum":
        return len(items) == 1 or "," in str(given.get("equation"))
    return "body" not in given or _takes(given["body"], count)


def _is_scalar(item: Any) -> bool:
    is_tensor = isinstance(item, Handle | np.ndarray)
    return item.shape == () if is_tensor else not isinstance(item, list | tuple | range)


def _takes(body: Any, count: int) -> bool:
    """A body has an input for each of its node's."""
    if isinstance(body, GraphProto):
        return len(body.input) == count
    if isinstance(body, BuiltApart):
        return len(body._space.graph.inputs) == count
    try:
        inspect.signature(body).bind(*range(count))
    except TypeError:
        return False
    return True
