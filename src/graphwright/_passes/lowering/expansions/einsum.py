"""Einsum, written out as `np.einsum` writes it."""

from __future__ import annotations

from graphwright._eager import TensorHolder, hold
from graphwright._eager.numpy.functions.einsum import contracted
from graphwright._eager.numpy.terms import Term
from graphwright._eager.ops.emitter import Emitter
from graphwright._passes.lowering.operands import dtype_of
from graphwright._passes.lowering.registry import lowering


@lowering("Einsum")
def einsum(*operands: TensorHolder, equation: str) -> TensorHolder:
    emit = Emitter(operands[0]._space)
    terms = [Term(emit, x._value).astype(dtype_of(x)) for x in operands]
    return hold(emit.space, contracted(equation, terms).value)
