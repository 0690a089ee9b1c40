"""The forms that tf2onnx and skl2onnx write at batch 1, before and after `optimize`."""

import numpy as np
import pytest
from onnx.numpy_helper import from_array

import graphwright as gw
from testkit.freezing import weights
from testkit.support import judge, parse

HEADER = '<ir_version: 8, opset_import: ["": 15, "ai.onnx.ml": 1]>'
LSTM = """t = Reshape(x, steps)
    all, h = LSTM <hidden_size = 1> (t, w, w, , , start, start)"""
STATES = {"steps": [5, 1, 1], "w": weights(1, 4, 1), "start": np.zeros((1, 1, 1), "f"), "zero": [0]}

FORMS = {
    "an LSTM on one feature": (
        f"(float[1,5,1] x) => (float[1,1] y) {{ {LSTM}  y = Squeeze(h, zero) }}",
        STATES,
    ),
    "an LSTM's sequence": (
        f"""(float[1,5,1] x) => (float[1,5,1] y) {{
            {LSTM}  s = Squeeze(all, one)  y = Reshape(s, rows) }}""",
        STATES | {"one": [1], "rows": [1, 5, 1]},
    ),
    "a loop over the steps, and then their reverse": (
        """(float[1,5,3] x) => (float[1,5,3] y) {
            t = Reshape(x, steps)
            last, all = Loop(count, go, start) <body = step (int64 i, bool c, float[1,3] h)
                => (bool d, float[1,3] next, float[1,3] each) {
                item = Gather(t, i)  sum = Add(h, item)  next = Tanh(sum)
                each = Identity(next)  d = Less(i, count) }>
            r = Reshape(all, rows)  s = Shape(r)  n = Gather(s, one)
            again = Reshape(r, steps)  back = ReverseSequence(again, n)
            y = Reshape(back, rows) }""",
        {"steps": [5, 1, 3], "rows": [1, -1, 3], "count": 5, "go": True, "one": [1]}
        | {"start": np.zeros((1, 3), "f")},
    ),
    "a Scan between two Gemms": (
        """(float[1,5,3] x) => (float[1,5,3] y) {
            a = Reshape(x, flat)  b = Gemm(a, w)  c = Reshape(b, rows)
            t = Transpose <perm = [1, 0, 2]> (c)
            last, all = Scan <num_scan_inputs = 1, body = step (float[1,3] h, float[1,3] item)
                => (float[1,3] next, float[1,3] sum) {
                sum = Add(h, item)  next = Tanh(sum) }> (start, t)
            d = Transpose <perm = [1, 0, 2]> (all)
            e = Reshape(d, flat)  f = Gemm(e, w)  y = Reshape(f, rows) }""",
        {"flat": [5, 3], "rows": [1, 5, 3], "w": weights(3, 3), "start": np.zeros((1, 3), "f")},
    ),
    "a classifier's labels and probabilities": (
        """(float[1,3] x) => (int64[1] y, seq(map(int64, float)) z) {
            p = Softmax(x)  best = ArgMax <axis = 1> (p)
            label = ai.onnx.ml.ArrayFeatureExtractor(classes, best)  y = Reshape(label, flat)
            z = ai.onnx.ml.ZipMap <classlabels_int64s = [7, 8, 9]> (p) }""",
        {"classes": [7, 8, 9], "flat": [-1]},
    ),
    "the labels of nearest neighbours": (
        """(float[1,4] x) => (float[1,1] y) {
            near, at = TopK(x, two)  f = Flatten(at)
            found = ai.onnx.ml.ArrayFeatureExtractor(targets, f)  r = Reshape(found, pairs)
            y = ReduceMean <axes = [1]> (r) }""",
        {"two": [2], "targets": weights(4), "pairs": [-1, 2]},
    ),
    "a regressor's mean": (
        """(float[1,3] x) => (float[1,1] y) {
            p = MatMul(x, w)  s = Add(p, mean)  y = Reshape(s, column) }""",
        {"w": weights(3), "mean": weights(1, 1), "column": [-1, 1]},
    ),
}


@pytest.mark.parametrize("optimizes", [False, True])
@pytest.mark.parametrize("name", FORMS)
def test_each_row_gets_what_it_got(name, optimizes):
    text, constants = FORMS[name]
    frozen = parse(f"{HEADER} g {text}")
    frozen.graph.initializer.extend(from_array(np.array(v), k) for k, v in constants.items())
    b = gw.GraphBuilder(frozen)
    x = weights(4, *b.inputs[0].shape[1:])
    if optimizes:
        b.optimize()
    b.make_dynamic({"x": {0: "batch"}})
    rows, found = [judge(frozen, {"x": row[None]}) for row in x], judge(b.to_onnx(), {"x": x})
    np.testing.assert_allclose(
        found["y"], np.concatenate([r["y"] for r in rows]), 1e-5, strict=True
    )
    assert found.get("z", []) == [each for row in rows for each in row.get("z", [])]
