"""Random programs with aliases, views, writes, mixed element types and `if` on sizes.

Each is run on arrays of three sizes, and once on holders of symbolic size. Then every variable must
be the same in onnxruntime, unless a line has raised.
`python -m testkit.random_programs [FIRST:]LAST` tries that range of seeds.
"""

import copy
import random
import re
import sys
import warnings
from collections import Counter
from functools import lru_cache

import numpy as np

import graphwright as gw
from testkit.numpy_differences import session_of

DTYPES = ["bool", "uint8", "int8", "int16", "uint32", "int32", "int64", "float16", "float64"]
DTYPES += ["float32"] * 5 + ["int64"]
SHAPES = [("n", 4), ("n", 4), ("n",), (4,), (3, 4), (4, 4), (2, "n", 4), (4, "n"), ()]
SIGNS = [*"+-*/+-*/", "//", "%", "**", "&", "|", "^", "<<", "@"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
SLICES = [":", ":", "1:", ":2", ":-1", "1:3", "::2", "::-1", "-2:"]


def forms(text):
    return [
        part.strip() for line in text.splitlines() for part in line.split(" ¦ ") if part.strip()
    ]


LITERALS = forms("""
    0 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ -1 ¦ 0.5 ¦ -1.5 ¦ 2.0 ¦ True ¦ np.float64(2) ¦ np.float32(0.5) ¦ np.int64(2)
    np.uint8(3) ¦ [1, 2, 0, 1] ¦ [0.5, 1, 2, 4] ¦ np.arange(4) ¦ np.eye(4)
    np.eye(4, k=1, dtype=np.float32).T
""")
# A and B are variables, K is a basic key, J any key, T an element type and X an axis.
VIEWS = forms("""
    A ¦ A ¦ A[K] ¦ A[K] ¦ A[K] ¦ A[K] ¦ A[K] ¦ A[K] ¦ A[K][K] ¦ A.T ¦ A.T ¦ A.transpose(1, 0, 2)
    A.swapaxes(0, -1) ¦ np.moveaxis(A, 0, -1) ¦ A.mT ¦ A.reshape(-1) ¦ A.reshape(-1, 2) ¦ A.ravel()
    np.reshape(A, A.shape[::-1]) ¦ A.reshape(1, *A.shape) ¦ np.expand_dims(A, X) ¦ A.real
    np.squeeze(A, X) ¦ np.flip(A, X) ¦ np.rot90(A) ¦ np.split(A, 2, X)[1] ¦ np.split(A, [1], X)[1]
    np.array_split(A, 3, X)[0] ¦ np.atleast_2d(A) ¦ np.asarray(A, like=B) ¦ same(A)
    called(same)(A) ¦ np.asarray(A, T, like=B) ¦ A.astype(T, copy=False)
    np.broadcast_to(A, (2, *A.shape)) ¦ np.lib.stride_tricks.sliding_window_view(A, 1, X)
    np.diagonal(A) ¦ A.conj() ¦ np.ascontiguousarray(A, like=B) ¦ called(lambda a: a[K])(A)
""")
COPIES = forms("""
    narrow(A + 0, A) ¦ narrow(A * 1, A) ¦ +A ¦ -A ¦ abs(A) ¦ ~A ¦ A.copy() ¦ np.copy(A)
    A.flatten() ¦ np.clip(A, None, None) ¦ np.diff(A, 0) ¦ np.pad(A, 0) ¦ np.take(A, [0], X)
    called(lambda a: a == 1)(A) ¦ called(lambda a: a.T + a.T)(A) ¦ np.repeat(A, 1, X)
    copy(A) ¦ A.astype(A.dtype) ¦ np.astype(A, A.dtype) ¦ np.array(A, like=B) ¦ np.positive(A)
    abs(A).astype(T) ¦ A[J] ¦ A[J] ¦ A[A > 0] ¦ A[B > 0] ¦ narrow(A * (A > 0), A) ¦ np.zeros_like(A)
    A.sum() ¦ A.sum(X) ¦ A.sum(()) ¦ A.mean(X, keepdims=True) ¦ A.mean() ¦ A.max(X) ¦ A.cumsum(X)
    np.concatenate([A], X) ¦ np.concatenate([A, B], X) ¦ np.stack([A, B], X) ¦ np.sort(A, X)
    np.where(A > 0, A, B) ¦ np.add(A, B) ¦ np.maximum(A, 1) ¦ np.roll(A, 1, X) ¦ np.tile(A, 1)
""")
# V is a value that can be assigned to A, R any operand and S an operator's sign.
WRITES = forms("""
    A S= R ¦ A S= R ¦ A S= R ¦ A S= R ¦ A += 1 ¦ A *= 2 ¦ A[K] S= R ¦ A[K] S= R ¦ A[J] S= R
    A[K] = V ¦ A[K] = V ¦ A[K] = V ¦ A[J] = V ¦ A[K][K] = V ¦ A[K][J] = V ¦ A.T[K] = V
    A[A > 1] = V ¦ A[K][A[K] < 2] = 1 ¦ A[...] = V ¦ A.fill(2) ¦ A.sort(X) ¦ np.copyto(A, R)
    np.add(A, R, out=A) ¦ np.multiply(B, 2, out=A) ¦ np.clip(A[K], 0, 1, out=A[K]) ¦ A -= A.mean()
    np.negative(A, out=A, where=A > 0) ¦ np.put(A, [0], 3) ¦ shift(A, R) ¦ called(shift)(A, 1)
    N = called(clamp)(A) ¦ N = called(halve_first)(A)
""")
ROWS = forms("for N in A: N += 1 ¦ for N in A: N[K] = V ¦ N, *_ = A ¦ *_, N = np.unstack(A)")
TESTS = forms("""
    A.shape[X] == 4 ¦ A.shape[X] % 2 == 0 ¦ A.size == 0 ¦ A.shape[X] != 1 ¦ A.shape[X] > 2
    A.shape == B.shape ¦ A.shape[X] ¦ len(A) < 4 ¦ A.shape[X] in (1, 4) ¦ A.shape[X] >= 0
    not A.shape[X] == B.shape[-1] ¦ A.ndim == 2 and A.shape[-1] == 4
""")


def shift(a, by):
    a += by


def clamp(a):
    a[a < 1] = 1
    return a


def halve_first(a):
    last = a[::-1]
    a[:1] //= 2
    return last


def narrow(result, *variables):
    """The one departure: an operator gives float64 only if a variable among its operands has it."""
    is_kept = result.dtype != np.float64 or any(x.dtype == np.float64 for x in variables)
    return result if is_kept else result.astype(np.float32)


HELPERS = {"np": np, "same": lambda a: a, "shift": shift, "clamp": clamp, "copy": copy.copy}
HELPERS["halve_first"] = halve_first
ON_ARRAYS = HELPERS | {"called": lambda function: function, "narrow": narrow}
ON_HOLDERS = HELPERS | {"called": gw.function, "narrow": lambda result, *_: result}
compiled = lru_cache(1000)(lambda line: compile(line, "<program>", "exec"))


def is_exact(array):
    """Whether no order of computing would round it, so that it may be compared or cast later."""
    if array.dtype.kind != "f":
        return array.itemsize < 4 or (abs(array.astype(float)) < 2**15).all()
    largest, steps = (8, 8) if array.dtype == np.float16 else (100, 16)
    return (abs(array) <= largest).all() and not (array * steps % 1).any()


class Program:
    """Lines are drawn at random, and kept if NumPy runs them at every size."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.opset = rng.choice([18, 23])
        first = rng.choice(DTYPES)
        self.inputs = {
            f"x{i}": (rng.choice([first, rng.choice(DTYPES)]), rng.choice(SHAPES)) for i in range(3)
        }
        sizes, data = (rng.choice([0, 1]), rng.choice([2, 3, 4]), 6), np.random.default_rng(seed)
        self.feeds = [
            {name: self.elements(data, n, *typed) for name, typed in self.inputs.items()}
            for n in sizes
        ]
        self.lines, self.usable, self.names = [], list(self.inputs), list(self.inputs)
        self.replay()
        length, has_tests = rng.randint(4, 10), rng.random() < 0.2
        while len(self.lines) < length and not self.add_line(has_tests):
            pass

    @staticmethod
    def elements(data, n, dtype, shape):
        numbers = data.integers(-4, 7, [n if size == "n" else size for size in shape])
        kind = np.dtype(dtype).kind
        return np.array(
            {"f": numbers / 2, "u": abs(numbers), "b": numbers > 0}.get(kind, numbers), dtype
        )

    def replay(self):
        self.scopes = [ON_ARRAYS | {k: x.copy() for k, x in feed.items()} for feed in self.feeds]
        for line in self.lines:
            self.run(line)

    def run(self, line):
        for scope in self.scopes:
            exec(compiled(line), scope)

    def add_line(self, has_tests):
        """True if the line has rounded a variable that is in use, which ends the program."""
        new = f"v{len(self.lines)}" if self.rng.random() < 0.85 else self.rng.choice(self.usable)
        line = self.draw(new, has_tests)
        try:
            self.run(line)
            is_new = any(new in scope for scope in self.scopes) and new not in self.names
            names = [*self.names, new] if is_new else self.names
            types = {tuple((type(s[x]), s[x].dtype, s[x].ndim) for x in names) for s in self.scopes}
        except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
            types = ()
        if len(types) != 1 or any(self.scopes[-1][x].size > 500 for x in names):
            self.replay()
            return False
        self.lines.append(line)
        self.names = names
        if is_new and all(is_exact(scope[new]) for scope in self.scopes):
            self.usable.append(new)
        return not all(is_exact(scope[x]) for scope in self.scopes for x in self.usable)

    def draw(self, new, has_tests):
        rng, chance = self.rng, self.rng.random()
        a, b = rng.choice(self.usable + self.usable[-2:] * 2), rng.choice(self.usable)
        if has_tests and chance < 0.25:
            form = f"if {rng.choice(TESTS)}: {rng.choice(WRITES[:-2])}"
        elif chance < 0.04 and len({np.shape(scope[a])[:1] for scope in self.scopes}) == 1:
            form = rng.choice(ROWS)
        elif chance < 0.4:
            form = rng.choice(WRITES)
        elif chance < 0.67:
            form = f"N = {rng.choice(VIEWS)}"
        elif chance < 0.78:
            form = f"N = {rng.choice(COPIES)}"
        else:
            other = rng.choice(["B", "B", "A.shape[X]", *rng.sample(LITERALS, 3)])
            pair = f" {rng.choice(SIGNS + COMPARISONS)} ".join(rng.sample(["A", f"({other})"], 2))
            form = f"N = narrow({pair}, A{', B' * (other == 'B')})"
        array, source = self.scopes[-1][a], self.scopes[-1][b]
        if isinstance(array, np.generic) and re.search(r"\bA \S= ", form):
            form = "_ = A, B; A S= B; A = narrow(A, *_)"  # for a scalar it is the plain operator
        # A negative float has no defined value as an unsigned integer.
        value = "abs(B)" if source.dtype.kind == "f" and array.dtype.kind == "u" else "B"
        if "T" in form.replace(".T", "").replace("mT", "") and array.dtype.kind == "f":
            dtypes = [dtype for dtype in DTYPES if dtype[0] != "u"]
        else:
            dtypes = DTYPES
        operands = ["B", "B[K2]", "B.sum()", "A.size", *rng.sample(LITERALS, 4)]
        parts = {
            "V": rng.choice([value, f"{value}[K2]", "0", "1", "2.5", "3", "[1, 2, 0, 3]"]),
            "R": rng.choice(operands),
            "K2": self.key(source.ndim),
            "K": self.key(array.ndim),
            "J": self.key(array.ndim, rng.choice(["[0]", "[1, 0]", "[-1, 1, 0]", "np.array(0)"])),
            "S": rng.choice(SIGNS),
            "T": f"np.{rng.choice(dtypes)}",
            "X": str(rng.randrange(-1, max(array.ndim, 1))),
            "A": a,
            "B": b,
            "N": new,
        }
        for letter, text in parts.items():
            form = re.sub(rf"(?<![.\w]){letter}\b", text, form)
        return form

    def key(self, rank, advanced=None):
        rng = self.rng
        items = [rng.choice([*SLICES, "0", "0", "1", "-1"]) for _ in range(rng.randint(0, rank))]
        if advanced:
            items[(place := rng.randrange(len(items) or 1)) : place + 1] = [advanced]
        for extra in ("...", "None"):
            if not items or rng.random() < 0.15:
                items.insert(rng.randint(0, len(items)), extra)
        return ", ".join(items)

    def __str__(self):
        return "\n".join([f"# opset {self.opset}, {self.inputs}", *self.lines])


def trial(seed):
    """Whether the program has an `if`, and the error with which it was refused, or None."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        program = Program(seed)
    has_if = any(line.startswith("if ") for line in program.lines)
    b = gw.GraphBuilder("g", opset=program.opset)
    scope = dict(ON_HOLDERS)
    for name, (dtype, shape) in program.inputs.items():
        scope[name] = b.create_input(name=name, data_type=dtype, shape=shape)
    try:
        for line in program.lines:
            try:
                exec(compiled(line), scope)
            except (gw.GraphError, TypeError, np.exceptions.AxisError) as error:
                return has_if, error
        for name in program.names:
            b.set_output(gw.op.Identity(scope[name]), name=f"last_{name}")
        session = session_of(b)
        for feed, arrays in zip(program.feeds, program.scopes, strict=True):
            for name, got in zip(program.names, session.run(None, feed), strict=True):
                compare(got, np.asarray(arrays[name]), scope[name], f"{name} for {feed}")
    except Exception as error:
        error.add_note(f"# seed {seed}\n{program}")
        raise
    return has_if, None


def compare(got, wanted, holder, note):
    assert got.dtype == holder.dtype == wanted.dtype, (note, got.dtype, wanted.dtype)
    assert got.shape == wanted.shape and holder.rank == wanted.ndim, (note, got.shape, wanted.shape)
    if not np.array_equal(got, wanted):
        assert wanted.dtype.kind == "f", (note, got, wanted)
        # A zero may have the other sign, and so may what is divided by it.
        got, wanted = (np.where(np.isinf(x), np.inf, x).astype(x.dtype) for x in (got, wanted))
        tolerance = 8 * float(np.finfo(wanted.dtype).eps)
        np.testing.assert_allclose(got, wanted, tolerance, 16 * tolerance, err_msg=note)


if __name__ == "__main__":
    totals, reasons = Counter(), Counter()
    first, _, last = sys.argv[1].rpartition(":")
    for seed in range(int(first or 0), int(last)):
        try:
            has_if, refusal = trial(seed)
        except Exception as error:
            totals["differ"] += 1
            notes = "\n".join(getattr(error, "__notes__", [f"# seed {seed}"]))
            print(f"{notes}\n{type(error).__name__}: {str(error)[:600]}\n", flush=True)
            continue
        kind = "with an if" if has_if else "without an if"
        totals.update([kind, f"refused {kind}"] if refusal else [kind])
        if refusal and not has_if:
            reasons[re.sub(r"'.*?'|^\S+: \S+|\d+", "_", str(refusal).splitlines()[0])[:90]] += 1
    print(*(f"{count:6} {reason}" for reason, count in reasons.most_common()), sep="\n")
    print(dict(totals))
    sys.exit(totals["differ"] > 0)
