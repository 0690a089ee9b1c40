"""A proven conflict is an error that names its cause; what may be right is let through."""

import pytest

import graphwright as gw
from testkit.single_calls import call_model
from testkit.support import dims

IMAGE = "float[n,4,8,8] x"
ROWS = "float[n,5] x"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{IMAGE}, float[2,3,1,1] k | y = Conv(x, k)", "input channels, but X has 4 and W has 3"),
        (f"{IMAGE}, float[3,2,1,1] k | y = Conv<group=2>(x, k)", "multiple of group"),
        (f"{ROWS} | y = Mod(x, x)", "fmod=1 for float32 before opset 28"),
        (
            "float[3,2,3] t, int64[4] s = {2, 1, 4, 4} | y = AffineGrid(t, s)",
            r"\[2, 2, 3\]",
        ),
        (f"{IMAGE}, float[2,4,1] k | y = Conv(x, k)", "W to have rank 4"),
        (f"{IMAGE}, float[2,4,9,1] k | y = Conv(x, k)", "window that fits"),
        (f"{IMAGE}, float[2,4,1,1] k, float[3] b | y = Conv(x, k, b)", r"B to have shape \[2\]"),
        (f"{IMAGE}, float[2,4,1,1] k | y = Conv<strides=[0,1]>(x, k)", "strides of 1 or more"),
        (f"{IMAGE}, float[2,4,1,1] k | y = Conv<pads=[1,1]>(x, k)", "4 values for pads"),
        (f'{IMAGE} | y = MaxPool<kernel_shape=[2,2], auto_pad="SAME">(x)', "'SAME_UPPER'"),
        (f"{IMAGE} | y = MaxPool<kernel_shape=[2]>(x)", "X to have rank 3"),
        (f"{ROWS}, float[3,5] b | y = Gemm(x, b)", "inner dimensions, but A has 5 and B has 3"),
        (f"{ROWS}, float[5,3] b, float[2] c | y = Gemm(x, b, c)", "C to broadcast to"),
        (f'{ROWS}, float[4] b | y = Einsum<equation="ij,j">(x, b)', "one size for 'j'"),
        (f'{ROWS}, float[4] b | y = Einsum<equation="...,...">(x, b)', "'...', but it is first 5"),
        (f"{ROWS}, float[2] m | y = Clip(x, m)", "min to be a scalar"),
        (f"{ROWS}, int64[1,2] s | y = Reshape(x, s)", "shape to be a vector"),
        (f'{ROWS} | y = Einsum<equation="ij->k">(x)', "'k' but no input has it"),
        (f"{ROWS}, float[4] s | y = LayerNormalization(x, s)", "Scale to broadcast to"),
        (f"{IMAGE}, float[3] p | y = BatchNormalization(x, p, p, p, p)", "scale to have shape"),
        (
            f"{ROWS}, int64[2] s = {{2,2}} | a, b = Split<axis=1>(x, s)",
            "input has 5 and split has 4",
        ),
        (f"{ROWS} | a, b = Split(x)", "either split or num_outputs"),
        (f"{ROWS}, int64[2] p = {{1,1}} | y = Pad(x, p)", "4 values for pads"),
        (f"{ROWS}, int64[4] p = {{0,-3,0,-3}} | y = Pad(x, p)", "negative size -1"),
        (f"{ROWS}, int64[1] r = {{2}} | y = Tile(x, r)", r"repeats to have shape \[2\]"),
        (f"{ROWS} | y = Resize(x)", "either scales or sizes"),
        (f"{ROWS}, int64[1] k = {{6}} | v, i = TopK(x, k)", "K within the size 5"),
        (f"{ROWS}, int64[2,3] i | y = GatherND(x, i)", "at most 2 coordinates"),
        (f"{ROWS}, float[4] s | y = QuantizeLinear(x, s)", r"y_scale to have shape \[5\]"),
        (f"{IMAGE} | y = DepthToSpace<blocksize=3>(x)", "multiple of blocksize squared"),
        (f"{IMAGE}, float[n,3,8,8] k | y = Attention(x, k, k)", "number of query heads"),
        (
            "float[h,n,5] x, float[1,12,4] k, float[1,12,3] r | y = LSTM<hidden_size=3>(x, k, r)",
            r"W to have shape \[1, 12, 5\]",
        ),
        (f"{IMAGE} | y = com.microsoft.MultiHeadAttention(x)", "attribute 'num_heads'"),
    ],
)
def test_a_conflict_names_its_cause(text, cause):
    with pytest.raises(gw.GraphError, match=cause):
        gw.GraphBuilder(call_model(text, 23))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("float[n,c,8] x, float[2,3,1] k | y = Conv(x, k)", ("n", 2, 8)),
        ("float[n,h] x, float[w,3] b, float[c] v | y = Gemm(x, b, v)", ("n", 3)),
        ("float[n,h] x, int64[2] s = {2,3} | a, y = Split<axis=1>(x, s)", ("n", 3)),
        ("float[n,h] x, int64[1] k = {6} | y, i = TopK(x, k)", ("n", 6)),
        ("int64[1] a, float[2] x = {1,2} | y = Squeeze(x, a)", None),
    ],
)
def test_a_symbol_may_fit(text, shape):
    assert dims(gw.GraphBuilder(call_model(text)).value("y")) == shape


def test_an_operand_of_unknown_rank_takes_the_rank_that_the_operator_needs():
    builder = gw.GraphBuilder()
    y = gw.op.Conv(builder.create_input(shape=None), builder.create_input(shape=[2, 3, 1, 1]))
    assert len(y.shape) == 4
    assert y.shape[1] == 2


def test_a_mask_may_stop_short_of_the_keys_only_from_opset_24():
    call = "float[1,4,8,8] x, bool[8,7] m | y = Attention(x, x, x, m)"
    assert dims(gw.GraphBuilder(call_model(call, 24)).outputs[0]) == (1, 4, 8, 8)
    b = gw.GraphBuilder(opset=23)
    x = b.create_input(shape=[1, 4, 8, 8])
    with pytest.raises(gw.ShapeError, match=r"attn_mask to broadcast to \[1, 4, 8, 8\]"):
        gw.op.Attention(x, x, x, b.create_input(data_type=bool, shape=[8, 7]))
