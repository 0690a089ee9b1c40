"""The types that a save adds let onnxruntime reuse buffers and fuse, and must change no result."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper

import graphwright as gw
from graphwright import op
from graphwright._runtime.trials import is_random
from graphwright._verify.difference import Tolerance, difference
from testkit.described_calls import node_cases
from testkit.support import judge, parse

ROUNDING = Tolerance(1e-5, 1e-6)


def as_deployed(model, feeds):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {value.name: feeds[value.name] for value in session.get_inputs()})


def in_a_chain(source, operands, results):
    """With copies before and after the node, since only inner values share their buffers."""
    model = onnx.ModelProto()
    model.CopyFrom(source)
    opsets = {"": 21} | {opset.domain: opset.version for opset in model.opset_import}
    opsets[""] = max(opsets[""], 7)  # for Concat
    del model.opset_import[:]
    model.opset_import.extend(helper.make_opsetid(*opset) for opset in opsets.items())
    (node,) = source.graph.node
    graph, fed = model.graph, {value.name for value in source.graph.input}
    for slot, x in operands.items():
        if node.input[slot] in fed and getattr(x, "ndim", 0):
            graph.node[-1].input[slot] = name = f"before{slot}"
            graph.node.insert(0, helper.make_node("Concat", [node.input[slot]], [name], axis=0))
    middle = graph.node[-1]
    for slot, y in results.items():
        if getattr(y, "ndim", 0):
            middle.output[slot] = name = f"after{slot}"
            graph.node.append(helper.make_node("Concat", [name], [node.output[slot]], axis=0))
    return model


def with_both_signs(case):
    first = case.operands.get(0)
    if isinstance(first, np.ndarray) and first.dtype.kind == "f":
        return {0: first * np.resize(np.array([1, -1], first.dtype), first.shape)}
    return {}


def differs(case):
    """Beside the same chain without shapes, which leaves onnxruntime none to infer either."""
    feeds = case._feeds(case.operands | with_both_signs(case))
    blind = in_a_chain(case.model, case.operands, case.results)
    typed = in_a_chain(case.typed_model, case.operands, case.results)
    try:
        expected, _ = as_deployed(blind, feeds), as_deployed(typed, feeds)
    except Exception:  # onnxruntime's errors share no other base class
        return None
    found = as_deployed(gw.GraphBuilder(typed).to_onnx(), feeds)
    return any(difference(a, b, ROUNDING) for a, b in zip(expected, found, strict=True))


def test_no_kernel_gives_other_results_with_our_types():
    cases = [case for case in node_cases() if not is_random(case.node)]
    verdicts = {case.name: differs(case) for case in cases if case.is_for_onnxruntime}
    assert [name for name, verdict in verdicts.items() if verdict] == []
    assert list(verdicts.values()).count(False) > 0.9 * len(verdicts)


ROWS = np.array([[3, -4], [-6, -8]], np.float32)
NORMALIZED = """<ir_version: 10, opset_import: ["" : 17, "ai.onnx.ml" : 1]>
    g (float[n,2] x) => (float[n,2] u) { s = Neg(x) u = ai.onnx.ml.Normalizer<norm="L2">(s) }"""


def built(b, x):
    return op.ml.Normalizer(-x, norm="L2")


def called(b, x):
    return b.call_model(parse(NORMALIZED), [x])[0]


def inlined(b, x):
    return b.call_model(parse(NORMALIZED), [x], inline=True)[0]


def once_an_output(b, x):
    return gw.GraphBuilder(parse(NORMALIZED)).value("u")


@pytest.mark.parametrize("normalized", [built, called, inlined, once_an_output])
def test_a_normalizer_keeps_its_signs(normalized):
    b = gw.GraphBuilder(opset={"": 17, "ai.onnx.ml": 1})
    rows = normalized(b, b.create_input(name="x", shape=["n", 2]))
    (b := rows.get_owner_builder()).set_output(rows * 10, name="y")
    b.cut(outputs=["y"])
    (found,) = as_deployed(b.to_onnx(), {"x": ROWS})
    np.testing.assert_allclose(found, [[-6, 8], [6, 8]], rtol=1e-6)


def test_a_pad_with_int32_axes_still_loads():
    model = parse("""<ir_version: 10, opset_import: ["" : 21, "ai.onnx.ml" : 1]>
        g (float[n] x) => (float[m] y) <int64[2] p = {1, 0}, int32[1] a = {0}> {
            r = ai.onnx.ml.Normalizer<norm="MAX">(x) y = Pad(r, p, , a) }""")
    for each in (model, gw.GraphBuilder(model).to_onnx()):
        assert as_deployed(each, {"x": -ROWS[1]})[0].tolist() == [0, 0.75, 1]


def test_a_concat_with_a_misfit_empty_operand_still_loads():
    model = parse("""g (float[n,2] x) => (float[a,b] y) <int64[2] s = {2, 0}> {
        t = Abs(s) all, none = Split(x, t) y = Concat<axis=1>(none, all) }""")
    with pytest.warns(gw.GraphWarning, match="equal sizes"):
        saved = gw.GraphBuilder(model).to_onnx()
    for each in (model, saved):
        np.testing.assert_array_equal(judge(each, {"x": ROWS})["y"][:, :2], ROWS)


def test_optimizing_exposes_no_transpose_to_the_product_with_a_vector():
    b = gw.GraphBuilder(
        parse("""g (float[2,2] x, float[2] v) => (float[2] y) {
        t = Transpose(x) n = Neg(t) o = Neg(n) y = MatMul(o, v) }""")
    )
    b.optimize()
    assert as_deployed(b.to_onnx(), {"x": ROWS, "v": ROWS[0]})[0].tolist() == [33, 20]


def test_a_loop_of_no_trips_keeps_the_size_that_its_body_declares():
    model = parse("""g (float[n] x, int64 trips) => (float[a,b] y) {
        y = Loop(trips, "") <body = each (int64 i, bool go) => (bool on, float[2] row) {
            on = Identity(go) row = Neg(x) }> }""")
    for each in (model, gw.GraphBuilder(model).to_onnx()):
        assert judge(each, {"x": ROWS[0], "trips": np.array(0)})["y"].shape == (0, 2)
