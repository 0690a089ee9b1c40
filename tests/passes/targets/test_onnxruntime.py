"""The shipped list of onnxruntime's kernels, against the installed one, which may have more."""

from contextlib import nullcontext
from itertools import islice

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

import graphwright as gw
from graphwright._errors import Refusal
from graphwright._passes.optimize.runtimes import require_kernel
from graphwright._passes.targets import read_target, shortfalls
from graphwright._runtime.drivers.onnxruntime import settings_for, start
from graphwright._schemas import history, signature_at
from graphwright._targets import has_kernel
from testkit import models, probes
from testkit.support import judge, open_text
from tools.derive_targets import registered

TARGET = read_target("onnxruntime")
NEWEST = TARGET.opsets[""][-1]


def read_support(name, entry):
    domain, _, op_type = name.rpartition(".")
    target = read_target(
        {"opset": {"ai.onnx": NEWEST, domain or "ai.onnx": NEWEST}, "operators": {name: entry}}
    )
    return target.operators[domain][op_type]


@pytest.mark.filterwarnings("ignore")
def test_every_case_that_is_accepted_runs_rightly():
    """Some of one node. `python -m benchmarks.targets --cases` has all, on every runtime."""
    accepted = 0
    for probe in islice(probes.case_probes(), 0, None, 3):
        if probe.operator:
            if (lowered := probes.lowered(probe, TARGET)) is None:
                continue
            run = start(lowered.model.SerializeToString(), settings_for(), ["CPUExecutionProvider"])
            assert not probe.mismatch(run(probe.fed), probe.expected), probe.model.graph.name
            accepted += 1
    assert accepted > 700


def test_every_listed_kernel_of_its_own_is_registered():
    kernels = registered()
    for domain, listed in TARGET.operators.items():
        for op_type in (op_type for op_type in listed if domain or not history("", op_type)):
            name = f"{domain}.{op_type}".lstrip(".")
            assert listed[op_type].types <= read_support(name, kernels[name]).types, name


def test_a_kernel_is_asked_for_by_any_operand_of_its_type():
    where = signature_at("", "Where", 23)
    assert has_kernel(where, gw.DataType.DT_INT32, 2)
    assert not has_kernel(where, gw.DataType.DT_BOOL, 2)
    assert not has_kernel(signature_at("", "Add", 13), gw.DataType.DT_INT8)  # the schema lacks it


@pytest.mark.parametrize(
    ("opset", "text"),
    [
        (23, "g (int16[3] x) => (int16[3] y) { y = Relu(x) }"),
        (23, "g (double[3] x) => (double[3] y) { y = Tan(x) }"),
        (25, "g (float[3] x) => (float[3] y) { y = Swish(x) }"),
        (29, "g (float[3] x) => (float[3] y) { y = Log1p(x) }"),
    ],
)
def test_what_it_lacks_is_lowered(opset, text):
    b = open_text(text, opset)
    feeds = {"x": np.array([0, 1, 2], b.inputs[0].dtype)}
    (expected,) = ReferenceEvaluator(b.to_onnx()).run(None, feeds)
    assert any(shortfalls(b._model, TARGET))
    b.lower(target="onnxruntime")
    np.testing.assert_allclose(judge(b.to_onnx(), feeds)["y"], expected, rtol=1e-6)


def test_a_model_that_runs_is_left_as_it_is():
    """With its IR version, which is too low for its opset, and the names of its sizes."""
    b = open_text(
        """<ir_version: 10, opset_import: ["": 23, "ai.onnx.ml": 3, "com.microsoft": 1]>
        g (float[n,2] x) => (y) <int64[4] p = {0,1,0,1}> {
            a = Pad(x, p)  b = com.microsoft.Gelu(a)  c = ai.onnx.ml.Binarizer(b)  d = NonZero(c)
            y = Abs(d) }"""
    )
    before = b.to_onnx()
    b.lower(target="onnxruntime")
    assert b.to_onnx() == before


@pytest.mark.models
@pytest.mark.parametrize("name", ["minilm-q", "piper"])
def test_a_real_model_is_left_as_it_is(name):
    before = (b := gw.load(models.path(name))).to_onnx()
    b.lower(target="onnxruntime")
    assert b.to_onnx() == before


@pytest.mark.parametrize(
    ("op_type", "dtype", "is_allowed"),
    [
        ("Gemm", "DT_INT32", False),
        ("Gemm", "DT_DOUBLE", True),
        ("Gelu", "DT_BFLOAT16", True),
        ("Squeeze", "DT_FLOAT8E5M2", False),
        ("Transpose", "DT_INT4", True),
    ],
)
def test_the_optimizer_asks_the_same_list(op_type, dtype, is_allowed):
    graph = gw.GraphBuilder()._model.graph
    with nullcontext() if is_allowed else pytest.raises(Refusal, match=f"has no {op_type} for"):
        require_kernel(graph, op_type, gw.DataType[dtype])
