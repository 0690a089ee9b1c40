"""A write is seen through every other name and view, as in NumPy, or raises."""

import copy
import gc
import weakref

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op
from testkit import random_programs

DATA = np.array([[-5, -1, 700], [2, 3, -4]], np.float32)


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 3])


def values_of(*holders):
    results = [op.Identity(holder) for holder in holders]
    return list(holders[0].get_owner_builder().run({"x": DATA}, results).values())


def test_random_programs():
    refusals = [refusal for has_if, refusal in map(random_programs.trial, range(300)) if not has_if]
    assert sum(refusal is not None for refusal in refusals) < 0.05 * len(refusals)


def centre(a):
    a -= a.mean()


def clamp(a):
    a[a < 0] = 0
    return a.sum()


def doubled(a):
    a *= 2
    return a


@pytest.mark.parametrize(
    "program",
    [
        "centre(x)",
        "y = [x + 0, x + 1]\nfor part in y: part *= 2\ny = np.concatenate(y)",
        "np.clip(x[:, 0], 0, 640, out=x[:, 0])",
        "x[:, :2][x[:, :2] < 0] = 0",
        "x[0][1] = 7",
        "y = x.T\nfor row in y: row -= row.max()",
        "_, y, _ = np.split(x, 3, 1)\ny += 1\nx *= 2",
        "y = x.reshape(-1)[::2]\nx += 1\ny[1:] = y[:-1]",
        "y = np.broadcast_to(x[0], (2, 3))\nx[0] = 9",
        "y = np.asarray(x, like=x)\ny += 1",
        "y = x == 2\nz = y[:, 0]\nz[0] = True\ny |= x == 3\nx[y] = 0\nx[z] += 1",
        "y = x == 2\nx += 1",
        # Copies, also where they take no node.
        "y = +x\ny += 1",
        "y = np.astype(x, np.float32)\ny += 1",
        "y = copy.copy(x)\ny += 1",
        "y = copy.deepcopy(x[0])\ny += 1",
        "y = x[x > 0]\ny += 1",
        # A scalar has no memory, and an array without axes has.
        "y = x[0, 0]\nz = y\nz += 1",
        "y = x[0, 0, ...]\nz = y\nz += 1",
        "y = x.sum().astype(np.int32)\ny += x[0].astype(np.int32)",
        # Nothing else can see whether this is a view or a copy.
        "y = (x + 1).T.reshape(-1)\ny += 1",
        "y = called(clamp)(x) + x",
        "called(centre)(x[:, 1])",
        "y = called(doubled)(x)\ny += 1",
        "y = called(lambda a: a == 2)(x)\ny[0] = True",
        "def f(a):\n b = a + 0\n b[0] += 1\n a[1] -= 1\n return b\ny = called(f)(x)\ny += 1",
        "def f(a):\n row = a[0]\n a += 1\n return row\ny = called(f)(x)\ny *= 2",
        "y = called(lambda a: a)(x)\ny += 1",
        "y = called(lambda a: a.T[1:])(x)\ny[0] = 5\nx += 1",
        "y = called(lambda a: called(doubled)(a[0]) + a)(x)",
    ],
)
def test_as_in_numpy(x, program):
    helpers = {"np": np, "copy": copy, "centre": centre, "clamp": clamp, "doubled": doubled}
    arrays = helpers | {"x": DATA.copy(), "y": DATA, "called": lambda function: function}
    holders = helpers | {"x": x, "y": op.Identity(x), "called": gw.function}
    exec(program, arrays)
    exec(program, holders)
    for got, name in zip(values_of(holders["x"], holders["y"]), "xy", strict=True):
        np.testing.assert_allclose(got, arrays[name], 1e-6, strict=True)


