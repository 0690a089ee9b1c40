"""Programs that must give the same on holders as on arrays. Each is one line of Python.

Their operands are the names in `numpy_differences.OPERANDS`. The first axis of `x` is `n`.
"""

import numpy as np


def lines(text):
    return [
        part.strip() for line in text.splitlines() for part in line.split(" ¦ ") if part.strip()
    ]


def each(names, *templates):
    return [template.replace("F", f"np.{name}") for name in names.split() for template in templates]


UNARY = """absolute fabs negative positive conjugate sign square sqrt cbrt rint floor ceil trunc fix
    modf frexp exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh
    arcsinh arccosh arctanh deg2rad rad2deg radians degrees isnan isinf isfinite isposinf isneginf
    signbit invert logical_not real imag nan_to_num"""
BINARY = """add subtract multiply divide floor_divide remainder fmod divmod power float_power
    maximum minimum fmax fmin hypot logaddexp logaddexp2 arctan2 copysign heaviside nextafter
    ldexp equal not_equal less less_equal greater greater_equal logical_and logical_or
    logical_xor"""
ON_INTEGERS = "gcd lcm bitwise_and bitwise_or bitwise_xor left_shift right_shift"

# These hold to a few units in the last place, from the smallest floats to the largest.
ELEMENTWISE = [
    *each(UNARY, "F(x)"),
    *each(f"{BINARY} {ON_INTEGERS}", "F(x, y)", "F(x, 3)"),
    *each(BINARY, "F(2.5, x)"),
    *each(ON_INTEGERS, "F(w, x)"),
    *each("power hypot floor_divide less arctan2", "F(x, w)"),
    *each("floor_divide remainder fmod power less equal", "F(x, -1)", "F(x, 0)", "F(-7, x)"),
    *each("less greater_equal not_equal", "F(x, 2**40)", "F(n, x)"),
    *each("add divide maximum", "F(np.float32(2), x)", "F(np.arange(4), x)", "F(x, [1, 2, 3, 4])"),
    *each("subtract less maximum", "F.outer(v, w)"),
    *lines("""
    np.multiply(n, v.astype(float)) ¦ np.multiply(v, n**0.5) ¦ np.where(n == 1, x, y)
    np.add(x, y, dtype=np.float64) ¦ np.power(x, k) ¦ np.power(x, 13) ¦ np.left_shift(x, k)
    np.reciprocal(np.where(np.equal(x, 0), np.ones_like(x), x))
    np.add(x, y, out=x); x ¦ np.negative(x, out=x, where=mask) ¦ np.clip(x, 0, 1, out=x); x
    np.clip(x, -1, 2) ¦ np.clip(x, y, w) ¦ np.clip(x, None, 0.5) ¦ x.clip(1) ¦ np.clip(x, 2, 1)
    np.clip(x, -1000, 1000) ¦ np.clip(x, np.nan, 1) ¦ np.round(x)
    np.nan_to_num(x, nan=1, posinf=2, neginf=3) ¦ np.isclose(x, y)
    np.isclose(x, 1, 0.3, 0.3, True)
    np.allclose(x, x) ¦ np.allclose(x, y, atol=10) ¦ np.array_equal(x, y) ¦ np.array_equal(v, w)
    np.array_equal(x, x, equal_nan=True) ¦ np.array_equal(x, w) ¦ x << 2 ¦ x >> 1 ¦ 1 << x
    np.where(mask, x, y) ¦ np.where(x, 1, 0.5) ¦ np.where(mask, x, 2) ¦ np.where(x)
    np.select([mask, np.greater(x, 1)], [x, y], 1) ¦ np.choose(k, [x, y, w, 1])
    np.choose(i, [s, 2, 3], mode="wrap") ¦ np.choose(i, [s, 2, 3], mode="clip")
    """),
]

