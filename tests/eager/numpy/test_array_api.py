"""The namespace against array-api-strict, and under a library that is written for the standard."""

import inspect

import array_api_strict as strict
import numpy as np
import pytest
from einops import array_api as einops

import graphwright as gw
from testkit.numpy_cases import lines

X = np.array([[0.5, -1, 0.5, 2], [3, 0, -0.25, 0], [1, 1.5, 7, -2]], np.float32)
K = np.array([[1, 0, 3, 3], [2, 2, 0, 1], [0, 1, 1, 2]])
FUNCTIONS = {name: f for name in strict.__all__ if inspect.isfunction(f := getattr(strict, name))}
# Of array-api-strict itself, of the standard's next version, and for complex numbers.
OTHERS = {"broadcast_shapes", "imag", *(name for name in FUNCTIONS if "strict" in name)}
INSPECTING = {"__array_namespace_info__", "can_cast", "finfo", "iinfo", "isdtype", "result_type"}

# A function that is not here takes only `x`, or `x1` and `x2`.
CALLS = lines("""
    arange(1, stop=9, step=3, dtype=xp.int8) ¦ asarray([[1, 2.5]])
    asarray(x, dtype=xp.float64, copy=True)
    empty((0, 2), device=x.device) ¦ empty_like(x[:0, :], dtype=xp.bool) ¦ eye(2, 3, k=-1)
    from_dlpack(K.copy())
    full((x.shape[0], 2), fill_value=True) ¦ full_like(k, fill_value=7)
    ones(x.shape, dtype=xp.uint8)
    zeros((x.shape[0], 2)) ¦ linspace(0, 1, num=5, endpoint=False, dtype=xp.float32)
    meshgrid(x[0, :], x[:, 0], indexing="ij") ¦ tril(x, k=1) ¦ triu(x, k=-1)
    astype(x, xp.int16, copy=False)
    broadcast_arrays(x, k[0, :]) ¦ broadcast_to(x, shape=(2, *x.shape))
    clip(x, min=-1, max=x[0, :])
    clip(k, max=2) ¦ take(x, k[0, :], axis=1) ¦ take_along_axis(x, k) ¦ matmul(x, x.mT)
    tensordot(x, x, axes=((0,), (0,))) ¦ vecdot(x, x, axis=-2) ¦ concat([x, x], axis=None)
    expand_dims(x, axis=-1) ¦ flip(x, axis=0) ¦ moveaxis(x, 0, 1) ¦ permute_dims(x, axes=(1, 0))
    repeat(x, k[0, :], axis=1) ¦ reshape(x, shape=(2, -1), copy=True)
    roll(x, shift=(1, 2), axis=(0, 1))
    squeeze(x[:, :1], axis=1) ¦ stack((x, x), axis=1) ¦ tile(x, (2, 1, 2)) ¦ unstack(x, axis=1)
    argmax(x, axis=1, keepdims=True) ¦ count_nonzero(x, axis=0) ¦ where(x > 0, x, 1.0)
    searchsorted(xp.sort(x[0, :]), x, side="right") ¦ sort(x, axis=0, descending=True)
    argsort(k, descending=True) ¦ argsort(x, axis=0, stable=True) ¦ diff(x, axis=0, n=2, prepend=x)
    cumulative_sum(k, axis=1, include_initial=True) ¦ cumulative_prod(x, axis=0, dtype=xp.float64)
    std(x, axis=0, correction=1) ¦ var(x, correction=0.5, keepdims=True) ¦ sum(k, dtype=xp.int32)
    logical_not(x > 0) ¦ logical_and(x > 0, k > 0) ¦ logical_or(x > 0, False)
    logical_xor(x > 0, k > 0)
    bitwise_invert(k) ¦ bitwise_and(k, 2) ¦ bitwise_or(k, 2) ¦ bitwise_xor(k, 2)
    unique_values(x[:, 1] * 0)
    bitwise_left_shift(k, k) ¦ bitwise_right_shift(9, k) ¦ linalg.vector_norm(x, axis=1, ord=1)
    isin(k, k[0, :2])
    linalg.matrix_norm(x) ¦ linalg.trace(x, offset=1) ¦ linalg.outer(x[0, :], x[1, :])
""")
LISTED = {call.partition("(")[0] for call in CALLS} | OTHERS | INSPECTING
CALLS += [
    f"{name}(x, x[0, :])" if "x2" in inspect.signature(function).parameters else f"{name}(x)"
    for name, function in FUNCTIONS.items()
    if name not in LISTED
]


