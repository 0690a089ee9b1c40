"""Made-up feeds that real models accept: ids in range, masks of ones, sizes that agree."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphwright._dims import VARIES, Dim, Size, Symbol, as_symbol, evaluate, symbols_of
from graphwright._errors import GraphError, ShapeError, did_you_mean
from graphwright._ir import Array, Graph, OptionalType, SequenceType, TensorType, Type, Value
from graphwright._ir.dtypes import BOOL, INTEGERS, STRING

MOST_FEED_BYTES = 1 << 32
_SMALL_SIZES = (2, 7, 5, 3, 6, 4)  # different, so that one size mistaken for another shows
_IMAGE_SIDE = 64  # survives the five halvings of a usual vision model
_LARGEST_ID = 100
_KEEP_VALUES = frozenset(
    ["Cast", "Expand", "Flatten", "Identity", "Reshape", "Slice", "Squeeze", "Unsqueeze"]
)


def random_feeds(
    graph: Graph,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
    given: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A feed for each input without a default. Sizes left out are chosen; `given` feeds stay."""
    given = given or {}
    chosen = choose_sizes(graph, {**_sizes_fed(graph, given), **(sizes or {})})
    maker = _FeedMaker(graph, chosen, np.random.default_rng(seed))
    needed = [v for v in graph.inputs if v not in graph.initializers and v.name not in given]
    return {value.name: maker.feed(value, value.type) for value in needed} | dict(given)


def choose_sizes(graph: Graph, sizes: Mapping[str, int]) -> dict[str, int]:
    """A size for every symbol of the inputs: the one given, one that follows, or a small one."""
    places: dict[Symbol, list[tuple[Value, int]]] = {}
    for value in graph.inputs:
        for axis, size in enumerate(_shape(value.type)):
            for symbol in sorted(symbols_of(size) if size is not VARIES else (), key=str):
                places.setdefault(symbol, []).append((value, axis))
    names = [symbol.name for symbol in places]
    for name in sizes:
        if name not in names:
            offer = did_you_mean(name, names) or f" They have {', '.join(names) or 'none'}."
            raise GraphError(f"The inputs have no size named {name!r}.{offer}")
    chosen = {**_from_defaults(graph), **sizes}
    derived = {s: _derived(graph, s, places) for s in places if s.name not in chosen}
    for count, symbol in enumerate(places):
        wanted = _usual_size(*places[symbol][0], symbol) or _SMALL_SIZES[count % len(_SMALL_SIZES)]
        chosen.setdefault(symbol.name, int(min(max(wanted, symbol.low), symbol.high)))
    for symbol, formula in derived.items():
        if formula is not None:
            chosen[symbol.name] = evaluate(formula, chosen)
    return chosen


def _shape(type_: Type) -> tuple[Size, ...]:
    while isinstance(type_, SequenceType | OptionalType):
        type_ = type_.element
    return (type_.shape or ()) if isinstance(type_, TensorType) else ()


def _sizes_fed(graph: Graph, feeds: Mapping[str, Any]) -> dict[str, int]:
    return {
        symbol.name: fed
        for value in graph.inputs
        for size, fed in zip(
            _shape(value.type), getattr(feeds.get(value.name), "shape", ()), strict=False
        )
        if size is not VARIES and (symbol := as_symbol(size)) is not None
    }


def _from_defaults(graph: Graph) -> dict[str, int]:
    return _sizes_fed(graph, {value.name: tensor for value, tensor in graph.initializers.items()})


def _usual_size(value: Value, axis: int, symbol: Symbol) -> int | None:
    if not isinstance(value.type, TensorType) or value.type.dtype in INTEGERS or not axis:
        return None
    if "channel" in symbol.name.lower():
        return 3
    is_cache = re.search("past|cache|mask", f"{value.name} {symbol.name}", re.IGNORECASE)
    return _IMAGE_SIDE if value.type.rank >= 4 and not is_cache else None