@pytest.mark.parametrize(
    ("setup", "write", "error", "text"),
    [
        ("y = x.T.reshape(-1)", "y += 1", gw.GraphError, "lays them out"),
        ("y = x[:, :2].ravel()", "x[0] = 1", gw.GraphError, "lays them out"),
        ("z = x.T + 1; y = z.reshape(-1)", "y[0] = 1", gw.GraphError, "lays them out"),
        ("y = x[b.create_input(data_type=np.int64)]", "y += 1", gw.GraphError, "lays them out"),
        (
            "y = gw.function(lambda a, k: a[k:])(x, b.create_const(1))",
            "x += 1",
            gw.GraphError,
            "lays",
        ),
        ("y = np.diagonal(x)[1:]", "y += 1", gw.GraphError, "read-only"),
        ("y = x.astype(np.int32)", "y /= 2", TypeError, "float32 cannot be stored"),
        ("y = x.astype(np.uint8)", "y += np.int64(1)", TypeError, "int64 cannot be stored"),
        ("y = x[0]", "y += x", gw.ShapeError, "cannot be stored"),
        ("y = x.sum(0, keepdims=True)", "y += x", gw.ShapeError, "cannot be stored"),
        ("y = x.sum()", "y[...] = 1", TypeError, "scalar"),
        ("", "x *= 1j", TypeError, "complex"),
        ("", "list(x)", gw.UndecidedError, "size is n"),
        ("y = x[0, 0] > 0", "gw.cond(y, lambda: doubled(x), lambda: x)", gw.GraphError, "outside"),
        (
            "y = x[0, 0] > 0",
            "gw.cond(y, lambda: doubled(x.T), lambda: x)",
            gw.GraphError,
            "outside",
        ),
        ("y = x == 0", "gw.function(lambda a: y.fill(True) or a)(x)", gw.GraphError, "outside"),
        ("y = x[0]", "gw.function(lambda a, c: doubled(a) + c)(x, y)", gw.GraphError, "also reads"),
        ("", "gw.function(lambda a: doubled(a) + x)(x)", gw.GraphError, "also reads"),
        ("y = x[0]; x += 1", "gw.function(lambda a: doubled(a) + y)(x)", gw.GraphError, "also"),
        ("", "gw.function(lambda a, c: doubled(c) + a)(x, DATA)", TypeError, "An array cannot"),
    ],
)
def test_a_write_that_raises_changes_nothing(b, x, refused, setup, write, error, text):
    names = {"np": np, "gw": gw, "b": b, "x": x, "doubled": doubled, "DATA": DATA}
    exec(setup, names)
    before = x.value_name
    with refused(b, error, text):
        exec(write, names)
    assert x.value_name == before


def test_nodes_and_outputs_keep_what_they_read(b, x):
    b.set_output(x[0], name="row")
    earlier = x * 2
    x += 1
    np.testing.assert_array_equal(values_of(earlier)[0], DATA * 2)
    np.testing.assert_array_equal(b.run({"x": DATA})["row"], DATA[0])


def test_what_is_not_read_again_takes_no_node(b, x):
    last, turned = x[:, -1], x.T
    last -= 1
    last /= 2
    assert [node.op_type for node in b.nodes] == ["Gather", "Transpose", "Sub", "Div"]
    x[:, 0] += 1
    turned *= 2
    values_of(x)
    assert [node.op_type for node in b.nodes].count("ScatterElements") == 2


def test_a_view_is_read_in_a_body_and_after_it(x):
    row = x[0]
    x += 1
    inside = gw.cond(op.ReduceSum(x, keepdims=0) > 0, lambda: row * 2, lambda: row)
    called = gw.function(lambda a: a + row)(inside)
    for got, times in zip(values_of(inside, called, row), (2, 3, 1), strict=True):
        np.testing.assert_array_equal(got, (DATA[0] + 1) * times)


def test_a_view_is_read_by_an_edit_of_a_body(b, x):
    y = gw.cond(x[0, 0] < 0, lambda: op.Neg(x), lambda: x)
    later = x + 0
    later[0] += 10
    y.producer.subgraphs["then_branch"].nodes[0].set_input(0, later)
    onnx.checker.check_model(b.to_onnx())
    np.testing.assert_array_equal(values_of(y)[0], -DATA - np.array([[10], [0]]))


def test_a_write_is_taken_back_with_its_transaction(b, x):
    row = x[0]
    for _ in range(2):
        with pytest.raises(KeyError), b.transaction():
            row += 100
            x *= 2
            raise KeyError
        row += 1
    whole, part = values_of(x, row)
    np.testing.assert_array_equal(whole, DATA + np.array([[2], [0]]))
    np.testing.assert_array_equal(part, DATA[0] + 2)


def test_a_loop_works_on_copies_of_its_state(x):
    def step(i, state):
        i += 1
        state *= 2
        flat = doubled(state.T + 1)
        flat = flat.reshape(-1)
        flat += 1
        mask = gw.function(lambda a: a == 0)(state)
        mask |= state > 0
        return i, state

    _, last = gw.while_loop(lambda i, _: i < 3, step, (0, x))
    np.testing.assert_array_equal(values_of(last, x), [DATA * 8, DATA])


def test_a_write_to_a_stored_weight_lasts(b, x, tmp_path):
    header = b'{"w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}'
    path = tmp_path / "w.safetensors"
    path.write_bytes(len(header).to_bytes(8, "little") + header + DATA.tobytes())
    weights = b.load_safetensors(path)
    weights["w"][0] = 0
    np.testing.assert_array_equal(values_of(weights["w"])[0], [[0, 0, 0], DATA[1]])


def test_views_are_plain_holders_and_keep_none_alive(x):
    gc.disable()
    try:
        y = x + 1
        view, base = y.T[0], weakref.ref(y)
        del y
        assert type(view) is gw.TensorHolder and base() is None
    finally:
        gc.enable()
