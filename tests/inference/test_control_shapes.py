import warnings

import numpy as np
import pytest

import graphwright as gw
from testkit.shape_truth import assert_shapes_hold, real_shapes
from testkit.support import dims, open_text, parse, trap

YES, NO = np.array(True), np.array(False)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def checked(model, *runs):
    """Opens the model, and judges its shapes both on the original and on what is saved."""
    model = parse(model) if isinstance(model, str) else model
    builder = gw.GraphBuilder(model)
    saved = builder.to_onnx(annotate=False)
    assert_shapes_hold(model, saved, *runs)
    assert real_shapes(saved, runs) == real_shapes(model, runs)
    return lambda name: dims(builder.value(name))


def test_branches_keep_what_they_agree_on_and_share_one_symbol_for_the_rest():
    shape = checked(
        """g (bool c, float[n, 3] x, float[m, 3] y) => (float[?, ?] a, float[?, ?] b) {
            a, b, other, s = If(c) <
                then_branch = t () => (p, q, r, s1) {
                    p = Neg(x)  q = Abs(x)  r = Abs(y)  s1 = Shape(x) },
                else_branch = e () => (u, v, w, s2) {
                    u = Neg(y)  v = Abs(y)  w = Abs(x)  s2 = Shape(y) }>
            filled = ConstantOfShape(s)
        }""",
        *({"c": c, "x": zeros(2, 3), "y": zeros(5, 3)} for c in (YES, NO)),
    )
    assert shape("a") == shape("b") != shape("other")
    assert shape("a")[0] not in ("n", "m") and shape("a")[1] == shape("filled")[1] == 3


def test_an_equality_proven_in_one_branch_stays_there():
    shape = checked(
        """g (bool c, float[n] x, float[m] y) => (float z, float[?] after) {
            z = If(c) <then_branch = t () => (p) { p = MatMul(x, y) },
                       else_branch = e () => (q) { q = ReduceSum<keepdims = 0>(x) }>
            after = Concat<axis = 0>(x, y)
        }""",
        {"c": NO, "x": zeros(2), "y": zeros(5)},
    )
    assert shape("after") == ("m + n",)


def test_a_known_condition_picks_a_branch_and_the_other_may_be_faulty():
    with warnings.catch_warnings(action="error", category=gw.GraphWarning):
        b = open_text("""g (float[n, 3] x) => (y) <int64 one = {1}, int64[1] axes = {1}> {
            s = Shape(x)
            width = Gather(s, one)
            c = Equal(width, one)
            y = If(c) <then_branch = t () => (p) { p = Squeeze(x, axes) },
                       else_branch = e () => (q) { q = Identity(x) }>
        }""")
    assert dims(b.value("y")) == ("n", 3)


def test_branches_of_different_rank_give_none_and_of_different_type_an_error():
    text = """g (bool c, float[n, 3] x) => (y) {
        y = If(c) <then_branch = t () => (p) { p = %s(x) },
                   else_branch = e () => (q) { q = Identity(x) }> }"""
    assert open_text(text % "ReduceSum<keepdims = 0>").value("y").shape is None
    with pytest.raises(gw.DTypeError, match="output 0 of both branches"):
        open_text(text % "Shape")


def test_state_that_doubles():
    shape = checked(trap("loop-carried-shape-grows"), {"seed": zeros(2)})
    assert shape("grown") == (16,) and shape("lengths") == (3,)


APPENDING = """g (float[n, 4] x, float[k] steps, bool go) => (float[?, ?] y) <bool yes = {1}> {
    trips = Size(steps)
    y, kept, rows = Loop(trips, %s, x, x) <
        body = b (int64 i, bool c, float[?, ?] acc, float[?, ?] same) => (bool c2, a2, s2, row) {
            c2 = Identity(c)
            a2 = Concat<axis = 0>(acc, x)
            s2 = Neg(same)
            row = Abs(x)
        }>
}"""


