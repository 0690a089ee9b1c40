import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands
from testkit.freezing import traced, weights
from testkit.support import dims, open_text


@pytest.fixture
def b():
    return open_text("""g (float[1,2,3] x, float[2] z) => (float[1,6] y)
        <int64[2] flat = {1, -1}> { y = Reshape(x, flat) }""")


def test_the_report(b):
    assert str(b.make_dynamic({b.value("x"): {-3: "n"}})).split("\n") == [
        "Inputs:",
        "  x: float32[n, 2, 3]",
        "Outputs:",
        "  y: float32[n, 6]",
        "Repaired 1 node (1 Reshape):",
        "  Reshape node that makes 'y': shape [1, -1] is now [-1, 6]",
        "",
        "Proven: at n = 1, 2 and 3, each row equals the frozen model's result on it "
        "(largest error 0).",
    ]
    assert len(b.initializers) == 1
    assert b.to_onnx().graph.output[0].type.tensor_type.shape.dim[0].dim_param == "n"


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        ({}, "No axis"),
        ({"w": {0: "n"}}, "no value named 'w'"),
        ({"y": {0: "n"}}, "not an input"),
        ({"x": {3: "n"}}, "no axis 3"),
        ({"x": {0: 4}}, "needs a name"),
        ({"x": {0: "n", -3: "m"}}, "twice"),
        ({"x": {0: "n"}, "z": {0: "n"}}, "cannot name both"),
        ({"x": [0]}, "needs {axis: name}"),
    ],
)
def test_bad_requests(b, sizes, words):
    before = b.to_onnx()
    with pytest.raises((gw.GraphError, TypeError), match=words):
        b.make_dynamic(sizes)
    assert b.to_onnx() == before


def test_a_name_that_was_written_in_by_hand_is_made_good(b):
    b.free_dim("x", 0, "N")
    for _ in range(2):
        b.make_dynamic({"x": {0: "n"}})
        assert dims(b.value("y")) == ("n", 6)


def test_initializers_that_are_listed_as_inputs():
    b = open_text("""g (float[1,2,1] x, int64[2] s = {1, 2}, float[2] w = {1, 2}) => (float[1,2] y)
        { t = Reshape(x, s)  y = Add(t, w) }""")
    assert "are now constants: s." in str(b.make_dynamic({"x": {0: "n"}}))
    assert [x.name for x in b.inputs] == ["x", "w"] and dims(b.value("y")) == ("n", 2)


@pytest.mark.parametrize("name", ["batch", "seq"])
def test_a_node_that_no_output_needs_is_removed(name):
    b = open_text("""g (float[2,3] x) => (float[2,3] y)
        { y = Neg(x)  across = Softmax <axis = 0> (x)
          first, second = Split <num_outputs = 2> (x) }""")
    b.make_dynamic({"x": {0: name}})
    assert [node.op_type for node in b.nodes] == ["Neg"] and dims(b.value("y")) == (name, 3)


def test_a_transaction_takes_it_back(b):
    before = b.to_onnx()
    with pytest.raises(KeyError), b.transaction():
        b.make_dynamic({"x": {0: "n", 2: "w"}})
        assert dims(b.value("y")) == ("n", "2 * w")
        raise KeyError
    assert b.to_onnx() == before


def test_feeds_for_a_model_that_random_ones_do_not_suit():
    b = traced(
        lambda x: op.Gather(
            x.get_owner_builder().create_const([1.0, 2]), (x * 1e3).astype(np.int64)
        ),
        {"x": (1, 2)},
        {},
    )
    with pytest.raises(gw.GraphError, match="feeds="):
        b.make_dynamic({"x": {0: "n"}})
    b.make_dynamic({"x": {0: "n"}}, feeds=[{"x": [[0, 0.0015]]}, {"x": [[0.0015, 0]]}])
    assert dims(b.outputs[0]) == ("n", 2)


def test_free_dim_lists_the_nodes_behind_the_first():
    def fn(x):
        y = op.Reshape(op.Reshape(x, [1, 6], name="first"), [1, -1, 2], name="second")
        y = op.Concat(y, weights(1, 1, 2), axis=1, name="third")
        return op.Reshape(y, [-1, 8])

    b = traced(fn, {"x": (1, 2, 3)}, {})
    assert [label.split("'")[1] for label in b.free_dim("x", 0, "n")] == [
        "first",
        "second",
        "third",
    ]


def test_the_command(b, tmp_path):
    b.save(source := tmp_path / "frozen.onnx")
    command = ["edit", str(source), "-o", str(tmp_path / "free.onnx"), "--dynamic", "x:0=n"]
    result = CliRunner().invoke(load_commands(), [*command, "--dynamic", "x:2=w"])
    assert result.exit_code == 0 and "Proven" in result.output
    assert dims(gw.load(tmp_path / "free.onnx").outputs[0]) == ("n", "2 * w")


def test_the_command_keeps_what_it_is_told_to(tmp_path):
    b = open_text("""g (float[1,6] x) => (float[1,4] y)
        <int64[1] two = {2}, int64[1] end = {2147483647}, int64[1] axes = {1}>
        { y = Slice(x, two, end, axes) }""")
    b.save(source := tmp_path / "frozen.onnx")
    command = ["edit", str(source), "-o", str(tmp_path / "free.onnx"), "--dynamic", "x:1=seq"]
    assert CliRunner().invoke(load_commands(), command).exit_code
    assert not CliRunner().invoke(load_commands(), [*command, "--keep", "two"]).exit_code
    found = gw.load(tmp_path / "free.onnx").run({"x": np.float32([[1, 2, 3]])})
    assert found["y"].tolist() == [[3]]


def test_a_function_of_another_opset_goes_on_as_the_runtime_reads_it():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 13, "local": 1]>
        g (float[1,3,4] x) => (float[1,12] y) <int64[2] flat = {1, 12}> {
            t = local.F(x)
            y = Reshape(t, flat)
        }
        <domain: "local", opset_import: ["": 11]>
        F (a) => (b) { b = Softmax<axis=1>(a) }""")
    b, x = gw.GraphBuilder(model), np.ones((2, 3, 4), np.float32)
    row = b.run({"x": x[:1]})["y"]
    b.make_dynamic({"x": {0: "batch"}})
    np.testing.assert_allclose(b.run({"x": x})["y"], np.tile(row, (2, 1)))


def test_a_second_size_of_one_is_not_guessed_to_be_the_batch():
    """This is also a mean over the positions, frozen for one token."""
    b = gw.GraphBuilder()
    b.set_output(op.Reshape(b.create_input(name="x", shape=[1, 1, 4]), [1, 4]), name="y")
    with pytest.raises(gw.ShapeError, match="leaves no trace"):
        b.make_dynamic({"x": {1: "n"}})
    assert b.make_dynamic({"x": {1: "n"}}, batch="n").outputs == {"y": "float32[n, 4]"}
