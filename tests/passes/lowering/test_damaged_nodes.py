"""A node that is not valid is a blocker, whether or not its operator changes on the way."""

# ruff: noqa: E501  (a case to a line)
import numpy as np
import pytest

import graphwright as gw
from testkit.single_calls import call_model
from testkit.support import judge, parse
from testkit.target_calls import microsoft_model

pytestmark = pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")

SCATTERED = "float[3,2] x, int64[1,1] i, float[1,2] u"
HEADS, IMAGE = "float[1,2,3,4] q", "float[1,2,4,4] x"
# The model's opset, the one that it goes to, its node, and why that is refused.
DAMAGED = [
    (18, 13, f'{SCATTERED} | y = ScatterND<reduction="sum">(x, i, u)', "but it is 'sum'"),
    (29, 13, 'float[3] x, int64[3] i | y = ScatterElements<reduction="">(x, i, x)', "but it is ''"),
    (18, 19, f'{SCATTERED} | y = ScatterND<reduction="sum">(x, i, u)', "but it is 'sum'"),
    (17, 23, f"{HEADS} | y = Attention(q, q, q)", "opset 17 does not define it"),
    (11, 13, "float[1,4,4] x, int64[2] s = {3,3}, int64[1] b = {2} | y = Col2Im(x, s, b)", "does not define"),
    (23, 13, f'{HEADS} | y = Attention<softcap="high">(q, q, q)', "'softcap'"),
    (23, 13, f"{HEADS} | y = Attention<softmax_precision=99>(q, q, q)", "softmax_precision"),
    (23, 13, f"{HEADS} | y = Attention(q, q)", "needs 3 to"),
    (23, 13, "float[1,3,4] q | y = Attention(q, q, q)", "q_num_heads"),
    (18, 21, f"{IMAGE}, float[2] s | y = GroupNormalization(x, s, s)", "'num_groups'"),
    (18, 21, f"{IMAGE}, float[2] s | y = GroupNormalization<num_groups=0>(x, s, s)", "num_groups"),
    (13, 11, f"{IMAGE} | y = Softmax<axis=7>(x)", "but it is 7"),
    (14, 13, f"{IMAGE} | y = Trilu<upper=2>(x)", "upper to be 0 or 1"),
    (22, 9, f"{IMAGE} | y = MaxPool<kernel_shape=[2,2], strides=[0,1], ceil_mode=1>(x)", "strides"),
    (10, 13, f"{IMAGE} | y = Upsample(x)", "needs 2 inputs"),
    (8, 13, f"{IMAGE} | y = ImageScaler<bias=1.0>(x)", "'bias'"),
    (8, 13, f"{IMAGE} | y = ScaledTanh<alpha=1.0>(x)", "'beta'"),
    (29, 13, "uint8[] x | y = Pack<bits=9>(x)", "bits"),
]  # fmt: skip


@pytest.mark.parametrize(("source", "target", "text", "reason"), DAMAGED)
def test_it_is_listed_with_its_fault(source, target, text, reason):
    b = gw.GraphBuilder(call_model(text, source), strict=False)
    with pytest.raises(gw.LoweringError) as refusal:
        b.convert_opset(target)
    (blocker,) = refusal.value.blockers
    assert blocker.node == "y" and reason in blocker.reason
    assert b.opsets[""] == source


def test_an_attribute_of_onnxruntimes_must_be_of_its_kind():
    model = microsoft_model('float[2] x | y = QuickGelu<alpha="steep">(x)')
    with pytest.raises(gw.LoweringError, match="needs float for the attribute 'alpha'"):
        gw.GraphBuilder(model, strict=False).lower(without="com.microsoft")


@pytest.mark.parametrize("target", [13, 21])
def test_a_word_that_a_caller_gives_is_checked_too(target):
    model = parse(
        """g (float[3] x) => (float[3] y) { y = l.F <how="fast"> (x) }
        <domain: "l", opset_import: ["": 20]>
        F <how> (x) => (y) { y = Gelu <approximate: string = @how> (x) }""",
        20,
    )
    model.opset_import.add(domain="l", version=1)
    with pytest.raises(gw.LoweringError, match="but it is 'fast'"):
        gw.GraphBuilder(model, strict=False).convert_opset(target)


def test_a_call_with_too_many_operands_is_a_blocker():
    model = parse(
        """g (float[3] x) => (float[3] y) { y = l.F (x, x) }
        <domain: "l", opset_import: ["": 20]> F (x) => (y) { y = Relu (x) }""",
        20,
    )
    model.opset_import.add(domain="l", version=1)
    with pytest.raises(gw.LoweringError, match="needs 0 to 1 input"):
        gw.GraphBuilder(model, strict=False).convert_opset(13)


def test_a_branch_that_fits_only_other_sizes_is_converted():
    model = parse(
        """g (float[2,3] x, bool on) => (float[?] y) <int64[1] a = {1}> {
            y = If (on) <
                then_branch = t () => (float[?] p) { p = Squeeze (x, a) },
                else_branch = e () => (float[?] q) { q = ReduceSum <keepdims=0> (x, a) }
            >
        }""",
        13,
    )
    b = gw.GraphBuilder(model)
    assert b.convert_opset(11).respelled == {"Squeeze": 1, "ReduceSum": 1}
    assert b.value("x").shape == (2, 3)
    converted = b.to_onnx(annotate=False)
    converted.graph.input[0].type.tensor_type.ClearField("shape")
    feeds = {"x": np.float32([[1], [2]]), "on": np.array(True)}
    assert judge(converted, feeds)["y"].tolist() == [1, 2]
