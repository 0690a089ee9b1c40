"""Adds a node whose attributes are graphs, in any of the forms in which users give them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from onnx import GraphProto

from graphwright._eager.holder import TensorHolder
from graphwright._eager.subgraphs.loop_types import declare_condition, misfit
from graphwright._eager.subgraphs.traces import (
    Step,
    new_body,
    run_step,
    set_results,
    trace,
    trace_carried,
)
from graphwright._eager.workspace import Workspace
from graphwright._errors import GraphError, SchemaError
from graphwright._inference import Operator, explain
from graphwright._inference.call import normalize_axis
from graphwright._ir import UNKNOWN, Graph, Node, SequenceType, TensorType, Type, Value
from graphwright._ir.dtypes import BOOL, FLOAT, INT64

LOOP_PARAMETERS = (("iteration", TensorType(INT64, ())), ("condition", TensorType(BOOL, ())))


class BuiltApart:
    """A builder or a finished graph, either of which can be given as a body."""

    _space: Workspace

    def _mark_attached(self) -> None:
        if isinstance(self._space, Draft):
            self._space.model.journal.set(self._space, "is_attached", True)


def is_body(given: object) -> bool:
    if isinstance(given, list | tuple):
        return bool(given) and is_body(given[0])
    return isinstance(given, GraphProto | BuiltApart | Graph) or _is_function(given)


def _is_function(given: object) -> bool:
    return callable(given) and not isinstance(given, type)  # np.float32 is an element type


def add_call(
    space: Workspace,
    operator: Operator,
    inputs: list[Value | None],
    attributes: Mapping[str, Any],
    outputs: int | Sequence[str | None] | None = None,
    name: str = "",
) -> Node:
    """`Workspace.add_node` for a call that may have bodies, or leave its number of outputs open."""
    if not any(map(is_body, attributes.values())):
        outputs = _count_outputs(operator, inputs, attributes) if outputs is None else outputs
        return space.add_node(operator, inputs, attributes, outputs, name)
    kind = "" if operator.signature.domain else operator.signature.op_type
    if kind == "Loop":
        inputs = [*inputs, *[None] * (2 - len(inputs))]
    with space.transaction():
        # A literal that is in no graph yet would go to the first body that has the same literal.
        inputs = [Value.constant(v.tensor) if v and v.tensor and not v.name else v for v in inputs]
        attributes = dict(attributes)
        keys = ("then_branch", "else_branch")
        if kind == "If" and all(_is_function(attributes.get(key)) for key in keys):
            branches = trace_branches(space, *(_spread(attributes[key]) for key in keys))
            attributes.update(zip(keys, branches, strict=True))
        sources = [given for given in attributes.values() if isinstance(given, BuiltApart)]
        attributes |= {
            key: as_body(space, operator, inputs, attributes, given)
            for key, given in attributes.items()
            if is_body(given)
        }
        outputs = _count_outputs(operator, inputs, attributes) if outputs is None else outputs
        node = space.add_node(operator, inputs, attributes, outputs, name)
        try:
            _check_bodies(node)
        except GraphError as error:
            raise explain(error, operator, inputs) from None
        declare_condition(node)
    for source in sources:
        source._mark_attached()
    return node


def as_body(
    space: Workspace,
    operator: Operator,
    inputs: Sequence[Value | None],
    attributes: Mapping[str, Any],
    given: Any,
) -> Any:
    """A graph attribute in any of its forms, as a graph under the current one."""
    if isinstance(given, list | tuple):
        return tuple(as_body(space, operator, inputs, attributes, item) for item in given)
    if _is_function(given):
        return _trace(space, operator, inputs, attributes, given)
    if isinstance(given, GraphProto | BuiltApart):
        return space.builder()._copy_body(given)
    return given  # a graph already, or something of which the check says what is wrong with it


def _count_outputs(
    operator: Operator, inputs: list[Value | None], attributes: Mapping[str, Any]
) -> int:
    """The number that the call implies. The operator's rule holds its bodies to that."""
    if operator.function:
        return len(operator.function.body.outputs)
    kind = "" if operator.signature.domain else operator.signature.op_type
    body = attributes.get("then_branch" if kind == "If" else "body")
    if kind and isinstance(body, Graph):
        return max(len(body.outputs) - (kind == "Loop"), 1)
    if kind != "Split":
        return max(operator.signature.min_outputs, 1)
    if "num_outputs" in attributes:
        return int(attributes["num_outputs"])
    if "split" in attributes:
        return len(attributes["split"])
    sizes = inputs[1].type if len(inputs) > 1 and inputs[1] is not None else None
    if isinstance(sizes, TensorType) and isinstance(sizes.size, int):
        return sizes.size
    raise SchemaError(f"{operator.title} needs outputs=N to say how many outputs it has.")


