import subprocess
import sys

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright._debug.reduce.delta_debugging import _minimise
from testkit.support import FAULTY_RUNTIME, open_text, parse

LAYERS = """g (float[N,6] x) => (float[N,6] y) <float[6] w = {1, -2, 3, -4, 5, -6}> {
    a = Mul(x, w)
    b = Tanh(a)
    shape = Shape(b)
    c = Flatten<axis = 0>(b)
    d = Sin(c)
    e = Reshape(d, shape)
    ["first"] f = Softmax(e)
    g = Add(f, a)
    h = Sin(g)
    ["second"] i = Softmax(h)
    k = Abs(w)
    y = Mul(i, k)
}"""
NESTED = """<ir_version: 10, opset_import: ["" : 21, "local" : 1]>
g (float[N,3] x) => (float[N,3] y) <int64 trips = {2}, float least = {-1e9}> {
    p = Abs(x)
    total = ReduceSum<keepdims = 0>(p)
    c = Less(total, least)
    q = If(c) <then_branch = t () => (float[N,3] u) { u = Cos(p) },
               else_branch = e () => (float[N,3] v) { n = Neg(p)  v = local.F(n) }>
    r = Loop(trips, , q) <body = l (int64 i, bool go, float[N,3] s) => (bool on, float[N,3] z) {
        on = Identity(go)  m = Add(s, p)  z = Atan(m) }>
    y = Scan(r) <num_scan_inputs = 1, body = s (float[3] row) => (float[3] out) {
        j = Neg(row)  out = Exp(j) }>
}
<domain: "local", opset_import: ["" : 21]>
F (i) => (o) { m = Sigmoid(i)  o = Add(m, i) }
"""


def operators(reduction):
    return [node.op_type for node in reduction.model.walk()]


def reproduced(folder):
    return subprocess.run([sys.executable, folder / "reproduce.py"], capture_output=True, text=True)


def test_compare_names_the_first_node_that_differs(command, tmp_path):
    onnx.save(parse(LAYERS), path := tmp_path / "m.onnx")
    status, output, _ = command("compare", path, "--runtime", f"{FAULTY_RUNTIME}:1.5,Softmax")
    assert status == 1 and "The results differ: 'y'" in output
    assert "first node that differs is the Softmax node 'first'" in output
    assert "Later nodes that differ: 1 Softmax." in output
    status, output, _ = command("compare", path, "--runtime", "onnxruntime", "--dim", "N=3")
    assert status == 0 and "The results match" in output
    assert command("compare", path)[0] == command("compare", path, path, "--runtime", "x")[0] == 2
    assert command("compare", path, *["--runtime", "reference"] * 3)[0] == 2


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("1.5,Sin,Add", ["Add", "Sin"]),  # as of a fusion: each node alone is right
        ("1.5,Abs", ["Abs"]),  # of a constant
        ("1.0009,Softmax", ["Softmax"]),  # within the tolerance until it is amplified
        ("refuse,Reshape", ["Reshape"]),
        ("dynamic,Tanh", ["Tanh"]),
    ],
)
def test_a_fault_is_reduced_to_its_nodes(fault, expected):
    builder = open_text(LAYERS)
    before = builder.to_onnx()
    reduction = gw.reduce(builder, f"{FAULTY_RUNTIME}:{fault}")
    assert operators(reduction) == expected and builder.to_onnx() == before
    assert reduction.model.run(reduction.feeds)


@pytest.mark.parametrize(
    "fault", ["1.5,Sigmoid", "refuse,Cos", "refuse,Sigmoid", "1.5,Atan", "1.5,Exp"]
)
def test_it_goes_into_functions_and_bodies(fault):
    reduction = gw.reduce(parse(NESTED), f"{FAULTY_RUNTIME}:{fault}")
    assert operators(reduction) == [fault.split(",")[1]] and not reduction.model.functions


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_crash_or_a_hang_is_a_result(fault):
    model = parse("g (float[2] x) => (float[2] y) { a = Abs(x)  y = Sin(a) }")
    found = gw.compare_runtimes(
        model, f"{FAULTY_RUNTIME}:{fault},Sin", timeout=60 if fault == "crash" else 1
    )
    assert not found and (found.failure, found.nodes) == (fault, ("y",))


def test_the_report_reproduces_the_fault_until_it_is_mended(command, tmp_path):
    model = parse(LAYERS)
    for node in model.graph.node:
        node.doc_string = "/home/someone/secret.py"
    onnx.save(model, path := tmp_path / "m.onnx")
    runtime = f"{FAULTY_RUNTIME}:1.5,Softmax"
    arguments = "reduce", path, "--runtime", runtime, "-o", tmp_path / "report"
    status, output, _ = command(*arguments)
    assert status == 0 and "Softmax(e)" in output
    folder = tmp_path / "report"
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    assert not any(b"secret" in file.read_bytes() for file in folder.iterdir())
    assert "Softmax(e)" in (folder / "README.md").read_text(encoding="utf-8")
    run = reproduced(folder)
    assert run.returncode == 1 and "'f' differs" in run.stdout
    (folder / "runner.py").write_text(FAULTY_RUNTIME.read_text().replace("float(fault)", "1.0"))
    assert reproduced(folder).returncode == 0
    status, _, errors = command(*arguments)
    assert status == 1 and "new or empty folder" in errors


