"""Operators that make a tensor from attributes or sizes."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphwright._dims import Dim
from graphwright._errors import SchemaError, ShapeError, tolerated
from graphwright._inference.call import Call
from graphwright._inference.descriptions import Role, describe
from graphwright._inference.registry import content_rule
from graphwright._ir import Array, ArrayTensor, AttributeRef, Shape, Tensor, TensorType
from graphwright._ir.dtypes import FLOAT, INTEGERS

_LITERAL_DTYPES = {"float": np.float32, "int": np.int64, "string": object}


def constant_tensor(attributes: Mapping[str, Any]) -> Tensor | None:
    """A Constant's value; None in a function's body where the caller gives it."""
    if len(attributes) != 1:
        with tolerated():
            raise SchemaError(f"needs exactly one value attribute, but has {len(attributes)}.")
    ((name, value),) = attributes.items()
    if isinstance(value, Tensor | AttributeRef):
        return value if isinstance(value, Tensor) else None
    return ArrayTensor(np.array(value, _LITERAL_DTYPES[name[len("value_") :].removesuffix("s")]))


@describe("Constant", flops=0)
def constant(*, call: Call) -> TensorType:
    tensor = constant_tensor(call.attributes)
    assert tensor is not None
    call.output_contents = [tensor.content()]
    return tensor.type


@describe("ConstantOfShape", roles={"input": Role.SIZE}, flops=0)
def constant_of_shape(*, value: Tensor | None, call: Call) -> TensorType:
    if value is not None and value.size != 1:
        raise ShapeError(f"needs a value of one element, but it has {value.size}.")
    sizes = call.shape(0)
    return TensorType(value.dtype if value else FLOAT, sizes and tuple(map(call.size, sizes)))


@content_rule("ConstantOfShape")
def filled(shape: Array, *, value: Tensor | None) -> list[object] | None:
    element = value.content() if value else (0.0,)
    return None if element is None else [*element] * math.prod(shape.tolist())


@describe("Range", roles={"start limit delta": Role.SIZE}, flops=0)
def range_(start: TensorType, *, call: Call) -> Shape:
    bounds: list[Any] = [call.elements(slot) for slot in range(3)]
    if None in bounds:
        return (call.fresh(),)
    (first,), (limit,), (step,) = bounds
    if step == 0:
        raise ShapeError("needs a delta that is not 0.")
    if start.dtype not in INTEGERS:
        # Runtimes round differently in between, so a float count is known only where it is exact.
        ends = first, limit, step
        if not all(isinstance(x, Dim) or (abs(x) < 2**11 and x * 8 % 1 == 0) for x in ends):
            return (call.fresh(),)
        first, limit, step = (x * 8 if isinstance(x, Dim) else int(x * 8) for x in ends)
    return (call.clamp(-((first - limit) // step)),)


@content_rule("Range")
def counted(start: Array, limit: Array, delta: Array, *, call: Call) -> list[object] | None:
    if call.result.dtype not in INTEGERS:
        return None
    return [start.item() + i * delta.item() for i in range(call.result_shape[0])]


@describe("Shape", roles={"data": Role.TYPE}, flops=0)
def shape_of(data: TensorType, *, start: int = 0, end: int | None, call: Call) -> Shape:
    if data.shape is None:
        return (call.fresh(),)
    call.output_contents = [sizes := data.shape[start:end]]
    return (len(sizes),)


@describe("Size", roles={"data": Role.TYPE}, flops=0)
def size_of(data: TensorType, *, call: Call) -> Shape:
    call.output_contents = [[None if data.size is None else call.size(data.size)]]
    return ()
