"""Constant folding."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection
from typing import Any, cast

import numpy as np

from graphwright._dims import Dim
from graphwright._errors import Refusal
from graphwright._evaluate import evaluate
from graphwright._inference.call import call_of
from graphwright._inference.declared import disproves
from graphwright._inference.flops import flops_of
from graphwright._ir import UNKNOWN, ArrayTensor, Node, SparseTensor, Tensor, TensorType, Value
from graphwright._ir.dtypes import BOOL, INTEGERS
from graphwright._rewrite.queries import resolved_content

# Folding these would store quantised weights as floats.
_DEQUANTIZERS = frozenset(["DequantizeLinear", "DequantizePacked"])
_MOST_SHARERS = 16
# The work of these is not in proportion to their operands, nor as quick as that of a MatMul.
_COSTLY = frozenset(["Attention", "CausalConvWithState", "Conv", "ConvInteger", "Einsum"])
_LEAST_WORK, _WORK_PER_ELEMENT = 1 << 24, 256  # FLOPs that a fold may take
_LARGEST_EMPTY = 1 << 20


def known_tensor(value: Value) -> Tensor | None:
    """The integers that inference has worked out, such as the Shape of a static tensor."""
    if value.content is None or not (value.dtype in INTEGERS or value.dtype is BOOL):
        return None
    elements, shape = resolved_content(value), value.shape
    if shape is None or Dim in map(type, (*elements, *shape)):
        return None
    return ArrayTensor(np.array(elements, value.dtype.numpy).reshape(cast("Any", shape)))


def reads_only_constants(node: Node) -> bool:
    for value in node.inputs:  # noqa: SIM110  (asked of every node, and this is quicker)
        if value is not None and value.tensor is None:
            return False
    return True


def fold(node: Node, allowance: int, kept_operators: Collection[str]) -> list[Tensor | None]:
    """The outputs of a deterministic node whose inputs are constants."""
    if node.op_type in kept_operators:
        raise Refusal(f"{node.op_type} is excluded from folding")
    if node.op_type in _DEQUANTIZERS:
        raise Refusal("quantised weights stay quantised")
    if any(value and isinstance(value.tensor, SparseTensor) for value in node.inputs):
        raise Refusal("sparse weights stay sparse")
    room = allowance + _released_bytes(node)
    if sum(_expected_bytes(value) for value in node.outputs if value is not None) > room:
        raise Refusal("it would grow the file")
    if _is_too_much_work(node):
        raise Refusal("it would take too long")
    call = call_of(node)
    call.output_types = [UNKNOWN if value is None else value.type for value in node.outputs]
    arrays = evaluate(call, [v and v.tensor and v.tensor.numpy() for v in node.inputs])
    tensors: list[Tensor | None] = [None if x is None else ArrayTensor(x) for x in arrays]
    for value, tensor in zip(node.outputs, tensors, strict=True):
        if value is not None and (tensor is None or disproves(tensor.type, value.type)):
            raise Refusal(f"the kernel of {node.op_type} disagrees with its inferred type")
    if sum(tensor.nbytes for tensor in tensors if tensor is not None) > room:
        raise Refusal("it would grow the file")
    return tensors


def _expected_bytes(value: Value) -> int:
    type_ = value.type
    if not isinstance(type_, TensorType):
        raise Refusal("only tensors can be constants")
    if type_.static_shape is None:
        return 0
    return math.prod(type_.static_shape) * (type_.dtype.bits or 8) // 8  # a string takes a byte


def _is_too_much_work(node: Node) -> bool:
    """Whether small constants ask for a kernel's time or memory out of all proportion."""
    values = [value for value in (*node.inputs, *node.outputs) if value is not None]
    shapes = [v.type.static_shape or () for v in values if isinstance(v.type, TensorType)]
    most = _LEAST_WORK + _WORK_PER_ELEMENT * sum(map(math.prod, shapes))
    # Kernels loop and allocate along the other axes of an empty array.
    if any(0 in shape and math.prod(filter(None, shape)) > _LARGEST_EMPTY for shape in shapes):
        return True
    if node.domain or node.op_type not in _COSTLY:
        return False
    work = flops_of(node)
    if not isinstance(work, int) or work > most:
        return True
    pads = node.attributes.get("pads") or ()
    padding = [before + after for before, after in zip(pads, pads[len(pads) // 2 :], strict=False)]
    spread = math.prod(node.attributes.get("dilations") or ())
    padded = map(operator.add, shapes[0][2:], padding)
    return work * spread > most or math.prod(shapes[0][:2]) * math.prod(padded) > most


def _released_bytes(node: Node) -> int:
    """Each input's share in being freed: none while a node that cannot fold reads it too."""
    total = 0
    for value in dict.fromkeys(node.inputs):
        if value and value.tensor and not value.is_output and len(value.uses) <= _MOST_SHARERS:
            users = value.users
            if all(u.op_type == node.op_type and reads_only_constants(u) for u in users):
                total += value.tensor.nbytes // len(users)
    return total
