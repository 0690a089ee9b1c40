"""Literals, dims, optional and variadic operands, and attributes."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge


def run(holder, **feeds):
    builder = holder.get_owner_builder()
    builder.set_output(holder)
    model = builder.to_onnx(annotate=False)
    onnx.checker.check_model(model)
    return judge(model, feeds)[model.graph.output[-1].name]


def op_types(builder):
    return [node.op_type for node in builder.to_onnx(annotate=False).graph.node]


@pytest.mark.parametrize(
    ("dtype", "literal"),
    [
        *((np.int64, x) for x in (0.5, 2**63, float("nan"), float("inf"), "1", [1, 2.5], 1j)),
        *((np.uint8, x) for x in (300, -1, [0, 256])),
        *((np.float16, x) for x in (1e5, 1e-10)),
        *((np.float32, x) for x in (1e39, 10**400, "a", np.float64(1), np.ones(1), [[1], []])),
    ],
)
def test_a_literal_that_cannot_be_held_raises(b, refused, dtype, literal):
    x = b.create_input(data_type=dtype)
    with refused(b, gw.DTypeError):
        op.Mul(x, literal)


@pytest.mark.parametrize(
    ("dtype", "literal"),
    [
        *((np.int64, x) for x in (2.0, True, [1.0, 2**60 + 1], -(2**63))),
        (np.uint64, [2**64 - 1, 0]),
        *((np.float32, x) for x in (1, 0.1, 2**70, [0.5, 2**70], [[1], [2]], (1, 2), [-np.inf, 1])),
        (np.float64, 0.1),
        (np.float16, 65504),
    ],
)
@pytest.mark.filterwarnings("ignore:The float")
def test_a_literal_takes_the_other_operand_s_type(b, dtype, literal):
    got = run(op.Add(b.create_input(name="x", data_type=dtype), literal), x=np.zeros((), dtype))
    np.testing.assert_array_equal(got, np.array(literal, dtype), strict=True)


@pytest.mark.parametrize("other", [None, object(), "text", {}, {1}, [None], slice(1), [1, "a"]])
def test_other_objects_are_type_errors(b, refused, other):
    x = b.create_input()
    for call in (x.add, x.__rsub__, x.__floordiv__):
        with refused(b, TypeError):
            call(other)


def test_a_list_that_holds_itself_is_refused(b, refused):
    x, endless = b.create_input(), []
    endless.append(endless)
    with refused(b, gw.ShapeError, "nested at most"):
        x + endless


def test_literals_are_stored_once_and_zero_keeps_its_sign(b):
    x = b.create_input(name="x")
    y = op.Concat([x / 0.0], [x / -0.0], [x / 0], axis=0)
    assert run(y, x=np.ones((), np.float32)).tolist() == [np.inf, -np.inf, np.inf]
    assert sum(t.data_type == t.FLOAT for t in b.to_onnx().graph.initializer) == 2


def test_a_repeated_literal_is_typed_for_each_call(b, refused):
    whole, small = b.create_input(data_type=np.int64), b.create_input(data_type=np.uint8)
    for _ in range(2):
        assert [(whole + 300).shape, (whole + [300]).shape] == [(), (1,)]  # noqa: RUF005
        with refused(b, gw.DTypeError):
            op.Add(small, 300)


def test_weights_are_rounded_to_the_type_that_is_asked_for(b, refused):
    assert run(b.create_const_float16(np.array([1e-12, 0.5])) * 2).tolist() == [0, 1]
    for lost in (np.array([1e6]), 1e-12):
        with refused(b, gw.DTypeError, "cannot hold"):
            b.create_const_float16(lost)


def test_zero_keeps_its_sign_in_attributes(b):
    b.op.Constant(value_float=0.0)
    b.set_output(1 / b.op.Constant(value_float=-0.0), name="y")
    b.optimize()
    assert b.run({})["y"] == -np.inf


def test_literals_in_slots_with_a_type_of_their_own(b):
    half = b.create_input(data_type=np.float16, shape=[4])
    assert op.Pow(half, 2).dtype == op.Pow(2, half).dtype == np.float16
    assert op.Where(half > 0, 1, 0).dtype == np.int64
    assert op.Where([True], 1, half).dtype == np.float16
    assert op.QuantizeLinear(half, 0.1, 128).dtype == op.Cast(half, to="uint8").dtype == np.uint8
    assert op.TopK(half, 2).Values.shape == (2,)
    assert op.Unsqueeze(half, 0).shape == (1, 4)
    assert op.SequenceAt(op.SequenceInsert(op.SequenceConstruct(half), [1]), 0).dtype == np.float16
    assert (np.ones(4, np.float16) - half).shape == (4,)


def test_division_of_integers_is_onnx_s(b):
    x = b.create_input(name="x", data_type=np.int64, shape=[2])
    assert run(op.Div(x, 2), x=np.array([7, -7])).tolist() == [3, -3]


EXPRESSIONS = [
    "n",
    "n + m",
    "2 * n * m - 3",
    "(n - m) // 2",
    "n % 4",
    "m // n",
    "(n - 9) % m",
    "min(n, 4) + max(m, n)",
]


@pytest.mark.parametrize("opset", [9, 11, 23])
def test_dims_are_computed_from_the_inputs_shapes(opset):
    b = gw.GraphBuilder(opset=opset)
    x = b.create_input(name="x", shape=["n", "m"])
    sizes = gw.GraphBuilder().create_input(shape=EXPRESSIONS).shape
    b.set_output(b.op.Identity(list(sizes)), name="y")
    for shape in [(1, 6), (7, 2), (5, 5)]:
        got = judge(b.to_onnx(), {x.name: np.zeros(shape, np.float32)})["y"]
        assert got.tolist() == [
            size.evaluate(dict(zip("nm", shape, strict=True))) for size in sizes
        ]


def test_a_dim_s_arithmetic_is_emitted_once(b):
    x = b.create_input(name="x", shape=["n", "m", 6])
    n, m, _ = x.shape
    assert dims(x.reshape(n * m, -1)) == ("m * n", 6)
    before = op_types(b)
    assert dims(x.reshape((n * m, -1))) == ("m * n", 6)
    assert op_types(b) == [*before, "Reshape"]
    assert dims(x.reshape(n, -1)) == ("n", "6 * m")
    assert dims(op.Expand(x[0, 0], [n * m + 1, 1])) == ("m * n + 1", 6)
    assert op_types(b).count("Shape") == op_types(b).count("Mul") == 1


def test_a_dim_is_an_operand_like_an_int(b):
    x = b.create_input(name="x", shape=["n"])
    k = b.create_input(name="k", data_type=np.int64)
    (n,) = x.shape
    data = np.array([1, 2, 4], np.float32)
    for holder, wanted in [
        (n + x, 3 + data),
        (n - x / n, 3 - data / 3),
        (n // x, 3 // data),
        (n < x, data > 3),
        (x * [n], data * 3),
        (b.op.Range(0, n, 1), np.arange(3)),
        (op.TopK(x, n - 1).Values, data[:0:-1]),
        (b.op.Identity([[n, 1], [k, k * 2], [5, 6]]), np.array([[3, 1], [2, 4], [5, 6]])),
        (op.Expand(x, [k, 1, n]), np.broadcast_to(data, (2, 1, 3))),
        (op.Relu([x, -x]), np.maximum([data, -data], 0)),
    ]:
        np.testing.assert_allclose(run(holder, x=data, k=np.array(2)), wanted, strict=True)


def test_sizes_that_no_input_has_by_themselves(b):
    x = b.create_input(name="x", shape=["2 * h"])
    kept = x[x > 0]
    sizes = b.op.Identity([x.shape[0], kept.shape[0] + 1])
    assert run(sizes, x=np.array([1, -1, 2, 3], np.float32)).tolist() == [4, 4]


def test_a_refused_call_takes_back_its_shape_arithmetic(refused):
    def program(with_faults):
        b = gw.GraphBuilder()
        x = b.create_input(name="x", shape=["n", 3])
        size = x.shape[0] + 1
        foreign = gw.GraphBuilder().create_input(shape=["elsewhere"]).shape[0]
        faults = [
            lambda: x.reshape(size, -1, -1),
            lambda: op.Expand(x, [size, 2]),
            lambda: b.make_node("Expand", ["x", [size, 2]]),
            lambda: x + [size, size],  # noqa: RUF005
            lambda: x.reshape(size, foreign),
            lambda: x[:size, [[0], [1]], None, 1],
            lambda: x[[size, 0], [0, 1, 2]],
            lambda: op.Expand(x, [size, op.Shape]),
            lambda: x.reshape(size, 1.5),
            lambda: x // np.ones(2, np.float32),
        ]
        for fault in faults * with_faults:
            with refused(b, (gw.GraphError, TypeError)):
                fault()
        b.set_output(op.Expand(x[:1], [size, 3]) // 2)
        return b.to_onnx()

    assert program(True) == program(False)


def test_make_node_takes_what_operator_functions_take(b):
    x = b.create_input(name="x", shape=["n", 2])
    (y,) = b.make_node("Add", ["x", 1])
    (y,) = b.make_node("Mul", [np.array([1, 2], np.float32), b.value(y)])
    (y,) = b.make_node("Clip", [y, "", 3])
    (y,) = b.make_node("Reshape", [y, [2, x.shape[0]]])
    parts = b.make_node("Split", [y], attributes={"num_outputs": 2})
    assert run(b.value(parts[1]), x=np.ones((1, 2), np.float32)).tolist() == [[3]]


def test_optional_and_variadic_outputs(b, refused):
    x = b.create_input(shape=[2, 4])
    assert isinstance(op.LayerNormalization(x, [1, 1, 1, 1]), gw.TensorHolder)
    normed = op.LayerNormalization(x, [1, 1, 1, 1], outputs=2)
    assert (normed._fields, normed.Mean.shape) == (("Y", "Mean"), (2, 1))
    assert b.make_node("LayerNormalization", [x, [1, 1, 1, 1]], ["y", None, "r"]) == ["y", "", "r"]
    for error, call in [
        (gw.SchemaError, lambda: op.Dropout(x, outputs=3)),
        (gw.SchemaError, lambda: op.Split(x)),
        (gw.SchemaError, lambda: op.Split(x, outputs=0)),
        (gw.SchemaError, lambda: op.Split(x, outputs=2, num_outputs=1)),
        (TypeError, lambda: op.Split(x, outputs=2.0)),
        (gw.GraphError, lambda: op.Split(x, [1, 1], outputs=3)),
        (gw.SchemaError, lambda: b.op.Concat(axis=0)),
        (gw.SchemaError, lambda: op.Concat(x, None, axis=0)),
    ]:
        with refused(b, error):
            call()


def test_attributes_of_every_kind(b, refused):
    values = numpy_helper.from_array(np.array([5], np.float32), "v")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([1])), [3])
    for keywords, dtype, shape in [
        ({"value": np.ones((2, 1), np.int8)}, np.int8, (2, 1)),
        ({"value": values}, np.float32, (1,)),
        ({"sparse_value": sparse}, np.float32, (3,)),
        ({"value_float": 1}, np.float32, ()),
        ({"value_floats": np.ones(2)}, np.float32, (2,)),
        ({"value_int": np.int32(1)}, np.int64, ()),
        ({"value_ints": range(3)}, np.int64, (3,)),
        ({"value_string": "é"}, object, ()),
        ({"value_strings": ["a", b"b"]}, object, (2,)),
    ]:
        constant = b.op.Constant(**keywords)
        assert (constant.dtype, constant.shape) == (dtype, shape), keywords
    empty = b.op.Optional(type=helper.make_tensor_type_proto(gw.TensorProto.INT32, [2]))
    assert op.OptionalGetElement(empty).dtype == np.int32
    assert b.op.ConstantOfShape([2], value=1.5).dtype == np.float32
    onnx.checker.check_model(b.to_onnx())
    x = b.create_input(shape=["n", 2])
    for keywords in ({"axis": 1.5}, {"axis": "0"}, {"axis": x}, {"axis": x.shape[0]}):
        with refused(b, gw.SchemaError, "needs int for the attribute 'axis'"):
            op.Softmax(x, **keywords)


DATA = np.arange(1, 25, dtype=np.float32).reshape(1, 2, 3, 4) / 8
REDUCTIONS = {
    "L1": lambda a: abs(a).sum(2),
    "L2": lambda a: np.sqrt((a * a).sum(2)),
    "LogSum": lambda a: np.log(a.sum(2)),
    "LogSumExp": lambda a: np.log(np.exp(a).sum(2)),
    "Max": lambda a: a.max(2),
    "Mean": lambda a: a.mean(2),
    "Min": lambda a: a.min(2),
    "Prod": lambda a: a.prod(2),
    "Sum": lambda a: a.sum(2),
    "SumSquare": lambda a: (a * a).sum(2),
}
MOVED = [
    (lambda x: op.Clip(x, 1, 2), DATA.clip(1, 2)),
    (lambda x: op.Clip(x, max=np.float32(2)), DATA.clip(None, 2)),
    (lambda x: op.Dropout(x, 0.25), DATA),
    (
        lambda x: op.Pad(x, [0, 0, 0, 1, 0, 0, 0, 0], 7),
        np.pad(DATA, [(0, 0)] * 3 + [(1, 0)], constant_values=7),
    ),
    (lambda x: op.Slice(x, [1], [3], [3]), DATA[..., 1:3]),
    (lambda x: op.Slice(x, [0, 1], np.array([1, 2])), DATA[:, 1:]),
    (lambda x: op.Split(x, [1, 3], axis=3)[1], DATA[..., 1:]),
    (lambda x: op.Split(x, [1, 3], axis=3, outputs=2)[1], DATA[..., 1:]),
    (lambda x: op.Split(x, axis=3, outputs=2)[1], DATA[..., 2:]),
    (lambda x: op.Split(x, axis=3, num_outputs=4)[1], DATA[..., 1:2]),
    (lambda x: op.Squeeze(x, axes=[0]), DATA[0]),
    (lambda x: op.Squeeze(x), DATA[0]),
    (lambda x: op.Unsqueeze(x, x.get_owner_builder().create_const([1])), DATA[:, None]),
    (lambda x: op.Unsqueeze(x, 1), DATA[:, None]),
    (lambda x: op.TopK(x, 2).Values, DATA[..., :1:-1]),
    (lambda x: op.TopK(x, [1]).Values, DATA[..., 3:]),
    *(
        (lambda x, name=name: getattr(op, f"Reduce{name}")(x, axes=[2], keepdims=0), reduce(DATA))
        for name, reduce in REDUCTIONS.items()
    ),
]


@pytest.mark.parametrize("opset", range(7, 24))
def test_an_argument_goes_where_the_opset_wants_it(opset):
    b = gw.GraphBuilder(opset=opset)
    x, cases, doubled = b.create_input(name="x", shape=DATA.shape), list(MOVED), DATA.repeat(2, 3)
    if opset < 10:
        cases.append((lambda x: op.Upsample(x, [1, 1, 1, 2]), doubled))
    else:
        cases.append((lambda x: op.Resize(x, None, [1, 1, 1, 2]), doubled))
    if opset >= 17:
        spectrum = np.fft.fft(DATA[0], axis=2)
        wanted = np.stack([spectrum.real, spectrum.imag], -1)
        cases.append((lambda x: op.DFT(x[0, ..., None], axis=2), wanted))
    for make, wanted in cases:
        b.set_output(holder := make(x))
        assert holder.shape == wanted.shape
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    for got, (_, wanted) in zip(judge(model, {"x": DATA}).values(), cases, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("opset", "call", "message"),
    [
        (12, lambda x, i: op.Unsqueeze(x, i), "computed input 'axes'.* is 13"),
        (9, lambda x, i: x[: x.shape[0] - 1], "computed input 'ends'.* is 10"),
        (9, lambda x, i: op.Slice(x, [0], [2], [0], [2]), "input 'steps'.* is 10"),
        (17, lambda x, i: op.Pad(x, [1, 1], axes=[0]), "input 'axes'.* is 18"),
        (10, lambda x, i: op.Resize(x, sizes=[4]), "input 'sizes'.* is 11"),
        (14, lambda x, i: op.Shape(x, start=1), "attribute 'start'.* is 15"),
        (17, lambda x, i: i & 1, "BitwiseAnd is not in opset 17.* is 18"),
    ],
)
def test_what_an_opset_lacks_names_the_first_that_has_it(refused, opset, call, message):
    b = gw.GraphBuilder(opset=opset)
    x, i = b.create_input(shape=["n"]), b.create_input(data_type=np.int64, shape=[1])
    with refused(b, gw.SchemaError, message):
        call(x, i)


@pytest.mark.parametrize(
    "kind",
    ["float", "float16", "double", "bool", "string"]
    + [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)],
)
def test_each_typed_constant_has_its_type(kind):
    elements = ["a", "b"] if kind == "string" else [1, 0]
    made = getattr(gw.GraphBuilder(), f"create_const_{kind}")(elements)
    assert made.dtype == np.dtype({"float": "float32", "string": object}.get(kind, kind))
    assert made.constant.tolist() == elements
