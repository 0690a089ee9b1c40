"""Each output's error, in figures."""

import math

import ml_dtypes
import numpy as np
import pytest

import graphwright as gw
from graphwright._verify import deviation
from testkit.support import open_text


def figures(error):
    return error.max_abs, error.relative_l2, error.cosine


def by_definition(a, b):
    a, b = (np.asarray(x, float).ravel() for x in (a, b))
    norm = np.linalg.norm
    return np.abs(a - b).max(), norm(a - b) / norm(a), a @ b / norm(a) / norm(b)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, np.uint8, bool])
def test_they_are_what_their_names_say(dtype):
    a, b = np.random.default_rng(0).uniform(0, 3, (2, 50)).round(1).clip(0.5).astype(dtype)
    b[0] = 0
    assert figures(deviation(a, b)) == pytest.approx(by_definition(a, b))


def test_large_results_are_measured_whole_and_stay_in_range():
    a = np.linspace(1, 2, 2**20 + 9)
    b = a[::-1]
    largest, *others = by_definition(a, b)
    assert figures(deviation(a * 1e200, b * 1e200)) == pytest.approx((largest * 1e200, *others))


@pytest.mark.parametrize(
    ("expected", "found", "wanted"),
    [
        ([math.nan, -math.inf, 2.0], [math.nan, -math.inf, 3.0], (1, 0.5, 1)),
        ([1.0, 2.0], [1.0, math.nan], (math.inf, math.inf, math.nan)),
        ([1.0, 2.0], [1.0], (math.inf, math.inf, math.nan)),
        ([0.0], [0.0], (0, 0, 1)),
        ([0.0], [2.0], (2, math.inf, 0)),
        ([], [], (0, 0, 1)),
        (["a"], ["a"], (0, 0, 1)),
        (["a"], ["b"], (math.inf, math.inf, math.nan)),
    ],
)
def test_edges(expected, found, wanted):
    error = deviation(np.array(expected), np.array(found))
    assert figures(error) == pytest.approx(wanted, nan_ok=True)


def test_sequences_and_maps_count_as_one_result():
    assert deviation([np.float32([3]), np.float32([4])], [np.float32([3]), np.float32([5])]) == (
        deviation(np.float32([3, 4]), np.float32([3, 5]))
    )
    assert deviation([{"a": 1.0, "b": 2.0}], [{"b": 2.5, "a": 1.0}]).max_abs == 0.5


SCALED = "g (float[2] x) => (y, z) <float k = {%s}> { y = Mul(x, k)  z = Neg(x) }"


def test_every_output_has_its_worst_over_all_the_sets():
    feeds = [{"x": [1, 0]}, {"x": [3, 4]}]
    verdict = gw.compare(open_text(SCALED % 1), open_text(SCALED % 1.5), feeds=feeds)
    assert verdict.runs == 1
    assert figures(verdict.errors["y"]) == pytest.approx((2, 0.5, 1))
    assert verdict.errors["z"] == gw.Deviation(0, 0, 1)
    assert str(verdict).splitlines()[1:] == [
        "  y: largest error 2, relative L2 0.5, cosine 1",
        "  z: largest error 0, relative L2 0, cosine 1",
    ]


def test_they_are_given_when_the_tolerance_is_waived():
    text = """g (float[64] x) => (y) <float k = {%s}, float big = {1e6}> {
        t = %s(x, k)  b = Mul(t, big)  y = Sin(b) }"""
    verdict = gw.compare(open_text(text % (3, "Div")), open_text(text % (0.33333334, "Mul")))
    assert verdict.matches and "amplifies" in verdict.remark
    assert verdict.errors["y"].max_abs > 1e-3 and "y: largest error" in str(verdict)
