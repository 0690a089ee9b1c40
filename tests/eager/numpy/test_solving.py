"""`solve` and its relatives on matrices that are hard for elimination."""

import numpy as np
import pytest

import graphwright as gw

RANDOM = np.random.default_rng(0)


def program(a, rows):
    definite = a @ a.mT
    factors = np.linalg.cholesky(np.tril(definite)), np.linalg.cholesky(definite, upper=True)
    return np.linalg.solve(a, rows), np.linalg.inv(a), *np.linalg.slogdet(a), *factors


@pytest.mark.parametrize("side", [3, 7, "n"])
def test_batches_of_any_size(side):
    shapes = {"a": (float, ["batch", side, side]), "rows": (float, [side, 2])}
    b = gw.trace(program, shapes)
    assert b.outputs[1].shape == b.inputs[0].shape
    assert ("Loop" in b.optimize().after) == (side != 3)
    for n in (0, 1, 20) if side == "n" else [side]:
        for batch in (0, 1, 5):
            a, rows = RANDOM.standard_normal((batch, n, n)), RANDOM.standard_normal((n, 2))
            a[:, :1, : n - 1] *= 1e-20  # without pivoting, no digit would be right
            results = b.run({"a": a, "rows": rows}).values()
            for got, wanted in zip(results, program(a, rows), strict=True):
                np.testing.assert_allclose(got, wanted, 1e-7, 1e-9, strict=True)


def test_a_matrix_without_a_result_gives_nan_and_spares_the_others(b):
    a = b.create_input(name="a", data_type=float, shape=["batch", 2, 2])
    results = [np.linalg.inv(a), np.linalg.cholesky(a), np.linalg.det(a), *np.linalg.slogdet(a)]
    matrices = np.array([[[1, 2], [2, 4]], [[4, 0], [0, 1]], [[0, 1], [1, 0]]], float)
    inverse, lower, det, sign, log = b.run({"a": matrices}, results).values()
    assert np.isnan(inverse[0]).all() and np.isnan(lower[[0, 2]]).all()
    assert inverse[1].tolist() == [[0.25, 0], [0, 1]] and lower[1].tolist() == [[2, 0], [0, 1]]
    assert (det.tolist(), sign.tolist(), log[0]) == ([0, 4, -1], [0, 1, -1], -np.inf)


@pytest.mark.parametrize(
    ("left", "right", "text"),
    [([3], [3], "two axes"), ([2, 3], [2], "sides"), ([3, 3], [2, 3], "rows")],
)
def test_shapes_that_do_not_fit(b, refused, left, right, text):
    a, rows = b.create_input(shape=left), b.create_input(shape=right)
    with refused(b, gw.ShapeError, text):
        np.linalg.solve(a, rows)
