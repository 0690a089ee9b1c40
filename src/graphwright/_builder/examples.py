"""Values while building: examples, and the search for the first NaN."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from graphwright._builder.state import State
from graphwright._eager.node import Node, view
from graphwright._errors import GraphError

if TYPE_CHECKING:
    from graphwright._runtime.examples import Examples


class ExampleValues(State):
    def set_examples(self, feeds: Mapping[Any, Any] | None) -> None:
        """Gives inputs the values from which each holder's `example` is computed.

        Other inputs keep theirs, and None drops them all. Examples are never saved.
        """
        if self._graph is not self._model.graph:
            raise GraphError("Examples are for the inputs of the model, not of a body.")
        if feeds is None:
            self._model.journal.set(self._model, "examples", None)
        else:
            self._examples().give(self._by_name(feeds))

    def _examples(self) -> Examples:
        from graphwright._runtime.examples import Examples

        model = self._model
        if model.examples is None:
            model.examples = Examples(model)
        examples: Examples = model.examples
        return examples

    def find_nonfinite(self, feeds: Mapping[Any, Any] | None = None) -> Node | None:
        """The first node that makes NaN or an infinity from finite operands, or None.

        It may be in a branch, a loop or a function. Without feeds, the examples are used.
        If there is none, but finite feeds give NaN, it is the first node that makes NaN from an
        infinity: the Softmax of a row that is masked whole, for one.
        """
        from graphwright._runtime import FeedChecker
        from graphwright._runtime.nonfinite import find_nonfinite

        model = self._settled()
        given = self._examples().by_name() if feeds is None else self._by_name(feeds)
        read = {value.name for value in model.graph.inputs if value.uses}
        origin = find_nonfinite(model, FeedChecker(model.graph, read).check(given))
        return None if origin is None else view(self._space, origin.node)