AXES = ("F(x)", "F(x, 0)", "F(t, axis=-1, keepdims=True)")
MORE_AXES = (*AXES, "F(t, (0, 1))", "F(t, (2, 0), keepdims=True)", "F(x, ())", "F(s)")

# These only move and compare elements, so they are exact on any.
MOVES = [
    *each("max min amax amin nanmax nanmin any all count_nonzero ptp", *MORE_AXES),
    *each("argmax argmin nanargmax nanargmin", *AXES, "F(t, keepdims=True)"),
    *each("max min nanmax", "F(x, 0, initial=1)", "F(x, initial=0, where=mask, keepdims=True)"),
    *each("any all", "F(x, 1, where=mask)"),
    *each("maximum minimum fmax fmin logical_and logical_or", "F.reduce(x)", "F.accumulate(t, 1)"),
    *each("sort", "F(x)", "F(t, 1)", "F(x, None)"),
    *each("argsort", "F(x, stable=True)", "F(t, 1, 'stable')", "F(x, None, 'stable')"),
    *each("nonzero flatnonzero argwhere unique", "F(t)", "F(v)"),
    *each("unique_counts unique_inverse unique_all", "F(x)"),
    *each("isin union1d intersect1d setdiff1d setxor1d", "F(x, w)", "F(w, v)"),
    *each("ravel transpose flip flipud fliplr matrix_transpose linalg.matrix_transpose", "F(t)"),
    *each("copy diagonal linalg.diagonal tril triu zeros_like ones_like rot90", "F(t)", "F(x)"),
    *each("atleast_1d atleast_2d atleast_3d", "F(s, v, x)", "F(t)"),
    *each("concatenate stack hstack vstack dstack column_stack", "F([x, y])", "F((v, u, v))"),
    *each("split array_split", "F(x, 2, 1)", "F(x, 2)", "F(t, [1, 3, -1], 1)", "F(x, [n // 2])"),
    *each("tril triu diagonal diag", "F(x, 1)", "F(x, -2)"),
    *each("tril diag diagflat", "F(v)", "F(v, -1)", "F(w, 2)"),
    *each("asarray array asanyarray ascontiguousarray", "F([1, 2], like=x)", "F(x, bool, like=x)"),
    *[
        f"np.pad({operand}, {mode!r})"
        for mode in ("constant", "edge", "reflect", "symmetric", "wrap")
        for operand in ("x, 1", "x, ((0, 7), (9, 2))", "w, (n, 1)")
    ],
    *lines("""
    x.max(1) ¦ x.min() ¦ x.argmax(-1) ¦ x.argmin() ¦ x.any(0) ¦ x.all() ¦ x.flatten() ¦ x.ravel("F")
    x.argsort(0, "stable") ¦ x.nonzero() ¦ t.mT ¦ x.swapaxes(0, 1) ¦ x.copy() ¦ x.take(i, 1)
    x.repeat(2) ¦ x.diagonal() ¦ x[:, :1].squeeze(1) ¦ x.sort(0); x ¦ x.fill(1); x
    np.partition(x, 2)[:, 2] ¦ np.take_along_axis(x, np.argpartition(x, -1)[:, -1:], 1)
    np.lexsort((v, u)) ¦ np.lexsort((x, y, mask), 0) ¦ np.argwhere(s) ¦ np.sort(np.unique_values(x))
    np.searchsorted(np.sort(v), y) ¦ np.sort(w).searchsorted(t, "right")
    np.searchsorted(v, s, sorter=np.argsort(v)) ¦ np.searchsorted([0, 1, 1, 2], x)
    np.digitize(x, [0, 1, 1, 2]) ¦ np.digitize(x, [2, 1, 0], True)
    np.digitize(x, np.sort(i)[::-1])
    np.unique(x, True, True, True) ¦ np.unique(v, return_counts=True, equal_nan=False)
    [np.ravel(a) for a in np.unique(k, True, True, True, 0)] ¦ np.unique(np.greater(t, 0), axis=1)
    np.unique(v, axis=0)
    np.block([[x, y], [m, m]]) ¦ np.block([v, 1, s]) ¦ np.max(s, -1) ¦ np.logical_xor.reduce(x)
    np.bitwise_and.reduce(x, keepdims=True) ¦ np.bitwise_or.reduce(k, None) ¦ np.gcd.reduce(x, 1)
    np.isin(x, np.arange(-20, 20), invert=True) ¦ np.isin(x, [])
    np.bincount(k.ravel()) ¦ np.bincount(k[:, 0], minlength=3)
    np.histogram(x, [-2, 0, 1, 3]) ¦ np.histogram(x, 4, (-2, 2))
    np.reshape(t, (n, 6)) ¦ np.reshape(t, (3, -1)) ¦ np.reshape(t, (3, 2, n), order="F")
    np.reshape(x, (x.size,)) ¦ np.reshape(s, (1, 1)) ¦ np.reshape(w[:1], ())
    np.transpose(t, (1, -1, 0))
    np.swapaxes(t, 0, -1) ¦ np.moveaxis(t, 0, -1) ¦ np.moveaxis(t, (0, 1), (2, 0))
    np.rollaxis(t, 2)
    np.expand_dims(x, -1) ¦ np.expand_dims(x, (0, 3)) ¦ np.squeeze(m[None, :1]) ¦ np.astype(x, bool)
    np.broadcast_to(w, (n, 4)) ¦ np.broadcast_to(s, 3) ¦ np.broadcast_arrays(v[:, None], w, s)
    np.flip(t, 1) ¦ np.flip(t, (0, -1)) ¦ np.rot90(t, 2, (2, 1)) ¦ np.rot90(x, -1) ¦ np.rot90(x, 4)
    np.roll(t, 2) ¦ np.roll(x, -7, 0) ¦ np.roll(x, (1, n), (0, 1)) ¦ np.roll(t, i[0], (1, 2))
    np.lib.stride_tricks.sliding_window_view(x, 2, 0)
    np.lib.stride_tricks.sliding_window_view(x, (1, 3))
    np.concatenate([x, m, np.ones((1, 4), np.int8)]) ¦ np.concatenate([x, w], None)
    np.concatenate((x, y), -1, dtype=float) ¦ np.stack([x, y], -1) ¦ np.hstack([v, 1, s])
    np.append(x, s) ¦ np.append(x, m, 0) ¦ np.unstack(t, axis=-1) ¦ np.array_split(t, 4, 1)
    np.hsplit(x, 2) ¦ np.vsplit(x, [1]) ¦ np.dsplit(t, 3) ¦ np.split(x, 1)
    np.tile(x, 2) ¦ np.tile(w, (n, 1, 2)) ¦ np.tile(x, (0, 1)) ¦ np.resize(v, (3, 3))
    np.resize(w, n)
    np.repeat(x, 3, 0) ¦ np.repeat(w, n) ¦ np.repeat(x, [1, 0, 2, 3], 1) ¦ np.repeat(x, k[:, 0], 0)
    np.repeat(s, 2) ¦ np.repeat(x, 0, 1) ¦ np.repeat(x, np.abs(i[0]), -1)
    np.pad(x, (1, 2), constant_values=1) ¦ np.pad(x, 1, constant_values=((1, 2), (3, 4)))
    np.pad(v, [(2, 0)], constant_values=np.ones_like(s))
    np.full_like(x, 3) ¦ np.full_like(x, w, bool) ¦ np.zeros_like(s, shape=(n, 2))
    np.empty_like(x)[:0] ¦ np.empty((2, 0), like=x) ¦ np.zeros((3, 2), like=x)
    np.ones(n, int, like=x)
    np.full((2, n), s, like=x) ¦ np.eye(n, 3, 1, like=x) ¦ np.identity(n, bool, like=x)
    np.tri(n, k=-1, like=x) ¦ np.arange(n, like=x) ¦ np.arange(2 * n, 1, -3, like=x)
    np.arange(0, n, 0.25, like=x) ¦ np.arange(n, dtype=np.float32, like=x) ¦ np.arange(3, like=x)
    np.asarray([n, 2], like=x) ¦ np.meshgrid(v, w)
    np.meshgrid(v, w, i, indexing="ij", sparse=True)
    np.take(x, i, 1) ¦ np.take(x, [[0, -1]]) ¦ np.take(v, i, mode="wrap")
    np.take(v, i, mode="clip")
    np.take(np.arange(4, like=k), k) ¦ np.take(x, [], 0) ¦ np.take_along_axis(x, k, 1)
    np.take_along_axis(x, i[None], -1) ¦ np.take_along_axis(w[None], k, 1)
    np.take_along_axis(m, i, None)
    np.compress(mask[:, 0], x, 0) ¦ np.compress([0, 1, 1], x, 1) ¦ np.extract(mask, x)
    np.diagonal(t, 1, 2, 1) ¦ np.delete(x, 1, 1) ¦ np.delete(x, -1, 0) ¦ np.delete(x, i, 1)
    np.delete(x, slice(None, None, 2)) ¦ np.delete(x, mask[:, 0], 0) ¦ np.delete(v, [0, 0, -1])
    np.insert(x, 1, 7, 1) ¦ np.insert(x, 0, np.ones_like(w), 0) ¦ np.insert(w, i, [1, 2, 3])
    np.insert(v, -1, [1, 2]) ¦ np.insert(x, [1], [[5]], 1)
    np.unravel_index(k, (2, 1, 2)) ¦ np.ravel_multi_index((k, k), (4, 5))
    np.ravel_multi_index((i, i), (2, 3), mode="wrap") ¦ np.add(np.size(x), np.zeros_like(i))
    x[0] = 1; x ¦ x[:, -1] = x[:, 0]; x ¦ x[1:3] = x[:1]; x ¦ x[::-2, 1:] = 2; x ¦ x[...] = x[:1]; x
    x[mask] = 0; x ¦ x[mask] = x[::-1][mask]; x ¦ x[mask[:, 0]] = np.arange(4); x
    x[:, i] = [1, 2, 3]; x
    x[..., np.greater(w, 0)] = 1; x ¦ x[:, np.array([True, False, True, False])] = [1, 2]; x
    t[0, :, [0, 2]] = 1; t ¦ t[..., None, 1] = 3; t ¦ t[:, n // 2 :] = 0; t
    t[..., 0] = t[..., 2]; t
    x[np.arange(n, like=x), k[:, 0]] = 1; x ¦ x[0, 0] = mask[0, 0]; x ¦ x[:] = np.ones((1, 1, 4)); x
    s[()] = 1; s ¦ z = x[::-1]; z = z.copy(); x[0] = 0; z, x ¦ z = x == x; z[:, 0] = False; z
    x[:, [0, 0]] = [1, 2]; x ¦ x[True] = 1; x ¦ x[mask] = mask[mask]; x ¦ w[k] = k; w
    np.put(x, i, [1, 2]); x ¦ np.put(w, [9], 1, "clip"); w ¦ np.put_along_axis(x, k[:, :2], 1, 1); x
    np.putmask(x, mask, [1, 2, 3]); x ¦ np.place(x, mask, [1, 2]); x
    np.copyto(x, y, where=mask); x
    np.fill_diagonal(x, 1); x ¦ np.fill_diagonal(m, [1, 2]); m
    """),
]

