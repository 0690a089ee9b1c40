"""How a builder or a finished `Graph` shows itself: as text, in a notebook, as a page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from graphwright._analysis import Sizes
from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import State
from graphwright._eager import TensorHolder
from graphwright._files import write_file
from graphwright._ir import Value
from graphwright._serde import PathLike, mode_for, require_other_file

if TYPE_CHECKING:
    from graphwright._analysis.summary import Summary
    from graphwright._debug.profiling import Profile


class Display(State):
    def listing(self, *, tags: bool = False, releases: bool = False, inplace: bool = False) -> str:
        """What `print` shows, and on request each value's tag, the releases and in-place pairs."""
        from graphwright._render.listing import listing

        return listing(self._graph, tags=tags, releases=releases, inplace=inplace)

    def report(
        self,
        path: PathLike,
        sizes: Sizes | None = None,
        *,
        around: str | TensorHolder | None = None,
        title: str | None = None,
        profile: Profile | None = None,
    ) -> None:
        """Writes one self-contained HTML page. A large graph is drawn `around` a value or the peak.

        A symbol that `sizes` leaves out gets a small size, and the page says so. It also shows a
        `profile` that it is given.
        """
        from graphwright._render.page import find_value, page

        require_other_file(self._model, path)
        if isinstance(around, str):
            centre: Value | None = find_value(self._model, around)
        else:
            centre = None if around is None else self._value_of(around)
        times = list(profile._tables()) if profile else []
        text = page(self._summary(sizes), title or self._graph.name, centre, times)
        write_file(path, text.encode(errors="backslashreplace"), mode_for(self._model))

    def profile(
        self,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
        *,
        beside: State | None = None,
    ) -> Profile:
        """Times a run in onnxruntime: in all, and by node, operator and scope.

        What the one set of `feeds` lacks is made up at `sizes`. A model `beside` it takes turns.
        """
        from graphwright._debug.profiling import profile_models

        models = [each._settled() for each in (self, beside) if each is not None]
        return profile_models(models, check_of(self, False, feeds, sizes))

    def _summary(self, sizes: Sizes | None) -> Summary:
        from graphwright._analysis.summary import Summary

        return Summary(self._settled(), sizes)

    def __str__(self) -> str:
        return self.listing()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._graph.name!r}: {len(self._graph.nodes)} nodes>"

    def _repr_html_(self) -> str:
        from graphwright._render.notebook import notebook_html

        return notebook_html(self._graph)
