"""Sizes for the symbols of a graph's inputs: small, all different, and in agreement."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from graphwright._dims import VARIES, Size, Symbol, as_symbol, evaluate, symbols_of
from graphwright._errors import GraphError, did_you_mean
from graphwright._ir import Graph, Shape, TensorType, Value
from graphwright._ir.dtypes import INTEGERS
from graphwright._runtime.input_roles import size_limits

SMALL_SIZES = (2, 7, 5, 3, 6, 4)  # different, so that one size mistaken for another shows
_IMAGE_SIDE = 64  # survives the five halvings of a usual vision model
_WIDEST_WINDOW = 1 << 20
_SLIDES = re.compile("Conv|Pool|STFT")

Places = dict[Symbol, list[tuple[Value, int]]]


def symbol_places(graph: Graph) -> Places:
    """The inputs and axes that each symbol has a part in."""
    places: Places = {}
    for value in graph.inputs:
        for axis, size in enumerate(value.item_shape or ()):
            for symbol in sorted(symbols_of(size) if size is not VARIES else (), key=str):
                places.setdefault(symbol, []).append((value, axis))
    return places


def choose_sizes(
    graph: Graph, sizes: Mapping[str, int], wishes: Mapping[str, int] | None = None
) -> dict[str, int]:
    """A size for every symbol of the inputs: the one given, one that follows, or a small one.

    `wishes` take the place of the small ones, as far as bounds, windows and tables allow.
    """
    places = symbol_places(graph)
    names = [symbol.name for symbol in places]
    for name in sizes:
        if name not in names:
            offer = did_you_mean(name, names) or f" They have {', '.join(names) or 'none'}."
            raise GraphError(f"The inputs have no size named {name!r}.{offer}")
    defaults = {value.name: tensor for value, tensor in graph.initializers.items()}
    chosen = {**sizes_fed(graph, defaults), **sizes}
    derived = {s: _derived(graph, s, places) for s in places if s.name not in chosen}
    limits, windows = size_limits(graph), _windows(graph)
    for count, symbol in enumerate(places):
        usual = _usual_size(*places[symbol][0], symbol) or SMALL_SIZES[count % len(SMALL_SIZES)]
        wanted = (wishes or {}).get(symbol.name, usual)
        if wanted < (window := windows.get(symbol, 1)):
            # Sound gets that many frames. A classifier may take just one window of an image.
            is_image = len(places[symbol][0][0].item_shape or ()) >= 4
            wanted = window * (min(wanted, 1) if is_image else wanted)
        wanted = min(wanted, limits.get(symbol.name, wanted))
        chosen.setdefault(symbol.name, int(min(max(wanted, symbol.low), symbol.high)))
    for symbol, formula in derived.items():
        if formula is not None:
            chosen[symbol.name] = evaluate(formula, chosen)
    return chosen


def sizes_fed(graph: Graph, feeds: Mapping[str, Any]) -> dict[str, int]:
    return {
        symbol.name: fed
        for value in graph.inputs
        for size, fed in zip(
            (value.item_shape or ()), getattr(feeds.get(value.name), "shape", ()), strict=False
        )
        if size is not VARIES and (symbol := as_symbol(size)) is not None
    }


def fed_shape(shape: Shape, sizes: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(SMALL_SIZES[0] if size is VARIES else evaluate(size, sizes) for size in shape)


def token_count(graph: Graph) -> Size | None:
    """The length of the first input that looks like a batch of sequences."""
    shapes = [value.item_shape or () for value in graph.inputs if "mask" not in value.name.lower()]
    return next((shape[1] for shape in shapes if len(shape) in (2, 3)), None)


def _usual_size(value: Value, axis: int, symbol: Symbol) -> int | None:
    if not isinstance(value.type, TensorType) or value.type.dtype in INTEGERS or not axis:
        return None
    if "channel" in symbol.name.lower():
        return 3
    is_cache = re.search("past|cache|mask", f"{value.name} {symbol.name}", re.IGNORECASE)
    return _IMAGE_SIDE if value.type.rank >= 4 and not is_cache else None


def _windows(graph: Graph) -> dict[Symbol, int]:
    """The least size of each symbol that leaves every convolution and pool some result."""
    results = (y for node in graph.nodes if _SLIDES.search(node.op_type) for y in node.outputs[:1])
    windows: dict[Symbol, int] = {}
    for size in {size for y in results if y for size in (y.item_shape or ())} - {VARIES}:
        if len(symbols := symbols_of(size)) == 1:
            (symbol,) = symbols
            windows[symbol] = max(windows.get(symbol, 1), _least_for_one(size, symbol.name))
    return windows


@lru_cache(maxsize=1 << 10)
def _least_for_one(size: Size, name: str) -> int:
    def is_enough(given: int) -> bool:
        try:
            return evaluate(size, {name: given}) > 0
        except ZeroDivisionError:
            return False

    if is_enough(1) or not is_enough(_WIDEST_WINDOW):
        return 1
    return bisect_left(range(_WIDEST_WINDOW), True, key=is_enough)


def _derived(graph: Graph, symbol: Symbol, places: Places) -> Size | None:
    """What the size must be, where the graph proves it or it is a decoder's mask length."""
    own = graph.model.symbols.named(symbol.name)
    proven = graph.facts.resolve(own)
    if proven is not own and symbols_of(proven) <= places.keys():
        return proven
    if not all(
        "mask" in value.name.lower() and axis == len(value.item_shape or ()) - 1
        for value, axis in places[symbol]
    ):
        return None
    pasts = [s for s in places if s is not symbol and "past" in s.name.lower()]
    tokens = token_count(graph)
    if not pasts or tokens is None:
        return None
    return tokens + graph.model.symbols.named(pasts[0].name)
