"""The frame, with a scheme whose errors are known: it scales each Mul's constant."""

from typing import ClassVar

import numpy as np
import pytest

import graphwright as gw
from graphwright._inference.editing import editing
from graphwright._ir.derived import MappedTensor
from graphwright._passes.frame import Check
from graphwright._passes.precision import PrecisionError, conversion
from graphwright._passes.precision.keeping import all_nodes
from graphwright._passes.precision.scheme import Form, Scheme
from graphwright._verify.samples import Outcome
from testkit.support import open_text

FEEDS = [{"x": np.ones(4, np.float32)}]


class Skewing(Scheme):
    tolerance = 0.01
    ladder = (Form.HALF,)
    errors: ClassVar = {"m7": 0.5, "m30": 0.05, "m31": 0.02}

    def candidates(self):
        return [node for node in all_nodes(self.job.model) if node.op_type == "Mul"]

    def study(self, nodes):
        return dict.fromkeys(nodes, 1.0)

    def build(self, nodes):
        with editing(self.job.model, "skew"):
            for node in nodes:
                weight, factor = node.inputs[1], 1 + self.errors.get(node.name, 1e-4)
                tensor = weight.tensor
                weight.set_tensor(MappedTensor(tensor, tensor.dtype, lambda x, f=factor: x * f))


@pytest.fixture
def convert(monkeypatch):
    monkeypatch.setattr(conversion, "find_scheme", lambda to: Skewing)

    def run(builder, feeds=FEEDS, **options):
        return conversion.convert_precision(builder._model, "skew", feeds, Check(True), **options)

    return run


def chain(count=40):
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[4])
    for i in range(count):
        x = gw.op.Mul(x, b.create_const(np.ones(4, np.float32), name=f"w{i}"), name=f"m{i}")
    b.set_output(x, name="y")
    return b


def test_just_the_guilty_nodes_are_kept(convert):
    b, calls = chain(), []
    report = convert(b, progress=lambda *call: calls.append(call))
    assert set(report.kept) == set(Skewing.errors) and report.converted == 37
    assert report.error == pytest.approx(b.run(FEEDS[0])["y"][0] - 1) and report.error < 0.01
    assert [done for done, _ in calls] == list(range(1, report.trials + 1))
    assert report.trials < 40 and "3  needed to meet the tolerance" in str(report)


def test_one_trial_is_enough_where_all_goes_well(convert):
    report = convert(chain(5), feeds=None)
    assert (report.trials, report.kept, report.made_up_feeds) == (1, {}, True)
    assert "made up" in str(report)


def test_a_tolerance_that_cannot_be_met_changes_nothing(convert):
    b = chain()
    before = b.to_onnx()
    with pytest.raises(PrecisionError, match=r"lowest error reached is 0\.0004") as refusal:
        convert(b, tolerance=1e-6)
    assert b.to_onnx() == before and convert(b, tolerance=refusal.value.best).converted


def test_an_interruption_changes_nothing(convert):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    b = chain()
    before = b.to_onnx()
    with pytest.raises(KeyboardInterrupt):
        convert(b, progress=interrupt)
    assert b.to_onnx() == before


def test_keep_names_nodes_weights_and_operators(convert):
    report = convert(chain(5), keep=["m1", "w3", "Conv"])
    assert set(report.kept) == {"m1", "m3"} and "no such node" in report.remarks[0]
    assert "nothing was changed" in str(convert(chain(5), keep=["Mul"]))


def test_keep_reaches_into_functions_that_are_inlined(convert):
    model = """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
    g (float[4] x) => (float[4] y) <float[1] v = {2}, float[1] w = {3}> {
        a = f.Scale(x, v)
        y = Mul(a, w)
    }
    <domain: "f", opset_import: ["" : 21]> Scale (p, q) => (r) { r = Mul(p, q) }"""
    b = open_text(model)
    report = convert(b, keep=["Scale"])
    assert list(report.kept) == ["a"] and report.converted == 1 and not b.functions
    assert not any(node.metadata_props for node in b.to_onnx(annotate=False).graph.node)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": ["m_1"]}, "no node, operator or weight named 'm_1'. Did you mean 'm1'"),
        ({"feeds": [*FEEDS, {}]}, r"feeds\[1\]: A feed is missing"),
        ({"feeds": [{"x": np.ones(4)}]}, "its feed is float64"),
        ({"feeds": [{"x": np.ones(3, np.float32)}]}, "3 instead of 4"),
        ({"feeds": [{"x": np.full(4, np.nan, np.float32)}]}, "No error can be measured"),
        ({"tolerance": -1}, "0 or more"),
        ({"tolerance": float("nan")}, "0 or more"),
        ({"tolerance": {"yy": 1}}, "no output named 'yy'. Did you mean 'y'"),
        ({"tolerance": {"y": 1}, "metric": max}, "with one tolerance"),
        ({"metric": lambda *_: [1, 2]}, "returns one number"),
        ({"activations": "fixed"}, "'dynamic' or 'static'"),
        ({"activations": "static"}, "are for int8"),
    ],
)
def test_bad_input_is_named(convert, options, message):
    b = chain(3)
    before = b.to_onnx()
    with pytest.raises(gw.GraphError, match=message):
        convert(b, **options)
    assert b.to_onnx() == before


def test_a_wide_first_margin_alone_is_no_reason_to_refuse(convert, monkeypatch):
    monkeypatch.setattr(Outcome, "margin", 1000)
    report = convert(chain())
    assert report.converted == 4 and report.error < 0.001
