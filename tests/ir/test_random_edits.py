"""After any edit the invariants hold, and after one that fails the model saves as it did before.

GRAPHWRIGHT_SEEDS=5000 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import graphwright as gw
from graphwright import op
from graphwright._inference import retyping
from graphwright._inference.graphs import infer_model
from graphwright._runtime.examples import Examples
from testkit import random_edits
from testkit.invariants import violations
from testkit.random_edits import EDITS, REFUSALS, Abandoned
from testkit.random_graphs import Dice, random_builder, random_model
from testkit.rewriting import UNRUNNABLE
from testkit.shape_truth import judge_shapes, real_shapes, without_declared_shapes

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "150").split(":")))
STEPS = 12


def saved(builder):
    return builder.to_onnx(annotate=False).SerializeToString()


def step(d, builder, outcomes, depth=0, edits=EDITS):
    """One edit, or a transaction of several steps."""
    prepare = d.choice(edits) if depth == 2 or d.coin(0.8) else None
    name = prepare.__name__ if prepare else "transaction"

    def transaction():
        with builder.transaction():
            for _ in range(d.randint(1, 4)):
                step(d, builder, outcomes, depth + 1, edits)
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


def with_several_typings(d):
    """Motifs in a function that is called on two shapes, in a loop whose state grows, or both."""
    b, d.opset = gw.GraphBuilder(opset=21), 21
    d.start(b)
    x, y = (b.create_input(shape=[d.choice(["n", "m", 1, 2]), 4]) for _ in range(2))
    seed = d.random()

    def motifs(h):
        d.seed(seed)
        with d.only(h):
            d.depth = 2  # which keeps the motifs small
            inner = d.grow(d.grow(op.Softmax(op.LeakyRelu(h + 1.0, alpha=0.5), axis=-1)))
        return op.Relu(h * op.Cast(op.ReduceMax(inner, keepdims=0), to=np.float32))

    def looped(h):
        def body(_, condition, state):
            return condition, op.Concat(inner(state), h, axis=0)

        return op.Loop(np.int64(2), np.array(True), h, body=body)[0]

    inner = d.choice([motifs, gw.function(motifs)])
    outer = d.choice([gw.function(inner), looped, looped, gw.function(looped)])
    for each in (x, y) if outer is not looped else (x,):
        b.set_output(outer(each))
    infer_model(b._model)  # so that the invariants ask for exact types and faults
    return b


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_edits_in_a_body_hold_for_each_call_and_iteration(monkeypatch):
    outcomes, follow = Counter(), retyping.follow_typings
    whole = random_edits.change_model, random_edits.change_interface
    edits = [edit for edit in EDITS if edit not in whole]

    def counted(scope, node, edit):
        outcomes[bool(scope.proofs.typings), held := follow(scope, node, edit)] += 1
        return held

    monkeypatch.setattr(retyping, "follow_typings", counted)
    for seed in SEEDS[: max(len(SEEDS) // 40, 1)]:
        builder = with_several_typings(d := Dice(seed))
        for _ in range(2 * STEPS):
            try:
                step(d, builder, outcomes, edits=edits)
            except Exception as error:
                raise AssertionError(f"seed {seed}: {error!r}") from error
    assert len(SEEDS) < 150 or (outcomes[True, True] and outcomes[True, False]), outcomes


def example_of(examples, x):
    try:
        return repr(examples.of(x._value))
    except gw.GraphError:
        return None


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_examples_after_any_edit_are_those_of_a_fresh_start():
    compared = 0
    for seed in SEEDS[: max(len(SEEDS) // 75, 1)]:
        builder, d = gw.GraphBuilder(random_model(seed)), Dice(seed)
        d.start(builder)
        shapes = {x: [n if isinstance(n, int) else 2 for n in x.shape] for x in builder.inputs}
        builder.set_examples({x.name: d.numbers(shape, x.dtype) for x, shape in shapes.items()})
        for _ in range(STEPS):
            step(d, builder, Counter())
            kept, fresh = builder._examples(), Examples(builder._model)
            fresh.feeds, fresh._runner = kept.feeds, kept._runner
            scopes = random_edits.scopes(builder)
            for x in (x for scope, _ in scopes for x in random_edits.values_of(scope)):
                expected = example_of(fresh, x)
                assert example_of(kept, x) == expected, (seed, x)
                compared += expected is not None
    assert compared
