"""Complex numbers give what NumPy's give, or raise."""

import numpy as np
import pytest

import graphwright as gw
from graphwright._eager.numpy.complexes import COVERED
from testkit.numpy_cases import each, lines
from testkit.numpy_differences import evaluate

# `z` and `w` are complex, `x` is real, and `c` is a complex array.
PROGRAMS = [
    *(f"{a} {sign} {b}" for sign in "+-*/" for a, b in ("zw", "zx", "xz", "cz", "xc", "2z", "z3")),
    *each("absolute angle conjugate exp log sqrt square real imag negative positive", "F(z)"),
    *each("copy cumsum diagonal diff flip ravel trace transpose zeros_like sum", "F(z)"),
    *each("add subtract multiply divide power equal not_equal inner kron outer", "F(z, w)"),
    *each("add multiply", "F(z, np.arange(4.0))", "F(x, 2j)", "F([1j, 2, 3, 4], x)"),
    *each("concatenate hstack stack vstack", "F([z, x, w])"),
    *each("expand_dims mean repeat roll take tile pad", "F(z, 1)"),
    *lines("""
    x * 1j ¦ 1j * x + 2 ¦ 2j / x ¦ z * x.shape[0] ¦ -z ¦ +z ¦ abs(z) ¦ z == z ¦ z != x ¦ z == 0
    x == z ¦ x != 1j ¦ np.sqrt(x, dtype=complex) ¦ x.real ¦ x.imag ¦ x.conj() ¦ np.stack([z, z])
    z**2 ¦ z**-3 ¦ z**0 ¦ z**1 ¦ z**0.5 ¦ z**w ¦ 2**z ¦ (z * 0) ** 1.5 ¦ (z * 0) ** (w * 0) ¦ x**1j
    z @ w.T ¦ x @ z.T ¦ z @ c ¦ c @ x.T ¦ np.dot(z, c) ¦ np.matmul(z.mT, x) ¦ np.tensordot(z, w, 2)
    z / (w * 1e25) * 1e25 ¦ abs(z * 1e-25) * 1e25 ¦ np.angle(z, deg=True) ¦ np.exp(1j * x)
    z[0] ¦ z[1:, ::-2] ¦ z[..., None] ¦ z[x > 0] ¦ z[:, [0, 0, 3]] ¦ z.reshape(-1, 2) ¦ z.flatten()
    z.sum(0, keepdims=True) ¦ z.mean(axis=1) ¦ z.conj() ¦ z.transpose(1, 0) ¦ z.swapaxes(0, 1)
    z.astype(np.complex128) ¦ np.astype(x, np.complex64) ¦ np.asarray(c, like=x)
    np.asarray(x, complex, like=x) ¦ np.zeros((2, 3), complex, like=x) ¦ z.sum(dtype=complex)
    np.zeros_like(x, dtype=np.complex64) ¦ np.where(x > 0, z, 0) ¦ np.where(x > 0, 1j, x)
    np.broadcast_to(z[0], (2, 4)) ¦ np.moveaxis(z, 0, 1) ¦ np.reshape(z, -1) ¦ np.swapaxes(z, 0, 1)
    np.squeeze(z[:, :1], 1) ¦ np.take_along_axis(z, np.argsort(x), 1) ¦ np.pad(z, 1, "reflect")
    x * np.ndim(z) * np.shape(z)[1] * np.size(z, 1) * len(z.T) * np.iscomplexobj(z)
    z[0] = 1j; z ¦ z[abs(z) < 1] = 0; z ¦ z[:, 1:] = w[:, :1]; z ¦ z[...] = z.imag; z
    z.real[0] = 5; z ¦ z.imag = x; z ¦ y = z; z *= w; y ¦ z.real *= 2; z
    y = z + x; y[...] = 0; z ¦ y = z.conj(); y[...] = 0; z ¦ y = z**1; y[...] = 0; z
    y = np.asarray(x, np.complex64, like=x); y[...] = 0; x ¦ y = +z; y[...] = 0; z
    y = z[1:]; y += 1j; z ¦ y = z.T; y[0] = 0; z ¦ y = z.real; z *= 1j; y ¦ z[:, 1:] *= w[:, :3]; z
    y = z[:, [0, 1]]; y *= 2; z ¦ y = z.astype(z.dtype); y[...] = 0; z ¦ y = z[0, 0]; y += 1; z, y
    y = z[0, 0]; z[...] = 0; y ¦ y = z.copy(); y[...] = 0; z ¦ list(z.T) ¦ x.astype(np.complex64)
    y = np.asarray(z, like=x); y[0] = 0; z ¦ y = z.real.copy(); y[...] = 0; z ¦ z[...] = z[::-1]; z
    y = z.sum(); s = y; y += 1; s, y ¦ y = np.fft.fftshift(z, ()); y[...] = 0; z
    z[z.real == x] = 2 + 1j; z ¦ y = s = z[0, 0] ** 2; y += 1; s, y ¦ y = s = 2**z.sum(); y *= 2; s
    y = np.fft.fft(x); y[:, 1:] *= 2; np.fft.ifft(y)
    """),
]


