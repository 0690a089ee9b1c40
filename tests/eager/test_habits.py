"""What people write out of habit from Python, NumPy and PyTorch."""

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64])
def test_an_integer_divided_by_a_float(b, dtype):
    x = b.create_input(name="x", data_type=dtype, shape=["n"])
    programs = [
        lambda x: x / 255.0,
        lambda x: 3.0 / x,
        lambda x: x / [1, 2.0, 0.5],
        lambda x: x / (x.shape[0] / 2),
        lambda x: x / x.shape[0] ** 0.5,
    ]
    for program in programs:
        b.set_output(program(x))
    data = np.array([1, 7, 200], dtype)
    for program, got in zip(programs, judge(b.to_onnx(), {"x": data}).values(), strict=True):
        np.testing.assert_allclose(got, program(data).astype(np.float32), rtol=1e-6, strict=True)
    assert (x.div(2).dtype, (x // 2).dtype) == (np.float32, dtype)


def test_a_fraction_beside_an_integer_names_the_way(b, refused):
    x = b.create_input(data_type=np.int64, shape=["n"])
    for call in [lambda: op.Mul(x, 0.5), lambda: op.Div(x, x.shape[0] / 2)]:
        with refused(b, gw.DTypeError, r"astype\(np.float32\)"):
            call()


def test_a_float_that_is_taken_for_an_integer_warns_at_its_line(b):
    x = b.create_input(data_type=np.uint8)
    for call in [lambda: op.Sub(x, 128.0), lambda: op.Div(x, 255.0)] * 2:
        with pytest.warns(gw.GraphWarning, match="astype") as caught:
            assert call().dtype == np.uint8
        assert caught[0].filename == __file__


def test_a_fraction_that_is_cut_off_warns(b):
    x = b.create_input(data_type=np.int32, shape=["n"])
    for call in [lambda: op.Pow(x, 0.5)] * 2:
        with pytest.warns(gw.GraphWarning, match="cuts off"):
            assert call().dtype.kind == "i"


@pytest.mark.filterwarnings("error")
def test_what_is_meant_does_not_warn(b):
    x, whole = b.create_input(shape=["n", 3]), b.create_input(data_type=np.int64)
    gw.cond(x.shape == (-x).shape, lambda: x, lambda: op.Where(x.shape[1] == 4, x, x / 2))
    assert {(whole // 2).dtype, op.Div(whole, 2).dtype} == {whole.dtype}


def test_a_mask_in_arithmetic_names_the_way(b, refused):
    x = b.create_input()
    with refused(b, gw.DTypeError, "astype"):
        op.Mul(x, x == 0)


def test_numbers_as_tensor_attributes(b, refused):
    x = b.create_input(name="x", shape=["n"])
    filled = [b.op.ConstantOfShape(x.shape, value=value) for value in (7, np.float16(7))]
    assert [got.tolist() for got in b.run({"x": [0, 0]}, filled).values()] == [[7, 7]] * 2
    for value in ([1e300], [1, "a"]):
        with refused(b, gw.SchemaError, "needs tensor"):
            b.op.Constant(value=value)


def test_a_list_serves_for_variadic_inputs(b):
    x, y = (b.create_input(name=name, shape=[2, 2]) for name in "xy")
    A, B = np.array([[[1, 2], [3, 4]], [[5, 0], [2, 9]]], np.float32)
    Total = gw.define_operator("Total", domain="habits", inputs=["*parts"], body=op.Sum)
    scalars = [x[0, 0], y[0, 0]]
    cases = [
        (op.Concat([x, y], axis=1), np.hstack([A, B])),
        (op.Concat((x, y[:1], B), axis=0), np.vstack([A, B[:1], B])),
        (op.Concat([x], axis=0), A),
        (op.Concat(op.Split(x, outputs=2)[::-1], axis=0), A[::-1]),
        (b.op.Concat([A, B], axis=0), np.vstack([A, B])),
        (op.Max([x, y, 3]), np.maximum(A, B).clip(3)),
        (b.op.Max([x.shape[0], 5]), 5),
        (op.Einsum([x, y], equation="ij,jk->ik"), A @ B),
        (op.SequenceAt(op.SequenceConstruct([x, y]), 1), B),
        (op.Loop(2, None, [x, y], body=lambda i, c, u, v: (c, u + v, v))[0], A + 2 * B),
        (Total([x, y]), A + B),
        # Here a list can only be one tensor.
        (op.Concat(scalars, axis=0), [1, 5]),
        (op.Concat([x, y], [x], axis=0), [A, B, A]),
        (b.op.Concat([[1, 2]], axis=0), [[1, 2]]),
        (op.Einsum([x, y], equation="kij->ij"), A + B),
        (op.Loop(2, None, [x, y], body=lambda i, c, u: (c, u + u))[0], [4 * A, 4 * B]),
        (op.Scan([x, y], body=lambda item: -item, num_scan_inputs=1)[0], [-A, -B]),
    ]
    got = b.run({"x": A, "y": B}, [holder for holder, _ in cases])
    for holder, wanted in cases:
        assert got[holder.value_name].tolist() == np.asarray(wanted).tolist()


def test_an_empty_list_of_outputs_has_the_names_chosen(b):
    x = b.create_input(shape=[4])
    assert [b.value(name).shape for name in b.make_node("Relu", [x], [])] == [(4,)]
    assert [b.value(name).shape for name in b.make_node("TopK", [x, 2], outputs=[])] == [(2,), (2,)]
    assert len(b.make_node("Split", [x, [1, 1, 2]], outputs=())) == 3


@pytest.mark.parametrize("opset", [11, 23])
def test_a_graph_proto_is_opened_at_the_builder_s_opset(opset):
    b = gw.GraphBuilder("g", opset=opset)
    x = b.create_input(name="x", shape=["n"])
    y = gw.cond(x[0] > 0, lambda: op.ml.Binarizer(x, threshold=1.5), lambda: x * 2)
    b.set_output(y[None], name="y")
    proto = b.to_onnx("graph", annotate=False)
    opened = gw.GraphBuilder(proto, opset=opset)
    assert opened.opsets == b.opsets and opened.to_onnx("graph", annotate=False) == proto
    assert judge(opened.to_onnx(), {"x": np.float32([1, 2])})["y"].tolist() == [[0, 1]]
