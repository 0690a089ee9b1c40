import gc

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import DataType, Format, op
from testkit.support import dims, judge, open_text

NCHW, NHWC, ND = Format.FORMAT_NCHW, Format.FORMAT_NHWC, Format.FORMAT_ND


def test_the_ge_paths_name_the_same_objects():
    from ge.es import GraphBuilder, TensorHolder, TensorLike, math, nn
    from ge.graph import types

    assert (GraphBuilder, TensorHolder, TensorLike) == (
        gw.GraphBuilder,
        gw.TensorHolder,
        gw.TensorLike,
    )
    assert (types.DataType, types.Format) == (DataType, Format)
    assert (math.Add, nn.Relu) == (op.Add, op.Relu)
    assert sorted([*math.__all__, *nn.__all__, "ml", "ms"]) == sorted(op.__all__)
    builder = GraphBuilder("sum")
    a, b = builder.create_inputs(2)
    builder.set_output(a + b, 0)
    feeds = {"input_0": np.array(1, np.float32), "input_1": np.array(2, np.float32)}
    assert list(builder.build_and_reset().run(feeds).values()) == [3]


def test_holders_come_from_a_builder_and_keep_it_alive():
    with pytest.raises(RuntimeError):
        gw.TensorHolder()
    x = gw.GraphBuilder("kept").create_input()
    gc.collect()
    assert x.get_owner_builder().to_onnx().graph.name == "kept"
    assert (x.name, op.Relu(x, name="act").name) == ("input_0", "act")


def test_holders_hash_but_have_no_truth_and_no_end(b):
    x, y = b.create_input(name="x", shape=["n"]), b.create_input()
    assert {x: 1, y: 2}[b.value("x")] == 1 and not gw.same(x, y) and x in [None, "x", x]
    for misuse, message in [
        (bool, "gw.cond"),
        (list, "size is n"),
        (lambda v: bool(v == 0), "op.Where"),
    ]:
        with pytest.raises(TypeError, match=message):
            misuse(x)


def test_setters_chain_and_retype_downstream(b):
    x = b.create_input(name="x")
    y = op.Relu(x * x).T
    b.set_output(y, name="y")
    assert x.set_data_type(DataType.DT_DOUBLE).set_format(NCHW).set_shape([2, -1]) is x
    assert (y.dtype, dims(y)) == (np.float64, ("x_dim1", 2))
    x.set_data_type(DataType.DT_FLOAT)
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    assert not model.graph.input[0].type.tensor_type.shape.dim[1].WhichOneof("value")
    assert judge(model, {"x": np.ones((2, 5), np.float32)})["y"].shape == (5, 2)


@pytest.mark.parametrize(
    ("setter", "given"),
    [
        *(("set_data_type", x) for x in (1, np.float32, "float", None, NCHW)),
        *(("set_format", x) for x in (1, "NCHW", None, DataType.DT_FLOAT)),
        *(("set_shape", x) for x in ((1, 2), [1.0], ["n"], [True], [None], [[1]], 3, None)),
    ],
)
def test_setters_take_only_their_own_type(b, refused, setter, given):
    x = b.create_input()
    with refused(b, TypeError):
        getattr(x, setter)(given)


def test_a_reset_builder_s_holders_refuse_everything(b):
    x = b.create_input(shape=[2])
    y = x + 1
    b.set_output(y)
    b.build_and_reset()
    fresh = b.create_input(shape=[2])
    for call in (
        lambda: x.set_data_type(DataType.DT_INT32),
        lambda: x.set_format(NCHW),
        lambda: x.set_shape([3]),
        lambda: x.to_format(ND),
        lambda: y.set_private_attribute("a", 1),
        lambda: y.set_node_attribute("a", 1),
        lambda: op.Relu(fresh).after(y),
        lambda: x + 1,
        lambda: fresh // x,
        lambda: x[0],
        lambda: fresh.reshape([x]),
        lambda: b.set_output(x),
    ):
        with pytest.raises(RuntimeError, match="reset"):
            call()


