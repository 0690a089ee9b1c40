"""`cond` and `switch`: branches from plain Python functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar, overload

from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.subgraphs.bodies import trace_branches
from graphwright._eager.subgraphs.calling import (
    Builder,
    Condition,
    Function,
    Integer,
    State,
    Tensor,
    add,
    arranged_like,
    as_condition,
    as_integer,
    find_space,
)
from graphwright._eager.subgraphs.structures import leaves, rebuild
from graphwright._eager.subgraphs.traces import as_value
from graphwright._errors import DTypeError
from graphwright._inference.formats import ND, format_of, store_format
from graphwright._ir import Type

_T = TypeVar("_T")
_Branch: TypeAlias = Callable[[], _T]


@overload
def cond(
    pred: Condition, then_fn: _Branch[Tensor], else_fn: _Branch[Tensor], *, builder: Builder = None
) -> TensorHolder: ...
@overload
def cond(
    pred: Condition, then_fn: _Branch[State], else_fn: _Branch[State], *, builder: Builder = None
) -> State: ...
@overload
def cond(
    pred: Condition, then_fn: _Branch[object], else_fn: _Branch[object], *, builder: Builder = None
) -> Any: ...
def cond(
    pred: Condition, then_fn: _Branch[Any], else_fn: _Branch[Any], *, builder: Builder = None
) -> Any:
    """What `then_fn()` gives if `pred` is true when the model runs, else what `else_fn()` gives.

    Both may use outer values, and give one tensor or tuples, lists, dicts or dataclasses of them.
    """
    if not callable(then_fn) or not callable(else_fn):
        raise TypeError("cond takes a function for each branch: cond(pred, lambda: a, lambda: b).")
    space = find_space(builder, pred, then_fn, else_fn)
    template = None

    def then_step(_: object) -> list[Any]:
        nonlocal template
        template = then_fn()
        return leaves(template)

    def else_step(_: object) -> list[Any]:
        return arranged_like(template, else_fn(), "then_fn gives", "else_fn gives")

    with space.transaction():
        condition = as_condition(space, pred, "pred")
        then_branch, else_branch = trace_branches(space, then_step, else_step)
        results = add(space, "If", [condition], then_branch=then_branch, else_branch=else_branch)
    for result, a, b in zip(results, then_branch.outputs, else_branch.outputs, strict=True):
        store_format(result._value, format_of(a) if format_of(a) is format_of(b) else ND)
    return rebuild(template, results)


@overload
def switch(
    index: Integer,
    branches: Sequence[Callable[..., Tensor]],
    *operands: object,
    builder: Builder = None,
) -> TensorHolder: ...
@overload
def switch(
    index: Integer,
    branches: Sequence[Callable[..., State]],
    *operands: object,
    builder: Builder = None,
) -> State: ...
@overload
def switch(
    index: Integer, branches: Sequence[Function], *operands: object, builder: Builder = None
) -> Any: ...
def switch(
    index: Integer, branches: Sequence[Function], *operands: object, builder: Builder = None
) -> Any:
    """What `branches[index](*operands)` gives, for the index that the model has when it runs.

    An index below 0 takes the first branch, and one past the end the last. The branches give
    results as in `cond`. They may be called more than once, so they should do nothing but build.
    """
    if not isinstance(branches, Sequence) or not branches or not all(map(callable, branches)):
        raise TypeError("switch takes a list of functions: switch(i, [lambda: a, lambda: b]).")
    space = find_space(builder, (index, operands), *branches)
    template = None
    types: dict[int, Type] = {}  # of the results that some branch has given a holder for

    def branch(place: int) -> Any:
        nonlocal template
        given = branches[place](*operands)
        template = template if place else given
        results = arranged_like(template, given, "Branch 0 gives", f"branch {place} gives")
        for slot, result in enumerate(results):
            if isinstance(result, TensorHolder):
                types.setdefault(slot, result._value.type)
            if slot in types or len(branches) == 1:
                results[slot] = hold(space, as_value(space, result, types.get(slot)))
        return rebuild(template, results)

    def among(chosen: TensorHolder, first: int, end: int) -> Any:
        """Halving keeps the Ifs shallow."""
        if (middle := (first + end) // 2) == first:
            return branch(first)
        low, high = partial(among, chosen, first, middle), partial(among, chosen, middle, end)
        return cond(chosen < middle, low, high)

    while True:
        known = len(types)
        try:
            with space.transaction():
                chosen = hold(space, as_value(space, as_integer(space, index, "index")))
                return among(chosen, 0, len(branches))
        except DTypeError:  # literals may have been typed before a later branch said how
            if len(types) == known:
                raise
