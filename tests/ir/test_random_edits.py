"""After any edit the invariants hold, and after one that fails the model saves as it did before.

GRAPHWRIGHT_SEEDS=5000 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import graphwright as gw
from testkit.invariants import violations
from testkit.random_edits import EDITS, REFUSALS, Abandoned
from testkit.random_graphs import Dice, random_builder, random_model
from testkit.rewriting import UNRUNNABLE
from testkit.shape_truth import judge_shapes, real_shapes, without_declared_shapes

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "150").split(":")))
STEPS = 12


def saved(builder):
    return builder.to_onnx(annotate=False).SerializeToString()


def step(d, builder, outcomes, depth=0):
    """One edit, or a transaction of several steps."""
    prepare = d.choice(EDITS) if depth == 2 or d.coin(0.8) else None
    name = prepare.__name__ if prepare else "transaction"

    def transaction():
        with builder.transaction():
            for _ in range(d.randint(1, 4)):
                step(d, builder, outcomes, depth + 1)
            if d.coin(0.4):
                raise Abandoned

    d.opset = builder.opsets[""]
    try:
        action = prepare(d, builder) if prepare else transaction
    except REFUSALS:
        return
    before = saved(builder)
    try:
        action()
    except REFUSALS:
        outcomes[name, "refused"] += 1
        assert saved(builder) == before, f"a failed {name} has left something behind"
    else:
        outcomes[name, "done"] += 1
    assert not (found := violations(builder._model)), (name, found[:2])


def assert_written_shapes_are_true(builder, rng):
    """A fresh inference would take a stale declaration at its word too, so onnxruntime judges."""
    model, feeds = builder.to_onnx(annotate=False), {}
    sizes = {}
    for x in builder.inputs:
        if x.shape is None or not all(isinstance(s, int) or str(s).isidentifier() for s in x.shape):
            return 0
        shape = [
            s if isinstance(s, int) else sizes.setdefault(s, 2 + len(sizes) % 3) for s in x.shape
        ]
        feeds[x.value_name] = rng.integers(1, 3, shape).astype(x.dtype)
    with suppress(*UNRUNNABLE):
        truths = real_shapes(without_declared_shapes(model), [feeds])
        if any(0 in shape for shape in truths[0].values()):
            return 0  # onnxruntime takes more empty operands than the specification allows
        assert not judge_shapes(model, truths).wrong
        return 1
    return 0


def check_seed(seed, outcomes):
    builder = random_builder(seed) if seed % 3 == 0 else gw.GraphBuilder(random_model(seed))
    d = Dice(seed)
    d.start(builder)
    for _ in range(STEPS):
        step(d, builder, outcomes)
    assert saved(builder.copy()) == saved(builder)
    outcomes["run"] += assert_written_shapes_are_true(builder, np.random.default_rng(seed))


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_random_edits_keep_the_invariants():
    outcomes = Counter()
    for seed in SEEDS:
        try:
            check_seed(seed, outcomes)
        except Exception as error:
            raise AssertionError(f"seed {seed}: {error!r}") from error
    if len(SEEDS) >= 150:  # the test is worth something only if edits both work and fail
        kinds = {edit.__name__ for edit in EDITS} | {"transaction"}
        assert all(outcomes[kind, "refused"] for kind in kinds), outcomes
        assert all(outcomes[kind, "done"] for kind in kinds - {"cond_that_fails"}), outcomes
        assert outcomes["run"] > 0.5 * len(SEEDS), outcomes
