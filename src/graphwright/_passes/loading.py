"""Keeps a model that onnxruntime loads from becoming one that it does not."""

from __future__ import annotations

from contextlib import suppress
from typing import TypeAlias

from graphwright._errors import GraphError
from graphwright._ir import DataType, Model, Node
from graphwright._passes.report import PassReport
from graphwright._schemas import signature_at
from graphwright._targets import missing_kernel

_Types: TypeAlias = tuple[DataType | None, ...]
_Call: TypeAlias = tuple[str, int, _Types, _Types]


class LoadGuard:
    """Made before a pass. It looks at each distinct call once, and only if the pass adds one."""

    def __init__(self, model: Model) -> None:
        self._model, self._before = model, _calls(model)

    def check(self, action: str, report: PassReport, may_mend: bool) -> None:
        """What cannot be mended is an error in a model lowered to onnxruntime, or else a remark."""
        model = self._model
        lacked = ", ".join(sorted({*map(_lack, _calls(model) - self._before)} - {""}))
        if not lacked or any(map(_lack, self._before)):
            return
        if (may_mend or model.is_for_onnxruntime) and not lacked.startswith("opset"):
            from graphwright._passes.lowering import Goal, LoweringError, lower_model

            with suppress(LoweringError):
                lower_model(model, Goal(None, lambda node: _lack(_call(node))), action)
                report.remarks.append(f"Written out, since onnxruntime lacks it: {lacked}.")
                return
        why = f"onnxruntime cannot load the result, for it lacks {lacked}."
        if model.is_for_onnxruntime:
            raise GraphError(f"Cannot {action}: {why} Nothing was changed.")
        report.remarks.append(why)


def _calls(model: Model) -> set[_Call | None]:
    return {_call(node) for graph in model.graphs() for node in graph.nodes}


def _call(node: Node) -> _Call | None:
    if node.domain or node.op_type == "Constant" or node.graph is None:
        return None
    inputs = tuple([value and value.dtype for value in node.inputs])
    outputs = tuple([value and value.dtype for value in node.outputs])
    return node.op_type, node.graph.opsets.get("", 0), inputs, outputs


def _lack(call: _Call | None) -> str:
    if call is None or (signature := signature_at("", *call[:2])) is None:
        return ""
    sides = zip((signature.input, signature.output), call[2:], strict=True)
    types = {at(slot).name: t.label for at, dtypes in sides for slot, t in enumerate(dtypes) if t}
    return missing_kernel(signature, call[1], types)
