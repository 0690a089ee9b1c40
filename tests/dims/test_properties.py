"""Dims against Python's own integers."""

import itertools
import operator
import pickle
import random

import pytest

import graphwright as gw
from graphwright._dims import (
    Facts,
    at_least,
    broadcast,
    equal,
    evaluate,
    lower,
    maximum,
    minimum,
    parse,
    upper,
)
from graphwright._dims.dim import symbol

SYMBOLS = {"a": symbol("a"), "b": symbol("b", 1), "c": symbol("c", 2, 9)}
POINTS = [
    dict(zip("abc", sizes, strict=True))
    for sizes in itertools.product([0, 1, 2, 5, 37], [1, 2, 3, 16], [2, 3, 9])
]
OPERATIONS = [
    *((f, f) for f in (operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod)),
    (minimum, min),
    (maximum, max),
]


def expression(rng, depth):
    """A size, and what plain integers give at each point; None where they divide by zero."""
    if depth == 0 or rng.random() < 0.15:
        leaf = rng.choice([*"aabbc", -3, -1, 1, 2, 2, 3, 4, 8])
        return SYMBOLS.get(leaf, leaf), [point.get(leaf, leaf) for point in POINTS]
    symbolic, plain = rng.choice(OPERATIONS)
    (x, xs), (y, ys) = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    divides = plain in (operator.floordiv, operator.mod)
    if divides and y == 0:
        return x, xs
    values = [
        None if None in (p, q) or (divides and q == 0) else plain(p, q)
        for p, q in zip(xs, ys, strict=True)
    ]
    return symbolic(x, y), values


def defined(*columns):
    return [row for row in zip(POINTS, *columns, strict=True) if None not in row[1:]]


def samples(seed, count=150):
    rng = random.Random(seed)
    return [expression(rng, 4) for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_arithmetic_agrees_with_integers_and_stays_within_its_bounds(seed):
    for size, values in samples(seed):
        for point, value in defined(values):
            assert evaluate(size, point) == value, f"{size} at {point}"
            assert lower(size) <= value <= upper(size), f"{size} at {point}"


@pytest.mark.parametrize("seed", range(4))
def test_text_is_python_and_is_read_back(seed):
    for size, values in samples(seed):
        assert parse(str(size), SYMBOLS.__getitem__) == size
        assert pickle.loads(pickle.dumps(size)) == size
        for point, value in defined(values)[::7]:
            assert eval(str(size), dict(point)) == value


@pytest.mark.parametrize("seed", range(4))
def test_comparisons_broadcasts_and_facts_hold(seed):
    for (x, xs), (y, ys) in itertools.pairwise(samples(seed)):
        facts = Facts()
        facts.note_non_negative(x)
        equated = Facts()
        if equal(x, y) is not False:
            equated.equate(x, y)
        for point, p, q in defined(xs, ys):
            assert at_least(x, y) in (None, p >= q)
            assert equal(x, y) in (None, p == q)
            assert p < 0 or q >= 0 or not facts.is_non_negative(y)
            assert p != q or evaluate(equated.resolve(x + y), point) == p + q
            if min(p, q) >= 0 and (p == q or 1 in (p, q)):
                assert evaluate(broadcast(x, y), point) == (q if p == 1 else p), f"{x}, {y}"


def test_only_what_is_provable_simplifies():
    a, b, c = SYMBOLS.values()
    assert minimum(c, 9) == c and maximum(b, 1) == b and c // 10 == 0 and (4 * a + 1) % 2 == 1
    assert str(minimum(a, 10**9)) == "min(a, 1000000000)" and str((a + 1) // 2) == "(a + 1) // 2"
    padded = a + (4 - a % 4) % 4
    assert padded // 4 == (a + 3) // 4 and padded % 4 == 0
    assert minimum(a, 3) + b + maximum(a - 3, 0) == a + b
    assert 3 * (a // 2) + b + 3 * ((a + 1) // 2) == 3 * a + b
    assert maximum(maximum(a - 1, 0) - 1, 0) == maximum(a - 2, 0)
    with pytest.raises(gw.UndecidedError):
        assert a < b