@pytest.mark.parametrize("cond", ["yes", "go"])
def test_state_that_grows_by_a_fixed_size(cond):
    runs = [{"x": zeros(2, 4), "steps": zeros(k), "go": go} for k in (0, 1, 3) for go in (YES, NO)]
    shape = checked(APPENDING % cond, *runs)
    trips = shape("rows")[0]
    assert (trips == "k") == (cond == "yes")
    assert shape("y") == (f"{trips} * n + n", 4) and shape("kept") == ("n", 4)


def test_a_size_invented_in_a_loop_does_not_leak():
    shape = checked(
        """g (float[n] x, int64 trips) => (float[?] a) <bool yes = {1}, float one = {1}> {
            a, before = Loop(trips, yes, x, x) <
                body = b (int64 i, bool c, float[?] p, float[?] q) => (bool c2, p2, q2) {
                    c2 = Identity(c)
                    less = Sub(p, one)
                    keep = Greater(less, one)
                    p2 = Compress(less, keep)
                    q2 = Identity(p)
                }>
        }""",
        *({"x": np.arange(9, dtype=np.float32), "trips": np.array(t)} for t in (0, 1, 3)),
    )
    assert shape("a") != shape("before")


def test_state_that_changes_rank():
    b = open_text("""g (float[n] x, int64 trips) => (y) <bool yes = {1}, int64[1] axes = {0}> {
        y = Loop(trips, yes, x) <body = b (int64 i, bool c, p) => (bool c2, p2) {
            c2 = Identity(c)  p2 = Unsqueeze(p, axes) }> }""")
    assert b.value("y").shape is None and b.value("y").dtype == np.float32


def test_a_loop_that_may_stop_early_has_a_trip_count_of_its_own():
    shape = checked(
        """g (int64 stop) => (int64[?] all) <bool yes = {1}, int64 most = {5}> {
            all = Loop(most, yes) <body = b (int64 i, bool c) => (bool c2, int64 j) {
                c2 = Less(i, stop)  j = Identity(i) }> }""",
        *({"stop": np.array(stop)} for stop in (0, 2, 9)),
    )
    assert isinstance(shape("all")[0], str)


def test_loops_nested_thirty_deep():
    inner = "y30 = Concat<axis = 0>(p30, p30)"
    for level in range(30, 0, -1):
        # Each level starts again from the fixed `x`, so each has to widen its state.
        inner = f"""z{level} = Loop(trips, yes, x) <
            body = b (int64 i{level}, bool c{level}, p{level}) => (bool d{level}, y{level}) {{
                d{level} = Identity(c{level})  {inner} }}>
            y{level - 1} = Concat<axis = 0>(z{level}, p{level - 1})"""
    b = open_text(f"""g (float[2, 3] x, float[1, 3] p0, int64 trips, bool yes) => (y0) {{
        {inner} }}""")
    assert dims(b.value("y0"))[1] == 3


def test_scan_along_other_axes():
    shape = checked(
        """g (float[b] h0, float[b, t] xs, float[u, b] zs) => (float[?] h, float[?, ?] ys) {
            h, ys = Scan(h0, xs, zs) <num_scan_inputs = 2, scan_input_axes = [-1, 0],
                scan_output_axes = [1], body = s (p, x, z) => (p2, y) {
                    p2 = Sum(p, x, z)  y = Neg(p2) }>
        }""",
        {"h0": zeros(2), "xs": zeros(2, 5), "zs": zeros(5, 2)},
    )
    assert shape("h") == ("b",) and shape("ys") == ("b", "t")


def test_scan_of_opset_8_has_a_batch_axis():
    text = """g (float[b, 2] h0, float[b, t, 2] xs) => (h, ys) {
        h, ys = Scan("", h0, xs) <num_scan_inputs = 1,
            body = s (p, x) => (p2, y) { p2 = Add(p, x)  y = Neg(p2) }> }"""
    b = open_text(text, opset=8)
    assert dims(b.value("h")) == ("b", 2) and dims(b.value("ys")) == ("b", "t", 2)


