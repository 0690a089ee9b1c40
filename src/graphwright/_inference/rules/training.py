"""The optimisers and the gradient of the training preview."""

from __future__ import annotations

from graphwright._inference.call import Call
from graphwright._inference.checks import require_multiple
from graphwright._inference.descriptions import describe
from graphwright._ir import TensorType, Type

_DOMAIN = "ai.onnx.preview.training"


@describe("Adagrad", "Adam", "Momentum", domain=_DOMAIN)
def step(*operands: TensorType, call: Call) -> list[TensorType]:
    """After the rate and the count come runs of tensors, their gradients, and their state."""
    tensors, runs = operands[2:], 4 if call.op_type == "Adam" else 3
    require_multiple("the number of tensors", len(tensors), "the kinds of tensor", runs)
    count = len(tensors) // runs
    return [*tensors[:count], *tensors[2 * count :]]


@describe("Gradient", domain=_DOMAIN)
def gradient(*operands: Type, xs: tuple[str, ...]) -> list[Type]:
    return list(operands[: len(xs)])
