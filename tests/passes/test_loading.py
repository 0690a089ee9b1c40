"""No pass turns a model that onnxruntime loads into one that it does not, without a word."""

import os
from contextlib import suppress

import numpy as np
import pytest

import graphwright as gw
from testkit.onnx_cases import prepare, tensor_cases
from testkit.rewriting import operators
from testkit.support import NEWEST_RUNNABLE, judge, open_text, session_of

ROI_ALIGN = """g (float[1,1,6,6] x) => (y) <float[1,4] boxes = {0,0,4,4}, int64[1] rows = {0}> {
    y = RoiAlign<output_height=2, output_width=2>(x, boxes, rows) }"""
PASSES = {
    "optimize": lambda b: b.optimize(),
    "opset 11": lambda b: b.convert_opset(11),
    "opset 18": lambda b: b.convert_opset(18),
    "newest opset": lambda b: b.convert_opset(NEWEST_RUNNABLE),
    "without": lambda b: b.lower(without=b.nodes[0].op_type),
    "make_dynamic": lambda b: (
        b.make_dynamic({b.inputs[0]: {0: "n"}}, verify=False) if b.inputs else 0
    ),
    "float16": lambda b: b.convert_precision("float16", verify=False),
}


def test_another_opset_keeps_to_the_kernels():
    b = open_text("g (float[3] x) => (y) { y = Swish(x) }", 24)
    assert "since onnxruntime lacks it: Swish at opset 25" in str(b.convert_opset(25))
    x = np.float32([-1, 0, 2])
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": x})["y"], x / (1 + np.exp(-x)), rtol=1e-6)


@pytest.mark.parametrize(("opset", "lacked"), [(23, "RoiAlign at opset 23"), (29, "opset 29")])
def test_what_cannot_be_mended_is_said(opset, lacked):
    b = open_text(ROI_ALIGN, 16)
    assert b.convert_opset(opset).remarks == [
        f"onnxruntime cannot load the result, for it lacks {lacked}."
    ]
    assert b.check()


def test_it_is_an_error_once_onnxruntime_is_the_target():
    b = open_text(ROI_ALIGN, 16)
    b.lower(target="onnxruntime")
    for each in (b, b.copy()):
        with pytest.raises(gw.GraphError, match="lacks RoiAlign at opset 23"):
            each.convert_opset(23)
    assert b.opsets[""] == 16 and not b.check()
    b.lower(target={"opset": 29})
    b.convert_opset(23)


def test_a_model_for_another_runtime_is_left_alone():
    b = open_text("g (bfloat16[3] x) => (y) { y = Swish(x) }", 24)
    assert not b.convert_opset(25).remarks and operators(b.to_onnx()) == ["Swish"]


def loads(builder):
    try:
        return session_of(builder.to_onnx()) and ""
    except Exception as error:  # onnxruntime's errors share no other base class
        return str(error)


@pytest.mark.filterwarnings("ignore")
def test_onnx_cases_load_after_every_pass():
    cases = [case for case in tensor_cases() if len(case.model.graph.node) == 1]
    cases = [case for case in cases if "strnorm" not in case.name]  # they need a locale
    count, faults, done = int(os.environ.get("GRAPHWRIGHT_SEEDS", 12)), [], 0
    for case in cases[:: max(len(cases) // count, 1)]:
        source = gw.GraphBuilder(prepare(case)[0])
        try:
            source.lower(target="onnxruntime")
        except gw.LoweringError:
            continue
        for name, change in {"lower": lambda _: None, **PASSES}.items():
            with suppress(gw.GraphError):
                change(builder := source.copy())
                done += 1
                faults += [f"{case.name}, {name}: {why}" for why in [loads(builder)] if why]
    assert not faults and done > 4 * min(count, len(cases))
