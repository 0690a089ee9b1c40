import numpy as np
import onnxruntime
import pytest

import graphwright as gw
from graphwright import op
from testkit.support import judge

SIZES = dict(zip("abcdeXY", (2, 3, 4, 1, 5, 2, 3), strict=True))


def lowered(equation, arrays, shapes, opset=13):
    b = gw.GraphBuilder(opset=opset)
    pairs = zip(arrays, shapes, strict=True)
    inputs = [b.create_input(data_type=array.dtype, shape=shape) for array, shape in pairs]
    b.set_output(op.Einsum(*inputs, equation=equation), name="y")
    b.lower(without="Einsum")
    found = judge(b.to_onnx(), {f"input_{i}": array for i, array in enumerate(arrays)})["y"]
    expected = np.asarray(np.einsum(equation, *arrays))
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4, strict=True)
    return [node.op_type for node in b.nodes]


def random_equation(random):
    terms = []
    for _ in range(random.integers(1, 4)):
        letters = list(random.choice(list("abcde"), random.integers(0, 4)))
        if random.random() < 0.25:
            letters.insert(random.integers(len(letters) + 1), "...")
        terms.append("".join(letters))
    given = ",".join(terms)
    if random.random() < 0.2:
        return given
    kept = [x for x in sorted(set(given) - set(",.")) if random.random() < 0.5]
    kept += ["..."] * ("..." in given)
    return f"{given}->{''.join(random.permutation(kept))}"


@pytest.mark.parametrize("seed", range(4))
def test_random_equations_agree_with_numpy(seed):
    random = np.random.default_rng(seed)
    for _ in range(20):
        equation = random_equation(random)
        terms = equation.partition("->")[0].split(",")
        names = [list(term.replace("...", "XY"[random.integers(3) :])) for term in terms]
        arrays = [np.float32(random.normal(size=[SIZES[x] for x in axes])) for axes in names]
        arrays = list(map(np.asarray, arrays))
        lowered(equation, arrays, names if seed % 2 else [x.shape for x in arrays], 13 + seed)


@pytest.mark.parametrize(
    ("equation", "operators"),
    [
        ("bhqd,bhkd->bhqk", ["Transpose", "MatMul"]),
        ("bsd,de->bse", ["MatMul"]),
        ("ij->ji", ["Transpose"]),
        ("i,j->ij", ["Unsqueeze", "Unsqueeze", "Mul"]),
    ],
)
def test_the_usual_ones_take_few_nodes(equation, operators):
    names = [list(term) for term in equation.partition("->")[0].split(",")]
    arrays = [np.ones([2] * len(axes), np.float32) for axes in names]
    assert lowered(equation, arrays, names) == operators


@pytest.mark.parametrize("shapes", [[(2, 1, 3), (1, 4, 1)], [("a", "b", "c"), ("d", "e", "f")]])
def test_a_size_of_one_is_stretched_under_any_label(shapes):
    arrays = [np.arange(6).reshape(2, 1, 3), np.arange(4).reshape(1, 4, 1)]
    lowered("ijk,ijk->i", arrays, shapes)


def test_small_integers_wrap_round_and_empty_axes_sum_to_zero():
    lowered("ij,j", [np.full((2, 3), 100, np.int8), np.full(3, 3, np.int8)], [(2, 3), (3,)])
    lowered("ijk,jk->i", [np.ones((2, 0, 3)), np.ones((0, 3))], [(2, "n", 3), ("n", 3)])


@pytest.mark.parametrize("between", [lambda x: x, lambda x: x * 2, lambda x: x + x])
@pytest.mark.parametrize("opset", [12, 23])
def test_its_transpose_still_counts_in_a_product_with_a_vector(between, opset):
    b = gw.GraphBuilder(opset=opset)
    x, v = b.create_input(name="x", shape=[3, 3]), b.create_input(name="v", shape=[3])
    b.set_output(op.MatMul(between(op.Einsum(x, equation="ij->ji")), v), name="y")
    b.lower(without="Einsum")
    feeds = {"x": np.arange(9, dtype=np.float32).reshape(3, 3), "v": np.float32([1, 2, 4])}
    session = onnxruntime.InferenceSession(b.to_onnx().SerializeToString())  # which fuses the two
    np.testing.assert_array_equal(session.run(None, feeds)[0], between(feeds["x"].T) @ feeds["v"])


def test_sizes_that_depend_on_data_are_read_off_its_operands():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 2, 3])
    kept = x[x[:, 0, 0] > 0]
    b.set_output(op.Einsum(kept, kept, equation="ijk,ijl->kl"), name="y")
    b.set_output(op.Relu(kept), name="later")
    b.lower(without="Einsum")
    data = np.arange(-6, 12, dtype=np.float32).reshape(3, 2, 3)
    expected = np.einsum("ijk,ijl->kl", data[2:], data[2:])
    np.testing.assert_array_equal(judge(b.to_onnx(), {"x": data})["y"], expected)


@pytest.mark.parametrize("opset", [13, 23])
@pytest.mark.parametrize("sizes", [(1, 3), (3, 1), (3, 3), (1, 0)])
def test_numpy_s_einsum_stretches_a_summed_size_that_turns_out_to_be_one(opset, sizes):
    b = gw.GraphBuilder(opset=opset)
    x, w = b.create_input(name="x", shape=[2, "m"]), b.create_input(name="w", shape=["n", 4])
    b.set_output(np.einsum("ij,jk", x, w), name="y")
    m, n = sizes
    feeds = {"x": np.arange(2 * m, dtype="f").reshape(2, m), "w": np.ones((n, 4), "f")}
    expected = np.einsum("ij,jk", *feeds.values())
    np.testing.assert_array_equal(judge(b.to_onnx(), feeds)["y"], expected, strict=True)
