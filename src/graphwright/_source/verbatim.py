"""The form that any model has, a call for each node of its proto, and the models that need it."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet
from onnx import FunctionProto, GraphProto, TypeProto, defs

from graphwright._eager.subgraphs.loop_types import misfit
from graphwright._inference.operators import operator_if_known
from graphwright._ir import AttributeRef, Graph, Model, Notes
from graphwright._schemas import history
from graphwright._serde import Writer
from graphwright._serde.fragments import copy_of
from graphwright._source.program import Program
from graphwright._source.statements import Statement, call, hole, listed, mapping, quote

_DESCRIBED = range(2, 6)  # the fields of a model from producer_name to model_version
_TRACES = ("pkg.torch.", "pkg.onnxscript.", "namespace")  # of the program that was exported


def verbatim_statements(model: Model, program: Program) -> list[Statement]:
    writer = Writer(model, all_types=False)
    writer.write_tensor = program.write_tensor  # type: ignore[method-assign]
    root = hole("v", variable := program.variable("model"))
    block = [Statement("onnx.ModelProto()", [variable]), *_fill(program, root, writer.model())]
    return [*block, Statement(f"return gw.GraphBuilder({root}, strict=False)")]


def _fill(program: Program, target: str, message: Any) -> Iterator[Statement]:
    """A graph is filled in by statements, since Python's parser limits the depth of brackets."""
    if (raw := _raw_fields(message)) or len(UnknownFieldSet(message)):
        yield Statement(f"{target}.MergeFromString({program.literal(copy_of(message, raw))})")
    for field, value in message.ListFields():
        place = f"{target}.{field.name}"
        if field.name in raw:
            continue
        if field.message_type is None:
            code = _setting(program, field, value)
            yield Statement(f"{place}.extend({code})" if field.is_repeated else f"{place} = {code}")
            continue
        for item in value if field.is_repeated else [value]:
            if field.is_repeated and _is_plain(item):
                yield Statement(call(f"{place}.add", **_settings(program, item)))
            else:
                variable = program.variable("graph" if field.name == "g" else field.name)
                yield Statement(f"{place}.add()" if field.is_repeated else place, [variable])
                yield from _fill(program, hole("v", variable, 9), item)


def _raw_fields(message: Any) -> dict[str, Any]:
    """Those with text that is not UTF-8, which protobuf gives as bytes and will not take back."""
    texts = [(f, v) for f, v in message.ListFields() if f.type == f.TYPE_STRING]
    return {f.name: v for f, v in texts if bytes in map(type, v if f.is_repeated else [v])}


def _is_plain(message: Any) -> bool:
    inner = [v if f.is_repeated else [v] for f, v in message.ListFields() if f.message_type]
    if isinstance(message, GraphProto | FunctionProto) or len(UnknownFieldSet(message)):
        return False
    return not _raw_fields(message) and all(_is_plain(item) for items in inner for item in items)


def proto_code(program: Program, message: Message) -> str:
    if isinstance(message, TypeProto) and not _is_plain(message):
        return program.literal(message)
    return call(f"onnx.{type(message).__name__}", **_settings(program, message))


def _settings(program: Program, message: Message) -> dict[str, str]:
    return {field.name: _setting(program, field, value) for field, value in message.ListFields()}


def _setting(program: Program, field: Any, value: Any) -> str:
    if field.message_type:
        items = [mapping(_settings(program, x)) for x in (value if field.is_repeated else [value])]
        return listed(items) if field.is_repeated else items[0]
    if field.enum_type:
        return quote(field.enum_type.values_by_number[value].name)
    floats = np.float64 if field.type == field.TYPE_DOUBLE else np.float32
    return program.literal(list(value) if field.is_repeated else value, floats=floats)


def oddities(model: Model) -> Iterator[str]:
    """What the builder's calls would refuse, or cannot say."""
    graphs, known = list(model.graphs()), defs.C.schema_version_map()
    is_newer = any(not 1 <= v <= known.get(d, (1, v))[1] for d, v in model.opsets.items())
    if is_newer or model.opsets.get("", 0) < (9 if len(graphs) > 1 else 7):
        yield "its opsets"
    called = {model.function_of(node) for graph in graphs for node in graph.nodes}
    for function in model.functions.values():
        is_apart = function not in called or function.body.opsets.items() - model.opsets.items()
        has_loop = any(graph.inputs and graph.parent for graph in function.body.walk())
        is_known = function.domain in known or history(function.domain, function.name)
        if is_apart or has_loop or is_known or function.attributes or function.overload:
            yield "the form of a function"
    described = {model.graph, *model.graph.inputs, *model.graph.outputs}
    for item in (x for graph in graphs for x in (graph, *graph.nodes, *graph.values.values())):
        if (notes := item.notes) and (item not in described or _has_more(notes)):
            is_noted = notes.doc or not all(key.startswith(_TRACES) for key in notes.metadata)
            yield from ["the notes on its nodes or values"] * bool(is_noted or _has_more(notes))
    if model.notes and _has_more(model.notes, _DESCRIBED):
        yield "its rare fields"
    for graph in graphs:
        yield from _in_graph(graph)


def _in_graph(graph: Graph) -> Iterator[str]:
    fit = (t.is_readable and not misfit(v.type, t.type) for v, t in graph.initializers.items())
    if graph.faults or not all(fit) or not all(value.dtype for value in graph.initializers):
        yield "a faulty node or tensor"
    if graph.quantization or any(node.after for node in graph.nodes):
        yield "quantization annotations or control edges"
    if graph.parent is None and len(set(graph.outputs)) < len(graph.outputs):
        yield "a repeated output"
    scalars = graph.inputs[:2] if graph.owner and graph.owner.op_type == "Loop" else []
    is_ranked = any(v.shape or (v.notes and getattr(v.notes.declared, "shape", 0)) for v in scalars)
    if is_ranked or (graph.parent and graph.initializers.keys() & graph.inputs):
        yield "the inputs of a body"
    for node in graph.nodes:
        signature, settings = operator_if_known(node).signature, node.attributes
        is_private = signature.is_partial and not node.domain
        lists = [x for x in settings.values() if isinstance(x, tuple) and not signature.schema]
        is_unclear = any(not x or not isinstance(x[0], int | float | str) for x in lists)
        is_unclear |= any(k[:2] == "__" or type(x) is AttributeRef for k, x in settings.items())
        if is_private or is_unclear or node.overload or (node.domain and node.bodies):
            yield "an operator outside the standard"


def _has_more(notes: Notes, numbers: Container[int] = ()) -> bool:
    """Than `describe_model` and the like can say."""
    fields: Any = UnknownFieldSet(Empty.FromString(notes.extra))
    rest = [f.data for f in fields if f.field_number not in numbers or "\\x" in repr(f.data)]
    return any(rest) or any(key.startswith("graphwright.") for key in notes.metadata)
