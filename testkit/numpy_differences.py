"""Runs a program on arrays and, through onnxruntime, on holders.

`python -m testkit.numpy_differences [FIRST:]SEEDS [PATTERN [quick]]` tries the programs that match,
with that range of seeds. `quick` feeds each model three sets of data rather than fifteen.
"""

import re
import sys
import warnings
import zlib
from collections import Counter

import numpy as np
import onnxruntime

import graphwright as gw
from testkit.numpy_cases import ELEMENTWISE, MOVES, SUMS

# A shape, and the element type where it is not drawn. `i` and `k` are indices for an axis of 4.
OPERANDS = {
    "x": (("n", 4), None),
    "y": (("n", 4), None),
    "t": ((2, "n", 3), None),
    "v": (("n",), None),
    "u": (("n",), None),
    "w": ((4,), None),
    "m": ((4, 4), None),
    "s": ((), None),
    "mask": (("n", 4), bool),
    "i": ((3,), np.int64),
    "k": (("n", 4), np.int64),
}
DTYPES = list(map(np.dtype, "?bBhHiIlLeffffddl"))
OPSETS = (23, 23, 18, 17, 13)
SIZES = (0, 1, 2, 4, 7)
PROGRAMS = [*ELEMENTWISE, *MOVES, *SUMS]
# What may be refused, and below which opset.
FIRST_OPSETS = {"bitwise_(and|or|xor)": 18, r"bincount|histogram|\.at\(": 16, "fft": 17}
# NumPy's own result is arbitrary for these: on an empty array, and with NaN or infinity.
NOT_EMPTY = r"power\(x, -1|nanquantile|nanpercentile|bincount\(k\[:, 0\], v|irfft|hfft"
ONLY_FINITE = "unique_inverse|unique_all|multi_dot|axes=0|iji|bnd|fft|inv|solve"


def evaluate(program, operands):
    *statements, last = program.split("; ")
    names = {"np": np, **operands}
    exec("\n".join(statements), names)
    result = eval(last, names)
    return list(result) if isinstance(result, list | tuple) else [result]


def elements(random, name, dtype, shape, style):
    """Style 0 is small numbers with ties; 1 adds NaN, infinity and large integers; 2 any size."""
    if name in "ik":
        return random.integers(-4 if name == "i" else 0, 4, shape)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        plain = random.integers(max(limits.min, -4), 5, shape).astype(dtype)
        large = random.integers(limits.min, limits.max, shape, dtype)
        ends = random.choice(np.array([limits.min, limits.max], dtype), shape)
        others = np.where(random.random(shape) < 0.3, ends, large)
    else:
        limits = np.finfo(dtype)
        plain = np.asarray(random.integers(-8, 9, shape) / 4, dtype)
        others = random.choice([np.nan, np.inf, -np.inf, 0.0], shape)
        if style == 2:
            reach = random.choice([3, 30, limits.maxexp], shape).clip(max=limits.maxexp)
            sized = random.uniform(-1, 1, shape) * 2.0 ** (random.uniform(-1, 1, shape) * reach)
            others = np.where(random.random(shape) < 0.2, others, sized + 0.0)
    return np.where(random.random(shape) < (0, 0.15, 0.7)[style], others, plain).astype(dtype)


def build(program, dtypes, size, opset):
    """The builder, and the holders that the program gives."""
    b = gw.GraphBuilder("g", opset=opset)
    holders = {
        name: b.create_input(
            name=name, data_type=dtype, shape=[size if s == "n" else s for s in OPERANDS[name][0]]
        )
        for name, dtype in dtypes.items()
    }
    n = b.create_input(name="n_", shape=[size]).shape[0]
    results = evaluate(program, {**holders, "n": n})
    for place, result in enumerate(results):
        b.set_output(gw.op.Identity(result), name=f"result{place}")
    return b, results


def session_of(b):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(b.to_onnx().SerializeToString(), options)


