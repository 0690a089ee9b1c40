import ml_dtypes
import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge, parse

RELU = "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { t = Add(x, w)  y = Relu(t) }"
CALL = """g (float[2] x) => (float[2] y) { y = local.F(x) }
<domain: "local", opset_import: ["": 18]> F %s (a) => (b) { b = Relu(a) }"""


def opened(ir_version, opset, text=RELU):
    header = f'<ir_version: {ir_version}, opset_import: ["": {opset}, "local": 1]>'
    return gw.GraphBuilder(parse(header + text))


@pytest.mark.parametrize(("ir_version", "opset"), [(3, 8), (4, 9), (7, 13), (7, 18), (11, 13)])
def test_opening_and_saving_keeps_the_version(ir_version, opset, tmp_path):
    opened(ir_version, opset).save(tmp_path / "m.onnx")
    saved = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(saved, full_check=True)
    assert saved.ir_version == ir_version and saved.graph.node[0].metadata_props
    assert judge(saved, {"x": np.float32([-3, 1])})["y"].tolist() == [0, 3]
    assert gw.GraphBuilder(saved).to_onnx(ir_version=ir_version) == saved


def test_marks_come_back_from_an_old_version():
    b = gw.GraphBuilder(opset=13)
    x = b.create_input(name="x", shape=[2])
    early = op.Neg(x, name="early")
    with b.after(early), b.node_attributes(unit=3):
        b.set_output(op.Relu(x, name="late") + early, name="y")
    saved = b.to_onnx()
    again = gw.GraphBuilder(saved)
    assert saved.ir_version == 7
    assert again.node("late").output.node_attributes == {"unit": 3}
    assert again.node("late").predecessors == [again.node("early")]


@pytest.mark.parametrize(
    ("text", "opset", "expected"),
    [
        (RELU, 17, 8),
        (RELU, 13, 7),
        (RELU, 8, 4),
        (CALL % "", 13, 8),
        (CALL % "<k: int = 1>", 13, 9),
    ],
)
def test_an_older_opset_lowers_it_as_far_as_the_content_allows(text, opset, expected):
    b = opened(10, 18, text)
    b.describe_node(b.nodes[0], metadata={"stack_trace": "model.py:3"})
    b.convert_opset(opset)
    saved = b.to_onnx()
    onnx.checker.check_model(saved)
    assert saved.ir_version == expected and len(saved.graph.input) == 1


def test_a_newer_opset_never_lowers_it_and_an_undone_change_restores_it():
    b = opened(10, 13)
    b.convert_opset(17)
    with pytest.raises(KeyError), b.transaction():
        b.convert_opset(11)
        raise KeyError
    assert b.to_onnx().ir_version == 10


@pytest.mark.parametrize("version", [3, 4, 8, onnx.IR_VERSION])
def test_it_can_be_set(version, tmp_path):
    b = opened(10, 8)
    b.save(tmp_path / "m.onnx", ir_version=version)
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
    assert onnx.load(tmp_path / "m.onnx").ir_version == version
    assert [x.name for x in gw.load(tmp_path / "m.onnx").inputs] == ["x"]
    assert b.to_onnx().ir_version == 10


def test_what_needs_a_higher_one_is_named_and_nothing_is_written(tmp_path):
    b = opened(10, 18, CALL % "<k: int = 1>")
    b.create_const(np.zeros(2, ml_dtypes.int4), name="packed")
    with pytest.raises(gw.GraphError) as caught:
        b.save(tmp_path / "m.onnx", ir_version=7)
    for need in [
        "the int4 tensor 'packed' needs 10",
        "attribute 'k' needs 9",
        "the local function 'F' needs 8",
        "opset 18 of ai.onnx needs 8",
    ]:
        assert need in str(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("version", [0, 2, 99, "8", 8.0, True])
def test_a_version_that_does_not_exist(version):
    with pytest.raises(gw.GraphError, match="ir_version is a whole number from 3"):
        opened(8, 13).to_onnx(ir_version=version)
