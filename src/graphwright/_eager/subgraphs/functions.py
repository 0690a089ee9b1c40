"""`@function`: a Python function that is saved as an ONNX local function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast, overload

import numpy as np

from graphwright._dims import Facts
from graphwright._eager.aliases import (
    as_array,
    is_scalar,
    link_of,
    make_suspect,
    make_view,
    sharers,
    store,
)
from graphwright._eager.holder import TensorHolder, hold
from graphwright._eager.numpy.dispatch import Complex
from graphwright._eager.numpy.sharing import layout_of
from graphwright._eager.ops.emitter import Emitter
from graphwright._eager.ops.gathering import gather
from graphwright._eager.ops.operands import constant_value
from graphwright._eager.ops.sizes import map_nested
from graphwright._eager.subgraphs.imports import import_function
from graphwright._eager.subgraphs.structures import leaves, map_leaves, rebuild
from graphwright._eager.subgraphs.traces import (
    Parameters,
    Step,
    as_value,
    new_body,
    run_step,
    set_results,
)
from graphwright._eager.workspace import Workspace
from graphwright._errors import GraphError, SchemaError
from graphwright._inference.formats import format_of, store_format
from graphwright._ir import Function, Graph, Value, canonical_domain
from graphwright._ir.control_edges import add_control_edges
from graphwright._schemas import has_domain

_F = TypeVar("_F", bound=Callable[..., Any])

# Bytes. A larger array is a weight: passed in, it is stored once and can be saved externally.
_LARGEST_EMBEDDED = 1024


@overload
def function(python_function: _F, /) -> _F: ...
@overload
def function(*, name: str | None = None, domain: str = "local") -> Callable[[_F], _F]: ...
def function(
    python_function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    domain: str = "local",
) -> Any:
    """Makes each call of the decorated function one node, which calls an ONNX local function.

    Holders and arrays among the arguments become its inputs, as do outer values that it reads.
    Calls that build the same nodes share one function; one that builds others (from another Python
    argument, say) gets its own, named `name_1` and so on. An argument that it writes to is a
    further output, which the caller's holder then stands for.
    """
    if has_domain(canonical_domain(domain)):
        raise SchemaError(f"A function needs a domain of your own, not {domain!r}.")

    def decorate(decorated: _F) -> _F:
        signature = inspect.signature(decorated)
        title = name or decorated.__name__.strip("<>")

        @functools.wraps(decorated)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return _call(decorated, signature.bind(*arguments, **keywords), domain, title)

        return cast("_F", call)

    return decorate if python_function is None else decorate(python_function)


def _is_tensor(leaf: object) -> bool:
    return isinstance(leaf, TensorHolder | np.ndarray)


def _call(
    decorated: Callable[..., Any], bound: inspect.BoundArguments, domain: str, name: str
) -> Any:
    passed = [(key, x) for key, tree in bound.arguments.items() for x in leaves(tree)]
    holders = [leaf for _, leaf in passed if isinstance(leaf, TensorHolder | Complex)]
    passed = [(key, leaf) for key, leaf in passed if _is_tensor(leaf)]
    if not holders:
        raise TypeError(f"{name} needs a holder among its arguments, to find the builder.")
    space = gather(None, holders)[0]
    template = None
    ties: list[Callable[[TensorHolder], None]] = []  # for each result
    written: list[tuple[Any, int]] = []  # an argument, and the output that has its new value

    def step(inputs: list[TensorHolder]) -> list[Any]:
        nonlocal template
        formals = list(zip(inputs, [leaf for _, leaf in passed], strict=True))
        for formal, given in formals:
            formal._layout = getattr(given, "_layout", layout_of(formal._value, [given]))
            if isinstance(given, np.ndarray) or not is_scalar(given):
                as_array(formal)
        remaining, first = iter(inputs), [formal._value for formal in inputs]
        for key, tree in bound.arguments.items():
            if any(map(_is_tensor, leaves(tree))):
                tree = map_leaves(lambda x: next(remaining) if _is_tensor(x) else x, tree)
                bound.arguments[key] = tree
        template = decorated(*bound.args, **bound.kwargs)
        results = leaves(template)
        ties.extend(_tie(result, formals) for result in results)
        for (formal, given), value in zip(formals, first, strict=True):
            if formal._value is not value:
                slot = next((i for i, x in enumerate(results) if x is formal), len(results))
                results[slot : slot + 1] = [formal]
                written.append((given, slot))
        if not results:
            raise GraphError(f"The function {name} must return at least one tensor.")
        return results

    with space.transaction():
        inputs: list[Value | None] = [as_value(space, leaf) for _, leaf in passed]
        parameters = [(key, v.type) for (key, _), v in zip(passed, inputs, strict=True) if v]
        with traced_function(space, name, parameters, inputs, step) as body:
            captures, weights = body.captures(), _weights(body)
            formats = list(map(format_of, body.outputs))
            for given, _ in written:
                _require_only_name(name, given, holders, body)
            source = Function(domain, name, body)
            made = import_function(space, source, [*body.inputs, *captures, *weights])
        inputs += [*captures, *(constant_value(space, w, borrows=True) for w in weights.values())]
        node = space.add_node(space.operator(*made.key), inputs, None, len(formats))
        add_control_edges(node, list(body.waits_for))
        outputs = [hold(space, value) for value in node.outputs if value is not None]
        for output, format_ in zip(outputs, formats, strict=True):
            store_format(output._value, format_)
        for given, slot in written:
            store(space, given, outputs[slot]._value)
    for tie, output in zip(ties, outputs, strict=False):
        tie(output)
    return rebuild(template, outputs)


def _require_only_name(name: str, given: Any, passed: list[Any], body: Graph) -> None:
    """Within the function, an input is a value of its own, whatever the caller's shares."""
    if isinstance(given, TensorHolder):
        shared, captures = sharers(given), body.captures()
        read, inner = [x._link.value for x in shared], list(body.walk())
        is_captured = any(value in captures or value.graph in inner for value in read)
        if is_captured or sum(x is y for x in passed for y in shared) > 1:
            raise GraphError(
                f"The function {name} writes to {given.value_name!r}, whose elements it also reads "
                "through another argument or from outside.",
                hint="pass x.copy() for one of them.",
            )


