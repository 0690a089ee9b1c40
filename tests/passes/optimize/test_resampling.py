"""Resize and the pools fold to what onnxruntime computes, or not at all."""

import os
import random

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from testkit.rewriting import UNRUNNABLE, weights
from testkit.support import judge

SEEDS = range(int(os.environ.get("GRAPHWRIGHT_SEEDS", "150").split(":")[-1]))
POSITIONS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


def resize(d, x):
    by_scale = [1, 1, *d.choices([0.5, 0.6, 1, 1.5, 2, 3], k=2)], None
    by_size = None, [1, 2, d.randint(1, 12), d.randint(1, 12)]
    scales, sizes = d.choice([by_scale, by_size])
    mode = d.choice(["nearest", "linear", "cubic"])
    return op.Resize(
        x,
        None,
        scales and np.float32(scales),
        sizes,
        mode=mode,
        coordinate_transformation_mode=d.choice([*POSITIONS, "half_pixel_symmetric"]),
        nearest_mode=d.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        cubic_coeff_a=d.choice([-0.75, -0.5]),
        exclude_outside=d.randint(0, mode == "cubic"),
    )


def pool(d, x):
    settings = {name: d.choices([1, 2, 3], k=2) for name in ("kernel_shape", "strides")}
    settings |= d.choice([{}, {}, {"dilations": [2, 1]}, {"ceil_mode": 1}])
    pads = [d.randrange(size) for size in settings["kernel_shape"] * 2]
    settings |= d.choice(
        [{"pads": pads}, {"auto_pad": d.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}]
    )
    if d.random() < 0.5:
        return op.MaxPool(x, **settings)
    return op.AveragePool(x, count_include_pad=d.randint(0, 1), **settings)


@pytest.mark.parametrize("call", [resize, pool])
def test_random_calls(call):
    folded = 0
    for seed in SEEDS:
        d, builder = random.Random(seed), gw.GraphBuilder(opset=19)
        try:
            x = builder.create_const(weights(1, 2, d.randint(1, 9), d.randint(3, 9)))
            builder.set_output(y := call(d, x), name="y")
            expected = judge(builder.to_onnx(), {})["y"]
        except (gw.GraphError, *UNRUNNABLE):
            continue
        if not builder.optimize(max_growth=10**6).nodes_after:
            folded += 1
            np.testing.assert_allclose(y.constant, expected, 0, 1e-5, err_msg=f"seed {seed}")
    assert folded > len(SEEDS) / 2


def test_an_enlarged_constant_stays_small():
    builder = gw.GraphBuilder()
    builder.set_output(op.Resize(builder.create_const(weights(1, 1, 4, 4)), sizes=[1, 1, 64, 64]))
    assert builder.optimize().rules["fold_constants"].skipped == {"it would grow the file": 1}