def parts(program, x, y):
    c = np.array([1j, 2, -1 + 0.5j, 3 - 1j], np.result_type(x.dtype, 1j))
    operands = {"x": x.copy(), "z": x + 1j * y, "w": y - 0.5j * x * x, "c": c}
    for result in evaluate(program, operands):
        yield from (result.real, result.imag) if result.dtype.kind == "c" else [result]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-13)])
def test_a_program_gives_what_numpy_gives(b, dtype, tolerance):
    feeds = dict(zip("xy", np.random.default_rng(0).standard_normal((2, 3, 4), dtype), strict=True))
    holders = [b.create_input(name=name, data_type=dtype, shape=["n", 4]) for name in feeds]
    built = [gw.op.Identity(part) for program in PROGRAMS for part in parts(program, *holders)]
    wanted = [(program, part) for program in PROGRAMS for part in parts(program, *feeds.values())]
    for got, (program, part) in zip(b.run(feeds, built).values(), wanted, strict=True):
        np.testing.assert_allclose(got, part, tolerance, tolerance, err_msg=program, strict=True)


def test_each_function_is_in_a_program():
    assert [name for name in COVERED if f"np.{name}(" not in " ".join(PROGRAMS)] == []


def test_only_a_holder_brings_double_precision_into_an_operator(b):
    z, table = np.fft.fft(b.create_input(shape=[4])), np.ones(4, complex)
    assert (z * table).dtype == (table.real * z).dtype == (z.real * table).dtype == np.complex64
    assert (z * z.real.astype(float)).dtype == np.multiply(z, table).dtype == np.complex128


@pytest.mark.parametrize(
    "program",
    lines("""
    np.sin(z) ¦ np.sort(z) ¦ z.max() ¦ np.var(z) ¦ z < 1 ¦ x < z ¦ x // 1j ¦ z % 2 ¦ bool(z)
    np.fft.rfft(z) ¦ np.linalg.inv(z) ¦ np.vdot(z, z) ¦ np.add.reduce(z) ¦ np.take(x, z)
    z.astype(float) ¦ np.sum(z, initial=1) ¦ np.pad(z, 1, constant_values=1) ¦ np.add(z, 1, out=z)
    np.diff(z, 1, -1, 1) ¦ np.asarray(z) ¦ gw.op.Add(x, z) ¦ b.set_output(z) ¦ x[0] = z[0]; x
    np.where(z, x, x) ¦ np.fft.fft(x, out=x) ¦ x *= 1j; x ¦ x += z; x
    gw.trace(np.fft.fft, {"a": np.ones(2)})
    """),
)
def test_anything_else_raises(b, refused, program):
    x = b.create_input(shape=[4, 4])
    z = np.fft.fft(x)
    with refused(b, TypeError, "(?i)complex"), b.transaction():
        evaluate(program, {"x": x, "z": z, "gw": gw, "b": b})
