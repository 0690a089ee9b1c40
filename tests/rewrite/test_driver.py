"""What the driver does for every rule, a user's own included."""

import numpy as np
import onnx
import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.rewriting import assert_rewrites, assert_same_results, operators
from testkit.support import open_text, parse


@gw.rewrite(p.Log(p.Exp("x")))
def log_of_exp(x):
    """A rule of a user's own."""
    return x


@gw.rewrite(p.Mul("x", p.Sigmoid("x")))
def to_swish(x):
    return op.Swish(x)


@gw.rewrite(p.Div(p.Sin("x"), p.Cos("x")))
def to_tan(x):
    return op.Tan(x)


TAN = "g (float[N] x) => (float[N] y) { s = Sin(x) c = Cos(x) y = Div(s, c) }"


def start():
    builder = gw.GraphBuilder()
    return builder, builder.create_input(name="x", shape=["n", 4])


def test_a_rule_of_ones_own():
    assert_rewrites(to_tan, TAN, ["Tan"], rtol=1e-3)


def test_an_output_keeps_its_name_when_it_becomes_an_input():
    text = "g (float[N] x) => (float[N] y) { e = Exp(x) y = Log(e) }"
    assert_rewrites(log_of_exp, text, "g (float[N] x) => (float[N] y) { y = Identity(x) }")


def test_a_fusion_waits_for_other_users_of_its_values():
    builder = open_text(TAN.replace("(float[N] y)", "(float[N] y, float[N] s)"))
    report = builder.optimize(extra=[to_tan])
    assert report.rules["to_tan"].skipped == {"a matched value has another user": 1}
    assert "another user" in builder.why_not(to_tan, "y")
    assert operators(builder.to_onnx()) == ["Sin", "Cos", "Div"]


def test_why_not_names_the_nearest_miss_and_changes_nothing():
    builder = open_text(
        "g (float[N] x, float[N] z) => (float[N] y) { s = Sin(x) c = Cos(z) y = Div(s, c) }"
    )
    assert "'x' must be the same" in builder.why_not(to_tan, "y")
    assert "ends in Div" in builder.why_not(to_tan, "s")
    builder = open_text(TAN)
    before = builder.to_onnx()
    assert "to_tan fires" in builder.why_not(to_tan, "y")
    assert builder.to_onnx() == before


def test_an_operator_that_the_opset_lacks_is_a_reason_to_skip():
    builder = open_text("g (float[N] x) => (float[N] y) { s = Sigmoid(x) y = Mul(s, x) }")
    (reason,) = builder.optimize([to_swish]).rules["to_swish"].skipped
    assert "first opset that has it is 24" in reason


def test_a_replacement_of_another_shape_is_refused():
    @gw.rewrite(p.Add("x", "y"))
    def careless(x):
        return x

    builder = open_text("g (float[N] a, float[M] b) => (float[K] y) { y = Add(a, b) }")
    assert builder.optimize([careless]).edits == 0


def test_rules_that_cycle_are_named():
    @gw.rewrite(p.Sub("x", "y"))
    def there(x, y):
        return x + op.Neg(y)

    builder = open_text("g (float[N] a, float[N] b) => (float[N] y) { y = Sub(a, b) }")
    with pytest.raises(gw.GraphError, match=r"(there.*absorb_negation|absorb_negation.*there)"):
        builder.optimize(extra=[there])
    onnx.checker.check_model(builder.to_onnx(), full_check=True)


@pytest.mark.parametrize("after", [lambda y: y, op.Tanh], ids=["the same", "growing"])
def test_so_are_rules_that_take_turns_once_a_round(after):
    @gw.rewrite(p.Softmax("x"))
    def spell_out(x):
        return after((grown := op.Exp(x)) / op.ReduceSum(grown, [1]))

    builder = open_text("g (float[N,4] x) => (float[N,4] y) { y = Softmax(x) }")
    before = builder.to_onnx()
    with pytest.raises(gw.GraphError, match=r"(?=.*spell_out)(?=.*fuse_softmax)"):
        builder.optimize(extra=[spell_out])
    assert builder.to_onnx() == before


def test_choosing_rules():
    text = "g (float[N] x) => (float[N] y) { a = Identity(x) b = Relu(a) y = Relu(b) }"
    assert open_text(text).optimize(exclude=["remove_repeat"]).after == {"Relu": 2}
    assert open_text(text).optimize(["remove_repeat"]).after == {"Identity": 1, "Relu": 1}
    with pytest.raises(gw.GraphError, match="Did you mean 'remove_repeat'"):
        open_text(text).optimize(["remove_repeats"])


