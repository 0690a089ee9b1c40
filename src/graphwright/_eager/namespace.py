"""What the generated operator functions call."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from graphwright._eager.holder import TensorHolder, gather, hold
from graphwright._eager.operands import operand_values
from graphwright._eager.versions import check_attribute_versions, fit_inputs, newest
from graphwright._eager.workspace import Workspace
from graphwright._errors import SchemaError, did_you_mean
from graphwright._inference import Operator
from graphwright._ir import TensorType, Value


class Outputs(tuple[TensorHolder, ...]):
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
        space, inputs, has_literals = gather(self._space, operands)
        operator = space.operator(self._domain, op_type)
        signature = operator.signature
        if attributes:
            attributes = {key: given for key, given in attributes.items() if given is not None}
        latest = newest(signature)
        if latest is not signature:
            if len(latest.inputs) != len(signature.inputs):
                attributes = attributes or {}
                inputs = fit_inputs(operator, inputs, attributes)
            if attributes:
                check_attribute_versions(operator, attributes)
        while inputs and inputs[-1] is None:
            inputs.pop()
        if has_literals:
            inputs = operand_values(space, operator, inputs)
        if outputs is None:
            outputs = _count_outputs(operator, inputs, attributes or {})
        node = space.add_node(operator, inputs, attributes, outputs, name)
        if result is None:
            return hold(space, node.output)
        holders = [hold(space, value) for value in node.outputs if value is not None]
        if result is Outputs:
            return tuple(holders)
        return _named_tuple(result, len(holders))(*holders)

    if not TYPE_CHECKING:  # type checkers must still flag a misspelt name

        def __getattr__(self, name):
            raise no_such_operator(name, [known for known in dir(self) if known[0] != "_"])


@cache
def _named_tuple(result: type[Outputs], count: int) -> Any:
    fields = namedtuple(result.__name__, list(result.__annotations__)[:count])  # type: ignore[misc]
    return type(result.__name__, (fields, result), {"__slots__": ()})


def _count_outputs(
    operator: Operator, inputs: list[Value | None], attributes: dict[str, Any]
) -> int:
    """For an operator with any number of outputs, the number that its arguments imply."""
    if "num_outputs" in attributes:
        return int(attributes["num_outputs"])
    if "split" in attributes:
        return len(attributes["split"])
    if operator.signature.op_type == "Split" and len(inputs) > 1 and inputs[1] is not None:
        sizes = inputs[1].type
        if isinstance(sizes, TensorType) and isinstance(sizes.size, int):
            return sizes.size
    raise SchemaError(f"{operator.title} needs outputs=N to say how many outputs it has.")