def test_a_refused_retyping_changes_nothing(b, refused):
    x = b.create_input(name="x", shape=["n", 3])
    found = op.NonZero(x)
    y = op.Relu(x) @ np.ones((3, 4), np.float32)
    with refused(b, gw.ShapeError, r"MatMul node .* \(test_setters.py:\d+\) cannot take .* 'x'"):
        x.set_shape([2, 5])
    with refused(b, gw.DTypeError):
        x.set_data_type(DataType.DT_DOUBLE)
    with refused(b, gw.ShapeError):
        x.set_shape([-2])
    assert (dims(x), dims(y), op.NonZero(x).shape) == (("n", 3), ("n", 4), found.shape)


def test_integer_floor_division_is_not_retyped_into_true_division(b, refused):
    x = b.create_input(data_type=np.int64)
    x // x
    with refused(b, gw.DTypeError):
        x.set_data_type(DataType.DT_FLOAT)


def test_a_computed_value_may_be_sharpened_but_not_contradicted(b, refused):
    x = b.create_input(shape=[5])
    found = op.NonZero(x)
    later = found + 1
    found.set_data_type(DataType.DT_INT64).set_shape([1, 2]).set_shape([-1, -1])
    assert later.shape == (1, 2)
    with refused(b, gw.ShapeError, "cannot be declared"):
        found.set_shape([1, 3])
    with refused(b, gw.DTypeError, "cannot be declared"):
        found.set_data_type(DataType.DT_FLOAT)
    with refused(b, gw.ShapeError, "cannot be declared"):
        x.set_shape([5, 5])
    with refused(b, gw.ShapeError, "cannot be declared"):
        later.set_shape([2])
    x.set_shape([7])
    assert later.shape == (1, 2)


def test_a_constant_keeps_its_elements(b, refused):
    weight = b.create_const([1.0, 2.5])
    assert weight.set_shape([2]).set_data_type(DataType.DT_FLOAT).set_format(NCHW).format is NCHW
    with refused(b, gw.DTypeError):
        weight.set_data_type(DataType.DT_INT32)


def test_retyping_an_opened_model_drops_its_old_types(refused):
    b = open_text("""g (float[N,3] x, float[1] w) => (float[N,3] y) <float[1] w = {2}> {
        t = Relu(x)  y = Mul(t, w) }""")
    b.value("x").set_shape([4, 7, 2])
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    assert [d.dim_value for d in model.graph.output[0].type.tensor_type.shape.dim] == [4, 7, 2]
    with refused(b, gw.ShapeError, "its default is"):
        b.value("w").set_shape([2])


def test_retyping_reaches_into_bodies():
    b = open_text("""g (bool c, float[3] x) => (float[3] y) {
        y = If(c) <then_branch = t () => (float[3] p) { p = Relu(x) },
                   else_branch = e () => (float[3] q) { q = Neg(x) }> }""")
    b.value("x").set_shape([2, 2]).set_data_type(DataType.DT_DOUBLE)
    assert (b.value("y").dtype, b.value("y").shape) == (np.float64, (2, 2))
    onnx.checker.check_model(b.to_onnx(), full_check=True)


def image(b, format_):
    return b.create_input(name="x", shape=["n", 8, 8, 3], format=format_)


def test_formats_follow_elementwise_operators_only(b):
    x = image(b, NHWC)
    assert (1 - op.Relu(x) * [1, 2, 3]).astype(np.float16).format is NHWC
    assert op.Where(x > 0, 1.0, x % 2).format is NHWC
    assert {x.reshape(-1).format, x.T.format, x.sum(1).format, op.Shape(x).format} == {ND}
    assert (x + b.create_input(shape=[2, 1, 1, 1, 1])).format is ND