@pytest.fixture
def x(b):
    return b.create_input(name="x", shape=["n", 4])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_each_function_of_the_standard(b, x):
    def results(xp, x, k):
        for call in CALLS:
            result = eval(f"xp.{call}", {"xp": xp, "x": x, "k": k, "K": K})
            yield from (
                (call, y) for y in (result if isinstance(result, tuple | list) else [result])
            )

    k = b.create_input(name="k", data_type=np.int64, shape=["n", 4])
    built = [gw.op.Identity(y) for _, y in results(x.__array_namespace__(), x, k)]
    wanted = results(strict, strict.asarray(X), strict.asarray(K))
    for got, (call, y) in zip(b.run({"x": X, "k": K}, built).values(), wanted, strict=True):
        np.testing.assert_allclose(got, np.asarray(y), 2e-6, 1e-7, err_msg=call, strict=True)


def test_types_constants_and_versions(x):
    xp = x.__array_namespace__(api_version="2023.12")
    assert xp == (x + 1).__array_namespace__() and len({xp, x.__array_namespace__()}) == 1
    assert xp != gw.GraphBuilder().create_input().__array_namespace__()
    assert x.dtype == xp.float32 and xp.isdtype(x.dtype, "real floating") and xp.newaxis is None
    assert xp.finfo(x).bits == 32 and xp.iinfo(xp.int8).max == 127
    assert xp.result_type(x, xp.float64) == xp.float64 and not xp.can_cast(x, xp.int64)
    info = xp.__array_namespace_info__()
    assert list(info.dtypes(kind="real floating")) == ["float32", "float64"]
    assert info.default_device() == x.device and not hasattr(xp.linalg, "svd")
    with pytest.raises(ValueError, match="version"):
        x.__array_namespace__(api_version="1999.12")


def test_signatures_and_plain_python_results(x):
    xp = x.__array_namespace__()
    assert {"axis", "dtype", "keepdims"} <= inspect.signature(xp.sum).parameters.keys()
    assert "upper" in inspect.signature(xp.linalg.cholesky).parameters
    assert type(xp.finfo(xp.float32).eps) is float and xp.finfo(xp.float32).eps == 2.0**-23
    assert type(xp.meshgrid(x[0])) is type(xp.broadcast_arrays(x, x[0])) is list


def test_odd_functions_keep_the_sign_of_zero(b):
    x = b.create_input(name="x", data_type=float, shape=[2])
    odd = (np.arcsin, np.arcsinh, np.arctan, np.arctanh, np.sinh, np.expm1, np.log1p)
    for result in b.run({"x": [-0.0, 0.0]}, [function(x) for function in odd]).values():
        assert np.signbit(result).tolist() == [True, False]


@pytest.mark.parametrize(
    "program",
    [
        lambda x: einops.rearrange(x, "n (a b) -> (n a) b", a=2),
        lambda x: einops.rearrange([x, x], "k n w -> n (k w)"),
        lambda x: einops.reduce(x, "n (w 2) -> w n", "max"),
        lambda x: einops.repeat(x, "n w -> (n 2) w c", c=3),
        lambda x: einops.unpack(einops.pack([x, x[:, 0]], "n *")[0], [[2], [3]], "n *")[1],
    ],
)
def test_einops_builds_graphs_unchanged(b, x, program):
    (got,) = b.run({"x": X}, [program(x)]).values()
    np.testing.assert_array_equal(got, program(X), strict=True)
