"""What the generated operator functions call."""

from __future__ import annotations

import inspect
from collections import namedtuple
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from graphwright._eager.handle import HolderTuple
from graphwright._eager.holder import TensorHolder, held, hold
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import LITERALS, gather
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.ops.operands import operand_values
from graphwright._eager.ops.sizes import emit_operands
from graphwright._eager.ops.spellings import diagnosed, of_operator
from graphwright._eager.ops.variadics import spread
from graphwright._eager.ops.versions import fit_call, fit_split
from graphwright._eager.subgraphs.bodies import add_call
from graphwright._eager.workspace import Workspace
from graphwright._errors import SchemaError, did_you_mean
from graphwright._inference import Operator
from graphwright._schemas.onnxruntime import MICROSOFT, exact_signature

MODULES = {"": "op", "ai.onnx.ml": "op.ml", MICROSOFT: "op.ms"}  # of graphwright, by domain


class Outputs(HolderTuple[TensorHolder]):
    """Several outputs: a named tuple of those that were made."""

    __slots__ = ()


class UnknownOperatorName(SchemaError, AttributeError):
    """Both, so that `hasattr(op, name)` works and a misspelt operator is a schema error."""


def no_such_operator(name: str, known: Sequence[str]) -> UnknownOperatorName:
    return UnknownOperatorName(f"There is no operator {name!r}.{did_you_mean(name, known)}")


class Namespace:
    """Operator functions, bound to a builder or taking it from their operands."""

    __slots__ = ("_space",)
    _domain = ""

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            # Without attributes there is little to misspell, and those calls are the most frequent.
            code = method.__code__ if name[0].isupper() else None
            if code and (code.co_kwonlyargcount > 1 or code.co_flags & inspect.CO_VARARGS):
                setattr(cls, name, diagnosed(of_operator)(method))

    def __init__(self, space: Workspace | None = None) -> None:
        self._space = space

    def _call(
        self,
        op_type: str,
        operands: Sequence[Any],
        attributes: dict[str, Any] | None,
        name: str,
        outputs: int | None = 1,
        result: type[Outputs] | None = None,
    ) -> Any:
        """One holder if `result` is None, and otherwise a tuple of that class."""
        space, inputs, others = gather(self._space, operands)
        operator = space.operator(self._domain, op_type)
        if operator.signature.is_partial:
            operator = _exact(operator)
        if others and (apart := spread(operator.signature, operands, attributes)) is not operands:
            operands = apart
            _, inputs, others = gather(space, operands)
        if others > LITERALS:
            with space.transaction():
                operands = held(space, emit_operands(Emitter(space), operator, inputs))
                return self._call(op_type, operands, attributes, name, outputs, result)
        attributes = {k: v for k, v in attributes.items() if v is not None} if attributes else {}
        if result is not None:
            if op_type == "Split" and not self._domain:
                outputs = fit_split(operator, inputs, attributes, outputs)
            if outputs is not None and not is_integer(outputs):
                raise TypeError(f"The number of outputs is an int, not {outputs!r:.80}.")
            outputs = outputs and int(outputs)
        inputs = fit_call(operator, inputs, attributes)
        if others or op_type == "Resize":  # which `fit_call` may have given an array
            inputs = operand_values(space, operator, inputs)
        if result is None:
            made: Any = space.add_node(operator, inputs, attributes, 1, name, 2).outputs[0]
            return hold(space, made)
        node = add_call(space, operator, inputs, attributes, outputs, name)
        holders = held(space, filter(None, node.outputs))
        if result is Outputs:
            return Outputs(holders)
        return named_outputs(result, len(holders))(*holders)

    if not TYPE_CHECKING:  # type checkers must still flag a misspelt name

        def __getattr__(self, name):
            raise no_such_operator(name, [known for known in dir(self) if known[0] != "_"])


@cache
def _exact(operator: Operator) -> Operator:
    """A new call is held to what onnxruntime has today, and an opened one is not."""
    signature = exact_signature(operator.signature.op_type)
    signature.deterministic = operator.signature.deterministic
    return replace(operator, signature=signature)


@cache
def named_outputs(result: type[Outputs], count: int) -> Any:
    fields = namedtuple(result.__name__, list(result.__annotations__)[:count])  # type: ignore[misc]
    return type(result.__name__, (fields, result), {"__slots__": ()})
