"""A user's program passes `mypy --strict` without casts."""

import subprocess
import sys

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
print(x.example.max(), b.create_input(shape=None).shape is None)
"""


def test_a_program_is_typed_and_runs(tmp_path):
    (path := tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    # From the project's folder, so that its settings and its cache serve.
    command = [sys.executable, "-m", "mypy", "--strict", str(path)]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    exec(PROGRAM, {})
