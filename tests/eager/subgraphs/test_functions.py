"""`gw.function` and `gw.define_operator`."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import dims, judge

X = np.array([[1, -2], [3, 4]], np.float32)


def start():
    b = gw.GraphBuilder("g")
    return b, b.create_input(name="x", shape=["n", 2])


def check(b, expected, functions):
    for value, _ in expected:
        b.set_output(value)
    model = b.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    assert [function.name for function in model.functions] == functions
    for proto in (model, gw.GraphBuilder(model).to_onnx()):
        for got, (_, wanted) in zip(judge(proto, {"x": X}).values(), expected, strict=True):
            np.testing.assert_array_equal(got, wanted, strict=True)
    return model


@gw.function
def square(v):
    return op.Mul(v, v, name="product")


@gw.function
def scaled(v, factor=2):
    return square(v) * factor


def test_one_function_for_all_shapes_types_and_scopes():
    b, x = start()
    with b.scope("layer"), b.after(op.Neg(x)):
        flat = square(x.reshape(-1))
    whole = square(x.astype(np.int64))
    assert dims(whole) == ("n", 2)
    expected = [(square(x), X * X), (flat, (X * X).ravel()), (whole, (X * X).astype(np.int64))]
    check(b, expected, ["square"])


def test_bodies_that_differ_get_functions_of_their_own():
    b, x = start()
    expected = [
        (scaled(x) * 2, X * X * 4),
        (scaled(x), X * X * 2),
        (scaled(x, factor=3), X * X * 3),
        (scaled(x.astype(np.float64)), (X * X * 2).astype(np.float64)),
    ]
    check(b, expected, ["square", "scaled", "scaled_1", "scaled_2"])


def test_a_size_is_read_from_the_input_if_it_is_a_symbol_and_baked_in_if_not():
    b, x = start()
    count = gw.function(name="count")(lambda v: v * v.shape[0])
    x * x.shape[0]
    twice, row = op.Concat(x, x, axis=0), x[0]
    expected = [
        (count(x), X * 2),
        (count(twice), np.tile(X, (2, 1)) * 4),
        (count(row), X[0] * 2),
        (count(row[:1]), X[0, :1]),
    ]
    check(b, expected, ["count", "count_1", "count_2"])


def test_captures_arrays_and_weights_are_inputs():
    b, x = start()
    outer = op.Abs(x)

    def layer(weight):
        return gw.function(name="layer")(lambda v, bias: {"y": (v + outer) @ weight + bias})

    weights = [np.full((2, 300), n, np.float32) for n in (1, 2)]
    expected = [(layer(w)(x, w[0, :1])["y"], (X + abs(X)) @ w + w[0, :1]) for w in weights]
    assert len(check(b, expected, ["layer"]).functions[0].input) == 4


def test_functions_and_control_flow_nest_either_way():
    b, x = start()

    @gw.function
    def power(v):
        return gw.while_loop(lambda i, s: i < 2, lambda i, s: (i + 1, square(s)), (0, v))[1]

    y = gw.cond(x.sum() > 0, lambda: power(x), lambda: power(-x))
    check(b, [(y, X**4)], ["square", "power"])


def test_a_call_that_fails_leaves_no_function():
    b, x = start()
    with pytest.raises(gw.ShapeError):
        gw.function(lambda v: square(v) @ np.ones((3, 3), np.float32))(x)

    @gw.function
    def endless(v):
        return endless(v)

    with pytest.raises(gw.GraphError, match="nested"):
        endless(x)
    check(b, [(-x, -X)], [])


def lookup_shape(table, ids, *, axis):
    if axis >= table.rank:
        raise gw.ShapeError(f"has no axis {axis}.")
    return [(*ids.dims, *table.dims[1:]), ()]


Lookup = gw.define_operator(
    "Lookup",
    domain="test.functions",
    inputs={"table": "T", "ids": np.int64},
    outputs={"rows": "T", "misses?": np.int64},
    types={"T": [np.float32]},
    attributes={"axis": 0},
    shape=lookup_shape,
    version=2,
)
Affine = gw.define_operator(
    "Affine",
    domain="test.bodies",
    inputs=["x", "shift?", "gain?"],
    attributes={"alpha": float},
    shape=lambda x: x.shape,
    body=lambda x, shift, gain, alpha: (
        x * alpha * (1 if gain is None else gain) + (0 if shift is None else shift)
    ),
)


def test_an_operator_is_checked_and_typed():
    b, x = start()
    assert dims(Lookup(x, [0, 1, 1])) == (3, 2)
    assert Lookup(x, ids=0, outputs=2).misses.dtype == np.int64
    for arguments, keywords, error in [
        ((x > 0, 0), {}, gw.DTypeError),
        ((x, x), {}, gw.DTypeError),
        ((x,), {}, gw.SchemaError),
        ((x, 0), {"axes": 1}, gw.SchemaError),
        ((x, 0), {"axis": 2}, gw.ShapeError),
    ]:
        with pytest.raises(error, match="Lookup"):
            Lookup(*arguments, **keywords)
    assert {o.domain: o.version for o in b.to_onnx().opset_import}["test.functions"] == 2


def test_an_operator_with_a_body_runs_anywhere():
    b, x = start()
    (by_name,) = b.make_node("Affine", ["x"], domain="test.bodies", attributes={"alpha": 3})
    expected = [
        (b.value(by_name), X * 3),
        (Affine(-x, alpha=3), X * -3),
        (Affine(x, gain=x, alpha=2), X * X * 2),
        (Affine(x, 1, alpha=2), X * 2 + 1),
    ]
    check(b, expected, ["Affine", "Affine_1", "Affine_2"])
    with pytest.raises(gw.SchemaError, match="alpha"):
        Affine(x, 1, alpha=None)
    with pytest.raises(gw.ShapeError, match="its body gives"):
        Affine(x, np.ones((5, 1, 1), np.float32), alpha=1)


def test_a_rule_that_indexes_a_shape_works_in_a_function():
    b, x = start()
    top = gw.define_operator(
        "Top",
        domain="test.top",
        inputs=["x"],
        attributes={"k": 1},
        shape=lambda x, k: [x.shape[0], k],
    )
    assert dims(gw.function(lambda v: top(v, k=5))(x)) == ("n", 5)
    assert top(b.create_input(shape=None)).shape is None


def test_a_rule_can_give_a_numpy_element_type():
    _, x = start()
    rule = lambda x: gw.TensorType(np.int8, x.shape)  # noqa: E731
    signs = gw.define_operator("Signs", domain="test.top", inputs=["x"], shape=rule)(x)
    assert (signs.dtype, dims(signs)) == (np.int8, ("n", 2))


def test_a_body_alone_decides_the_type():
    b, x = start()
    positive = gw.define_operator("Positive", domain="test.top", inputs=["x"], body=lambda x: x > 0)
    check(b, [(positive(x), X > 0)], ["Positive"])


def test_variadic_inputs_and_outputs():
    b, x = start()
    negate = gw.define_operator(
        "NegAll",
        domain="test.all",
        inputs=["*xs"],
        outputs=["*ys"],
        body=lambda *xs: [-v for v in xs],
    )
    first, second = negate(x, x * 2, outputs=2)
    check(b, [(first, -X), (second, X * -2)], ["NegAll"])


@pytest.mark.parametrize(
    "change",
    [
        {"domain": ""},
        {"inputs": ["x", "x"]},
        {"inputs": ["*xs", "y"]},
        {"inputs": ["x); import os"]},
        {"attributes": {"name": 1}},
        {"attributes": {"a": dict}},
        {"types": {"U": [np.float32]}},
        {"shape": None},
    ],
)
def test_a_faulty_definition_is_refused(change):
    with pytest.raises(gw.SchemaError):
        gw.define_operator("Bad", **{"domain": "test", "inputs": ["x"], "shape": abs} | change)


def test_variants_are_found_again_after_an_undo_or_an_edit():
    b = gw.GraphBuilder()
    x = b.create_input(shape=[2])
    leaky = gw.function(name="leaky")(lambda a, alpha: op.LeakyRelu(a, alpha=alpha))

    def names(*alphas):
        return [leaky(x, alpha).producer.op_type for alpha in alphas]

    assert names(1, 2, 1) == ["leaky", "leaky_1", "leaky"]
    with pytest.raises(KeyError), b.transaction():
        assert names(3, 4, 3) == ["leaky_2", "leaky_3", "leaky_2"]
        raise KeyError
    assert names(4, 2, 4) == ["leaky_2", "leaky_1", "leaky_2"]
    b.functions["leaky_1"].nodes[0].set_attribute("alpha", 5)
    assert names(2, 5) == ["leaky_3", "leaky_1"]