def test_folding_limits_are_options():
    text = """g (float[500] x) => (float[500] y) <int64[1] s = {500}> {
        c = ConstantOfShape<value = float[1] {2}>(s)  y = Mul(x, c) }"""
    assert "it would grow the file" in str(open_text(text).optimize())
    assert open_text(text).optimize(max_growth=2000).after == {"Mul": 1}
    assert open_text(text).optimize(max_growth=2000, no_fold=["ConstantOfShape"]).edits == 0


def test_a_tied_weight_is_not_stored_twice():
    builder = gw.GraphBuilder()
    table = builder.create_const(np.ones((100, 8), np.float32))
    ids = builder.create_input(data_type=np.int64, shape=["n"])
    builder.set_output(op.Gather(table, ids) @ op.Transpose(table))
    builder.optimize()
    assert len(builder.to_onnx().graph.initializer) == 1


def test_large_initializers_are_merged_only_if_equal_to_the_end():
    builder, x = start()
    weights = [np.ones((4, 500), np.float32) for _ in range(3)]
    weights[1][-1, -1] = 2
    for w in weights:
        builder.set_output(x @ builder.create_const(w))
    assert builder.optimize().after == {"MatMul": 2, "Identity": 1}


def test_rewrites_reach_into_bodies_and_functions():
    text = """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
    g (float[N] x, bool c) => (float[N] y) {
        y = If(c) <then_branch = a () => (float[N] u) { i = Identity(x) t = Neg(i) u = Neg(t) },
                   else_branch = b () => (float[N] v) { v = f.Used(x) }> }
    <domain: "f", opset_import: ["" : 21]> Used (a) => (b) { t = Relu(a) b = Relu(t) }
    <domain: "f", opset_import: ["" : 21]> Unused (a) => (b) { b = Exp(a) }"""
    builder = open_text(text)
    assert builder.optimize().after == {"If": 1, "Identity": 1, "f.Used": 1, "Relu": 1}
    assert_same_results(parse(text), builder.to_onnx())


def test_nodes_with_control_edges_stay():
    builder, x = start()
    first = op.Exp(x)
    builder.set_output(op.Sin(op.Identity(x).after(first)))
    assert builder.optimize().after == {"Exp": 1, "Identity": 1, "Sin": 1}


def test_private_attributes_move_to_the_new_node_or_keep_the_old():
    builder, x = start()
    fused = (op.Sin(x) / op.Cos(x)).set_node_attribute("device", 1)
    builder.set_output(op.Exp(op.Identity(fused).set_node_attribute("probe", True)))
    assert builder.optimize(extra=[to_tan]).after == {"Tan": 1, "Identity": 1, "Exp": 1}
    assert fused.node_attributes == {"device": 1}


def test_the_builder_goes_on_after_optimising():
    builder, x = start()
    gone = op.Identity(x)
    builder.set_output(kept := op.Exp(gone))
    builder.optimize()
    builder.set_output(kept + 1)
    assert operators(builder.to_onnx()) == ["Exp", "Add"]
    with pytest.raises(gw.GraphError, match="removed"):
        op.Relu(gone)


def test_no_outputs_is_an_error():
    with pytest.raises(gw.GraphError, match="no output"):
        start()[0].optimize()


def layered(layers):
    builder, x = start()
    shared = op.Identity(x)
    for _ in range(layers):
        target = op.Concat(op.Shape(x, end=1), [2, 2], axis=0)
        x = op.Flatten(op.Transpose(op.Reshape(x * 1, target), perm=[0, 2, 1])) + op.Relu(shared)
    builder.set_output(x)
    return builder


def test_attempts_grow_linearly():
    small, large = (
        sum(r.attempts for r in layered(n).optimize().rules.values()) for n in (30, 300)
    )
    assert large <= 12 * small


def test_a_chain_on_known_sizes_is_folded_at_its_end_alone():
    builder = gw.GraphBuilder()
    rows = op.Shape(x := builder.create_input(shape=[2, 3]), end=1)
    builder.set_output(op.Tile(x, op.Concat(rows * 2, rows + 1, axis=0)))
    report = builder.optimize()
    assert report.after == {"Tile": 1} and report.rules["fold_shapes"].count == 1


def test_the_same_model_gives_the_same_bytes():
    first, second = layered(5), layered(5)
    first.optimize(), second.optimize()
    assert first.to_onnx().SerializeToString() == second.to_onnx().SerializeToString()


def test_inner_types_can_be_saved_as_they_came(tmp_path):
    builder = open_text("""g (float[N,4] x) => (float[N,4] y) <float[] a, float[M,4] b> {
        a = Sin(x)  b = Cos(a)  c = Exp(b)  y = Neg(c) }""")
    builder.save(tmp_path / "m.onnx", annotate=False, all_types=False)
    infos = onnx.load(tmp_path / "m.onnx").graph.value_info
    written = {info.name: onnx.helper.printable_type(info.type) for info in infos}
    assert written == {"a": "FLOAT", "b": "FLOAT, Mx4"}
