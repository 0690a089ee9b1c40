"""Changes that are right, but after which onnxruntime would no longer load the model."""

from __future__ import annotations

from functools import cache

from graphwright._errors import Refusal
from graphwright._ir import DataType, Graph, Tensor, Value
from graphwright._ir.dtypes import INTEGERS
from graphwright._ir.rewiring import fits_constant_node
from graphwright._schemas import signature_at
from graphwright._targets import has_kernel, has_operator


def require_loadable_constant(value: Value, tensor: Tensor) -> None:
    """Constant sizes and divisors are checked on loading, also in a branch that is never taken."""
    assert value.graph is not None
    is_node = value.is_output or value.graph.parent is None
    if is_node and not fits_constant_node(value.graph, tensor.dtype):
        raise Refusal("before opset 9 a Constant holds only floats")
    if value.tensor is not None or tensor.dtype not in INTEGERS:
        return
    for user, slot in value.uses:
        if user.graph is not None and user.graph.is_doomed:
            raise Refusal("a body that would fail reads it")
        if slot == 1 and user.op_type in ("Div", "Mod") and not tensor.numpy().all():
            raise Refusal("it is a divisor of zero")


def require_kernel(graph: Graph, op_type: str, dtype: DataType) -> None:
    """For an operator that a built-in rule brings in, and the type of its first input."""
    if missing := _missing_kernel(op_type, graph.opsets[""], dtype):
        raise Refusal(f"onnxruntime has no {op_type} {missing}")


@cache
def _missing_kernel(op_type: str, opset: int, dtype: DataType) -> str:
    if (signature := signature_at("", op_type, opset)) is None:
        return ""  # one of onnxruntime's own, which a rule can only have copied
    if not has_operator(op_type, opset):
        return f"at opset {opset}"
    # A model that computes in bfloat16 is for a runtime that has it where this has float16.
    alike = DataType.DT_FLOAT16 if dtype is DataType.DT_BFLOAT16 else dtype
    return f"for {dtype.label}" if dtype and not has_kernel(signature, alike) else ""
