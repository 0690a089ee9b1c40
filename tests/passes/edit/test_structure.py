import subprocess
import sys

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge, open_text, parse

X = np.arange(-4, 4, dtype=np.float32).reshape(2, 4)
BRANCHING = """g (float[N,4] x, bool c) => (float[N,1] y) {
    a = Relu(x)
    y = If (c) <
        then_branch = t () => (float[N,1] p) { p = ReduceMax <axes=[1]> (a) },
        else_branch = e () => (float[N,1] q) { q = ReduceMin <axes=[1]> (a) }>
}"""


def test_edits_reach_into_bodies():
    b = open_text(BRANCHING, 11)
    b.convert_opset(21)
    b.replace_value("a", op.Neg(b.value("a")))
    proto = b.extract().to_onnx()
    onnx.checker.check_model(proto, full_check=True)
    assert judge(proto, {"x": X, "c": np.array(False)})["y"].tolist() == [[0], [-3]]


def test_conversion_keeps_metadata_and_control_edges():
    b = gw.GraphBuilder(opset=11)
    x = b.create_input(name="x", shape=[2, 4])
    first = op.Relu(x)
    second = op.Unsqueeze(x, [0]).after(first).set_node_attribute("kept", 1)
    b.set_output(first)
    b.set_output(second)
    b.convert_opset(21)
    again = b.copy().value(second.value_name)
    assert (again.runs_after, again.node_attributes) == ([first.name], {"kept": 1})


def test_a_conversion_that_cannot_be_done_changes_nothing():
    b = open_text(
        "g (float[2,4] x) => (int32[2,4] y) { s = Softmax <axis=0> (x) y = BitCast <to=6> (s) }", 26
    )
    before = b.to_onnx()
    with pytest.raises(gw.SchemaError, match="BitCast"):
        b.convert_opset(11)
    assert b.to_onnx() == before


@pytest.mark.parametrize(
    ("source", "body"),
    [
        (10, 's = Constant <value=float[2] {1,2.5}> () y = Resize <mode="linear"> (x, s)'),
        (10, "s = Constant <value=float[2] {1,0.6}> () y = Resize (x, s)"),
        (9, "s = Constant <value=float[2] {1,2.5}> () y = Upsample (x, s)"),
        (11, "y, z = Split <axis=1> (x)"),
        (11, "y, z = Split <axis=1, split=[1,3]> (x)"),
        (9, "y = Clip <min=0.0> (x)"),
        (9, "y = Pad <pads=[0,1,0,1], value=2.0> (x)"),
        (9, "y = Slice <starts=[1], ends=[3], axes=[1]> (x)"),
    ],
)
def test_old_operators_keep_their_meaning(source, body):
    model = parse(f"g (float[N,4] x) => (float[?,?] y) {{ {body} }}", source)
    b = gw.GraphBuilder(model)
    b.convert_opset(21)
    np.testing.assert_allclose(judge(b.to_onnx(), {"x": X})["y"], judge(model, {"x": X})["y"], 1e-6)


def test_the_commands_cut_join_and_edit(tmp_path):
    text = "g (float[N,4] x) => (float[N,4] y) { a = Relu(x) y = Neg(a) }"
    onnx.save(parse(text), tmp_path / "m.onnx")
    for line in (
        "cut m.onnx --from a -o back.onnx",
        "join m.onnx back.onnx --connect a=y -o joined.onnx",
        "edit joined.onnx --opset 23 --dim N=2 --rename x=data -o out.onnx",
    ):
        subprocess.run(
            [sys.executable, "-m", "graphwright", *line.split()], cwd=tmp_path, check=True
        )
    np.testing.assert_array_equal(judge(tmp_path / "out.onnx", {"data": X})["y"], np.maximum(X, 0))
