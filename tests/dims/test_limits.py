"""Past its limits a size is less simplified, and as exact."""

import itertools
import math
import pickle
import random
import warnings

import numpy as np
import pytest

import graphwright as gw
from graphwright._dims import (
    Facts,
    evaluate,
    exact_quotient,
    lower,
    maximum,
    parse,
    product,
    substitute,
    upper,
)
from graphwright._dims.dim import symbol
from testkit.support import ROOT

SUMS = [gw.dim(f"a{i}", max=9) + gw.dim(f"b{i}", max=9) - 1 for i in range(40)]


def points(size):
    rng = random.Random(0)
    return [{name: rng.randint(1, 9) for name in sorted(size.symbols)} for _ in range(5)]


def test_a_product_of_many_sums_is_short_and_exact():
    size = product(SUMS)
    assert len(str(size)) < 10_000
    read = parse(str(size), lambda name: gw.dim(name, max=9))
    first = gw.dim("a0", max=9)
    for point in points(size):
        value = math.prod(evaluate(factor, point) for factor in SUMS)
        assert lower(size) <= value <= upper(size)
        assert eval(str(size), dict(point)) == value
        for same in (size, read, pickle.loads(pickle.dumps(size))):
            assert evaluate(same, point) == value
        assert evaluate(substitute(size, {first: point["a0"]}), point) == value
        assert evaluate(size // SUMS[0], point) == value // evaluate(SUMS[0], point)


def test_a_product_of_a_few_sums_is_multiplied_out():
    assert product(SUMS[:4]) == product(SUMS[3::-1])
    assert exact_quotient(product(SUMS[:4]), SUMS[1]) == product([SUMS[0], *SUMS[2:4]])


def test_a_long_product_can_be_computed_by_the_graph():
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=[f"s{i}" for i in range(12)])
    b.set_output(b.op.Identity(product(size + 1 for size in x.shape)), name="y")
    assert b.run({"x": np.ones([1] * 12, np.float32)})["y"] == 2**12


def test_a_wide_maximum_keeps_its_arguments():
    size = maximum(*SUMS, 3, 5)
    for point in points(size):
        assert evaluate(size, point) == max(5, *(evaluate(part, point) for part in SUMS))


def test_bounds_and_numbers_of_any_magnitude():
    size = product([gw.dim("big", min=2**62, max=2**63 - 1)] * 300) * gw.dim("n") - gw.dim("m")
    assert (lower(size), upper(size)) == (-math.inf, math.inf)
    assert eval(str(gw.dim("n") * 7**9000), {"n": 1}) == 7**9000


def test_equalities_are_followed_only_while_the_size_stays_short():
    facts, names = Facts(), [symbol(f"s{i}") for i in range(20)]
    for size, following in itertools.pairwise(names):
        facts.replace(size, product([following] * 4))
    resolved = facts.resolve(names[0])
    assert resolved == product([names[3]] * 64)


@pytest.mark.parametrize(
    "text", ["n" + " // a % b" * 30, "9" * 400 + " * n", "1if a else b", r"'\d'"]
)
def test_a_text_past_the_limits_is_a_name_and_gives_no_warning(text):
    with warnings.catch_warnings(action="error"):
        assert gw.GraphBuilder().create_input(shape=[text]).shape[0].symbols == {text}


def test_a_fact_that_makes_a_divisor_zero_is_not_followed():
    facts, n, m = Facts(), symbol("n"), symbol("m")
    facts.equate(n, m // (n - 1))
    facts.replace(n, 1)
    assert facts.resolve(m % (n - 1)) == m % (n - 1)


def test_many_names_that_differ_only_in_punctuation_stay_apart():
    b = gw.GraphBuilder()
    sizes = [b.create_input(shape=[chr(0x4E00 + i) + "?"]).shape[0] for i in range(100)]
    texts = {str(size + 1) for size in sizes}
    assert len(texts) == 100
    assert max(map(len, texts)) < 40


def test_nothing_sets_and_restores_the_filters_of_warnings():
    """They are the whole process's, so two threads that do so leave them changed."""
    sources = (ROOT / "src").rglob("*.py")
    assert [path.name for path in sources if "catch_warnings" in path.read_text("utf-8")] == []
