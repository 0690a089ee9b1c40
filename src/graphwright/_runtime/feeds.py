"""Feeds checked against a graph's inputs, before a runtime sees them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from graphwright._dims import Dim, as_symbol
from graphwright._dims.linear import as_linear
from graphwright._eager.ops.literals import hold_exactly, is_array, read_literal
from graphwright._errors import DTypeError, GraphError, ShapeError, did_you_mean
from graphwright._ir import (
    Array,
    Graph,
    OptionalType,
    SequenceType,
    TensorType,
    Type,
    Value,
    as_data_type,
)
from graphwright._ir.dtypes import STRING


class FeedChecker:
    """A graph's inputs as they are now, whatever is done to the graph afterwards.

    With `needed`, the names of some inputs, the others may be left without a feed.
    """

    def __init__(
        self, graph: Graph, needed: Collection[str] | None = None, noun: str = "feed"
    ) -> None:
        self._noun = noun
        self._inputs = {value.name: Value(value.name, value.type) for value in graph.inputs}
        self._required = [
            value.name
            for value in graph.inputs
            if value not in graph.initializers and not str(value.type).startswith("optional")
            if needed is None or value.name in needed
        ]

    def check(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        """The feeds, with tensors as arrays. Lists take the input's type; arrays must have it."""
        inputs = self._inputs
        for name in feeds:
            if name not in inputs:
                offer = did_you_mean(str(name), inputs) or f" The inputs are {list(inputs)}."
                raise GraphError(f"The graph has no input named {name!r}.{offer}")
        if missing := [inputs[name] for name in self._required if name not in feeds]:
            raise GraphError(f"A feed is missing for {', '.join(map(str, missing))}.")
        checked = dict(feeds)
        fed_sizes: list[tuple[Value, int, Dim, int]] = []
        for name, given in feeds.items():
            value = inputs[name]
            checked[name] = _converted(value, value.type, given, self._noun)
            if isinstance(value.type, TensorType):
                fed_sizes += _symbolic_sizes(value, value.type, checked[name], self._noun)
        _check_symbols(fed_sizes)
        return checked


def _converted(value: Value, type_: Type, given: Any, noun: str) -> Any:
    if isinstance(type_, OptionalType) and given is not None:
        return _converted(value, type_.element, given, noun)
    if isinstance(type_, SequenceType):
        if not isinstance(given, list | tuple):
            raise DTypeError(f"The input {value.name!r} is {type_}, but its {noun} is no list.")
        return [_converted(value, type_.element, item, noun) for item in given]
    return _as_array(value, type_, given, noun) if isinstance(type_, TensorType) else given


def _as_array(value: Value, type_: TensorType, given: Any, noun: str) -> Array:
    if not is_array(given) and type_.dtype:
        try:
            return hold_exactly(read_literal(given), type_.dtype)
        except DTypeError as error:
            raise DTypeError(f"The input {value.name!r} {error.message}") from None
    array = np.asarray(given)
    dtype = as_data_type(array.dtype)
    if type_.dtype and dtype is not type_.dtype:
        stated = f"The input {value.name!r} is {value.type}"
        raise DTypeError(f"{stated}, but its {noun} is {dtype.label}.")
    return array if dtype is STRING else array.astype(dtype.numpy, copy=False)


def _symbolic_sizes(
    value: Value, type_: TensorType, array: Array, noun: str
) -> list[tuple[Value, int, Dim, int]]:
    if type_.shape is None:
        return []
    problem = f"The input {value.name!r} is {type_}, but its {noun} has shape {list(array.shape)}"
    if len(type_.shape) != array.ndim:
        raise ShapeError(f"{problem}: rank {array.ndim} instead of {len(type_.shape)}.")
    pairs = list(enumerate(zip(type_.shape, array.shape, strict=True)))
    for axis, (size, fed) in pairs:
        if isinstance(size, int) and size != fed:
            raise ShapeError(f"{problem}: {fed} instead of {size} on axis {axis}.")
    return [(value, axis, size, fed) for axis, (size, fed) in pairs if isinstance(size, Dim)]


def _check_symbols(fed_sizes: list[tuple[Value, int, Dim, int]]) -> None:
    sizes: dict[str, int] = {}
    sources: dict[str, str] = {}
    # Symbols that stand alone come first; the others follow from sizes such as `2 * s0`.
    for value, axis, size, fed in sorted(fed_sizes, key=lambda row: as_symbol(row[2]) is None):
        if (linear := as_linear(size)) is None:
            continue
        symbol, scale, offset = linear
        if symbol.name in sizes and as_symbol(size) is None:
            continue
        if (fed - offset) % scale:
            raise ShapeError(
                f"The size {size} cannot be {fed}, as in {value.name!r} (axis {axis})."
            )
        fed = (fed - offset) // scale
        here = f"{fed} in {value.name!r} (axis {axis})"
        if sizes.setdefault(symbol.name, fed) != fed:
            raise ShapeError(f"The size {size} is {sources[symbol.name]} but {here}.")
        if not symbol.low <= fed <= symbol.high:
            raise ShapeError(
                f"The size {symbol} runs from {symbol.low} to {symbol.high}, but is {here}."
            )
        sources.setdefault(symbol.name, here)
    for value, axis, size, fed in fed_sizes:
        if size.symbols <= sizes.keys() and (wanted := size.evaluate(sizes)) != fed:
            raise ShapeError(
                f"The size {size} is {wanted} by the other feeds, but {fed} in {value.name!r} "
                f"(axis {axis})."
            )