# These add up rounding errors, in an order that NumPy leaves open.
SUMS = [
    *each("sum prod mean var std median average", *MORE_AXES),
    *each("nansum nanprod nanmean nanvar nanstd nanmedian", *AXES),
    *each("sum prod mean var nanmean", "F(x, 0, float)", "F(x, 1, where=mask)"),
    *each("sum prod", "F(x, 0, initial=2)", "F(k, dtype=np.int8)", "F(x, dtype=bool)"),
    *each("var std nanvar", "F(x, 0, ddof=1)", "F(x, correction=1.5)"),
    *each("cumsum cumprod nancumsum nancumprod", "F(x)", "F(t, 1)", "F(t, -1, float)"),
    *each("cumulative_sum cumulative_prod", "F(v)", "F(x, axis=0, include_initial=True)"),
    *each("add multiply logaddexp", "F.reduce(x)", "F.reduce(t, (0, 2))", "F.accumulate(x)"),
    *each("add subtract multiply", "F.at(w, k, w[0]); w", "F.at(x, (slice(None), i), x[:, :3]); x"),
    *each("quantile nanquantile", "F(x, 0.3)", "F(t, [0, 0.5, 1], 1, keepdims=True)"),
    *each("percentile nanpercentile", "F(x, 25, 1)", "F(x, [[10, 90]], 0)"),
    *[f"np.quantile(x, 0.5, 0, method={m!r})" for m in ("lower", "higher", "nearest", "midpoint")],
    *each("matmul dot linalg.matmul", "F(x, m)", "F(x, w)", "F(v, y)", "F(v, u)", "F(v, t)"),
    *each("inner vecdot linalg.vecdot", "F(x, y)", "F(x, w)"),
    *each("outer linalg.outer vdot kron", "F(v, u)"),
    *each("trace linalg.trace", "F(t)", "F(x, offset=1)"),
    *each("convolve correlate", "F(v, w, 'full')", "F(v, w, 'same')", "F(w, v, 'valid')"),
    *[f"np.linalg.norm(x, {order}, 0)" for order in (None, 0, 1, 3, "np.inf", "-np.inf")],
    *[f"np.linalg.norm(t, {order}, (2, 1), True)" for order in ("'fro'", 1, -1, "np.inf")],
    *lines("""
    x.var(0) ¦ x.std() ¦ x.prod(1) ¦ x.cumsum(0) ¦ x.cumprod(1) ¦ x.dot(w) ¦ m.trace()
    np.round(k.astype(float) / 7, 2) ¦ np.around(k * 17, -1) ¦ x.round(1) ¦ np.sinc(x)
    np.average(x, 1, [1, 2, 3, 4], True) ¦ np.average(x, weights=k + 1)
    np.average(x, 0, returned=True)
    np.var(x, 1, mean=np.mean(x, 1, keepdims=True)) ¦ np.quantile(w, np.divide(k[:, 0], 4))
    np.cov(x.T) ¦ np.cov(v, u) ¦ np.cov(x, rowvar=False, bias=True) ¦ np.cov(w)
    np.corrcoef(w, [1, 2, 4, 8])
    np.bincount(k[:, 0], v) ¦ np.histogram(k, [0, 1, 4], weights=k)
    np.histogram(k, [0, 1, 4], density=True)
    np.histogram(k * 2, 3) ¦ np.histogram(k[:, 0].astype("f"), 4) ¦ np.logspace(i[0], 2, n, base=2)
    np.subtract.reduce(x) ¦ np.hypot.reduce(t, 1) ¦ divmod(k, 3) ¦ divmod(np.int64(7), k)
    np.dot(x, 2) ¦ np.kron(x, t) ¦ np.matvec(x, w) ¦ np.vecmat(v, y) ¦ np.vecdot(x, y, axis=0)
    np.tensordot(x, y) ¦ np.tensordot(t, y, (1, 0)) ¦ np.linalg.tensordot(v, w, axes=0)
    np.cross(t, w[:3]) ¦ np.linalg.cross(x.T[:3], y.T[1:], axis=0) ¦ np.linalg.multi_dot([x, m, w])
    np.linalg.matrix_power(m, 3) ¦ np.linalg.matrix_power(m, 0)
    np.linalg.det(mask[..., None].astype("f") + np.eye(4, dtype="f"))
    np.einsum("ij,jk", x, m) ¦ np.einsum("bnd,nK->Kb", t, x) ¦ np.einsum("ii->i", m)
    np.einsum("ii", m)
    np.einsum("...j,...j->...", x, w) ¦ np.einsum("ij->", x) ¦ np.einsum("ij,ij,j->i", x, m[:1], w)
    np.einsum("i,j", v, w, optimize=True) ¦ np.einsum("...ij->...ji", t)
    np.einsum("bik,bjk->bij", t, t)
    np.einsum("ik,jk->ij", x.T, y.T) ¦ np.einsum("abc,abc", t, t)
    np.einsum("iji,->j", m[:, None], s)
    np.linalg.norm(t) ¦ np.linalg.vector_norm(t, axis=(0, 1)) ¦ np.linalg.matrix_norm(t)
    np.diff(x) ¦ np.diff(x, 2, 0) ¦ np.diff(x, axis=0, prepend=0, append=m)
    np.ediff1d(k, 1, [2, 3])
    np.gradient(x) ¦ np.gradient(x, 0.5, axis=0) ¦ np.trapezoid(x) ¦ np.trapezoid(x, v, axis=0)
    np.interp(x, [-1, 0, 2], w[:3]) ¦ np.interp(x, np.arange(n, like=x), v, -1, 9)
    np.polyval([1, 2, 3], x)
    np.linspace(k, 9, 4, axis=-1) ¦ np.linspace(0, i[0], n, False, True) ¦ np.linspace(i[0], 8, n)
    """),
]