def _derived(
    graph: Graph, symbol: Symbol, places: Mapping[Symbol, list[tuple[Value, int]]]
) -> Size | None:
    """What the size must be, where the graph proves it or it is a decoder's mask length."""
    own = graph.model.symbols.named(symbol.name)
    proven = graph.facts.resolve(own)
    if proven is not own and symbols_of(proven) <= places.keys():
        return proven
    if not all(
        "mask" in value.name.lower() and axis == len(_shape(value.type)) - 1
        for value, axis in places[symbol]
    ):
        return None
    pasts = [s for s in places if s is not symbol and "past" in s.name.lower()]
    tokens = _token_count(graph)
    if not pasts or tokens is None:
        return None
    return tokens + graph.model.symbols.named(pasts[0].name)


def _token_count(graph: Graph) -> Size | None:
    """The length of the first input that looks like a batch of sequences."""
    shapes = [_shape(value.type) for value in graph.inputs if "mask" not in value.name.lower()]
    return next((shape[1] for shape in shapes if len(shape) in (2, 3)), None)


class _FeedMaker:
    def __init__(self, graph: Graph, sizes: Mapping[str, int], rng: np.random.Generator) -> None:
        self._graph, self._sizes, self._rng = graph, sizes, rng

    def feed(self, value: Value, type_: Type) -> Any:
        if isinstance(type_, OptionalType):
            return self.feed(value, type_.element)
        if isinstance(type_, SequenceType):
            return [self.feed(value, type_.element) for _ in range(2)]
        if not isinstance(type_, TensorType) or not type_.dtype or type_.shape is None:
            raise GraphError(f"No feed can be made up for {value}: its type says too little.")
        shape = tuple(map(self._size, type_.shape))
        if min(shape, default=0) < 0:
            raise ShapeError(f"These sizes give the input {value} the shape {list(shape)}.")
        if math.prod(filter(None, shape)) * type_.dtype.numpy.itemsize > MOST_FEED_BYTES:
            raise GraphError(
                f"A feed of shape {list(shape)} for {value.name!r} is past the limit of 4 GiB."
            )
        return np.asarray(self._elements(value, type_, shape)).astype(type_.dtype.numpy)

    def _size(self, size: Size) -> int:
        return _SMALL_SIZES[0] if size is VARIES else evaluate(size, self._sizes)

    def _elements(self, value: Value, type_: TensorType, shape: tuple[int, ...]) -> Array:
        name, rng = value.name.lower(), self._rng
        if type_.dtype is STRING:
            return rng.choice(["red", "green", "blue"], shape)
        if "mask" in name:
            return np.ones(shape)
        if type_.dtype is BOOL:
            return rng.integers(0, 2, shape)
        if type_.dtype not in INTEGERS:
            if math.prod(shape) <= 4 and re.search("scale|speed|rate|temp|eps", name):
                return rng.uniform(0.5, 1.5, shape)
            return rng.standard_normal(shape, np.float32)
        tokens = _token_count(self._graph)
        if re.search("length|lens?$", name) and tokens is not None:
            return np.full(shape, self._size(tokens))
        if "position" in name and shape:
            return np.broadcast_to(np.arange(shape[-1]), shape)
        rows = self._fewest_rows(value)
        if rows is None:  # not 0, which cannot divide; and 1 fits in every integer type
            return rng.integers(1, 4 if type_.dtype.bits > 2 else 2, shape)
        return rng.integers(0, max(1, min(rows, _LARGEST_ID)), shape)

    def _fewest_rows(self, value: Value) -> int | None:
        """The shortest axis that the value's elements index, if they are used as indices."""
        found, pending = [], [value]
        while pending:
            for node, slot in pending.pop().uses:
                if slot == 0 and node.op_type in _KEEP_VALUES:
                    pending.extend(output for output in node.outputs if output is not None)
                elif slot == 1 and node.op_type.startswith(("Gather", "Scatter")):
                    table = node.inputs[0]
                    shape = _shape(table.type) if table else ()
                    axis = node.attributes.get("axis", 0)
                    axes = shape if node.op_type.endswith("ND") else shape[axis:][:1]
                    found += [self._known_size(size) for size in axes] or [1]
        return min(found, default=None)

    def _known_size(self, size: Size) -> int:
        is_known = not isinstance(size, Dim) or size.symbols <= self._sizes.keys()
        return evaluate(size, self._sizes) if is_known else 1
