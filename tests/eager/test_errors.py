"""A faulty call raises at once, says why, and leaves the graph as it was."""

import re

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims


def test_the_eager_program_of_the_manual(b, tmp_path):
    x = b.create_input(name="x", shape=["batch", "seq", 64])
    past = b.create_input(name="past", shape=["batch", "past", 64])
    y = op.Concat(past, op.Relu(x @ np.ones((64, 64), np.float32) + 1), axis=1)
    assert dims(y) == ("batch", "past + seq", 64)
    b.set_output(y, 0, name="y")
    b.build_and_reset().save(tmp_path / "block.onnx")
    assert dims(gw.load(tmp_path / "block.onnx").value("y")) == ("batch", "past + seq", 64)


def test_the_program_by_name(b):
    b.make_input("x", gw.TensorProto.FLOAT, [2, 3])
    (z,) = b.make_node("Add", ["x", "x"])
    b.make_output(z)
    assert [output.name for output in b.to_onnx("model").graph.output] == [z]


def stranger(name):
    return gw.GraphBuilder().create_input(name=name, shape=[2, 3])


FAULTS = [
    (
        lambda b, x, i: x + x.get_owner_builder().value("wide"),
        gw.ShapeError,
        r"Add \(opset 18\).*3.*4",
    ),
    (lambda b, x, i: x @ x, gw.ShapeError, "MatMul .*inner dimensions, but A has 3 and B has 2"),
    (lambda b, x, i: op.Concat(x, b.value("wide"), axis=0), gw.ShapeError, "Concat .*axis 1.*3.*4"),
    (lambda b, x, i: op.Add(x, i), gw.DTypeError, "A is float32 and B is int64"),
    (lambda b, x, i: op.Mul(i, 0.5), gw.DTypeError, r"Mul .*cannot hold 0\.5 as int64"),
    (lambda b, x, i: op.Reshape(x, [4, 4]), gw.ShapeError, "Reshape .*all 6 elements"),
    (lambda b, x, i: op.Transpose(x, perm=[0, 0]), gw.ShapeError, "Transpose .*perm"),
    (lambda b, x, i: op.Softmax(x, axis=2), gw.ShapeError, "Softmax .*axis"),
    (lambda b, x, i: x.sum(axis=-3), gw.ShapeError, "ReduceSum .*ax[ei]s"),
    (
        lambda b, x, i: op.Gelu(x),
        gw.SchemaError,
        "not in opset 18: the first opset that has it is 20",
    ),
    (lambda b, x, i: b.make_node("Relu", ["wde"]), gw.GraphError, "'wde'. Did you mean 'wide'"),
    (lambda b, x, i: b.make_node("Relu", ["x"], ["i"]), gw.GraphError, "'i' is already used"),
    (lambda b, x, i: b.set_output(x, name="i"), gw.GraphError, "'i' is already used"),
    (lambda b, x, i: x + stranger("other"), ValueError, "'other' belongs to another builder"),
    (lambda b, x, i: x + stranger("x"), ValueError, "'x' belongs to another builder"),
    (lambda b, x, i: b.make_node("Relu", [stranger("x")]), ValueError, "another builder"),
    (lambda b, x, i: b.set_output(stranger("x")), ValueError, "another builder"),
    (lambda b, x, i: x[stranger("x") :], ValueError, "another builder"),
    (lambda b, x, i: op.Rellu(x), gw.SchemaError, "Did you mean 'Relu'"),
    (lambda b, x, i: b.make_node("Rellu", ["x"]), gw.SchemaError, "Did you mean 'Relu'"),
    (
        lambda b, x, i: b.make_node("Elu", ["x"], attributes={"alpah": 1.0}),
        gw.SchemaError,
        "Did you mean 'alpha'",
    ),
    (lambda b, x, i: op.Elu(x, alpah=1.0), gw.SchemaError, "Did you mean 'alpha'"),
    (lambda b, x, i: b.make_node("Add", ["x"]), gw.SchemaError, r"needs 2 inputs \(A, B\)"),
    (lambda b, x, i: b.make_node("Concat", ["x"]), gw.SchemaError, "needs the attribute 'axis'"),
    (lambda b, x, i: b.create_inputs(-1), gw.GraphError, "from 0 up"),
    (lambda b, x, i: b.make_initializer(np.ones(1)), TypeError, "create_const"),
    (lambda b, x, i: op.Relu(x, name=3), TypeError, "A name is a string"),
    (lambda b, x, i: b.create_input(0), gw.GraphError, "input 0 is already 'x'"),
    (lambda b, x, i: b.create_input(shape=["n", -2]), gw.ShapeError, "from 0 up"),
    (lambda b, x, i: b.create_const(300, np.uint8), gw.DTypeError, "cannot hold 300 as uint8"),
    (lambda b, x, i: x[2], IndexError, r"index 2 is out of range for axis 0 of x: float32\[2, 3\]"),
    (lambda b, x, i: x[0, 0, 0], gw.ShapeError, "Too many indices"),
    (lambda b, x, i: x[..., ...], IndexError, "one ellipsis"),
    (lambda b, x, i: x[0.5], IndexError, "An index is"),
    (lambda b, x, i: x[x], gw.DTypeError, "An index holds integers"),
    (lambda b, x, i: x[[True] * 3], IndexError, "mask"),
    (lambda b, x, i: x[::0], ValueError, "step cannot be 0"),
    (lambda b, x, i: x[:1.5], TypeError, "slice's bound"),
    (lambda b, x, i: x.astype("nothing"), gw.DTypeError, "not an ONNX element type"),
    (lambda b, x, i: x & x, gw.DTypeError, "And .*bool"),
]