def _check_bodies(node: Node) -> None:
    for body in node.bodies:
        for value in body.inputs:
            stated = value.notes.declared if value.notes else None
            if isinstance(stated, TensorType) and stated.size == 1 == getattr(
                value.type, "size", 0
            ):
                stated = TensorType(stated.dtype, None)  # exporters declare Loop's scalars as [1]
            if stated is not None and (error := misfit(value.type, stated)):
                raise error(
                    f"gives {value.type} to the input {value.name!r} of its body {body.name!r}, "
                    f"which is declared {stated}."
                )
        for graph in body.walk():
            for faulty, fault in graph.faults.items():
                where = f"{faulty.label} of its body {graph.name!r}"
                raise type(fault)(f"fails at the {where}: {fault.message}", hint=fault.hint)


def trace_branches(space: Workspace, then_step: Step, else_step: Step) -> tuple[Graph, Graph]:
    """A literal among one branch's results takes the element type of the other branch's."""
    with new_body(space, "then_branch") as first, new_body(space, "else_branch") as second:
        results = run_step(space, first, then_step), run_step(space, second, else_step)
        for body, own, other in zip((first, second), results, results[::-1], strict=True):
            set_results(space, body, own, list(map(_type_asked_by, other)))
            body.is_just_traced = True
    return first, second


def _type_asked_by(result: Any) -> Type | None:
    if isinstance(result, TensorHolder):
        return result._value.type
    return TensorType(FLOAT, ()) if type(result) is float else None


def _spread(function: Callable[..., Any]) -> Step:
    def step(holders: list[TensorHolder]) -> Sequence[Any]:
        results = function(*holders)
        is_several = isinstance(results, tuple) or (
            isinstance(results, list) and any(isinstance(x, TensorHolder) for x in results)
        )
        return results if is_several else [results]

    return step


def _trace(
    space: Workspace,
    operator: Operator,
    inputs: Sequence[Value | None],
    attributes: Mapping[str, Any],
    function: Callable[..., Any],
) -> Graph:
    """The function gets the body's inputs, spread, in the order that ONNX gives them."""
    signature, step = operator.signature, _spread(function)
    types = [UNKNOWN if value is None else value.type for value in inputs]
    match "" if signature.domain else signature.op_type:
        case "Loop":
            states = state_parameters(types[2:])
            return trace_carried(space, [*LOOP_PARAMETERS, *states], step, 2, len(states))
        case "Scan" if signature.since > 8:
            scanned = attributes.get("num_scan_inputs")
            try:
                if not isinstance(scanned, int) or not 1 <= scanned <= len(types):
                    raise SchemaError(f"needs num_scan_inputs from 1 to {len(types)}.")
                axes = attributes.get("scan_input_axes", [0] * scanned)
                items = list(map(item_parameter, types[-scanned:], axes))
            except GraphError as error:
                raise explain(error, operator, inputs) from None
            states = state_parameters(types[:-scanned])
            return trace_carried(space, [*states, *items], step, 0, len(states))
        case "Scan":
            raise SchemaError(f"{operator.title} takes a Python function from opset 9 on.")
        case "SequenceMap":
            items = [("item", t.element if isinstance(t, SequenceType) else t) for t in types]
            return trace(space, items, step)
    return trace(space, (), step)


def state_parameters(types: Iterable[Type]) -> list[tuple[str, Type]]:
    """A sequence's length is left open from the start: few loops keep it."""
    return [("state", SequenceType(t.element) if isinstance(t, SequenceType) else t) for t in types]


def item_parameter(scanned: Type, axis: int = 0) -> tuple[str, Type]:
    if not isinstance(scanned, TensorType) or scanned.shape is None:
        return "item", scanned
    axis = normalize_axis(axis, scanned.rank, "an axis to scan")
    return "item", TensorType(scanned.dtype, scanned.shape[:axis] + scanned.shape[axis + 1 :])


class Draft(Workspace):
    """Where a body is built by hand. A call gets a copy, so the model never refers to the draft."""

    __slots__ = ("body", "first_copy", "is_attached", "outer")

    def __init__(self, outer: Workspace, body: Graph) -> None:
        super().__init__(body)
        body.draft = body
        self.outer = outer
        self.body = body
        self.is_attached = False
        self.first_copy: Graph | None = None  # the one that has the draft's names

    def lineage(self) -> list[Workspace]:
        return [self, *self.outer.lineage()]

    def add_node(self, *arguments: Any, **keywords: Any) -> Node:
        if any(space.is_closed for space in self.lineage()):
            raise RuntimeError("This body's builder has been reset by build_and_reset().")
        if self.is_attached:
            raise GraphError(
                f"The body {self.body.name!r} has been given to an operator: its values cannot be "
                "used outside it, and nothing can be added to it.",
                hint="return the value from the body, and use the operator's output.",
            )
        return super().add_node(*arguments, **keywords)
