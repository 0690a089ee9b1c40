import numpy as np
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
