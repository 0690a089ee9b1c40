"""Convolutions and pools against onnxruntime."""

import itertools

import pytest

import graphwright as gw
from testkit.single_calls import SIZES, assert_agrees, call_model
from testkit.support import dims, trap

IMAGE = "float[n,4,h,w] x"
FITTING = SIZES[:5]  # a symbolic size is taken to hold the window at least once
GEOMETRIES = [
    "strides=[2,3]",
    "pads=[1,0,2,1], strides=[3,2]",
    "dilations=[2,1], pads=[1,1,1,1]",
    'auto_pad="SAME_UPPER", strides=[2,4]',
    'auto_pad="SAME_LOWER", strides=[4,1]',
    'auto_pad="VALID", strides=[2,3]',
]


@pytest.mark.parametrize(("geometry", "opset"), list(itertools.product(GEOMETRIES, [7, 22])))
@pytest.mark.parametrize("op_type", ["Conv", "ConvTranspose"])
def test_convolutions(op_type, geometry, opset):
    assert_agrees(f"{IMAGE}, float[4,2,3,2] k | y = {op_type}<group=2, {geometry}>(x, k)", opset)


@pytest.mark.parametrize("geometry", GEOMETRIES)
@pytest.mark.parametrize("ceil_mode", [0, 1])
@pytest.mark.parametrize(
    ("op_type", "opset"), [("MaxPool", 10), ("MaxPool", 22), ("AveragePool", 19), ("LpPool", 18)]
)
def test_pools(op_type, opset, ceil_mode, geometry):
    attributes = f"kernel_shape=[3,2], ceil_mode={ceil_mode}, {geometry}"
    assert_agrees(f"{IMAGE} | y = {op_type}<{attributes}>(x)", opset, sizes=FITTING)


@pytest.mark.parametrize(("size", "stride"), list(itertools.product([1, 2, 3], [1, 2, 3])))
@pytest.mark.parametrize("ceil_mode", [0, 1])
def test_a_window_larger_than_a_static_input_counts_as_in_onnxruntime(size, stride, ceil_mode):
    attributes = f"kernel_shape=[{size + 1}], strides=[{stride}], ceil_mode={ceil_mode}"
    assert_agrees(f"float[n,1,{size}] x | y = MaxPool<{attributes}>(x)", sizes=SIZES[:2])


def test_a_dilated_pool_with_automatic_padding_is_not_guessed():
    attributes = 'kernel_shape=[3,2], auto_pad="SAME_UPPER", dilations=[2,2]'
    assert_agrees(f"{IMAGE} | y = MaxPool<{attributes}>(x)", exact=False)


@pytest.mark.parametrize(
    "text",
    [
        "float[n,2,w] x, float[3,2,h] k, float[3] b | y = Conv(x, k, b)",
        "float[n,1,h,w,3] x, float[2,1,1,2,3] k | y = Conv<kernel_shape=[1,2,3]>(x, k)",
        "float[n,2,w] x, float[2,3,3] k | y = ConvTranspose<strides=[3], output_padding=[2]>(x, k)",
        "float[n,2,3] x, float[2,3,3] k | y = ConvTranspose<strides=[2], output_shape=[8]>(x, k)",
        "float[n,2,w] x, float[2,3,3] k"
        '| y = ConvTranspose<strides=[2], output_padding=[1], auto_pad="SAME_UPPER">(x, k)',
        "uint8[n,2,h,w] x, uint8[3,2,2,2] k | y = ConvInteger<pads=[1,0,1,0]>(x, k)",
        "uint8[n,2,h,w] x, uint8[3,2,2,2] k, float s, uint8 z"
        "| y = QLinearConv(x, s, z, k, s, z, s, z)",
        f"{IMAGE} | y, i = MaxPool<kernel_shape=[2,2]>(x)",
        f"{IMAGE} | y = GlobalAveragePool(x)",
        "float[n,3,w] x | y = GlobalMaxPool(x)",
        f"{IMAGE}, int64[n,4,h,w] i | y = MaxUnpool<kernel_shape=[2,3], strides=[2,2]>(x, i)",
        "float[1,4,h,w] x, float[n,5] r | y = MaxRoiPool<pooled_shape=[2,3]>(x, r)",
        "float[1,4,h,w] x, float[n,4] r, int64[n] i | y = RoiAlign<output_height=3>(x, r, i)",
        "float[n,12,6] x, int64[2] i = {3,4}, int64[2] b = {2,2} | y = Col2Im(x, i, b)",
    ],
)
def test_other_windows(text):
    assert_agrees(text)


def test_the_window_that_starts_past_the_end_is_dropped():
    assert dims(gw.GraphBuilder(trap("pool-ceil-mode-last-window")).value("y")) == ("N", 1, 2)


def test_sizes_read_as_one_would_write_them():
    text = f"{IMAGE}, float[8,4,3,3] k | y = Conv<pads=[1,1,1,1], strides=[2,1]>(x, k)"
    assert dims(gw.GraphBuilder(call_model(text)).value("y")) == ("n", 8, "(h + 1) // 2", "w")
