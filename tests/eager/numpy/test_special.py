"""SciPy's special functions, against SciPy."""

import os
import subprocess
import sys

import numpy as np
import pytest

import graphwright as gw
from graphwright._eager.numpy import dispatch
from testkit.support import ROOT

special = pytest.importorskip("scipy.special")

NAMES = [n.rpartition(".")[2] for n in dispatch.implementations() if n.startswith("scipy.")]
SMALL = np.geomspace(1e-300, 1, 901)
SIZES = [*SMALL, *(1 / SMALL), *(1 - SMALL[850:]), *np.arange(0, 40, 1 / 32), np.inf, np.nan]
POINTS = np.array([*SIZES, *-np.array(SIZES[:-1]) + 0])
PAIRS = np.meshgrid(*[[0, 1e-9, 0.3, 0.31, 1, 7, 1e20, -0.5, -1, -2, np.inf, np.nan]] * 2)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", NAMES)
def test_values_from_the_smallest_to_the_largest(b, name, dtype):
    function, limits = getattr(special, name), np.finfo(dtype)
    arrays = [x.astype(dtype).ravel() for x in (PAIRS if function.nin == 2 else [POINTS])]
    holders = [b.create_input(name=n, data_type=dtype, shape=["n"]) for n in "xy"[: function.nin]]
    (got,) = b.run(dict(zip("xy", arrays, strict=False)), [function(*holders)]).values()
    wanted = function(*(x.astype(float) for x in arrays)).astype(dtype)
    # In a tail, rounding the argument's square costs that many units. Near a root, terms cancel.
    units = 32 + (2 * np.minimum(abs(arrays[0]), 40) ** 2 if name.endswith(("erfc", "ndtr")) else 0)
    floor = 4e-14 if name == "gammaln" else 4 * limits.tiny
    is_close = np.isclose(got, wanted, np.nan_to_num(units) * limits.eps, floor, equal_nan=True)
    assert got.dtype == dtype and is_close.all(), [x[~is_close][:8] for x in (*arrays, got, wanted)]


@pytest.mark.parametrize("dtype", "?bBhHilefd")
def test_element_types(b, dtype):
    for program in (special.erf, special.expit, special.gammaln, lambda x: special.xlogy(2, x)):
        x = b.create_input(data_type=np.dtype(dtype), shape=[2])
        assert program(x).dtype == program(np.ones(2, dtype)).dtype


def test_erf_in_float32_is_one_node(b):
    assert special.erf(b.create_input()).producer.op_type == "Erf" and len(b.nodes) == 1


def through_the_array_api(x):
    functions = (special.softmax, special.log_softmax, special.logsumexp)
    return *(function(x, axis=-1) for function in functions), special.ndtr(x)


def test_scipy_with_its_array_api_switched_on():
    """SciPy reads the switch when it is imported."""
    paths = os.pathsep.join([str(ROOT / "src"), *sys.path])
    settings = os.environ | {"SCIPY_ARRAY_API": "1", "PYTHONPATH": paths}
    subprocess.run([sys.executable, __file__], check=True, env=settings)


if __name__ == "__main__":
    data = np.array([[1, 2, 1000], [-3, 0.5, -np.inf]], np.float32)
    model = gw.trace(through_the_array_api, {"x": (np.float32, data.shape)})
    for pair in zip(model.run({"x": data}).values(), through_the_array_api(data), strict=True):
        np.testing.assert_allclose(*pair, 1e-5, strict=True)
