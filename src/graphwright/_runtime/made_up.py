"""Made-up feeds that real models accept: ids in range, masks of ones, sizes that agree."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from graphwright._dims import VARIES, Dim, Size, evaluate
from graphwright._errors import GraphError, ShapeError
from graphwright._ir import Array, DataType, Graph, OptionalType, SequenceType, TensorType, Value
from graphwright._ir.dtypes import BOOL, INTEGERS, STRING
from graphwright._ir.tensors import HIGHEST_RANK
from graphwright._ir.types import Type
from graphwright._runtime.feed_sizes import choose_sizes, fed_shape, sizes_fed, token_count
from graphwright._runtime.input_roles import role_of

MOST_FEED_BYTES = 1 << 32
_LARGEST_ID = 100


@dataclass(frozen=True)
class Blank:
    """A tensor that is to be made up, and what is known of its elements."""

    value: Value
    dtype: DataType
    shape: tuple[int, ...]
    rows: int | None  # they are indices below this
    length: int | None  # they are lengths up to this
    exactly: int | None
    is_mask: bool
    is_position: bool

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_setting(self) -> bool:
        """A few floats, such as a speed or a temperature, that have to be near 1."""
        name = self.value.name.lower()
        return self.size <= 4 and bool(re.search("scale|speed|rate|temp|eps", name))


# Gives the elements for a blank, or None to leave it to `usual_elements`.
Style: TypeAlias = Callable[[Blank, np.random.Generator], Any]


def random_feeds(
    graph: Graph,
    sizes: Mapping[str, int] | None = None,
    seed: int = 0,
    given: Mapping[str, Any] | None = None,
    *,
    only: Collection[str] | None = None,
    style: Style | None = None,
) -> dict[str, Any]:
    """A feed for each input without a default, or `only` for those of them that are named.

    Sizes left out are chosen; `given` feeds stay.
    """
    given = given or {}
    chosen = choose_sizes(graph, {**sizes_fed(graph, given), **(sizes or {})})
    maker = _FeedMaker(graph, chosen, np.random.default_rng(seed), style)
    return {
        value.name: maker.feed(value, value.type)
        for value in graph.inputs
        if value not in graph.initializers and value.name not in given
        if only is None or value.name in only
    } | dict(given)


def usual_elements(blank: Blank, rng: np.random.Generator) -> Any:
    shape = blank.shape
    if blank.dtype is STRING:
        return rng.choice(["red", "green", "blue"], shape)
    if blank.is_mask:
        return 1
    if blank.dtype is BOOL:
        return rng.integers(0, 2, shape)
    if blank.dtype not in INTEGERS:
        if blank.is_setting:
            return rng.uniform(0.5, 1.5, shape)
        return rng.standard_normal(shape, np.float32)
    if blank.exactly is not None or blank.length is not None:
        return blank.length if blank.exactly is None else blank.exactly
    if blank.is_position and shape:
        return np.arange(shape[-1]) % (blank.rows or shape[-1] or 1)
    if blank.rows is None:  # not 0, which cannot divide; and 1 fits in every integer type
        return rng.integers(1, 4 if blank.dtype.bits > 2 else 2, shape)
    return rng.integers(0, max(1, min(blank.rows, _LARGEST_ID)), shape)


class _FeedMaker:
    def __init__(
        self, graph: Graph, sizes: Mapping[str, int], rng: np.random.Generator, style: Style | None
    ) -> None:
        self._graph, self._sizes, self._rng, self._style = graph, sizes, rng, style
        self._room = MOST_FEED_BYTES

    def feed(self, value: Value, type_: Type) -> Any:
        if isinstance(type_, OptionalType):
            return self.feed(value, type_.element)
        if isinstance(type_, SequenceType):
            return [self.feed(value, type_.element) for _ in range(2)]
        if not isinstance(type_, TensorType) or not type_.dtype or type_.shape is None:
            raise GraphError(f"No feed can be made up for {value}: its type says too little.")
        shape = fed_shape(type_.shape, self._sizes)
        self._make_room(value, type_.dtype, shape)
        try:
            return self._filled(self._blank(value, type_.dtype, shape))
        except MemoryError:
            raise GraphError(
                f"There is not enough memory for a feed of shape {list(shape)} for {value.name!r}."
            ) from None

    def _make_room(self, value: Value, dtype: DataType, shape: tuple[int, ...]) -> None:
        if len(shape) > HIGHEST_RANK:
            raise GraphError(
                f"The input {value.name!r} has rank {len(shape)}; the limit for a feed is "
                f"{HIGHEST_RANK}."
            )
        if min(shape, default=0) < 0:
            raise ShapeError(f"These sizes give the input {value} the shape {list(shape)}.")
        # NumPy refuses enormous sizes even beside a 0.
        if math.prod(filter(None, shape)) * dtype.numpy.itemsize > self._room:
            sizes = ", ".join(str(size) if size < 2**63 else "past 2**63" for size in shape)
            raise GraphError(
                f"A feed of shape [{sizes}] for {value.name!r} is past the limit of 4 GiB for a "
                "set of made-up feeds."
            )
        self._room -= math.prod(shape) * dtype.numpy.itemsize

    def _filled(self, blank: Blank) -> Array:
        elements = self._style(blank, self._rng) if self._style else None
        if elements is None:
            elements = usual_elements(blank, self._rng)
        array = np.asarray(elements)
        if array.shape != blank.shape:
            array = np.broadcast_to(array, blank.shape)
        with np.errstate(over="ignore"):
            return array.astype(blank.dtype.numpy, order="C", copy=not array.flags.writeable)

    def _blank(self, value: Value, dtype: DataType, shape: tuple[int, ...]) -> Blank:
        role = role_of(value)
        lengths = role.lengths
        if not (lengths or role.is_mask) and re.search("length|lens?$", value.name.lower()):
            lengths = [size for size in [token_count(self._graph)] if size is not None]
        return Blank(
            value,
            dtype,
            shape,
            rows=min(map(self._known_size, role.rows), default=None),
            length=min(map(self._known_size, lengths), default=None),
            exactly=None if role.exactly is None else self._known_size(role.exactly),
            is_mask=role.is_mask,
            is_position=role.is_position,
        )

    def _known_size(self, size: Size) -> int:
        if size is VARIES or (isinstance(size, Dim) and not size.symbols <= self._sizes.keys()):
            return 1
        return evaluate(size, self._sizes)