# A complex result is compared by its parts.
_PARTS = "z = {}; z.real, z.imag".format
_REGULAR = "a = np.add(mask[..., None], np.eye(4, dtype=x.dtype)[::-1] * 5); "
FOURIER = [
    *map(_PARTS, each("fft.fft fft.ifft fft.rfft fft.ihfft", "F(x)", "F(t, 5, 1, 'ortho')")),
    *map(_PARTS, each("fft.fft2 fft.ifft2 fft.rfft2", "F(t)", "F(x, (3, 6), norm='forward')")),
    *map(_PARTS, each("fft.fftn fft.ifftn fft.rfftn", "F(t)", "F(t, (-1, 3), (1, 0))")),
    *each("fft.irfft fft.hfft", "F(x)", "F(np.fft.fft(x), 7, 0)", "F(np.fft.fft(x, axis=0), n, 0)"),
    *each("fft.irfft2 fft.irfftn", "F(np.fft.rfft2(t))", "F(x, (n, 3), (0, 1), 'ortho')"),
    *each("fft.fftshift fft.ifftshift", "F(t)", "F(np.fft.fft(x), 0).imag"),
]
SOLVING = [
    *(_REGULAR + call for call in each("linalg.inv linalg.slogdet linalg.det", "F(a)")),
    *(_REGULAR + call for call in each("linalg.solve", "F(a, w)", "F(a, m)", "F(a[:, None], a)")),
    _REGULAR + "np.linalg.matrix_power(a, -2)",
    *each(
        "linalg.cholesky",
        "F(np.add(np.eye(n, like=x) * n, k[:, :1] > 1))",
        "F(np.add(mask[..., None], np.eye(4) * 5), upper=True)",
    ),
]
SUMS += [*FOURIER, *SOLVING]
ELEMENTWISE += ["np.angle(x)", "np.angle(x, True)"]

if not hasattr(np, "matvec"):  # an older NumPy, whose cov also takes one row for a vector
    NEWER = ("matvec", "vecmat", "unstack", "cumulative_", "rowvar=False")
    MOVES, SUMS = ([c for c in group if not any(n in c for n in NEWER)] for group in (MOVES, SUMS))
