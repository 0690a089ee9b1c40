"""`trace`: a Python function as a graph."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from graphwright._builder.builder import GraphBuilder
from graphwright._eager import hold
from graphwright._eager.subgraphs.structures import is_dataclass, leaves, parts_of, with_parts
from graphwright._eager.subgraphs.traces import as_value
from graphwright._eager.workspace import DEFAULT_OPSET
from graphwright._errors import GraphError


def trace(
    fn: Callable[..., Any],
    inputs: Mapping[str, object],
    *,
    examples: Mapping[str, Any] | None = None,
    name: str | None = None,
    opset: int | Mapping[str, int] = DEFAULT_OPSET,
) -> GraphBuilder:
    """Calls `fn` on inputs made from `{name: (dtype, shape)}`, and gives the builder.

    An array in place of the pair gives its type and shape, and is that input's example. Tuples,
    lists, dicts and dataclasses of either give inputs named by their path, such as `past.0.key`.
    Arguments go by name if `fn` has parameters of those names, and else in order. What it returns
    becomes the outputs: named by a dict's keys or by fields, or else `output_0` and so on.
    """
    if not callable(fn) or not isinstance(inputs, Mapping):
        raise TypeError('trace takes a function and a dict: trace(f, {"x": (np.float32, ["n"])}).')
    title = getattr(fn, "__name__", "")
    builder = GraphBuilder(name or (title if title.isidentifier() else "graph"), opset=opset)
    holders = {key: _input(builder, key, given) for key, given in inputs.items()}
    if examples is not None:
        builder.set_examples(examples)
    results = fn(**holders) if _takes_by_name(fn, holders) else fn(*holders.values())
    for key, result in _named(results):
        value = as_value(builder._space, result)
        key = key or builder._model.free_name(f"output_{len(builder._graph.outputs)}")
        builder.set_output(hold(builder._space, value), name=key)
    if not builder.outputs:
        raise GraphError(f"The function must return at least one tensor, not {results!r:.80}.")
    return builder


def _is_nested(given: Any) -> bool:
    """`(dtype, shape)` is not: no input is given as an element type alone."""
    if isinstance(given, tuple | list):
        parts = np.ndarray, np.generic, tuple, list, Mapping, type(None)
        return all(isinstance(part, parts) or is_dataclass(part) for part in given)
    return isinstance(given, Mapping) or is_dataclass(given)


def _input(builder: GraphBuilder, name: str, given: Any) -> Any:
    if _is_nested(given):
        parts = {
            key: None if part is None else _input(builder, f"{name}.{key}", part)
            for key, part in parts_of(given).items()
        }
        return with_parts(given, parts)
    if isinstance(given, np.ndarray | np.generic):
        return builder.create_input(
            name=name, data_type=given.dtype, shape=given.shape, example=given
        )
    if not isinstance(given, tuple | list) or len(given) != 2 or isinstance(given[1], int | str):
        raise TypeError(
            f"The input {name!r} needs (dtype, shape), such as (np.float32, ['n', 3]), or an "
            f"array, not {given!r:.80}."
        )
    return builder.create_input(name=name, data_type=given[0], shape=given[1])


def _takes_by_name(fn: Callable[..., Any], holders: Mapping[str, Any]) -> bool:
    try:
        inspect.signature(fn).bind(**holders)
    except (TypeError, ValueError):  # the latter for a built-in that has no signature
        return False
    kinds = {p.kind for p in inspect.signature(fn).parameters.values()}
    return inspect.Parameter.VAR_POSITIONAL not in kinds


def _named(results: Any) -> list[tuple[str, Any]]:
    """Each tensor with its name, which is empty where the function has given none."""
    if hasattr(results, "_asdict") or is_dataclass(results):
        results = parts_of(results)
    if not isinstance(results, Mapping):
        return [("", leaf) for leaf in leaves(results)]
    named = []
    for key, tree in results.items():
        if not isinstance(key, str) or not key:
            raise GraphError(f"An output's name is a string that is not empty, not {key!r:.80}.")
        parts = _named(tree)
        is_alone = len(parts) == 1 and parts[0][1] is tree
        for place, (inner, leaf) in enumerate(parts):
            named.append((key if is_alone else f"{key}.{inner or place}", leaf))
    return named
