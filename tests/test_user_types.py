"""A user's program passes `mypy --strict` without casts."""

import subprocess
import sys

import pytest

from testkit.support import ROOT

PROGRAM = """
from typing import assert_type

import numpy as np

import graphwright as gw
from graphwright import TensorHolder, op


def heads(x: TensorHolder) -> TensorHolder:
    batch, length, width = x.shape
    scaled = x * x.shape[-1] ** -0.5 / (x.shape[0] / 2)
    scaled = op.Softmax(scaled, axis=x.rank - 1).astype(x.dtype)
    return scaled.reshape(batch, length, 2, width // 2)[: x.shape[0] - 1].reshape(x.shape[0], -1)


def chosen(x: TensorHolder) -> TensorHolder:
    return gw.cond(x.shape[0] == 1, lambda: x, lambda: -x)


def doubled(x: TensorHolder) -> TensorHolder:
    return gw.while_loop(lambda s: s.sum() < 9, lambda s: s * 2, x)


b = gw.trace(heads, {"x": (np.float32, ["n", "s", 4])})
x = b.create_input(name="y", shape=b.inputs[0].shape, example=np.ones((2, 3, 4), np.float32))
total = x.sum()
assert_type(gw.cond(total > 0, lambda: 1.0, lambda: total), TensorHolder)
low, high = gw.cond(total > 0, lambda: (x, -x), lambda: (-x, x))
assert_type(low, TensorHolder)
assert_type(gw.cond(total > 0, lambda: {"a": x}, lambda: {"a": -x})["a"], TensorHolder)
one, same = gw.cond(total > 0, lambda: (1, x), lambda: (2, x))
a, c = gw.while_loop(lambda a, c: a < c, lambda a, c: (a * 2, c), (total, total))
assert_type(a, TensorHolder)
count, y = gw.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * 2), (0, x))
b.set_output(chosen(doubled(y)) + count.astype(np.float32))
assert_type(count, TensorHolder)
assert_type(gw.fori_loop(0, 2, lambda i, s: {"a": s["a"] + 1}, {"a": x})["a"], TensorHolder)
assert_type(gw.scan(lambda s, _: (s + 1, s), total, length=x.shape[0])[1], TensorHolder)
assert_type(gw.scan(lambda s, a, c: (s + a.sum(), None), 0.0, (x, x))[0], TensorHolder)
assert_type(gw.switch(count, [chosen, doubled], x), TensorHolder)
assert_type(gw.fori_loop(0, count, lambda i, s: s + x[i].sum(), 0.0), TensorHolder)
assert_type(gw.scan(lambda s, v: (s + v.sum(), v), 0.0, x, reverse=True)[1], TensorHolder)
mixed = gw.fori_loop(0, 2, lambda i, s: s, {"a": 0, "b": [x]})
print(x.example.max(), b.create_input(shape=None).shape is None)
"""

# No expression in this one may have the type Any.
CONTROL_FLOW = """
# mypy: disallow-any-expr
from dataclasses import dataclass
from typing import NamedTuple, assert_type

import graphwright as gw
from graphwright import TensorHolder as H


@dataclass
class State:
    steps: H
    total: H


class Pair(NamedTuple):
    low: H
    high: H


def spread(i: H, count: H, total: H) -> tuple[H, H]:
    return count + i, total * 2


def going_on(s: State) -> H:
    return s.steps < 9


def counted(s: State) -> State:
    return State(s.steps + 1, s.total)


def swapped(i: H, s: Pair) -> Pair:
    return Pair(s.high, s.low)


def paired(s: State, item: H) -> tuple[State, Pair]:
    return counted(s), Pair(s.total, item)


def doubled(s: H, nothing: None) -> tuple[H, H]:
    return s * 2, s


x = gw.GraphBuilder().create_input(name="x", shape=["n"])
one, zero = x.sum(), (x > 0).sum()
state, pair = State(zero, one), Pair(one, one)

assert_type(gw.while_loop(going_on, counted, state), State)
assert_type(gw.fori_loop(1, 4, swapped, pair), Pair)
assert_type(gw.fori_loop(1, 4, spread, (0, one)), tuple[H, ...])
assert_type(gw.cond(one > 0, lambda: state, lambda: State(zero, -one)), State)
assert_type(gw.switch(zero, [lambda: x, lambda: -x]), H)
assert_type(gw.switch(zero, [lambda: pair, lambda: Pair(one, -one)]), Pair)
assert_type(gw.scan(paired, state, x), tuple[State, Pair])
assert_type(gw.scan(doubled, one, length=3), tuple[H, H])
assert_type(gw.same(x, one), bool)
"""


@pytest.mark.parametrize("program", [PROGRAM, CONTROL_FLOW], ids=["holders", "control flow"])
def test_a_program_is_typed_and_runs(tmp_path, program):
    (path := tmp_path / "program.py").write_text(program, encoding="utf-8")
    # From the project's folder, so that its settings and its cache serve.
    command = [sys.executable, "-m", "mypy", "--strict", str(path)]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    exec(program, {})
