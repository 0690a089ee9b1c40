"""NumPy's functions give on holders what they give on arrays."""

import re

import numpy as np
import pytest

import graphwright as gw
from graphwright._eager.numpy import dispatch
from testkit.numpy_differences import PROGRAMS, trial

SHARES = 8


@pytest.mark.parametrize("share", range(SHARES))
def test_a_program_gives_what_numpy_gives(share):
    """Each gets one draw of types and an opset here. `numpy_differences.py` makes more."""
    for place, program in list(enumerate(PROGRAMS))[share::SHARES]:
        seeds = range(place % 60, place % 60 + 60)
        assert any(trial(program, seed, is_quick=True) for seed in seeds), program


def test_each_function_is_in_a_program():
    called = set(re.findall(r"np\.([\w.]+)\(", " ".join(PROGRAMS)))
    missing = {name for name in dispatch.implementations() if name not in called}
    # All ufuncs share the code of these methods.
    missing = {name for name in missing if not name.endswith((".accumulate", ".outer", ".reduce"))}
    missing = {name for name in missing if hasattr(np, name.partition(".")[0])}
    elsewhere = {"fft.fftfreq", "fft.rfftfreq", "strings.lower", "strings.upper"}
    assert missing == {"ndarray.__setitem__", "ndarray.copy", "ndarray.flatten", *elsewhere}


def test_interp_on_one_point_and_on_none():
    b = gw.GraphBuilder()
    x, points = (b.create_input(name=name, shape=[f"{name}_count"]) for name in ("x", "points"))
    b.set_output(np.interp(x, points, points * 2, -1), name="y")
    assert b.run({"x": [np.nan, 0, 3], "points": [1]})["y"].tolist() == [2, -1, 2]
    assert b.run({"x": [], "points": []})["y"].shape == (0,)
