import ml_dtypes
import numpy as np
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands
from testkit.support import open_text

X = np.array([3, 2, 1], np.float32)


def first(fn, x=X):
    node = gw.trace(fn, {"x": (x.dtype, ["n"])}).find_nonfinite({"x": x})
    return node and node.op_type


def test_the_first_maker_is_found_even_if_its_result_is_hidden():
    assert first(lambda x: op.Sqrt(op.Log(x))) is None
    assert first(lambda x: op.Sqrt(op.Log(x - 1)) * 2) == "Log"
    assert first(lambda x: op.Where(x > 1, 1 / (x - 1), 0)) == "Div"
    assert first(lambda x: (x * 3e4).astype(np.float16)) == "Cast"
    assert first(lambda x: op.Exp(x * 99), X.astype(ml_dtypes.bfloat16)) == "Exp"


def test_what_is_given_is_not_made():
    assert first(lambda x: x * 2, np.array([np.nan], np.float32)) is None
    assert first(lambda x: op.Softmax(op.Where(x > 1, x, -np.inf))) is None
    fill = np.array([-np.inf], np.float32)
    assert first(lambda x: op.ConstantOfShape(op.Shape(x), value=fill)) is None


def test_nan_from_an_infinity_of_the_model_is_found_if_it_reaches_a_result():
    def masked(x):
        return op.Softmax(op.Where(x > 9, x, -np.inf))

    assert first(lambda x: masked(x) * 2) == "Softmax"
    assert first(lambda x: np.nan_to_num(masked(x))) is None
    assert first(lambda x: x - x, X * np.inf) is None


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_insides_of_a_numpy_function_are_not_blamed(dtype):
    def program(x):
        unary = np.expm1, np.cbrt, np.sinc, np.frexp, np.signbit, np.arcsin, np.arccos, np.sinh
        binary = np.hypot, np.arctan2, np.copysign, np.nextafter
        others = np.log1p(abs(x)), np.expm1(x - 999), np.interp(x, [0, 1], [2, 3])
        return [f(x) for f in unary], [f(x, x * 0) for f in binary], others

    assert first(program, np.array([0, 1, -1], dtype)) is None
    assert first(np.log1p, np.array([-1], dtype)) == "Log"


def test_only_the_branch_that_is_taken():
    def model(x):
        return gw.cond(x.sum() > 0, lambda: op.Acos(x), lambda: op.Sqrt(x))

    assert (first(model), first(model, -X), first(model, X / 3)) == ("Acos", "Sqrt", None)


def test_any_iteration_of_a_loop():
    def model(limit):
        def step(i, total):
            return i + 1, op.Tanh(total / (4 - i))

        return lambda x: gw.while_loop(lambda i, _: i < limit, step, (0.0, x))

    assert [first(model(limit)) for limit in (0, 4, 5)] == [None, None, "Div"]


@pytest.mark.parametrize("order", [0, 1])
def test_results_of_scans_and_loops_go_on(order):
    b = open_text(f"""g (float[2,3] x, float[2] s, int64 m, float[2,3] e) => (float[2,3] y) {{
        last, ys = Scan <num_scan_inputs = 1, scan_input_axes = [1], scan_output_axes = [-1],
            scan_input_directions = [{order}], scan_output_directions = [{1 - order}],
            body = f (a, item) => (b, c) {{ b = Add(a, item)  c = Identity(b) }}> (s, x)
        rows = Loop <body = h (int64 i, bool on) => (bool go, float[3] row) {{
            go = Identity(on)  row = Gather(ys, i) }}> (m, "")
        d = Sub(rows, e)  a1 = Abs(d)  n1 = Neg(a1)  y = Sqrt(n1)
    }}""")
    feeds = {"x": np.float32([X, 5 * X]), "s": X[:2], "m": 2}
    (rows,) = b.run(feeds, ["rows"]).values()
    assert b.find_nonfinite(feeds | {"e": rows}) is None
    assert b.find_nonfinite(feeds | {"e": rows + 1}) == b.node("y")


def test_in_a_function_with_its_callers_attributes():
    b = open_text("""<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
        g (float[3] x) => (float[3] y) {
            a = local.f <slope = -1.0> (x)  y = local.f <slope = 1.0> (x)
        }
        <domain: "local", opset_import: ["" : 21]>
        f <slope> (v, top) => (r) {
            c = Clip(v, "", top)  t = LeakyRelu <alpha: float = @slope> (c)  r = Sqrt(t)
        }""")
    b.set_examples({"x": -X})
    assert b.find_nonfinite() == b.functions["f"].node("r")
    b.node("y").set_attribute("slope", -2.0)
    assert b.find_nonfinite() is None


def test_feeds_are_checked():
    with pytest.raises(gw.GraphError, match="A feed is missing for x"):
        gw.trace(abs, {"x": (np.float32, [3])}).find_nonfinite()


def test_the_command(tmp_path):
    b = gw.trace(lambda x: gw.scan(lambda s, v: (s, op.Log(v - 1, name="log")), 0.0, x), {"x": X})
    b.save(model := tmp_path / "m.onnx")
    for feed, status, text in [(X, 1, "Log node 'log', in iteration 2"), (2 * X, 0, "No node")]:
        np.save(tmp_path / "x.npy", feed)
        arguments = ["run", str(model), str(tmp_path / "x.npy"), "--find-nonfinite"]
        result = CliRunner().invoke(load_commands(), arguments)
        assert result.exit_code == status and text in result.output


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_a_model_that_forgot_to_import_its_opset():
    b = gw.GraphBuilder()
    b.set_output(op.Sqrt(b.create_input(name="x", shape=[2])))
    model = b.to_onnx()
    model.opset_import[0].domain, model.opset_import[0].version = "ai.onnx.ml", 1
    found = gw.GraphBuilder(model, strict=False).find_nonfinite({"x": np.float32([1, -1])})
    assert found.op_type == "Sqrt"
