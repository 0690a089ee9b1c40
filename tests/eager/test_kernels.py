"""`define_operator(kernel=...)`."""

import numpy as np
import pytest

import graphwright as gw

ROW = np.float32([3, 1, 2])


def define(kernel, **more):
    more = {"shape": lambda x: x.shape} | more
    return gw.define_operator("Own", domain="test.kernels", inputs=["x"], kernel=kernel, **more)


def example():
    return gw.GraphBuilder().create_input(name="x", shape=["n"], example=ROW)


def folded(operator):
    b = gw.GraphBuilder()
    weights = b.create_const(ROW)
    b.set_output(b.create_input(name="x", shape=[3]) + operator(weights) * weights, name="y")
    b.optimize()
    return b


def test_it_serves_for_examples_and_folding():
    def kernel(x, by):
        x.sort()  # the caller's array stays as it is
        return x * np.float64(by)

    scaled = define(kernel, attributes={"by": 2.0})
    found = (scaled(example(), by=3) + 1).example
    assert found.dtype == np.float32 and found.tolist() == [4, 7, 10]
    assert folded(scaled).run({"x": ROW})["y"].tolist() == [9, 5, 14]


def test_several_results():
    outputs = {"values": "T", "order": np.int64}
    both = define(
        lambda x: (np.sort(x), x.argsort()), outputs=outputs, shape=lambda x: [x.shape] * 2
    )
    assert both(example()).order.example.tolist() == [1, 2, 0]


def test_a_random_one_is_not_folded():
    noise = define(lambda x: np.random.default_rng().random(x.shape), traits=["random"])
    assert "Own" in [node.op_type for node in folded(noise).nodes]
    assert noise(example()).example.shape == (3,)


@pytest.mark.parametrize(
    ("kernel", "kind"), [(lambda x: x[:2], gw.ShapeError), (lambda x: x * 1j, gw.DTypeError)]
)
def test_a_result_that_breaks_the_rule_is_an_error(kernel, kind):
    with pytest.raises(kind, match="The kernel of Own gives"):
        _ = define(kernel)(example()).example
    with pytest.raises(kind, match="The kernel of Own gives"):
        folded(define(kernel))