def test_sequences_are_followed_item_by_item():
    shape = checked(
        """g (float[n, 2] x, float[m, 2] y) => (float[?, ?] all)
        <int64 one = {1}, int64 last = {-1}> {
            pair = SequenceConstruct(x, y)
            three = SequenceInsert(pair, y, last)
            doubled = SequenceMap(three) <body = b (float[?, ?] p) => (float[?, ?] q) {
                q = Concat<axis = 0>(p, p) }>
            two = SequenceErase(doubled, one)
            all = ConcatFromSequence<axis = 0>(two)
            second = SequenceAt(doubled, one)
            rows = SplitToSequence<keepdims = 0>(x)
            turned = ConcatFromSequence<axis = -1, new_axis = 1>(rows)
        }""",
        {"x": zeros(3, 2), "y": zeros(5, 2)},
    )
    assert shape("all") == ("2 * m + 2 * n", 2) and shape("second") == ("2 * m", 2)
    assert shape("turned") == (2, "n")


def test_a_sequence_filled_by_a_loop():
    shape = checked(
        """g (float[n, 2] x, float[k] steps) => (float[?, ?, ?] y) <bool yes = {1}> {
            none = SequenceEmpty()
            trips = Size(steps)
            filled = Loop(trips, yes, none) <body = b (int64 i, bool c, s) => (bool c2, s2) {
                c2 = Identity(c)  s2 = SequenceInsert(s, x) }>
            y = ConcatFromSequence<axis = 0, new_axis = 1>(filled)
        }""",
        {"x": zeros(3, 2), "steps": zeros(4)},
    )
    assert shape("y") == ("k", "n", 2)


def test_the_items_of_a_sequence_input_may_differ_despite_their_names():
    shape = checked(
        """g (seq(float[n, 2]) s) => (float[?, ?] a) <int64 zero = {0}, int64 one = {1}> {
            a = SequenceAt(s, zero)  b = SequenceAt(s, one)  again = SequenceAt(s, zero) }""",
        {"s": [zeros(3, 2), zeros(4, 2)]},
    )
    assert shape("a") == shape("again") != shape("b")


def test_optionals():
    b = open_text("""g (optional(float[n, 2]) maybe, float[m] x) => (y, z) {
        y = OptionalGetElement(maybe)  wrapped = Optional(x)  z = OptionalGetElement(wrapped) }""")
    assert dims(b.value("y")) == ("n", 2) and dims(b.value("z")) == ("m",)


FUNCTIONS = """<ir_version: 10, opset_import: ["" : 21, "f" : 1]>
g (float[n, 3] x, float[m, 4] y) => (float[?, ?] a) { %s }
<domain: "f", opset_import: ["" : 21]>
Twice <axis: int = 0> (p, q) => (r) { r = Concat<axis: int = @axis>(p, q) }
<domain: "f", opset_import: ["" : 21, "f" : 1]>
Outer <along> (p) => (r, s) { r = f.Twice<axis: int = @along>(p, p)  s = Shape(r) }
"""


def test_functions_bind_attribute_references_and_defaults():
    shape = checked(
        FUNCTIONS % "a = f.Twice(x, x)  b, s = f.Outer<along = 1>(y)  c = ConstantOfShape(s)",
        {"x": zeros(2, 3), "y": zeros(5, 4)},
    )
    assert shape("a") == ("2 * n", 3) and shape("b") == shape("c") == ("m", 8)


def test_a_fault_in_a_function_names_the_inner_node():
    with pytest.raises(gw.ShapeError, match="function Twice fails at its Concat"):
        open_text(FUNCTIONS % "a = f.Twice(x, y)")


def test_functions_that_double_their_calls_at_each_of_20_levels():
    header = '<domain: "f", opset_import: ["" : 21, "f" : 1]>'
    text = FUNCTIONS % "a = f.F0(x)"
    for level in range(20):
        inner = f"f.F{level + 1}"
        text += f"{header} F{level} (p) => (r) {{ q = {inner}(p)  r = {inner}(q) }}"
    text += f"{header} F20 (p) => (r) {{ s = Shape(p)  r = Reshape(p, s) }}"
    assert dims(open_text(text).value("a")) == ("n", 3)
