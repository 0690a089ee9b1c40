"""Patterns written as the code that they match: it is run, and the nodes that it makes are read."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from onnx import defs

from graphwright._eager import TensorHolder, Workspace, hold
from graphwright._errors import DTypeError, GraphError
from graphwright._inference.call import call_of
from graphwright._inference.descriptions import Trait
from graphwright._inference.operators import has_trait
from graphwright._ir import Model, Node, TensorType, Value, sorted_nodes
from graphwright._ir.dtypes import BOOL, FLOAT, INT64
from graphwright._rewrite.patterns import (
    OLDEST_OPSET,
    AnyOf,
    Capture,
    Literal,
    NodePattern,
    Pattern,
    setting_of,
)

PatternOrCode: TypeAlias = Pattern | Callable[..., Any]


def pattern_of(given: PatternOrCode) -> Pattern:
    """Code gives a choice for each opset, since each has its own spellings and defaults."""
    if not callable(given):
        return given
    choices, errors = [], []
    for opset in range(defs.onnx_opset_version(), OLDEST_OPSET - 1, -1):
        try:
            choices.append(replace(_read(_traced(given, opset)), _opset=opset))
        except GraphError as error:  # such as an operator that this opset lacks
            errors.append(error)
    if not choices:
        raise errors[0]
    return AnyOf(tuple(choices))


def _traced(code: Callable[..., Any], opset: int) -> Node:
    """A parameter is a float, unless a call needs it to be an index or a condition."""
    parameters = inspect.signature(code).parameters
    names, errors = [name for name, p in parameters.items() if p.default is p.empty], []
    for dtypes in product([FLOAT, INT64, BOOL], repeat=len(names)):
        space = Workspace(Model("pattern", {"": opset}).graph)
        values = [Value(n, TensorType(t, None)) for n, t in zip(names, dtypes, strict=True)]
        try:
            result = code(*(hold(space, space.graph.add_input(value)) for value in values))
        except DTypeError as error:
            errors.append(error)
            continue
        node = result._value.producer if isinstance(result, TensorHolder) else None
        if node is None or node.outputs[0] is not result._value:
            raise TypeError(f"A pattern gives the first result of an operator, not {result!r:.80}.")
        return node
    raise errors[0]


def _read(root: Node) -> NodePattern:
    assert root.graph is not None
    made: dict[Node, NodePattern] = {}

    def part(value: Value | None, reader: Node) -> Pattern | None:
        if value is None:
            return None
        if value.tensor is not None:
            array = value.tensor.numpy()
            # By its digits: 0.1 is to match a float64 of 0.1, and not float32's nearest.
            array = array.astype(str).astype(np.float64) if value.dtype is FLOAT else array
            return Literal(array, _may_repeat=has_trait(reader, Trait.BROADCASTS))
        if (maker := value.producer) is None:
            return Capture(value.name)
        if maker.outputs[0] is not value:
            raise TypeError(f"A pattern can read only the first result of {maker.op_type}.")
        return made[maker]

    for node in sorted_nodes(root.graph):
        if node.bodies:
            raise TypeError(f"A pattern cannot have the body of {node.op_type}.")
        names = {*(call_of(node).operator.signature.attributes or ()), *node.attributes}
        settings = {name: setting_of(node, name) for name in sorted(names)}
        inputs = [part(value, node) for value in node.inputs]
        made[node] = NodePattern._of(node.op_type, node.domain, inputs, settings)
    return made[root]
