"""Protos, files and runs: what a builder and a finished `Graph` both give."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, overload

from onnx import FunctionProto, GraphProto, ModelProto

from graphwright._builder.plan_metadata import annotations_for
from graphwright._builder.state import State
from graphwright._collector import collector_paused
from graphwright._eager import TensorHolder
from graphwright._errors import GraphError
from graphwright._ir import Function, Model, Value
from graphwright._ir.copies import copy_model
from graphwright._ir.rewiring import make_own_outputs
from graphwright._serde import PathLike, Skeleton, Writer, save_model, whole_proto


class Exports(State):
    @overload
    def to_onnx(
        self,
        kind: Literal["model"] = "model",
        *,
        annotate: bool = True,
        ir_version: int | None = None,
    ) -> ModelProto: ...
    @overload
    def to_onnx(self, kind: Literal["graph"], *, annotate: bool = True) -> GraphProto: ...
    @overload
    def to_onnx(
        self, kind: Literal["function"], *, annotate: bool = True, domain: str = "local"
    ) -> FunctionProto: ...
    @collector_paused()
    def to_onnx(
        self,
        kind: str = "model",
        *,
        annotate: bool = True,
        domain: str = "local",
        ir_version: int | None = None,
    ) -> ModelProto | GraphProto | FunctionProto:
        """The proto, with inferred types. The same program gives the same bytes.

        Args:
            kind: `"model"`, `"graph"` or `"function"`.
            annotate: Adds the memory plan as metadata.
            domain: That of a function.
            ir_version: As in `save`.
        """
        if kind not in ("model", "graph", "function"):
            raise GraphError(f"kind is 'model', 'graph' or 'function', not {kind!r}.")
        if ir_version is not None and kind != "model":
            raise GraphError(f"Only a model has an IR version, not a {kind}.")
        model = self._settled()
        if kind == "function":
            model = _with_own_outputs(model)
        annotations = annotations_for(model) if annotate else None
        if kind != "function":
            proto = whole_proto(model, annotations, ir_version)
            return proto if kind == "model" else proto.graph
        Skeleton(model).require_fits_inline()
        return Writer(model, annotations).function(Function(domain, model.graph.name, model.graph))

    @collector_paused()
    def save(
        self,
        path: PathLike,
        *,
        annotate: bool = True,
        external_data: bool | None = None,
        all_types: bool = True,
        ir_version: int | None = None,
    ) -> None:
        """Writes the file, in the form that its extension names, or leaves the old one as it was.

        External data goes to `NAME.data`; by default if the source had any, or past 2 GB.
        Without `all_types`, an inner value is written with just the type that it came with.
        `ir_version` sets the file's IR version, or raises and names what needs a higher one.
        """
        model = self._settled()
        annotations = annotations_for(model) if annotate else None
        save_model(model, path, annotations, external_data, all_types, ir_version)

    @collector_paused()
    def to_python(self, path: PathLike, *, verbatim: bool = False) -> None:
        """Writes source whose `build()` gives a builder of this model, with its weights beside it.

        With `verbatim` it sets each field of the proto, and so keeps inner names and their order.
        """
        from graphwright._source.module import write_source

        write_source(self._settled(), path, verbatim)

    def run(
        self,
        feeds: Mapping[Any, Any],
        outputs: Sequence[str | TensorHolder] | None = None,
        *,
        providers: Sequence[str] | None = None,
    ) -> dict[str, Any]:
        """Runs the model once and returns arrays by name.

        Args:
            feeds: Arrays by name or holder. Only the inputs that the outputs need must be fed.
            outputs: Any values, by name or holder; by default the model's outputs. Only what they
                need is run.
            providers: onnxruntime's execution providers, or `["reference"]` for onnx's reference
                evaluator.
        """
        return self.runner(outputs, providers=providers)(feeds)

    def runner(
        self,
        outputs: Sequence[str | TensorHolder] | None = None,
        *,
        providers: Sequence[str] | None = None,
    ) -> Callable[[Mapping[Any, Any]], dict[str, Any]]:
        """`run` as a function of the feeds, for many runs.

        It loads the model once, so later changes do not reach it.
        """
        from graphwright._runtime import FeedChecker, Session

        session = Session(self._settled(), self._wanted(outputs), providers)
        checker = FeedChecker(self._graph, session.inputs)
        return lambda feeds: session.run(checker.check(self._by_name(feeds)))

    def _wanted(self, outputs: Sequence[str | TensorHolder] | None) -> list[Value]:
        if isinstance(outputs, str | TensorHolder):
            outputs = [outputs]
        values = self._graph.outputs if outputs is None else map(self._value_of, outputs)
        if not (wanted := list(dict.fromkeys(values))):
            raise GraphError("There is nothing to compute: set an output, or name one.")
        return wanted


def _with_own_outputs(model: Model) -> Model:
    """A function cannot give an input as it is, or one value twice; a graph can."""
    graph = model.graph
    if len(set(graph.outputs).difference(graph.inputs)) < len(graph.outputs):
        model = copy_model(model)
        make_own_outputs(model.graph)
    return model
