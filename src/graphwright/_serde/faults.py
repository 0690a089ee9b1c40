"""Infers a model that has been read, and says what is wrong with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from onnx import ModelProto

from graphwright._collector import collector_paused
from graphwright._errors import GraphError, ShapeError, UnknownOperatorError, warn
from graphwright._inference import infer_model
from graphwright._inference.declared import disproves
from graphwright._ir import Graph, Model, Node, ProtoTensor
from graphwright._ir.type_protos import type_from_proto
from graphwright._schemas.catalogue import history
from graphwright._serde.limits import check_calls
from graphwright._serde.reader import Reader
from graphwright._serde.written_types import merged_proto

_MOST_WARNINGS = 5

# A function is asked only once a node is proven faulty, and is given the inferred model.
Strict: TypeAlias = bool | Callable[[Model], bool]


@dataclass(frozen=True, slots=True)
class Fault:
    message: str
    error: GraphError | None  # None for a wrong declaration
    graph: Graph
    is_tolerated: bool = False  # by onnxruntime, for all that is known

    @property
    def is_proven(self) -> bool:
        """Whether the node is invalid, whatever operators a runtime has and whatever sizes."""
        error = self.error
        if isinstance(error, ShapeError):
            return not error._rests_on_symbols
        return error is not None and not isinstance(error, UnknownOperatorError)


def read_model(proto: ModelProto, strict: Strict = True, borrows: bool = False) -> Model:
    """The proto as IR, inferred. The proto is never changed, and is copied unless it `borrows`."""
    if not proto.HasField("graph"):
        raise GraphError("The model has no graph.")
    with collector_paused():
        return accept(Reader(proto, ProtoTensor) if borrows else Reader(proto), strict)


def accept(reader: Reader, strict: Strict) -> Model:
    """With `strict`, a node of the main graph that is proven faulty raises; others only warn."""
    reader.require_sound()
    remarks: dict[str, None] = {}
    for fault in find_faults(reader):
        is_grave = fault.is_proven and not fault.is_tolerated and fault.graph is reader.model.graph
        if is_grave and callable(strict):
            strict = strict(reader.model)
        if is_grave and strict:
            assert fault.error is not None
            hint = f"{fault.error.hint} strict=False opens the model as it is.".lstrip()
            raise type(fault.error)(fault.message, hint=hint)
        fate = "kept, for a Loop that makes no trip" if fault.is_tolerated else "corrected"
        remarks[fault.message if fault.error else f"{fault.message}; it is {fate}."] = None
    for message in list(remarks)[:_MOST_WARNINGS]:
        warn(message)
    if (more := len(remarks) - _MOST_WARNINGS) > 0:
        warn(f"{more} more like these; `graphwright check` lists all.")
    return reader.model


def find_faults(reader: Reader) -> list[Fault]:
    """Infers the model. A cycle or a recursive function raises, since nothing can be inferred."""
    model = reader.model
    check_calls(model)
    infer_model(model)
    for repeat in reader.repeats:
        if repeat.value is not None:
            repeat.type = repeat.value.type
    faults = [Fault(text, None, graph) for graph, text in reader.corrections]
    faults += _faults_within(model.graph, "")
    for function in model.functions.values():
        faults += _faults_within(function.body, f" of the function {function.name!r}")
    return faults


def _faults_within(outermost: Graph, where: str) -> Iterator[Fault]:
    for graph in outermost.walk():
        if graph.may_run:
            place = f" in {graph.name!r}{where}" if graph.parent else where
            for node, error in graph.faults.items():
                message = f"At the {node.label}{place}: {error.message}"
                yield Fault(message, error, graph, _is_tolerated(node, error))
            for value, text in graph.corrections.items():
                written = type_from_proto(merged_proto(value, keep_names=False, sharpen=True))
                yield Fault(text, None, graph, is_tolerated=disproves(value.type, written))


def _is_tolerated(node: Node, error: GraphError) -> bool:
    """Kernels also leave early, unchecked, on empty operands."""
    is_empty = any(value and 0 in (value.shape or ()) for value in node.inputs)
    return error._is_tolerated or (is_empty and isinstance(error, ShapeError))


def unchecked_operators(model: Model) -> list[str]:
    """Those of domains that neither onnx nor the user has defined."""
    names = {
        f"{node.domain}.{node.op_type}"
        for graph in model.graphs()
        for node in graph.nodes
        if node.domain and not model.function_of(node) and not history(node.domain, node.op_type)
    }
    return sorted(names)
