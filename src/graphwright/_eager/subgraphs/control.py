"""`cond`, `while_loop` and `scan`: control flow from plain Python functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

import numpy as np

from graphwright._dims import VARIES, Size, Symbolic, equal, symbols_of
from graphwright._eager.blocks import Block, opened
from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.operators import Operators
from graphwright._eager.subgraphs.bodies import (
    LOOP_PARAMETERS,
    add_call,
    item_parameter,
    state_parameters,
    trace_branches,
)
from graphwright._eager.subgraphs.structures import leaves, leaves_like, outline, rebuild
from graphwright._eager.subgraphs.traces import Step, as_value, trace_carried, try_carried
from graphwright._eager.workspace import Workspace
from graphwright._errors import DTypeError, GraphError, ShapeError
from graphwright._inference.formats import ND, format_of, store_format
from graphwright._ir import Array, Graph, TensorType, Value
from graphwright._ir.dtypes import BOOL, FLOATS

if TYPE_CHECKING:
    from graphwright._builder import GraphBuilder


_Condition: TypeAlias = TensorHolder | Symbolic | bool | np.bool_
_Tensor: TypeAlias = TensorHolder | Symbolic | float | np.generic | Array
_Holders = TypeVar(
    "_Holders", bound=tuple[TensorHolder, ...] | list[TensorHolder] | dict[str, TensorHolder]
)


@overload
def cond(
    pred: _Condition,
    then_fn: Callable[[], _Tensor],
    else_fn: Callable[[], _Tensor],
    *,
    builder: GraphBuilder | None = None,
) -> TensorHolder: ...
@overload
def cond(
    pred: _Condition,
    then_fn: Callable[[], _Holders],
    else_fn: Callable[[], _Holders],
    *,
    builder: GraphBuilder | None = None,
) -> _Holders: ...
@overload
def cond(
    pred: _Condition,
    then_fn: Callable[[], object],
    else_fn: Callable[[], object],
    *,
    builder: GraphBuilder | None = None,
) -> Any: ...
def cond(
    pred: _Condition,
    then_fn: Callable[[], Any],
    else_fn: Callable[[], Any],
    *,
    builder: GraphBuilder | None = None,
) -> Any:
    """What `then_fn()` gives if `pred` is true when the model runs, else what `else_fn()` gives.

    Both may use outer values, and give one tensor or tuples, lists or dicts of them.
    """
    if not callable(then_fn) or not callable(else_fn):
        raise TypeError("cond takes a function for each branch: cond(pred, lambda: a, lambda: b).")
    space = _find_space(builder, pred, then_fn, else_fn)
    template = None

    def then_step(_: object) -> list[Any]:
        nonlocal template
        template = then_fn()
        return leaves(template)

    def else_step(_: object) -> list[Any]:
        return _arranged_like(template, else_fn(), "then_fn gives", "else_fn gives")

    with space.transaction():
        condition = _condition(space, pred, "pred")
        then_branch, else_branch = trace_branches(space, then_step, else_step)
        results = _add(space, "If", [condition], then_branch=then_branch, else_branch=else_branch)
    for result, a, b in zip(results, then_branch.outputs, else_branch.outputs, strict=True):
        store_format(result._value, format_of(a) if format_of(a) is format_of(b) else ND)
    return rebuild(template, results)


@overload
def while_loop(
    cond_fn: Callable[..., Any],
    body_fn: Callable[..., Any],
    init: _Tensor,
    *,
    builder: GraphBuilder | None = None,
) -> TensorHolder: ...
@overload
def while_loop(
    cond_fn: Callable[..., Any],
    body_fn: Callable[..., Any],
    init: _Holders,
    *,
    builder: GraphBuilder | None = None,
) -> _Holders: ...
@overload
def while_loop(
    cond_fn: Callable[..., Any],
    body_fn: Callable[..., Any],
    init: object,
    *,
    builder: GraphBuilder | None = None,
) -> Any: ...
def while_loop(
    cond_fn: Callable[..., Any],
    body_fn: Callable[..., Any],
    init: Any,
    *,
    builder: GraphBuilder | None = None,
) -> Any:
    """Runs `while cond_fn(state): state = body_fn(state)` in the model, and gives the last state.

    The state is a tensor, or tuples, lists or dicts of them; a function with several parameters
    gets a tuple spread. A size that the body changes is a symbol within it. To find those sizes
    the functions may be called more than once, so they should do nothing but build.
    """
    space = _find_space(builder, init, cond_fn, body_fn)

    def going_on(state: Sequence[Value]) -> Value:
        holders = rebuild(init, [hold(space, value) for value in state])
        return _condition(space, _apply(cond_fn, holders), "cond_fn's result")

    def step(holders: list[TensorHolder]) -> list[Any]:
        _stand_in(space, holders[2:], first)
        given = _apply(body_fn, _as_state(init, first, holders[2:]))
        results = _next_state(init, first, given)
        state = [as_value(space, x, v.type) for x, v in zip(results, first, strict=True)]
        return [hold(space, value) for value in (going_on(state), *state)]

    with space.transaction():
        first = [as_value(space, leaf) for leaf in leaves(init)]
        if not first:
            raise GraphError("while_loop needs a state, but init has no tensor.")
        with opened(space.model, Block(prefix="before_loop/")):  # the body has its names again
            condition = going_on(first)
        parameters = [*LOOP_PARAMETERS, *state_parameters(value.type for value in first)]
        body = trace_carried(space, parameters, step, 2, len(first))
        return _as_state(init, first, _add(space, "Loop", [None, condition, *first], body=body))


def scan(
    body_fn: Callable[..., Any], init: Any, xs: Any, *, builder: GraphBuilder | None = None
) -> tuple[Any, Any]:
    """Runs `state, y = body_fn(state, x)` for each `x` along the first axis of `xs`.

    Gives the last state and the stacked `y`s. Each of the three is a tensor, or tuples, lists or
    dicts of them; the state or `y` may be None. As in `while_loop`, the state may grow.
    """
    space = _find_space(builder, (init, xs), body_fn)
    count = len(leaves(init))
    y_template = None

    def step(holders: list[TensorHolder]) -> list[Any]:
        nonlocal y_template
        _stand_in(space, holders[:count], first)
        _stand_in(space, holders[count:], scanned, axis=0)
        given = _apply(
            body_fn, _as_state(init, first, holders[:count]), rebuild(xs, holders[count:])
        )
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise GraphError(f"body_fn must give (state, y), but it gives {outline(given)}.")
        y_template = given[1]
        return [*_next_state(init, first, given[0]), *leaves(y_template)]

    with space.transaction():
        scanned = [as_value(space, leaf) for leaf in leaves(xs)]
        _check_scanned(scanned)
        like = scanned[0].type if scanned[0].dtype in FLOATS else None
        first = [as_value(space, x, like if type(x) is float else None) for x in leaves(init)]
        states = state_parameters(value.type for value in first)
        parameters = [*states, *(item_parameter(value.type) for value in scanned)]
        # Scan takes tensors of fixed shapes only, and had a batch axis before opset 9.
        is_plain = all(isinstance(value.type, TensorType) for value in first)
        # onnxruntime fails on a Scan over nothing.
        is_empty = (scanned[0].shape or ())[:1] == (0,)
        may_scan = is_plain and not is_empty and Emitter(space).opset > 8
        traced = try_carried(space, parameters, step, 0, count) if may_scan else parameters
        if isinstance(traced, Graph):
            inputs = [*first, *scanned]
            results = _add(space, "Scan", inputs, body=traced, num_scan_inputs=len(scanned))
        else:
            results = _scan_by_loop(space, first, scanned, traced[:count], step)
    return _as_state(init, first, results[:count]), rebuild(y_template, results[count:])


def _stand_in(
    space: Workspace, inputs: list[TensorHolder], first: list[Value], axis: int | None = None
) -> None:
    """So that a body has the examples of its first iteration while it is written."""
    if (examples := space.model.examples) is not None:
        examples.stand_in([holder._value for holder in inputs], first, axis)


def _as_state(init: Any, first: Sequence[Value], holders: Sequence[TensorHolder]) -> Any:
    """The holders, arranged like the first state and in its formats."""
    for value, holder in zip(first, holders, strict=True):
        store_format(holder._value, format_of(value))
    return rebuild(init, holders)


def _next_state(init: Any, first: Sequence[Value], given: Any) -> list[Any]:
    results = _arranged_like(init, given, "init is", "body_fn gives the state")
    for value, result in zip(first, results, strict=True):
        before = format_of(value)
        after = result.format if isinstance(result, TensorHolder) else ND
        if ND not in (before, after) and before is not after:
            raise ShapeError(
                f"A loop's state keeps its format, but {value.name!r} is {before.name} and the "
                f"body gives {after.name}."
            )
    return results


def _check_scanned(scanned: Sequence[Value]) -> None:
    if not scanned:
        raise GraphError("scan needs something to scan, but xs has no tensor.")
    lengths: list[Size] = []
    for value in scanned:
        if not isinstance(value.type, TensorType) or value.type.shape == ():
            raise ShapeError(f"scan needs xs to have a first axis, but it has {value}.")
        lengths += (value.type.shape or ())[:1]
    for length in lengths:
        if equal(length, lengths[0]) is False:
            raise ShapeError(f"scan needs xs of one length, not {lengths[0]} and {length}.")


def _scan_by_loop(
    space: Workspace,
    first: Sequence[Value],
    scanned: Sequence[Value],
    states: Sequence[Any],
    step: Step,
) -> list[TensorHolder]:
    op = Operators(space)
    sources = [hold(space, value) for value in scanned]

    def loop_step(holders: list[TensorHolder]) -> list[Any]:
        iteration, condition, *state = holders
        results = step([*state, *(op.Gather(source, iteration) for source in sources)])
        changing = {
            symbol
            for (_, type_), holder in zip(states, state, strict=True)
            if isinstance(type_, TensorType)
            for opened, size in zip(type_.shape or (), holder._value.shape or (), strict=True)
            if opened is VARIES
            for symbol in symbols_of(size)
        }
        for y in results[len(state) :]:
            shape = y._value.shape if isinstance(y, TensorHolder) else None
            if any(changing.intersection(symbols_of(size)) for size in shape or ()):
                raise ShapeError(f"scan stacks each y, but the size of {y._value} changes.")
        return [condition, *results]

    length = op.Gather(op.Shape(sources[0]), 0)._value
    body = trace_carried(space, [*LOOP_PARAMETERS, *states], loop_step, 2, len(first))
    return _add(space, "Loop", [length, as_value(space, True), *first], body=body)


def _add(
    space: Workspace, op_type: str, inputs: Sequence[Value | None], **attributes: Any
) -> list[TensorHolder]:
    node = add_call(space, space.operator("", op_type), list(inputs), attributes)
    return [hold(space, value) for value in node.outputs if value is not None]


def _condition(space: Workspace, given: Any, what: str) -> Value:
    """A bool with one element, as a scalar."""
    value = as_value(space, given)
    type_ = value.type
    if type_.constraint not in (None, TensorType(BOOL, None).constraint):
        raise DTypeError(f"{what} must be a bool, but it is {type_}.")
    if value.shape:
        if any(equal(size, 1) is False for size in value.shape):
            raise ShapeError(f"{what} must have one element, but it is {type_}.")
        return Operators(space).Reshape(hold(space, value), [])._value
    return value


def _arranged_like(template: Any, given: Any, first: str, second: str) -> list[Any]:
    found = leaves_like(template, given)
    if found is None:
        raise GraphError(f"{first} {outline(template)}, but {second} {outline(given)}.")
    return found


def _apply(function: Callable[..., Any], *arguments: Any) -> Any:
    """Passes the arguments as they are if the function takes them so, else with tuples spread."""
    signature = inspect.signature(function)
    spread = [list(a) if isinstance(a, tuple | list) else [a] for a in arguments]
    choices = [list(arguments), [*spread[0], *arguments[1:]], [x for part in spread for x in part]]
    if any(p.kind is p.VAR_POSITIONAL for p in signature.parameters.values()):
        del choices[0]
    for choice in choices:
        try:
            signature.bind(*choice)
        except TypeError:
            continue
        return function(*choice)
    return function(*arguments)  # Python says what is wrong


def _find_space(builder: GraphBuilder | None, operands: Any, *functions: Any) -> Workspace:
    """Where all operands are literals, the builder is that of the holders which the code names."""
    holders = [leaf for leaf in leaves(operands) if isinstance(leaf, TensorHolder)]
    if builder is None and not holders:
        for function in filter(inspect.isfunction, functions):
            named = inspect.getclosurevars(function)
            found = [*named.nonlocals.values(), *named.globals.values()]
            holders += [x for x in found if isinstance(x, TensorHolder)]
        if not holders:
            raise TypeError("No operand says which builder this call is for: pass builder=.")
    return gather(builder._space if builder else None, holders)[0]
