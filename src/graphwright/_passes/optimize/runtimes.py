"""Changes that are right, but after which onnxruntime would no longer load the model."""

from __future__ import annotations

from graphwright._errors import Refusal
from graphwright._ir import Graph, Tensor, TensorType, Type, Value
from graphwright._ir.dtypes import INTEGERS

_LAST_OPSET = {"Swish": 24}  # it runs these by their definitions, which are written for one opset
_FOR_FLOAT8 = frozenset(["Cast", "Identity", "Reshape", "Shape", "Transpose"])
_FOR_PACKED = frozenset(["Cast", "Transpose"])


def require_loadable_constant(value: Value, tensor: Tensor) -> None:
    """Constant sizes and divisors are checked on loading, also in a branch that is never taken."""
    if value.tensor is not None or tensor.dtype not in INTEGERS:
        return
    for user, slot in value.uses:
        if user.graph is not None and user.graph.is_doomed:
            raise Refusal("a body that would fail reads it")
        if slot == 1 and user.op_type in ("Div", "Mod") and not tensor.numpy().all():
            raise Refusal("it is a divisor of zero")


def require_kernel(graph: Graph, op_type: str, operand: Type) -> None:
    """For an operator that a built-in rule brings in; `operand` is its first input's type."""
    opset = graph.opsets[""]
    if opset > _LAST_OPSET.get(op_type, opset):
        raise Refusal(f"onnxruntime has no {op_type} at opset {opset}")
    if not isinstance(operand, TensorType) or not (dtype := operand.dtype):
        return
    if dtype.numpy.name.startswith("float8"):
        has_kernel = op_type in _FOR_FLOAT8
    else:
        has_kernel = not 0 < dtype.bits < 8 or op_type in _FOR_PACKED
    if not has_kernel:
        raise Refusal(f"onnxruntime has no {op_type} for {dtype.label}")
