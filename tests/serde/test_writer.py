"""Protos that are copied from like ones say what the graph does, and streaming changes no byte."""

import warnings

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._builder.plan_metadata import annotations_for
from graphwright._ir.attributes import read_attribute
from graphwright._ir.type_protos import type_to_proto
from graphwright._serde import Writer
from testkit.damaged_files import full_model
from testkit.random_graphs import random_builder, random_model


def corners():
    """Lengths at which a prefix grows, settings that Python takes for equal."""
    b = gw.GraphBuilder(opset=21)
    y = b.create_input(name="x", shape=["n", 2])
    settings = [1, 1.0, 0, 0.0, -0.0, float("nan"), 1e-50, -(2**63), "1", "é", "", b"\xff"]
    settings += [[1], [1.0], [1, 2], [1, 2.5], ["a"], np.float32([1])]
    for length, setting in zip([1, 63, 64, 127, 128, 8192, *range(2, 14)], settings, strict=True):
        (name,) = b.make_node("Neg", [y], outputs=["é" * length], name="n" * length)
        y = b.value(name)
        y._value.producer.attributes = {"a": as_attribute(setting)}
    for shape in (["größe", 2**40], [0, 127, 128], ["n" * 200] * 3, [], None):
        b.op.Neg(b.op.Neg(b.create_input(shape=shape)))
    for length in (126, 127, 128):
        (name,) = b.make_node("Neg", [y], outputs=["e" * length], name="m" * length)
        y = b.value(name)
    for count in (63, 64, 65):
        y = b.op.Clip(b.op.Sum(*[y] * count), None, np.float32(1))
    for _ in range(10):
        y = -y
    b.set_output(y)
    return b


def as_attribute(setting):
    if isinstance(setting, np.ndarray):
        setting = onnx.numpy_helper.from_array(setting)
    return read_attribute(onnx.helper.make_attribute("a", setting))


BUILDERS = {"corners": corners, "full": lambda: gw.GraphBuilder(full_model())}
BUILDERS |= {f"built {seed}": lambda seed=seed: random_builder(seed) for seed in range(20)}
BUILDERS |= {f"opened {s}": lambda s=s: gw.GraphBuilder(random_model(s)) for s in range(20, 40)}


@pytest.mark.parametrize("name", BUILDERS)
def test_each_node_and_value_has_its_own_fields(name):
    b = BUILDERS[name]()
    notes = annotations_for(b._model)
    graph = b.to_onnx().graph
    for node, proto in zip(b._graph.nodes, graph.node, strict=True):
        assert (proto.op_type, proto.name) == (node.op_type, node.name)
        for values, names in (node.inputs, proto.input), (node.outputs, proto.output):
            assert [value.name if value else "" for value in values] == names
        assert [attribute.name for attribute in proto.attribute] == list(node.attributes)
        assert notes[node].items() <= {(entry.key, entry.value) for entry in proto.metadata_props}
    described = {info.name: info for info in [*graph.input, *graph.output, *graph.value_info]}
    for value in b._graph.values.values():
        if value in notes and not value.notes:
            assert described[value.name].type == type_to_proto(value.type)
            assert {e.key: e.value for e in described[value.name].metadata_props} == notes[value]


@pytest.mark.parametrize("name", BUILDERS)
def test_streaming_gives_the_same_bytes(name, tmp_path, monkeypatch):
    b, path = BUILDERS[name](), tmp_path / "m.onnx"
    monkeypatch.setattr("graphwright._serde.streaming.SMALLEST_EXTERNAL", 1)
    monkeypatch.setattr("graphwright._serde.loading._SMALLEST_LAZY_FILE", 1)
    monkeypatch.setattr("graphwright._serde.loading._SMALLEST_LAZY_TENSOR", 1)
    for annotate in (True, False):
        notes = annotations_for(b._model) if annotate else None
        plain = Writer(b._model, notes).model().SerializeToString()
        assert b.to_onnx(annotate=annotate).SerializeToString() == plain
        b.save(path, annotate=annotate)
        assert path.read_bytes() == plain
    with warnings.catch_warnings(action="ignore", category=gw.GraphWarning):
        lazy, whole = gw.load(path, strict=False), gw.GraphBuilder(onnx.load(path), strict=False)
    assert lazy.to_onnx().SerializeToString() == whole.to_onnx().SerializeToString()
