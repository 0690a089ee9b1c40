"""An operator call from C."""

from __future__ import annotations

import operator
import threading
from functools import cache
from typing import Any

import numpy as np

from graphwright._builder import GraphBuilder
from graphwright._eager import TensorHolder
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.namespace import Outputs
from graphwright._eager.ops.operators import MlOperators, Operators
from graphwright._eager.subgraphs.bodies import Draft
from graphwright._ir import canonical_domain
from graphwright._native.protocol import MOST_OUTPUTS

_NAMESPACES = {"": Operators, "ai.onnx.ml": MlOperators}
# C++'s operators are Python's.
_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv"}
_SIGNS |= {f"{sign}=": f"i{name}" for sign, name in _SIGNS.items()}
_defining = threading.Lock()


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
    if definitions:
        with _defining:
            _define(definitions)
    domain, name, count = canonical_domain(domain or ""), name or "", output_count or None
    bodies = [given._space for given in attributes.values() if isinstance(given, GraphBuilder)]
    # A node with a body belongs to the builder that the body was made from.
    home = next((body.outer for body in bodies if isinstance(body, Draft)), None)
    space = gather(home if builder is None else builder._space, operands)[0]

    if op_type in _SIGNS:
        is_negation = op_type == "-" and len(operands) == 1
        result: TensorHolder = getattr(operator, "neg" if is_negation else _SIGNS[op_type])(
            *operands
        )
        return result
    if domain not in _NAMESPACES:
        owner: GraphBuilder = space.builder()
        # `make_node` takes bare text for a value's name.
        operands = [np.array(x, object) if isinstance(x, str) else x for x in operands]
        attributes = {key: given for key, given in attributes.items() if given is not None}
        return owner.value(owner.make_node(op_type, operands, count, domain, name, attributes)[0])
    outputs = _NAMESPACES[domain](space)._call(op_type, operands, attributes, name, count, Outputs)
    first: TensorHolder = outputs[0]
    return first


@cache
def _define(source: str) -> None:
    """Runs the Python file that `graphwright generate` has compiled into the caller's library."""
    exec(compile(source, "<definitions>", "exec", dont_inherit=True), {"__name__": __name__})