def test_a_report_holds_sequences_and_strings(tmp_path):
    text = """g (seq(float[2]) s, string[2] t) => (seq(float[2]) y, string[2] u) {
        y = SequenceErase(s)  u = Identity(t) }"""
    feeds = {"s": [np.float32([1, np.inf])] * 2, "t": np.array(["a", "é"], object)}
    for op_type in "SequenceErase", "Identity":
        folder = tmp_path / op_type
        gw.reduce(parse(text), f"{FAULTY_RUNTIME}:refuse,{op_type}", feeds=feeds).save(folder)
        (folder / "runner.py").write_text(FAULTY_RUNTIME.read_text().replace('"refuse"', '""'))
        assert "gives the expected results" in reproduced(folder).stdout


def test_a_model_that_no_runtime_runs_is_reduced_too():
    text = """g (float[N] x) => (float[1] y) <int64[1] i = {99}> {
        a = Abs(x)  b = Gather(a, i)  y = Neg(b) }"""
    reduction = gw.reduce(parse(text))
    assert operators(reduction) == ["Gather"] and "made up" in reduction.comparison.remark
    with pytest.raises(gw.GraphError, match="nothing to reduce"):
        gw.reduce(parse(text), sizes={"N": 100})


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
@pytest.mark.parametrize("other", ["then_branch = 3, ", ""])
def test_an_if_without_a_branch_is_not_opened(other):
    branch = "else_branch = e () => (float[2] z) { z = Neg(x) }"
    model = parse(f"g (float[2] x, bool c) => (float[2] y) {{ y = If<{other}{branch}>(c) }}")
    assert operators(gw.reduce(gw.GraphBuilder(model, strict=False))) == ["If", "Neg"]


def test_outputs_that_hide_a_fault_are_no_match():
    hidden = "g (float[N,4] x) => (int64[N,1] y) { a = Sin(x)  y = ArgMax<axis = 1>(a) }"
    assert gw.compare_runtimes(parse(hidden), f"{FAULTY_RUNTIME}:1.5,Sin").nodes == ("a",)
    drawn = "g (float[N] x) => (float[N] y) { a = RandomNormalLike(x)  y = Add(a, x) }"
    found = gw.compare_runtimes(parse(drawn), "onnxruntime")
    assert not found and found.untold == ("'y' depends on random nodes",) and not found.nodes


def test_amplified_rounding_is_no_difference_but_may_hide_one():
    text = """g (float[N] x) => (float[N] y) <float k = {%s}> {
        a = Tanh(x)  b = Mul(a, k)  y = Sin(b) }"""
    runtime = f"{FAULTY_RUNTIME}:1.0000002,Tanh"
    found = gw.compare_runtimes(parse(text % "1e4"), runtime)
    assert found and "amplifies rounding" in found.remark
    found = gw.compare_runtimes(parse(text % "1e6"), runtime)
    assert not found and not found.nodes and "could hide a fault" in found.untold[0]
    assert gw.compare_runtimes(parse(text % "1e4"), runtime, rtol=0, atol=0).nodes == ("a",)


def test_an_ir_version_that_is_refused_blames_no_node(tmp_path):
    (old := tmp_path / "old.py").write_text("def load(path): raise ValueError(f'{path}: IR 10')")
    onnx.save(parse(LAYERS), path := tmp_path / "mine.onnx")
    found = gw.compare_runtimes(path, old)
    assert (found.failure, found.nodes) == ("error", ()) and "No node is to blame" in found.blame


def test_a_refusal_to_load_is_not_traded_for_a_failed_run(tmp_path):
    (runtime := tmp_path / "r.py").write_text(
        "def load(path):\n"
        "    assert b'Softmax' not in open(path, 'rb').read(), 'unknown symbol'\n"
        "    def run(feeds): assert False, 'unknown symbol'\n"
        "    return run"
    )
    assert gw.compare_runtimes(parse(LAYERS), runtime).nodes == ("first",)


def test_the_search_takes_few_tries():
    builder = gw.GraphBuilder()
    x = builder.create_input(name="x", shape=[1])
    for _ in range(2000):
        x = -x
    nodes, tries = list(builder._graph.nodes), []
    culprits = {nodes[3], nodes[1500], nodes[1501]}
    _minimise(nodes, lambda chosen: tries.append(set(chosen)) or culprits <= tries[-1])
    assert [tried for tried in tries if culprits <= tried][-1] == culprits and len(tries) < 50


def test_a_reversed_scan_is_opened_at_its_last_item():
    model = parse("""g (float[3,2] x) => (float[3,2] y) {
        y = Scan(x) <num_scan_inputs = 1, scan_input_directions = [1],
            body = s (float[2] row) => (float[2] out) { out = Sin(row) }> }""")
    x = np.float32([[0, 0], [0, 0], [1, 2]])  # a factor shows nowhere else
    reduction = gw.reduce(model, f"{FAULTY_RUNTIME}:1.5,Sin", feeds={"x": x})
    assert operators(reduction) == ["Sin"]
    assert [feed.tolist() for feed in reduction.feeds.values()] == [[1, 2]]


def test_a_branch_that_no_feed_takes_is_no_match():
    builder = open_text("""g (float[n] x) => (float[n] y) <float most = {12345}> {
        total = ReduceSum<keepdims = 0>(x)  c = Greater(total, most)
        y = If(c) <then_branch = t () => (float[n] u) { u = Cos(x) },
                   else_branch = e () => (float[n] v) { v = Neg(x) }> }""")
    runtime = f"{FAULTY_RUNTIME}:1.5,Cos"
    found = gw.compare_runtimes(builder, runtime)
    assert not found and "no feed takes the then branch" in found.untold[0]
    found = gw.compare_runtimes(builder, runtime, feeds={"x": [1, 2]})
    assert found and "Not seen: no feed takes the then branch" in found.remark
