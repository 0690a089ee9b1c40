import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._runtime.single_nodes import NodeRunner
from testkit.support import dims, open_text

X = np.array([[1, -2], [3, 4], [-5, 6]], np.float32)


@pytest.fixture
def b():
    return gw.GraphBuilder()


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 2], example=X)


@pytest.fixture
def runs(monkeypatch):
    """The operator of each node that is computed."""
    seen, run = [], NodeRunner.run

    def counted(self, node, *arguments):
        seen.append(node.op_type)
        return run(self, node, *arguments)

    monkeypatch.setattr(NodeRunner, "run", counted)
    return seen


def test_each_value_equals_that_of_a_run(b, x):
    top, where = op.TopK(op.Softmax(x), [1])
    items = op.SplitToSequence(x, keepdims=0)
    held = [
        op.Relu(x)[::-1].reshape(x.shape[0] * 2),
        top,
        where,
        x[x > 0],
        op.Resize(x, None, None, [6, 2]),
        op.SequenceAt(items, 1),
        op.OptionalGetElement(op.Optional(x)),
        op.Cast(op.Cast(x, to=np.int64), to=gw.DataType.DT_STRING),
        op.Clip(x, None, 2.0).astype(np.float16) * 3,
        gw.cond(x.sum() > 0, lambda: x + 1, lambda: x - 1),
        gw.while_loop(lambda s: s.sum() < 50, lambda s: s * 2, x),
        gw.scan(lambda s, row: (s + row, s), x[0], x)[1],
        gw.function(lambda v: op.Sigmoid(v) * 2)(x),
    ]
    for holder in held:
        np.testing.assert_array_equal(
            holder.example, *b.run({"x": X}, holder).values(), strict=True
        )
    np.testing.assert_array_equal(items.example, X)


def test_types_that_onnxruntime_has_no_kernel_for(x):
    assert op.Sigmoid(x.astype(ml_dtypes.bfloat16)).example.dtype == ml_dtypes.bfloat16
    np.testing.assert_allclose(op.Atanh(x.astype(np.float64) / 8).example, np.arctanh(X / 8), 1e-6)


def test_each_node_runs_once_and_only_when_asked_for(x, runs):
    y, _ = x + 1, op.Exp(x)
    assert not runs
    for step in range(50):
        y = y + 1
        assert y.example[0, 0] == step + 3
    assert runs == ["Add"] * 51


def test_an_edit_recomputes_only_what_follows_it(b, x, runs):
    y = op.LeakyRelu(abs(x) * -1, alpha=0.5, name="act") + b.create_const(1.0, name="c")
    assert y.example[0, 0] == 0.5
    runs.clear()
    b.node("act").set_attribute("alpha", 2.0)
    assert y.example[0, 0] == -1
    b.value("c").set_constant(5.0)
    assert y.example[0, 0] == 3
    assert runs == ["LeakyRelu", "Add", "Add"]


def test_edits_in_bodies_and_functions_are_seen(b, x):
    y = gw.cond(x.sum() > 0, lambda: op.Elu(x, name="elu"), lambda: x)
    z = gw.function(name="f")(lambda v: op.LeakyRelu(v, alpha=0.5))(y)
    assert z.example[0, 1] < 0
    b.node("elu").set_attribute("alpha", -1.0)
    assert z.example[0, 1] > 0
    b.node("elu").set_attribute("alpha", 1.0)
    b.functions["f"].nodes[0].set_attribute("alpha", 0.0)
    assert z.example[0, 1] == 0


def test_roll_backs_restore_values_and_examples(b, x):
    y = x * b.create_const(2.0, name="c")
    for change in (lambda: b.value("c").set_constant(4.0), lambda: b.set_examples({x: 2 * X})):
        with pytest.raises(KeyError), b.transaction():
            change()
            assert y.example[0, 0] == 4
            raise KeyError
        assert y.example[0, 0] == 2