def test_formats_guard_layout_bound_operators(b, refused):
    x, kernel = image(b, NHWC), np.ones((4, 3, 3, 3), np.float32)
    with refused(b, gw.ShapeError, r"(?s)'x' is NHWC.*x.to_format\(Format.FORMAT_NCHW\)"):
        op.Conv(x, kernel)
    with refused(b, gw.ShapeError, "to_format"):
        b.make_node("GlobalAveragePool", ["x"])
    first = x.to_format(NCHW)
    y = op.Conv(first, kernel)
    assert (y.format, dims(y.to_format(NHWC))) == (NCHW, ("n", 6, 6, 4))
    assert x.to_format(NHWC) is x
    with refused(b, gw.ShapeError, "one format"):
        x + first
    with refused(b, gw.ShapeError, "cannot be declared NHWC"):
        y.set_format(NHWC)
    plain = b.create_input(shape=[1, 2, 3, 4])
    with refused(b, gw.ShapeError, "set_format"):
        plain.to_format(NCHW)
    with refused(b, TypeError):
        b.create_input(format="NHWC")


def test_formats_are_recomputed_and_saved(b, refused):
    x = image(b, ND)
    y = op.Relu(x + 1)
    declared = op.Neg(x).set_format(NHWC)
    b.set_output(y, name="y")
    x.set_format(NHWC)
    assert y.format is NHWC
    opened = gw.GraphBuilder(b.to_onnx(annotate=False))
    assert op.Abs(opened.value("y")).format is NHWC
    opened.value("x").set_format(NCHW)
    assert opened.value("y").format is NCHW
    op.GlobalMaxPool(opened.value("y"))
    with refused(opened, gw.ShapeError, "GlobalMaxPool"):
        opened.value("x").set_format(NHWC)
    x.set_format(ND)
    declared.set_format(NHWC)
    with refused(b, gw.ShapeError, "is declared NHWC"):
        x.set_format(NCHW)


def test_a_damaged_format_is_named(b):
    image(b, NHWC)
    model = b.to_onnx(annotate=False)
    model.graph.input[0].metadata_props[0].value = "sideways"
    with pytest.raises(gw.GraphError, match=r"graphwright\.format.*sideways"):
        _ = gw.GraphBuilder(model).value("x").format


@pytest.mark.parametrize(
    "expression", [lambda x: x[..., 0], lambda x: x[0, ..., None, 1:], lambda x: x.sum(axis=-1)]
)
def test_axes_from_the_back_follow_a_change_of_rank(expression):
    b = gw.GraphBuilder()
    x = b.create_input(shape=[2, 3])
    b.set_output(expression(x), name="y")
    x.set_shape([4, 3, 2])
    array = np.arange(24, dtype=np.float32).reshape(4, 3, 2)
    assert b.run({x: array})["y"].tolist() == expression(array).tolist()


@pytest.mark.parametrize(
    "make", [gw.GraphBuilder.create_const, lambda b, w: b.op.Constant(value=w)]
)
def test_a_constant_is_reshaped_and_converted(b, refused, make):
    constant = make(b, np.arange(6, dtype=np.float32))
    b.set_output(y := op.Neg(constant), name="y")
    assert constant.set_shape([2, 3]).set_shape([-1, -1]).shape == y.shape == (2, 3)
    constant.set_shape([-1, 2]).set_data_type(DataType.DT_INT32)
    wanted = -np.arange(6, dtype=np.int32).reshape(3, 2)
    np.testing.assert_array_equal(judge(b.to_onnx(), {})["y"], wanted, strict=True)
    half = make(b, np.array([0.5], np.float32))
    for error, call in [
        (gw.ShapeError, lambda: constant.set_shape([4, -1])),
        (gw.ShapeError, lambda: constant.set_shape([-1, -1, 1])),
        (gw.DTypeError, lambda: constant.set_data_type(DataType.DT_UINT8)),  # Neg takes none
        (gw.DTypeError, lambda: half.set_data_type(DataType.DT_INT32)),
    ]:
        with refused(b, error):
            call()
