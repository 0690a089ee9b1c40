"""An operator call from C."""

from __future__ import annotations

from functools import cache
from typing import Any

from graphwright._builder import GraphBuilder
from graphwright._eager import TensorHolder
from graphwright._eager.holder import gather
from graphwright._eager.namespace import Namespace, Outputs
from graphwright._ir import canonical_domain
from graphwright._native.protocol import MOST_OUTPUTS


def call_operator(
    builder: GraphBuilder | None,
    domain: str | None,
    op_type: str,
    operands: list[Any],
    attributes: dict[str, Any],
    output_count: int,
    name: str | None,
    definitions: str | None,
) -> TensorHolder:
    """Takes the path of Python's operator functions, and gives the first output."""
    if not 0 <= output_count <= MOST_OUTPUTS:
        raise ValueError(f"output_num is from 0 to {MOST_OUTPUTS}, but this is {output_count}.")
    domain = canonical_domain(domain or "")
    space = gather(None if builder is None else builder._space, operands)[0]
    signature = space.operator(domain, op_type).signature
    implied = None if signature.outputs[-1].variadic else max(signature.min_outputs, 1)
    outputs: tuple[TensorHolder, ...] = _namespace(domain)(space)._call(
        op_type, operands, attributes, name or "", output_count or implied, Outputs
    )
    return outputs[0]


@cache
def _namespace(domain: str) -> type[Namespace]:
    return type("Operators", (Namespace,), {"__slots__": (), "_domain": domain})