@pytest.mark.parametrize(("call", "error", "message"), FAULTS)
def test_a_fault_is_refused(refused, call, error, message):
    def prepared():
        b = gw.GraphBuilder(opset=18)
        b.make_input("x", np.float32, [2, 3])
        b.make_input("i", np.int64, [2, 3])
        b.make_input("wide", np.float32, [2, 4])
        return b

    b, untouched = prepared(), prepared()
    with refused(b, error, message):
        call(b, b.value("x"), b.value("i"))
    for builder in (b, untouched):
        builder.set_output(builder.value("x") + 1)
    assert b.to_onnx() == untouched.to_onnx()


def test_a_message_gives_each_operand_s_type_and_origin(b):
    hidden = op.Relu(b.create_input(shape=["batch", 768]), name="hidden")
    with pytest.raises(gw.ShapeError) as caught:
        hidden @ b.create_const(np.zeros((3072, 768), np.float32), name="w_up")
    message = str(caught.value)
    assert message.startswith("MatMul (opset 23) needs equal inner dimensions, but A has 768 and")
    assert re.search(r"A = hidden: float32\[batch, 768\] +from Relu, test_errors.py:\d+", message)
    assert re.search(r"B = w_up:   float32\[3072, 768\] +initializer", message)
    assert message.endswith("hint: B would fit if it were transposed.")


def test_gaps_in_indices_are_errors(b):
    b.set_output(b.create_input(1))
    with pytest.raises(gw.GraphError, match="no input 0"):
        b.build_and_reset()
    b.set_output(b.create_input(), 2)
    with pytest.raises(gw.GraphError, match="no output 1"):
        b.build_and_reset()


def test_control_characters_in_names_are_spelt_out():
    b = gw.GraphBuilder()
    x = b.create_input(name="x\x1b[2J", shape=["n\x1b[2J"])
    b.set_output(-x)
    assert "\x1b" not in repr(x)
    for call in (lambda: b.run({}), lambda: b.plan_memory({}), lambda: b.run({x: 1.0})):
        with pytest.raises(gw.GraphError, match=r"\\x1b") as caught:
            call()
        assert "\x1b" not in str(caught.value)


def test_an_int_beside_a_value_of_unknown_type_is_not_guessed_to_be_int64():
    b = gw.GraphBuilder(opset={"mine": 1})
    y = b.value(b.make_node("Mystery", [b.create_input()], domain="mine")[0])
    with pytest.raises(gw.DTypeError, match="set_data_type"):
        y + 1
    assert (y.set_data_type(gw.DataType.DT_FLOAT) + 1).dtype == np.float32


def test_a_given_node_name_never_doubles_one_that_was_chosen():
    b = gw.GraphBuilder()
    x = b.create_input(name="x")
    b.make_node("Neg", ["x"], ["a"])
    unseen = b.value("a").name
    b.make_node("Neg", ["a"], ["c"], name=unseen)
    assert b.value("c").name == unseen != b.value("a").name
    with pytest.raises(gw.GraphError, match="already a node"):
        op.Abs(x, name=(-x).name)
