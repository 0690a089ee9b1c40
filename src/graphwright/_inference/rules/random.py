"""Operators that draw random numbers, and EyeLike, which is typed like them."""

from __future__ import annotations

from graphwright._inference.call import Call
from graphwright._inference.checks import dims_of, element_type
from graphwright._inference.descriptions import Role, Trait, describe
from graphwright._ir import Shape, TensorType


@describe("RandomNormal", "RandomUniform", traits=Trait.RANDOM, flops=0)
def random(*, shape: Shape, dtype: int) -> TensorType:
    return TensorType(element_type(dtype, "dtype"), shape)


@describe(
    "RandomNormalLike",
    "RandomUniformLike",
    traits=Trait.RANDOM,
    roles={"input": Role.TEMPLATE},
    axes="...->...",
    flops=0,
)
@describe("Bernoulli", traits=Trait.RANDOM | Trait.ELEMENTWISE)
def like(x: TensorType, *, dtype: int | None) -> TensorType:
    return x if dtype is None else TensorType(element_type(dtype, "dtype"), x.shape)


@describe("EyeLike", roles={"input": Role.TEMPLATE}, flops=0)
def eye_like(x: TensorType, *, dtype: int | None, call: Call) -> TensorType:
    return like(TensorType(x.dtype, dims_of(call, x, "input", 2)), dtype=dtype)


@describe("Multinomial", traits=Trait.RANDOM, axes="n->n")
def multinomial(x: TensorType, *, dtype: int, sample_size: int, call: Call) -> TensorType:
    return TensorType(element_type(dtype, "dtype"), (dims_of(call, x, "input", 2)[0], sample_size))


@describe(
    "Dropout",
    traits=Trait.RANDOM | Trait.ELEMENTWISE,
    roles={"ratio training_mode": Role.SETTING},
    flops=0,
)
def dropout(data: TensorType) -> list[Shape | None]:
    return [data.shape, data.shape]