def test_rules_defaults_renames_and_copies(b, x):
    scale = b.create_input(name="scale")
    b.set_default(scale, 2.0)
    y = op.Neg(x) * scale
    b.set_output(y, name="y")
    assert y.example[0, 0] == -2
    b.set_default(scale, 3.0)
    assert y.example[0, 0] == -3
    b.optimize(rules=[gw.rewrite(gw.pattern.Neg("x"))(lambda x: op.Abs(x))])
    b.rename({"x": "renamed"})
    assert b.value("y").example[0, 0] == b.copy().value("y").example[0, 0] == 3
    assert b.build_and_reset().value("y").example[0, 0] == 3


def test_bodies_have_the_values_of_their_first_iteration(b, x):
    seen = []

    def step(state, row):
        seen.append((state + row).example.tolist())
        return state + row, None

    total, _ = gw.scan(step, x[1], x)
    gw.while_loop(lambda s: s.sum() < 9, lambda s: step(s, x[0])[0], x[1])
    gw.function(step)(x[1], x[0])
    gw.cond(x.sum() > 0, lambda: step(x[1], x[0])[0], lambda: x[0])
    assert seen == [[4, 2]] * 4
    opened = gw.GraphBuilder(b.extract(outputs=total).to_onnx())
    opened.set_examples({"x": X})
    assert opened.nodes[-1].subgraphs["body"].outputs[0].example.tolist() == [4, 2]


def test_a_draw_is_kept(x):
    noise = op.RandomUniformLike(x)
    assert ((noise + 0).example == noise.example).all()
    assert (op.RandomUniformLike(x).example != noise.example).any()


def test_examples_leave_the_model_as_it_is():
    def model(**given):
        b = gw.GraphBuilder()
        x = b.create_input(name="x", shape=["n", 2], **given)
        y = op.NonZero(x)
        repr(y), given and (x == 1).example
        b.set_output(y + 1)
        assert dims(x) == ("n", 2)
        return b.to_onnx().SerializeToString()

    assert model(example=X) == model()


def test_examples_are_copied_and_read_only(b):
    given = X.copy()
    x = b.create_input(shape=[3, 2], example=given)
    given[:] = 0
    assert x.example[0, 0] == 1
    assert not (x + 1).example.flags.writeable


def test_examples_must_fit(b, x):
    with pytest.raises(gw.DTypeError, match="its example is float64"):
        b.create_input(name="y", shape=["n"], example=np.zeros(3))
    with pytest.raises(gw.ShapeError, match="n is 3 in 'x'"):
        b.create_input(name="y", shape=["n"], example=[1, 2])
    y = b.create_input(name="y", shape=["n"])
    with pytest.raises(gw.GraphError, match="'y' has no example"):
        _ = (y + 1).example
    b.fix_dims({"n": 5})
    with pytest.raises(gw.ShapeError, match="3 instead of 5"):
        _ = x.example
    b.set_examples({x: np.ones((5, 2), np.float32)})
    assert x.example.shape == (5, 2)


def test_a_failure_names_its_node(b, x):
    with pytest.raises(gw.GraphError, match=r"Gather node 'far' \(test_examples.*computed"):
        _ = op.Gather(x, 7, name="far").example
    with pytest.raises(gw.GraphError, match="Reshape node"):
        _ = x.reshape(-1, 4).example


def test_repr_and_notebook(b, x):
    text = b.create_input(name="t", data_type=str, shape=[1], example=["<i>\x1b"])
    assert repr(x[0]).endswith("float32[2] = [ 1., -2.]>")
    assert "<pre>[&#x27;&lt;i&gt;\\x1b" in text._repr_html_()
    assert repr(op.Expand(x.sum(), [3] * 9)).count("\n") < 20
    assert "no example: The input 'y'" in repr(b.create_input(name="y") + 1)
    b.set_examples(None)
    assert repr(x) == "<TensorHolder x: float32[n, 2]>"


def test_constants_need_no_examples_and_old_opsets_keep_their_meaning():
    b = open_text(
        "g () => (float[1,2,2] y) <float[1,2,2] c = {0,0,0,0}> { y = Softmax(c) }", opset=11
    )
    assert (b.value("y").example == 0.25).all()
