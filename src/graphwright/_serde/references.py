"""Quantisation annotations and training_info: they name values, and so must follow renames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from onnx import GraphProto, TensorAnnotation, TrainingInfoProto

from graphwright._ir import Graph, Value
from graphwright._ir.layout import Layout
from graphwright._serde.fragments import as_text
from graphwright._serde.walks import nested_graphs


def read_quantization(graph: Graph, layout: Layout, protos: Iterable[TensorAnnotation]) -> None:
    for proto in protos:
        value = graph.find(proto.tensor_name)
        if value is not None and value not in graph.quantization:
            found = {e.key: graph.find(e.value) for e in proto.quant_parameter_tensor_names}
            graph.annotate(value, {as_text(key): v for key, v in found.items() if v is not None})
        else:
            value = None
        layout.quantization.append((value, proto.SerializeToString()))


def write_quantization(graph: Graph, proto: GraphProto) -> None:
    """An annotation goes with its value. One that named no value on opening stays as it came."""
    came = graph.layout.quantization if graph.layout else []
    known = {value for value, _ in came}
    for value, serialised in came + [(v, b"") for v in graph.quantization if v not in known]:
        annotation = TensorAnnotation.FromString(serialised)
        if value is not None:
            parameters = dict(graph.quantization.get(value, {}))
            is_alive = all(graph.sees(v.graph) for v in [value, *parameters.values()])
            if value not in graph.quantization or not is_alive:
                continue
            annotation.tensor_name = value.name
            for entry in annotation.quant_parameter_tensor_names:
                if entry.key in parameters:
                    entry.value = parameters.pop(entry.key).name
            for key, parameter in parameters.items():
                annotation.quant_parameter_tensor_names.add(key=key, value=parameter.name)
        proto.quantization_annotation.append(annotation)


def link_training(graph: Graph, infos: Iterable[TrainingInfoProto]) -> None:
    """Notes the values that training refers to. The initializers that it sets are no constants."""
    for info in infos:
        for message, field in _mentions(info):
            for name in _names(message, field):
                if name in graph.values:
                    graph.journal.put(graph.trained, name, graph.values[name])
        for binding in (*info.initialization_binding, *info.update_binding):
            variable = graph.values.get(binding.key)
            if variable is not None and variable in graph.initializers:
                variable.set_tensor(None)


def rename_in_training(trained: dict[str, Value], infos: Iterable[TrainingInfoProto]) -> None:
    renamed = {name: value.name for name, value in trained.items() if value.name != name}
    for info in infos if renamed else ():
        for message, field in _mentions(info):
            names = [renamed.get(name, name) for name in _names(message, field)]
            stored = [name.encode() for name in names] if field in ("s", "strings") else names
            if isinstance(getattr(message, field), str | bytes):
                setattr(message, field, stored[0])
            else:
                getattr(message, field)[:] = stored


def _names(message: Any, field: str) -> list[str]:
    held = getattr(message, field)
    names = [held] if isinstance(held, str | bytes) else held
    return [name if isinstance(name, str) else name.decode(errors="replace") for name in names]


def _mentions(info: TrainingInfoProto) -> Iterator[tuple[Any, str]]:
    """The fields that may hold the names of the main graph's values."""
    for binding in (*info.initialization_binding, *info.update_binding):
        yield binding, "key"
    for binding in info.update_binding:
        yield binding, "value"
    for graph in nested_graphs(info.algorithm):
        for described in (*graph.output, *graph.value_info):
            yield described, "name"
        for node in graph.node:
            yield node, "input"
            for attribute in node.attribute:
                if node.op_type == "Gradient" and attribute.name in ("xs", "zs", "y"):
                    yield attribute, "s" if attribute.name == "y" else "strings"
