"""The arguments `feeds` and `verify`, which mean the same wherever a model is checked."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from graphwright._builder.state import State
from graphwright._errors import GraphError
from graphwright._files import PathLike

if TYPE_CHECKING:
    from graphwright._passes.frame import Check

FeedsLike: TypeAlias = Mapping[Any, Any] | PathLike | Iterable[Mapping[Any, Any] | PathLike] | None


def feed_sets(builder: State, feeds: FeedsLike) -> list[dict[str, Any]] | None:
    """Each set by the names of its inputs. Files and folders are read as `--feed` reads them."""
    if feeds is None:
        return None
    is_one = isinstance(feeds, Mapping | str | os.PathLike) or not isinstance(feeds, Iterable)
    listed: list[Any] = [feeds] if is_one else list(feeds)  # type: ignore[arg-type]
    if not listed:
        raise GraphError("The list of feeds is empty.", hint="leave it out to have some made up.")
    if all(isinstance(each, str | os.PathLike) for each in listed):
        from graphwright._runtime.array_files import read_feed_sets

        return read_feed_sets(builder._graph, listed)
    return list(map(builder._by_name, listed))


def check_of(
    builder: State, verify: bool | None, feeds: FeedsLike, sizes: Mapping[str, int] | None = None
) -> Check:
    """A pass whose `verify` is left open verifies if it is given feeds."""
    from graphwright._passes.frame import Check

    return Check(feeds is not None if verify is None else verify, feed_sets(builder, feeds), sizes)
