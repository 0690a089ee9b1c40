"""Taking a model to another opset, or to what a runtime has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from graphwright._builder.feeds import FeedsLike, check_of
from graphwright._builder.state import State

if TYPE_CHECKING:
    from graphwright._passes.lowering import LoweringReport
    from graphwright._passes.targets import TargetLike


class Legalization(State):
    def convert_opset(
        self,
        version: int,
        *,
        verify: bool | None = None,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> LoweringReport:
        """Moves the model and its functions to another version of the standard operators.

        Each node is kept, respelled, or written out in operators that the version has. If some have
        no exact form there, a `LoweringError` lists them all, and nothing is changed. The other
        arguments are as in `optimize`.
        """
        from graphwright._passes.frame import run_pass
        from graphwright._passes.lowering import convert_model

        model, action = self._settled(), f"convert to opset {version}"
        change = partial(convert_model, model, version, progress)
        return run_pass(model, action, change, check_of(self, verify, feeds, sizes), may_mend=True)

    def lower(
        self,
        *,
        without: Iterable[str] = (),
        target: TargetLike | None = None,
        verify: bool | None = None,
        feeds: FeedsLike = None,
        sizes: Mapping[str, int] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> LoweringReport:
        """Rewrites what a runtime lacks into what it has, and says what was done.

        `without` names operators, local functions or domains; "int64" among them narrows integers
        to int32 wherever they are proven to fit. `target` is a shipped one's name, such as
        "openvino", a TOML file, or the same data as a dict. If some nodes have no exact form, a
        `LoweringError` lists them all, and nothing is changed. The other arguments are as in
        `optimize`.
        """
        from graphwright._passes import targets
        from graphwright._passes.frame import run_pass

        names = [without] if isinstance(without, str) else list(without)
        if not all(isinstance(name, str) for name in names):
            raise TypeError(f"without is a list of operators' names, not {without!r:.80}.")
        described = None if target is None else targets.read_target(target)
        model, action = self._settled(), "lower the model"
        change = partial(targets.lower, model, names, described, progress)
        return run_pass(model, action, change, check_of(self, verify, feeds, sizes))

    def check(self, target: TargetLike = "onnxruntime") -> list[str]:
        """Says what keeps the model from loading or running rightly on a target, in lines of text.

        The list is empty if nothing is known to. Nothing is run, and nothing is changed.
        """
        from graphwright._passes.lowering.report import grouped
        from graphwright._passes.targets import read_target, shortfalls

        lines, blockers = shortfalls(self._settled(), read_target(target))
        return [*lines, *grouped(blockers)]
