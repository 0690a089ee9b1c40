"""Tracing: runs a Python function so that the nodes it makes become a body."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from graphwright._dims import VARIES, Size
from graphwright._eager.comparison import LazyComparison
from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.literals import hold_exactly, is_array, read_literal
from graphwright._eager.ops.operands import constant_value, operand_values
from graphwright._eager.ops.sizes import emit_operands, is_computed, leaves
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, GraphError
from graphwright._inference import Operator
from graphwright._inference.graphs import type_input
from graphwright._inference.merging import merge
from graphwright._ir import Graph, TensorType, Type, Value
from graphwright._ir.model import DEEPEST_NESTING

# Takes a holder for each input of the body, and gives a holder or a literal for each output.
Step: TypeAlias = Callable[[list[TensorHolder]], Sequence[Any]]
Parameters: TypeAlias = Sequence[tuple[str, Type]]


def check_depth(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise GraphError(
            f"Bodies can be nested {DEEPEST_NESTING} deep, which is as much as an ONNX file holds."
        )


@contextmanager
def new_body(space: Workspace, name: str, parameters: Parameters = ()) -> Iterator[Graph]:
    """An empty body under the current graph, for a block that is all or nothing."""
    check_depth(len(space.graph.lineage()))
    with space.transaction():
        body = Graph(space.model, name, space.graph)
        for stem, type_ in parameters:
            type_input(body, body.add_input(Value(space.model.unique_name(stem))), type_)
        yield body


def run_step(space: Workspace, body: Graph, step: Step) -> Sequence[Any]:
    with space.inside(body):
        results = step([hold(space, value) for value in body.inputs])
        return [hold(x._space, x._value) if isinstance(x, LazyComparison) else x for x in results]


def as_value(space: Workspace, given: Any, like: Type | None = None) -> Value:
    """A holder's value, or a value for a literal, in the element type of `like` if it has one."""
    if given is None:
        raise TypeError("A tensor is needed here, not None.")
    value: Value | None
    is_literal = not is_computed(given) and not any(map(is_array, leaves(given)))
    if isinstance(given, TensorHolder):
        gather(space, [given])
        value = given._value
    elif isinstance(like, TensorType) and like.dtype and is_literal:
        what = f"A result that must be {like}"
        value = constant_value(space, hold_exactly(read_literal(given), like.dtype, what=what))
    else:
        (value,) = as_values(space, space.operator("", "Identity"), [given])
    assert value is not None
    if space.check_visible(value):
        space.adopt(value)
    return value


def as_values(space: Workspace, operator: Operator, operands: Sequence[Any]) -> list[Value | None]:
    """Operands of any form, typed as the operator wants them. It may add nodes."""
    opened = emit_operands(Emitter(space), operator, gather(space, operands)[1])
    return operand_values(space, operator, opened)


def set_results(
    space: Workspace, body: Graph, results: Sequence[Any], likes: Sequence[Type | None] = ()
) -> None:
    """Makes the results the body's outputs, each the output of a node of its own."""
    outputs: dict[Value, None] = {}
    with space.inside(body):
        for slot, given in enumerate(results):
            value = as_value(space, given, likes[slot] if slot < len(likes) else None)
            if value.graph is not body or value.producer is None or value in outputs:
                value = space.add_node(space.operator("", "Identity"), [value]).output
            outputs[value] = None
    body.set_outputs(list(outputs))


def trace(space: Workspace, parameters: Parameters, step: Step) -> Graph:
    with new_body(space, "body", parameters) as body:
        set_results(space, body, run_step(space, body, step))
    return body


def trace_carried(
    space: Workspace, parameters: Parameters, step: Step, first_input: int, count: int
) -> Graph:
    """Traces a loop's body until the types of its `count` states hold for every iteration.

    Python code can read a size and write it into the graph, so a body that was traced with a size
    that turns out to change is thrown away. Each round opens another size, so the rounds end.
    """
    while True:
        traced = try_carried(space, parameters, step, first_input, count)
        if isinstance(traced, Graph):
            return traced
        parameters = traced


def try_carried(
    space: Workspace, parameters: Parameters, step: Step, first_input: int, count: int
) -> Graph | Parameters:
    """One round: the body if its states keep their types, or else wider parameters."""
    wider = list(parameters)
    first_output = max(first_input - 1, 0)  # Loop's body gives a condition, but no iteration
    likes = [type_ for _, type_ in parameters[first_input - first_output : first_input + count]]
    states = slice(first_input, first_input + count)
    with new_body(space, "body", parameters) as body:
        try:
            results = run_step(space, body, step)
        except GraphError:
            # A state that starts empty is there to grow, and a branch may read it only once it has.
            wider[states] = [(stem, t.map_sizes(_open_if_zero)) for stem, t in parameters[states]]
            if wider == list(parameters):
                raise
            space.model.journal.undo()
            return wider
        if len(results) < len(likes):
            raise GraphError(
                f"The body must give {len(likes)} results or more, but it gives {len(results)}."
            )
        set_results(space, body, results, likes)
        resolve = body.facts.resolve

        def kept(a: Size, b: Size) -> Size:
            return a if resolve(a) == resolve(b) else VARIES

        for index, (stem, before) in enumerate(parameters[states]):
            after = body.outputs[first_output + index].type
            try:
                wider[first_input + index] = stem, merge(before, after, "a state", kept)
            except DTypeError:
                raise DTypeError(
                    f"A loop's state keeps its element type, but state {index} starts as {before} "
                    f"and the body gives {after}."
                ) from None
        if wider == list(parameters):
            return body
        space.model.journal.undo()
    return wider


def _open_if_zero(size: Size) -> Size:
    return VARIES if size == 0 else size
