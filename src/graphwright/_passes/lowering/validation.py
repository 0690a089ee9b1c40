"""Validation: a node that is not valid is refused before any rule sees it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from graphwright._errors import Refusal, SchemaError, ShapeError, UnknownOperatorError
from graphwright._inference.engine import infer_call
from graphwright._inference.operators import Operator, operator_of
from graphwright._inference.registry import SHAPE_RULES
from graphwright._ir import Node, TensorType
from graphwright._passes.lowering.expansions.experimental import EXPERIMENTAL
from graphwright._passes.lowering.space import LoweringSpace
from graphwright._passes.lowering.versions import version_at

# Of these, some runtimes take any other number for 1, and some for 0.
_FLAGS = frozenset(
    """align_corners allowzero antialias ceil_mode count_include_pad detect_negative detect_positive
    exclude_outside interleaved inverse is_causal keepdims largest noop_with_empty_axes onesided
    periodic select_last_index training_mode upper""".split()  # noqa: SIM905
)


def is_faulty_call(node: Node) -> bool:
    """What is wrong with an attribute that a function is given shows only at its call."""
    if (graph := node.graph) is None or graph.model.function_of(node) is None:
        return False
    return type(graph.faults.get(node)) is SchemaError


@contextmanager
def validated(space: LoweringSpace, node: Node) -> Iterator[None]:
    """Raises if the node is damaged. Within the block, what is known of it does not conflict.

    A valid model may have a branch whose sizes conflict, since it is taken only for others. Such a
    node is converted as if the shapes of its operands were not known.
    """
    graph, opset = space.graph, space.opsets[node]
    fault = graph.faults.get(node)
    for name in sorted(_FLAGS.intersection(node.attributes)):
        if type(flag := node.attributes[name]) is int and flag not in (0, 1):
            raise Refusal(f"it needs {name} to be 0 or 1, but it is {flag}")
    is_doubtful = isinstance(fault, ShapeError) and (
        fault._rests_on_symbols or graph is not space.model.graph
    )
    hidden = {
        value: (value.type, value.content)
        for value in (node.inputs if is_doubtful else ())
        if value is not None and value.tensor is None and isinstance(value.type, TensorType)
    }
    try:
        for value, (type_, _) in hidden.items():
            assert isinstance(type_, TensorType)
            value.set_type(TensorType(type_.dtype, None), None)
        if is_doubtful:
            _infer(space, node, operator_of(node))
        elif fault is not None and not isinstance(fault, UnknownOperatorError):
            raise fault
        elif fault is not None or opset != graph.opsets[""]:
            _infer_as_elsewhere_defined(space, node, opset)
        yield
    finally:
        for value, known in hidden.items():
            if value.graph is not None:
                value.set_type(*known)


def _infer_as_elsewhere_defined(space: LoweringSpace, node: Node, opset: int) -> None:
    """For an operator that its graph's opset lacks, and that inference has therefore not seen."""
    if node.domain:
        raise Refusal(f"the domain {node.domain} is not imported, or does not define it")
    if (signature := version_at(node.op_type, opset)) is not None:
        rule = SHAPE_RULES.find("", node.op_type, signature.since)
        _infer(space, node, Operator(signature, opset, rule))
    elif (signature := EXPERIMENTAL.get(node.op_type)) is not None:
        types = [value and value.type for value in node.inputs]
        signature.check_call(types, node.attributes, len(node.outputs))
    else:
        raise Refusal(f"opset {opset} does not define it, so its meaning is not known")


def _infer(space: LoweringSpace, node: Node, operator: Operator) -> None:
    with space.transaction() as journal:
        infer_call(space.graph, operator, node.inputs, node.attributes, len(node.outputs))
        journal.undo()
    space.graph.set_fault(node, None)
