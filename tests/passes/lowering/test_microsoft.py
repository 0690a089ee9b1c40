from functools import partial
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

import graphwright as gw
from testkit import trained
from testkit.support import judge
from testkit.target_calls import MICROSOFT, feeds_at, microsoft_model


@pytest.mark.parametrize("text", MICROSOFT, ids=lambda text: text.partition("| ")[2][:70])
def test_it_gives_what_onnxruntime_gives(text):
    model = microsoft_model(text, opset=13)
    b = gw.GraphBuilder(model)
    b.lower(without="com.microsoft")
    lowered = b.to_onnx()
    onnx.checker.check_model(lowered, full_check=True)
    assert "com.microsoft" not in b.opsets and b.opsets[""] == 13
    for sizes in ({"n": 2, "h": 3, "w": 5}, {"n": 1, "h": 1, "w": 1}):
        feeds = feeds_at(model, sizes)
        found = judge(lowered, feeds)
        for name, expected in judge(model, feeds).items():
            scale = np.abs(expected).max()
            np.testing.assert_allclose(found[name], expected, atol=1e-5 * scale, strict=True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("float[2] x | y = Gelu<novel=1>(x)", "its attribute novel is not covered"),
        ("float[2] x | y = QuickGelu(x, x)", "its input 1 is not covered"),
        (
            "float[1,2,8] x, float[8,24] w | y = Attention<num_heads=2, do_rotary=1>(x, w)",
            "its do_rotary=1 is not covered",
        ),
        (
            "float[1,2,8] x, float[8] g | y, mean = SkipLayerNormalization(x, x, g)",
            "its output 1 cannot be computed",
        ),
    ],
)
def test_what_is_not_covered_is_refused(text, reason):
    with pytest.raises(gw.GraphError, match=reason):
        gw.GraphBuilder(microsoft_model(text)).lower(without="com.microsoft")


@pytest.mark.models
def test_a_model_in_onnxruntimes_quantised_operators_keeps_its_results(tmp_path):

    feeds, path = trained.feeds("resnet_ts"), tmp_path / "quantised.onnx"
    reader = SimpleNamespace(get_next=partial(next, iter([feeds]), None))
    form, bytes_ = quantization.QuantFormat.QOperator, quantization.QuantType.QUInt8
    quantization.quantize_static(
        trained.path("resnet_ts"), path, reader, form, activation_type=bytes_, weight_type=bytes_
    )
    b = gw.load(path)
    assert b.lower(without="com.microsoft").expanded["com.microsoft.QLinearAdd"] == 16
    expected, found = judge(path, feeds)["logits"], judge(b.to_onnx(), feeds)["logits"]
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)