def _tie(result: Any, formals: list[tuple[TensorHolder, Any]]) -> Callable[[TensorHolder], None]:
    """What makes the caller's holder for a result share the elements that the function's does."""
    if not isinstance(result, TensorHolder) or is_scalar(result):
        return lambda output: None
    layout, shared, steps = result._layout, sharers(result), [link := result._link]
    formal, given = next(((f, x) for f, x in formals if any(f is y for y in shared)), (None, None))
    while (parent := steps[0].parent) is not None:
        steps.insert(0, parent)
    root, items = steps.pop(0), list[Any]()
    map_nested(items.append, [step.args for step in steps])
    # An index that the function computes is not there to be used again.
    is_view = formal is not None and formal._link is root and Value not in map(type, items)

    def read(emit: Emitter, value: Value) -> Value:
        return functools.reduce(lambda x, step: step.read(emit, x, *step.args), steps, value)

    def tie(output: TensorHolder) -> None:
        output._layout = layout
        if not isinstance(given, TensorHolder):
            make_suspect(output, link)
        elif is_view:
            make_view(output, given, read)
            output._link.is_read_only |= link.is_read_only
        else:
            make_suspect(output, link_of(given))

    return tie


@contextmanager
def traced_function(
    space: Workspace, name: str, parameters: Parameters, actual: list[Value | None], step: Step
) -> Iterator[Graph]:
    """Traces it as a body at the place of the call, with what the caller knows of its inputs.

    The caller's literals, computed sizes and open blocks are hidden: they would make the function
    differ from call to call. The body lasts as long as the block, which is in a transaction.
    """
    model, resolve = space.model, space.graph.facts.resolve
    block, stores = model.block, [(each, each.literals) for each in space.lineage()]
    model.block = None
    for each, _ in stores:
        each.literals = {}
    try:
        with new_body(space, name, parameters) as body:
            body.facts = Facts(None, model.journal)
            for formal, value in zip(body.inputs, actual, strict=True):
                if value is not None:
                    formal.set_type(value.type.map_sizes(resolve), value.content)
                    store_format(formal, format_of(value))
            if model.examples is not None:
                model.examples.stand_in(body.inputs, actual)
            set_results(space, body, run_step(space, body, step))
    finally:
        model.block = block
        for each, literals in stores:
            each.literals = literals
    yield body
    _release(body)


def _release(body: Graph) -> None:
    """Empties a traced body, and lets the next trace use the names that its code chose."""
    model = body.model
    for graph in body.walk():
        for name in graph.values:
            model.journal.put(model.names, name, False)
        for node in graph.nodes:
            model.journal.drop(model.node_names, node.name)
    body.clear()


def _weights(body: Graph) -> dict[Value, Any]:
    return {
        value: tensor.numpy()
        for graph in body.walk()
        for value, tensor in graph.initializers.items()
        if value.tensor is not None and tensor.nbytes > _LARGEST_EMBEDDED
    }
