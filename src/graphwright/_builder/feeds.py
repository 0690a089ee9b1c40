"""The arguments `feeds` and `verify`, which mean the same wherever a model is checked."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

from graphwright._builder.state import State
from graphwright._errors import GraphError
from graphwright._files import PathLike

if TYPE_CHECKING:
    from graphwright._passes.frame import Check

FeedsLike: TypeAlias = Mapping[Any, Any] | PathLike | Iterable[Mapping[Any, Any] | PathLike] | None


def feed_sets(builder: State, feeds: FeedsLike) -> list[dict[str, Any]] | None:
    """Each set by the names of its inputs. Files and folders are read as `--feed` reads them."""
    return None if feeds is None else list(map(dict, each_set(builder, feeds)))


def each_set(builder: State, feeds: FeedsLike) -> Iterator[Mapping[str, Any]]:
    """The same, with one in memory at a time."""
    is_one = isinstance(feeds, Mapping | str | os.PathLike) or not isinstance(feeds, Iterable)
    others: Iterator[Any] = iter([feeds] if is_one else feeds)  # type: ignore[arg-type, list-item]
    if not (first := list(islice(others, 1))):
        raise GraphError("The list of feeds is empty.", hint="leave it out to have some made up.")
    if isinstance(first[0], str | os.PathLike):
        from graphwright._runtime.array_files import read_feed_sets
        from graphwright._runtime.spool import Spool, Stored

        return map(Stored, read_feed_sets(builder._graph, [*first, *others], Spool().put))
    return map(builder._by_name, chain(first, others))


def check_of(
    builder: State, verify: bool | None, feeds: FeedsLike, sizes: Mapping[str, int] | None = None
) -> Check:
    """A pass whose `verify` is left open verifies if it is given feeds."""
    from graphwright._passes.frame import Check

    return Check(feeds is not None if verify is None else verify, feed_sets(builder, feeds), sizes)