def compare(program, got, wanted, holder, n, operands):
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (got.dtype, got.shape, wanted)
    assert holder.dtype == wanted.dtype and holder.rank == wanted.ndim
    for size, actual in zip(holder.shape, wanted.shape, strict=True):
        if isinstance(size, int) or size.symbols <= {"n"}:
            assert (size if isinstance(size, int) else size.evaluate({"n": n})) == actual, size
    if wanted.dtype.kind != "f" or program in MOVES:
        np.testing.assert_array_equal(got, wanted)
        return
    limits = np.finfo(wanted.dtype)
    rtol, atol = (2 if wanted.dtype == np.float16 else 8) * limits.eps, 2 * limits.tiny
    if "logaddexp" in program:  # whose terms may cancel
        atol = rtol
    if program in SUMS:
        floats = [wanted, *(x for x in operands.values() if x.dtype.kind == "f")]
        rtol = 16 * max(np.finfo(x.dtype).eps for x in floats)
        finite = [abs(x[np.isfinite(x)].astype(float)) for x in (wanted, *operands.values())]
        atol = rtol * max(x.max(initial=1) for x in finite)
    np.testing.assert_allclose(got.astype(float), wanted.astype(float), float(rtol), float(atol))


def trial(program, seed, is_quick=False):
    """Draws types, an opset and data. Gives how many runs agreed, or None for a refusal."""
    random = np.random.default_rng([zlib.crc32(program.encode()), seed])
    names = [name for name in OPERANDS if re.search(rf"(?<![.\w'\"]){name}\b(?![='\"])", program)]
    first = np.dtype(np.float32) if not seed else random.choice(DTYPES)
    dtypes = {
        name: np.dtype(OPERANDS[name][1] or (random.choice(DTYPES) if seed % 3 == 2 else first))
        for name in names
    }
    opset = int(random.choice(OPSETS)) if seed else 23
    fixed = int(random.choice(SIZES)) if seed % 4 == 3 else None
    runs = []
    styles = range(1 if re.search(ONLY_FINITE, program) else 2 if program in SUMS else 3)
    if re.search("quantile|percentile", program) and dtypes[names[0]].kind != "f":
        styles = range(1)  # NumPy's difference of two large integers wraps round
    if is_quick:
        styles = [random.choice(styles[1:] or styles)]
    for n in [fixed] if fixed is not None else (0, 1, 7) if is_quick else SIZES:
        for style in styles if n or not re.search(NOT_EMPTY, program) else ():
            operands = {
                name: elements(
                    random, name, dtype, [n if s == "n" else s for s in OPERANDS[name][0]], style
                )
                for name, dtype in dtypes.items()
            }
            try:
                with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                    given = {name: array.copy() for name, array in operands.items()}
                    runs.append((n, operands, evaluate(program, {**given, "n": n})))
            except (IndexError, OverflowError, TypeError, ValueError, ZeroDivisionError):
                continue  # NumPy has no result for these
    if not runs:
        return 0
    context = f"{program} with seed {seed} at opset {opset}, n={fixed}, {dtypes}"
    try:
        b, holders = build(program, dtypes, "n" if fixed is None else fixed, opset)
        if seed % 5 == 4:
            b.optimize()
        session = session_of(b)
        for n, operands, wanted in runs:
            feeds = {**operands, "n_": np.zeros(n, np.float32)}
            context = f"{context.splitlines()[0]}\n{operands}"
            results = session.run(None, {x.name: feeds[x.name] for x in session.get_inputs()})
            for got, array, holder in zip(results, wanted, holders, strict=True):
                compare(program, got, np.asarray(array), holder, n, operands)
    except Exception as error:
        too_old = any(re.search(text, program) and opset < at for text, at in FIRST_OPSETS.items())
        if too_old and isinstance(error, gw.SchemaError):
            return None
        error.add_note(context)
        raise
    return len(runs)


if __name__ == "__main__":
    totals = Counter()
    first, _, last = sys.argv[1].rpartition(":")
    for program in [p for p in PROGRAMS if re.search([*sys.argv, ""][2], p)]:
        try:
            counts = [
                trial(program, seed, len(sys.argv) > 3)
                for seed in range(int(first or 0), int(last))
            ]
        except Exception as error:
            totals["programs that differ"] += 1
            print(f"{error.__notes__[-1]}\n{type(error).__name__}: {error}\n")
        else:
            totals.update(programs=1, models=sum(map(bool, counts)), runs=sum(filter(None, counts)))
            totals["refused at an old opset"] += counts.count(None)
    print(dict(totals))
    sys.exit(totals["programs that differ"] > 0)
