import numpy as np
import onnx
import pytest

import graphwright as gw
from testkit.single_calls import call_model
from testkit.support import judge
from testkit.target_calls import feeds_at

SMALL = [
    0,
    1e-30,
    1e-6,
    1e-3,
    0.3,
    0.499,
    0.5,
    0.9,
    1,
    1.001,
    1.5,
    2.5,
    4,
    20,
    89,
    1e4,
    1e30,
    np.inf,
]
EDGES = np.float32([*SMALL, *np.negative(SMALL), np.nan])
X = "float[n,3,h] x"


def assert_same_without_it(text, feeds=None, atol=3e-7):
    model = call_model(text, 18)
    op_type = model.graph.node[0].op_type
    b = gw.GraphBuilder(model)
    b.lower(without=op_type)
    assert op_type not in [node.op_type for node in b.walk()]
    onnx.checker.check_model(lowered := b.to_onnx(), full_check=True)
    for given in [feeds] if feeds else [feeds_at(model, {"n": n, "h": n * n}) for n in (1, 2)]:
        found = judge(lowered, given)
        for name, expected in judge(model, given).items():
            np.testing.assert_allclose(found[name], expected, rtol=2e-6, atol=atol, strict=True)


@pytest.mark.parametrize(
    "op_type",
    "Abs Acosh Asinh Atanh Ceil Cosh Erf Floor Neg Reciprocal Sigmoid Sign Sinh Tan Tanh".split(),  # noqa: SIM905
)
def test_functions_hold_at_the_edges(op_type):
    assert_same_without_it(f"float[n] x | y = {op_type}(x)", {"x": EDGES})


@pytest.mark.parametrize("exponent", [1, 2, 3, 7, -1, -2, 0.5, -0.5])
def test_constant_powers(exponent):
    text = f"float[n] x, float e = {{{exponent}}} | y = Pow(x, e)"
    assert_same_without_it(text, {"x": EDGES[(np.abs(EDGES) < 1e5) & (np.abs(EDGES) > 1e-5)]})


@pytest.mark.parametrize(
    "text",
    [
        *(f"bool[n,3] a, bool[3] b | y = {name}(a, b)" for name in ("And", "Or", "Xor")),
        *(f"{X}, float[h] b | y = {name}(x, b)" for name in ("Sub", "Less", "Greater")),
        *(f"{X} | y = Flatten<axis={axis}>(x)" for axis in (0, 2, 3, -1)),
        *(f"{X} | y = Global{name}Pool(x)" for name in ("Average", "Max", "Lp")),
        "bool[n,3] a | y = Not(a)",
        "int32[n,3] a, int32[3] b | y = Sub(a, b)",
        "uint8[n,3] a | y = Sign(a)",
        f"{X} | y, kept = Dropout(x)",
        f"{X} | y = Size(x)",
        f"{X} | y = GlobalLpPool<p=3>(x)",
        f"{X} | y = Hardmax<axis=1>(x)",
        f"{X} | y = ReduceMean(x)",
        f"{X} | y = ReduceMean<noop_with_empty_axes=1>(x)",
        f"{X}, int64[2] axes = {{0,-1}} | y = ReduceMean<keepdims=0>(x, axes)",
        f"{X}, int64[1] axes | y = ReduceMean(x, axes)",
        f"{X}, int64[1] axes = {{1}} | y = ReduceMin(x, axes)",
        "uint8[n,3,h] x | y = ReduceMin(x)",
        "int32[n,3,h] x | y = ArgMin<axis=1, select_last_index=1>(x)",
        f"{X}, int64[2] axes = {{-1,1}} | y = Unsqueeze(x, axes)",
        "float[n,1,h] x, int64[1] axes = {-2} | y = Squeeze(x, axes)",
        "float[1,3,1] x | y = Squeeze(x)",
        f"{X}, int64[3] repeats = {{2,1,3}} | y = Tile(x, repeats)",
        f"{X}, int64[3] repeats | y = Tile(x, repeats)",
        "float[n,h] x | y = EyeLike<k=1, dtype=7>(x)",
        "int64[n,h] x, int64 depth = {2}, float[2] values | y = OneHot<axis=1>(x, depth, values)",
        "float[n,5,2,h] x | y = LRN<size=3, alpha=0.5>(x)",
    ],
)
def test_it_gives_what_onnxruntime_gives(text):
    assert_same_without_it(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("float[2] x, float e = {0.3} | y = Pow(x, e)", "neither a half nor a small whole number"),
        ("double[2] x | y = Erf(x)", "only as exact as float32"),
        ("float[2] x, float r, bool on | y = Dropout(x, r, on)", "may be in training mode"),
    ],
)
def test_what_would_not_be_exact_is_refused(text, reason):
    b = gw.GraphBuilder(call_model(text))
    with pytest.raises(gw.GraphError, match=reason):
        b.lower(without=b.nodes[0].op_type)
