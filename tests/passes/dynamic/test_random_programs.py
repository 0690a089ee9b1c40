"""Programs with dynamic sizes are frozen, optimized and freed: each is its original, or is refused.

There are two exceptions, in which the frozen model is that of another program that deserves to be
freed. The result must then equal that program:

- `idle`: without some steps, the program freezes to the same operators and results.
- `number`: a size had become a number that no constant shows as a listed formula, or 0 or 1.

`GRAPHWRIGHT_SEEDS=1000 pytest -s` runs so many for the batch and as many for lengths, with a tally.
"""

import itertools
import os
from collections import Counter

import numpy as np
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as ort

import graphwright as gw
from testkit.freezing import axes_of, traced
from testkit.invariants import violations
from testkit.random_graphs import Dice
from testkit.sized_programs import random_program
from testkit.support import session_of

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "20").split(":")))
FAILURES = ort.Fail, ort.InvalidArgument, ort.RuntimeException

pytestmark = pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")


def build(program, names=(), numbers=None):
    """With these names dynamic."""
    sizes = {name: size for name, size in program.frozen.items() if name not in names}
    return traced(lambda x, mask: program(x, mask, numbers), program.shapes, sizes)


def freeze(program):
    """By an exporter's trace, or by fixing the sizes of the dynamic model."""
    if program.seed % 2:
        return build(program)
    b = build(program, program.freed)
    b.fix_dims({name: program.frozen[name] for name in program.freed})
    return b


def runner(b, program):
    session = session_of(b.to_onnx())

    def run(sizes):
        """None if the model does not take these sizes."""
        rng = np.random.default_rng(0)
        shapes = {key: [sizes.get(s, s) for s in shape] for key, shape in program.shapes.items()}
        try:
            return session.run(
                None, {k: rng.normal(size=s).astype("f") for k, s in shapes.items()}
            )[0]
        except FAILURES:
            return None

    return run


def same(a, b):
    if a is None or b is None or a.shape != b.shape:
        return False
    return np.allclose(
        a, b, rtol=1e-3, atol=1e-4 * max(1, np.abs(a).max(initial=0)), equal_nan=True
    )


def other_sizes(program, run):
    """Three at which the original runs, if there are as many."""
    d, found = Dice(program.seed), []
    batches = [n for n in d.shuffled([1, 2, 3, 5]) if n != program.frozen["n"]]
    for _ in range(60):
        sizes = program.frozen | {name: d.randint(2, 36) for name in program.freed}
        sizes["n"] = batches[len(found)] if "n" in program.freed else sizes["n"]
        is_new = all(sizes[name] != program.frozen[name] for name in program.freed)
        if is_new and sizes not in found and (y := run(sizes)) is not None and y.size:
            found.append(sizes)
            if len(found) == 3:
                return found
    return None


def valid_program(seed, is_batch):
    """The first that runs at its frozen sizes and three others."""
    for attempt in range(1000):
        program = random_program(seed + attempt * 1_000_001, is_batch)
        try:
            original, _ = runner(build(program, program.freed), program), build(program)
        except gw.ShapeError:
            continue
        y = original(program.frozen)
        if (
            y is not None
            and y.size
            and np.isfinite(y).all()
            and (sizes := other_sizes(program, original))
        ):
            return program, original, freeze(program), sizes
    raise AssertionError(f"No program runs for the seed {seed}.")


def operators(b):
    return Counter(node.op_type for graph in b._model.graphs() for node in graph.nodes)


def shows(b, number):
    constants = (v.tensor for graph in b._model.graphs() for v in graph.values.values() if v.tensor)
    forms = [f(number) for f in (float, np.sqrt, np.log)] + [1 / number, number**-0.5]
    return any(
        t.size == 1 and t.numpy().dtype == "f" and np.isclose(t.numpy().item(), forms).any()
        for t in constants
    )


def twins(program, frozen, optimized):
    """The other programs that this frozen model may have come from, each with its exception."""
    build(program, numbers=(numbers := {}))
    choices = []
    for place, own in numbers.items():
        is_hidden = any(
            n in (0, 1) or kind == "unlisted" or (kind == "listed" and not shows(frozen, n))
            for n, kind in own
        )
        choices.append([(), *[None] * (place < len(program.steps) - 1), *[own] * is_hidden])
    y = runner(frozen, program)(program.frozen)
    for chosen in itertools.product(*choices):
        twin = program.with_stiff(dict(enumerate(chosen)))
        try:
            b = freeze(twin)
        except gw.ShapeError:
            continue
        if optimized:
            b.optimize()
        if None in chosen and operators(b) - Counter(Identity=99) != operators(frozen) - Counter(
            Identity=99
        ):
            continue
        if same(y, runner(b, twin)(twin.frozen)):
            yield twin, "idle" if None in chosen else "number"


def outcome(program, original, frozen, sizes, optimized):
    b = frozen.copy()
    try:
        b.make_dynamic(axes_of(program.shapes, program.freed), batch="n" in program.freed and "n")
    except gw.ShapeError:
        return "refused"
    assert not violations(b._model)
    results = list(map(runner(b, program), sizes))
    if all(map(same, map(original, sizes), results)):
        return "equal"
    for twin, exception in twins(program, frozen, optimized):
        run = runner(build(twin, twin.freed), twin)
        if all(
            (y is None and run(s) is None) or same(run(s), y)
            for s, y in zip(sizes, results, strict=True)
        ):
            return exception
    return "wrong"


@pytest.mark.parametrize("kind", ["batch", "lengths"])
def test_a_frozen_program_becomes_its_original_or_is_refused(kind):
    tally, wrong = {False: Counter(), True: Counter()}, []
    for seed in SEEDS:
        program, original, frozen, sizes = valid_program(seed, kind == "batch")
        for optimized in tally:
            if optimized:
                frozen.optimize()
            tally[optimized][found := outcome(program, original, frozen, sizes, optimized)] += 1
            wrong += [(seed, optimized, [s.__name__ for s in program.steps])] * (found == "wrong")
    print(f"\n{kind}: as frozen {dict(tally[False])}, optimized {dict(tally[True])}")
    assert not wrong
    assert tally[True]["equal"] > len(SEEDS) * {"batch": 0.6, "lengths": 0.1}[kind]
