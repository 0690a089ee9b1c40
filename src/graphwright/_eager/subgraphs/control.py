"""`while_loop`, `fori_loop` and `scan`: loops from plain Python functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, overload

import numpy as np

from graphwright._dims import VARIES, Dim, Size, equal, symbols_of
from graphwright._dims.public import inner
from graphwright._eager.blocks import Block, opened
from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.literals import is_integer
from graphwright._eager.ops.operands import constant_value
from graphwright._eager.ops.operators import Operators
from graphwright._eager.subgraphs.bodies import LOOP_PARAMETERS, item_parameter, state_parameters
from graphwright._eager.subgraphs.calling import (
    Builder,
    Condition,
    Container,
    Function,
    Integer,
    State,
    Tensor,
    add,
    apply,
    arranged_like,
    as_condition,
    as_integer,
    find_space,
)
from graphwright._eager.subgraphs.structures import leaves, outline, rebuild
from graphwright._eager.subgraphs.traces import (
    Parameters,
    Step,
    as_value,
    trace_carried,
    try_carried,
)
from graphwright._eager.workspace import Workspace
from graphwright._errors import GraphError, ShapeError
from graphwright._inference.formats import ND, format_of, store_format
from graphwright._ir import Graph, TensorType, Value
from graphwright._ir.dtypes import FLOATS

_X = TypeVar("_X")
_Y = TypeVar("_Y")
_H: TypeAlias = TensorHolder
_Tensors: TypeAlias = tuple[Tensor, ...]
_Counted: TypeAlias = Callable[[_H, _H], Tensor]
_Scanning: TypeAlias = Callable[[_H, _X], tuple[Tensor, _Y]]
_Body: TypeAlias = Callable[..., tuple[object, _Y]]


class _ScanOptions(TypedDict, total=False):
    length: Integer | None
    reverse: bool
    builder: Builder


# A lambda leaves a type checker undecided among overloads whose functions differ in type. So only
# that for one tensor, which no other overload takes, gives the lambda's parameters their types.
@overload
def while_loop(
    cond_fn: Callable[[_H], Condition],
    body_fn: Callable[[_H], Tensor],
    init: Tensor,
    *,
    builder: Builder = None,
) -> _H: ...
@overload
def while_loop(  # type: ignore[overload-overlap]
    cond_fn: Function, body_fn: Function, init: State, *, builder: Builder = None
) -> State: ...
@overload
def while_loop(
    cond_fn: Function, body_fn: Function, init: _Tensors, *, builder: Builder = None
) -> tuple[_H, ...]: ...
@overload
def while_loop(
    cond_fn: Function, body_fn: Function, init: Container, *, builder: Builder = None
) -> Any: ...
def while_loop(cond_fn: Function, body_fn: Function, init: Any, *, builder: Builder = None) -> Any:
    """Runs `while cond_fn(state): state = body_fn(state)` in the model, and gives the last state.

    The state is a tensor, or tuples, lists, dicts or dataclasses of them; a function with several
    parameters gets a tuple spread. A size that the body changes is a symbol within it. To find
    those sizes the functions may be called more than once, so they should do nothing but build.
    """
    space = find_space(builder, init, cond_fn, body_fn)

    def going_on(state: Sequence[Value]) -> Value:
        holders = rebuild(init, [hold(space, value) for value in state])
        return as_condition(space, apply(cond_fn, holders), "cond_fn's result")

    def step(holders: list[TensorHolder]) -> list[Any]:
        _stand_in(space, holders[2:], first)
        given = apply(body_fn, _as_state(init, first, holders[2:]))
        state = _next_state(space, init, first, given)
        return [hold(space, going_on([holder._value for holder in state])), *state]

    with space.transaction():
        first = _first_state(space, init, "while_loop")
        with opened(space.model, Block(prefix="before_loop/")):  # the body has its names again
            condition = going_on(first)
        parameters = [*LOOP_PARAMETERS, *state_parameters(value.type for value in first)]
        body = trace_carried(space, parameters, step, 2, len(first))
        return _as_state(init, first, add(space, "Loop", [None, condition, *first], body=body))


@overload
def fori_loop(
    lower: Integer, upper: Integer, body_fn: _Counted, init: Tensor, *, builder: Builder = None
) -> _H: ...
@overload
def fori_loop(  # type: ignore[overload-overlap]
    lower: Integer, upper: Integer, body_fn: Function, init: State, *, builder: Builder = None
) -> State: ...
@overload
def fori_loop(
    lower: Integer, upper: Integer, body_fn: Function, init: _Tensors, *, builder: Builder = None
) -> tuple[_H, ...]: ...
@overload
def fori_loop(
    lower: Integer, upper: Integer, body_fn: Function, init: Container, *, builder: Builder = None
) -> Any: ...
def fori_loop(
    lower: Integer, upper: Integer, body_fn: Function, init: Any, *, builder: Builder = None
) -> Any:
    """Runs `for i in range(lower, upper): state = body_fn(i, state)`, and gives the last state.

    The bounds are ints, dims or holders. `i` is a holder of int64, or of the bounds' element type
    if that holds both. The state is as in `while_loop`.
    """
    space = find_space(builder, (lower, upper, init), body_fn)

    def step(holders: list[TensorHolder]) -> list[Any]:
        i, *state = holders
        _stand_in(space, state, first)
        i = i if isinstance(start, int) and start == 0 else i + start
        i = i if dtype == np.int64 else i.astype(dtype)
        given = apply(partial(body_fn, i), _as_state(init, first, state))
        return _next_state(space, init, first, given)

    with space.transaction():
        start, end = as_integer(space, lower, "lower"), as_integer(space, upper, "upper")
        dtype, first = _counter_dtype(lower, upper), _first_state(space, init, "fori_loop")
        states = state_parameters(value.type for value in first)
        trips = np.maximum(end - start, 0)  # some runtimes read a negative count as no limit
        return _as_state(init, first, _counted_loop(space, trips, first, states, step))


@overload
def scan(
    body_fn: _Scanning[_H, _Y], init: Tensor, xs: Tensor, **options: Unpack[_ScanOptions]
) -> tuple[_H, _Y]: ...
@overload
def scan(
    body_fn: _Scanning[None, _Y], init: Tensor, xs: None = None, **options: Unpack[_ScanOptions]
) -> tuple[_H, _Y]: ...
@overload
def scan(
    body_fn: _Body[_Y], init: Tensor, xs: Container, **options: Unpack[_ScanOptions]
) -> tuple[_H, _Y]: ...
@overload
def scan(  # type: ignore[overload-overlap]
    body_fn: _Body[_Y], init: State, xs: object = None, **options: Unpack[_ScanOptions]
) -> tuple[State, _Y]: ...
@overload
def scan(
    body_fn: _Body[_Y], init: _Tensors, xs: object = None, **options: Unpack[_ScanOptions]
) -> tuple[tuple[_H, ...], _Y]: ...
@overload
def scan(
    body_fn: _Body[_Y], init: Container, xs: object = None, **options: Unpack[_ScanOptions]
) -> tuple[Any, _Y]: ...
def scan(
    body_fn: Function,
    init: Any,
    xs: Any = None,
    length: Integer | None = None,
    reverse: bool = False,
    *,
    builder: Builder = None,
) -> tuple[Any, Any]:
    """Runs `state, y = body_fn(state, x)` for each `x` along the first axis of `xs`.

    Gives the last state and the stacked `y`s. Each of the three is a tensor, or tuples, lists,
    dicts or dataclasses of them, or None. As in `while_loop`, the state may grow. Without `xs`
    there are `length` steps. With `reverse` they go from the last `x` to the first, and each `y`
    has the place of its `x`.
    """
    space = find_space(builder, (init, xs, length), body_fn)
    count = len(leaves(init))
    y_template = None

    def step(holders: list[TensorHolder]) -> list[Any]:
        nonlocal y_template
        _stand_in(space, holders[:count], first)
        _stand_in(space, holders[count:], scanned, axis=0)
        given = apply(
            body_fn, _as_state(init, first, holders[:count]), rebuild(xs, holders[count:])
        )
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise GraphError(f"body_fn must give (state, y), but it gives {outline(given)}.")
        y_template = given[1]
        return [*_next_state(space, init, first, given[0]), *leaves(y_template)]

    with space.transaction():
        scanned = [as_value(space, leaf) for leaf in leaves(xs)]
        trips = None if length is None else as_integer(space, length, "length")
        _check_scanned(scanned, trips)
        if reverse:  # by copies, since few runtimes have Scan's directions
            scanned = [hold(space, value)[::-1]._value for value in scanned]
        like = scanned[0].type if scanned and scanned[0].dtype in FLOATS else None
        first = [as_value(space, x, like if type(x) is float else None) for x in leaves(init)]
        states = state_parameters(value.type for value in first)
        parameters = [*states, *(item_parameter(value.type) for value in scanned)]
        # Scan takes tensors of fixed shapes only, and had a batch axis before opset 9.
        is_plain = all(isinstance(value.type, TensorType) for value in first)
        # onnxruntime fails on a Scan over nothing.
        is_empty = not scanned or (scanned[0].shape or ())[:1] == (0,)
        may_scan = is_plain and not is_empty and Emitter(space).opset > 8
        traced = try_carried(space, parameters, step, 0, count) if may_scan else parameters
        if isinstance(traced, Graph):
            inputs = [*first, *scanned]
            results = add(space, "Scan", inputs, body=traced, num_scan_inputs=len(scanned))
        else:
            results = _scan_by_loop(space, trips, first, scanned, traced[:count], step)
        ys = [hold(space, y[::-1]._value) if reverse else y for y in results[count:]]
    return _as_state(init, first, results[:count]), rebuild(y_template, ys)


def _first_state(space: Workspace, init: Any, loop: str) -> list[Value]:
    if not leaves(init):
        raise GraphError(f"{loop} needs a state, but init has no tensor.")
    return [as_value(space, leaf) for leaf in leaves(init)]


def _counter_dtype(*bounds: Any) -> np.dtype[Any]:
    """That of the bounds which are holders, if it holds the others too."""
    dtypes = [x.dtype for x in bounds if isinstance(x, TensorHolder)]
    others = [x for x in bounds if not isinstance(x, TensorHolder)]
    if len(set(dtypes)) == 1:
        limits = np.iinfo(dtypes[0])
        if all(is_integer(x) and limits.min <= x <= limits.max for x in others):
            return np.dtype(dtypes[0])
    return np.dtype(np.int64)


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


def _next_state(
    space: Workspace, init: Any, first: Sequence[Value], given: Any
) -> list[TensorHolder]:
    results = arranged_like(init, given, "init is", "body_fn gives the state")
    state = [as_value(space, x, value.type) for x, value in zip(results, first, strict=True)]
    for index, (old, new) in enumerate(zip(first, state, strict=True)):
        before, after = format_of(old), format_of(new)
        if ND not in (before, after) and before is not after:
            raise ShapeError(
                f"A loop's state keeps its format, but {old.name!r} is {before.name} and the "
                f"body gives {after.name}."
            )
        # The result would have no rank, and a model's output must have one.
        if old.shape is not None and new.shape is not None and len(old.shape) != len(new.shape):
            raise ShapeError(
                f"A loop's state keeps its rank, but state {index} starts as {old.type} and the "
                f"body gives {new.type}.",
                hint="start a sum of rows with np.zeros(x.shape[1:], x.dtype, like=x), not 0.0.",
            )
    return [hold(space, value) for value in state]


def _check_scanned(scanned: Sequence[Value], length: object) -> None:
    if not scanned and length is None:
        raise GraphError("scan needs something to scan or a length, but xs has no tensor.")
    if isinstance(length, int) and length < 0:
        raise ShapeError(f"scan needs a length from 0 up, not {length}.")
    lengths: list[Size] = [inner(length)] if isinstance(length, int | Dim) else []
    for value in scanned:
        if not isinstance(value.type, TensorType) or value.type.shape == ():
            raise ShapeError(f"scan needs xs to have a first axis, but it has {value}.")
        lengths += (value.type.shape or ())[:1]
    for other in lengths:
        if equal(other, lengths[0]) is False:
            raise ShapeError(f"scan needs xs of one length, not {lengths[0]} and {other}.")


def _counted_loop(
    space: Workspace, trips: Any, first: Sequence[Value], states: Parameters, step: Step
) -> list[TensorHolder]:
    """The step gets the iteration and the state, and gives the state and what is stacked."""

    def loop_step(holders: list[TensorHolder]) -> list[Any]:
        iteration, condition, *state = holders
        _stand_in(space, [iteration], [constant_value(space, np.int64(0))])
        return [condition, *step([iteration, *state])]

    limit = as_value(space, trips)
    body = trace_carried(space, [*LOOP_PARAMETERS, *states], loop_step, 2, len(first))
    return add(space, "Loop", [limit, as_value(space, True), *first], body=body)


def _scan_by_loop(
    space: Workspace,
    trips: Any,
    first: Sequence[Value],
    scanned: Sequence[Value],
    states: Parameters,
    step: Step,
) -> list[TensorHolder]:
    op = Operators(space)
    sources = [hold(space, value) for value in scanned]

    def loop_step(holders: list[TensorHolder]) -> Sequence[Any]:
        iteration, *state = holders
        changing = {
            symbol
            for (_, type_), holder in zip(states, state, strict=True)
            if isinstance(type_, TensorType)
            for opened, size in zip(type_.shape or (), holder._value.shape or (), strict=True)
            if opened is VARIES
            for symbol in symbols_of(size)
        }
        results = step([*state, *(op.Gather(source, iteration) for source in sources)])
        for y in results[len(state) :]:
            shape = y._value.shape if isinstance(y, TensorHolder) else None
            if any(changing.intersection(symbols_of(size)) for size in shape or ()):
                raise ShapeError(f"scan stacks each y, but the size of {y._value} changes.")
        return results

    if sources:
        trips = op.Gather(op.Shape(sources[0]), 0)
    return _counted_loop(space, trips, first, states, loop_step)
