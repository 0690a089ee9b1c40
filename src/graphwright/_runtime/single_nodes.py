"""One node on arrays: by the kernels of `_evaluate` where they have it, and else by a runtime."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np

from graphwright._dims import VARIES
from graphwright._errors import GraphError, Refusal
from graphwright._evaluate import evaluate, has_kernel, has_quick_kernel
from graphwright._inference import infer_call
from graphwright._inference.call import call_of
from graphwright._inference.graphs import infer_model
from graphwright._inference.operators import description_of
from graphwright._ir import (
    ArrayTensor,
    Copier,
    Model,
    Node,
    OptionalType,
    SequenceType,
    Tensor,
    TensorType,
    Type,
    Value,
    as_data_type,
)
from graphwright._runtime.runner import REFERENCE
from graphwright._runtime.session import Session
from graphwright._runtime.trials import is_random

# An array, a tensor that may still be on disk, or what a runtime has for a sequence or an optional.
Datum: TypeAlias = Any
Arguments: TypeAlias = Mapping[str, Any]  # the attributes of the call whose function is being run

_MOST_SESSIONS = 128
_LONGEST_SETTING = 16  # a vector such as Resize's sizes, whose length a runtime wants to know


def loaded(datum: Datum) -> Any:
    return datum.numpy() if isinstance(datum, Tensor) else datum


class NodeRunner:
    """Calls that differ only in their sizes and weights share a session."""

    def __init__(self) -> None:
        self._sessions: dict[Hashable, Session] = {}

    def run(
        self, node: Node, data: Mapping[Value, Datum], arguments: Arguments | None = None
    ) -> list[Any]:
        """One result for each output. `data` has what the node reads, and None what is left out."""
        try:
            return self._run(*_alone(node, data, arguments))
        except GraphError as error:
            place = f" ({node.location})" if node.location else ""
            message = f"The {node.label}{place} cannot be computed: {error.message}"
            hint = "" if REFERENCE in error.hint else error.hint  # no provider can be chosen here
            raise type(error)(message, hint=hint) from None

    def _run(self, node: Node, feeds: Mapping[Value, Any]) -> list[Any]:
        assert node.graph is not None
        if description_of(node).kernel:
            return _evaluate(node, feeds)
        opset = 0 if node.domain else node.graph.opsets.get("", 0)
        if has_quick_kernel(node.op_type, opset) and (results := _evaluated(node, feeds)):
            return results
        try:
            session = self._session(node, feeds)
        except GraphError:  # as where the runtime has no kernel for this element type
            if has_kernel(node.op_type, opset) and opset and (results := _evaluated(node, feeds)):
                return results
            if node.bodies or not is_random(node):
                raise
            session = Session(node.graph.model, providers=[REFERENCE])  # any draw will do
        named = session.run({value.name: feed for value, feed in feeds.items()})
        return [value and named[value.name] for value in node.outputs]

    def _session(self, node: Node, feeds: Mapping[Value, Any]) -> Session:
        assert node.graph is not None
        graph, model, key = node.graph, node.graph.model, None
        if not node.bodies and model.function_of(node) is None:
            for value, feed in feeds.items():
                if getattr(feed, "ndim", 0) != 1 or feed.size > _LONGEST_SETTING:
                    value.set_type(value.type.map_sizes(lambda _: VARIES), None)
            if not is_random(node):  # a session keeps its generator's state
                key = (
                    (node.domain, node.op_type, graph.opsets.get(node.domain)),
                    tuple((name, v, repr(v)) for name, v in node.attributes.items()),  # for -0.0
                    tuple(v and (v.name, v.type) for v in (*node.inputs, *node.outputs)),
                )
        if (session := self._sessions.pop(key, None)) is None:
            infer_model(model)
            session = Session(model, light=True)
        if key is not None:
            self._sessions[key] = session
            if len(self._sessions) > _MOST_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
        return session


def _alone(
    node: Node, data: Mapping[Value, Datum], arguments: Arguments | None
) -> tuple[Node, dict[Value, Any]]:
    """A copy of the node in a model of its own, and the feeds of that."""
    assert node.graph is not None
    source = node.graph.model
    model = Model("node", source.opsets | node.graph.opsets)
    graph = model.graph
    feeds: dict[Value, Any] = {}
    if node.bodies or source.function_of(node) is not None:
        model.functions = dict(source.functions)
        model.symbols = source.symbols.copy(model.journal)
    copier = Copier({}, lambda _: model.unique_name("v"), arguments)
    for value in dict.fromkeys(node.reads()):
        if value not in data:
            copier.values[value] = None
        elif node.bodies and isinstance(data[value], Tensor):  # a branch may hang on it
            constant = Value.constant(data[value], model.unique_name("v"))
            copier.values[value] = graph.add_initializer(constant)
        else:
            feed = loaded(data[value])
            made = Value(model.unique_name("v"), _type_of(feed, value.type))
            copier.values[value] = graph.add_input(made)
            feeds[made] = feed
    alone = copier.copy_node(node, graph)
    alone.name = ""
    for output, copy in zip(node.outputs, alone.outputs, strict=True):
        if output is not None and copy is not None:
            copy.notes = None
            if isinstance(output.type, TensorType):  # for an operator that has no rule
                copy.noted().declared = TensorType(output.type.dtype, None)
            graph.add_output(copy)
    return alone, feeds


def _type_of(feed: Any, known: Type) -> Type:
    if isinstance(feed, np.ndarray) and not isinstance(known, OptionalType):
        return TensorType(as_data_type(feed.dtype), feed.shape)
    if known.constraint is None and isinstance(feed, list) and feed:  # within a function
        return SequenceType(TensorType(as_data_type(feed[0].dtype), None))
    return known.map_sizes(lambda _: VARIES)


def _evaluated(node: Node, feeds: Mapping[Value, Any]) -> list[Any] | None:
    """None where the kernels leave the call to a runtime."""
    if not all(isinstance(feed, np.ndarray) for feed in feeds.values()):
        return None
    try:
        return _evaluate(node, feeds)
    except (GraphError, Refusal):  # runtimes take more than the specification does
        return None


def _evaluate(node: Node, feeds: Mapping[Value, Any]) -> list[Any]:
    call = call_of(node)
    call.inputs = [v and Value.constant(ArrayTensor(feeds[v]), "operand") for v in node.inputs]
    typed = infer_call(call.graph, call.operator, call.inputs, call.attributes, len(node.outputs))
    call.output_types = [type_ for type_, _ in typed]
    return evaluate(call, [value and feeds[value] for value in node.inputs])
