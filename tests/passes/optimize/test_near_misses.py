"""Whatever fires on a near miss of a rule keeps the results, in onnxruntime.

GRAPHWRIGHT_SEEDS=100 tries so many for each rule, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os

import pytest

import graphwright as gw
from graphwright import op, pattern as p
from testkit.near_misses import starts, trial

QUICK = 8  # these seeds start from the written cases alone, which takes no search
SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", str(QUICK)).split(":")))
MOTIFS = 1500

pytestmark = pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")


def trials(rule, seeds):
    for seed in seeds:
        models = starts(0 if seed < QUICK else MOTIFS).get(rule.name)
        assert models, f"{rule.name} has no graph to start from: give it a case in testkit."
        yield seed, trial(rule, models, seed)


@pytest.mark.parametrize("rule", gw.builtin_rules(), ids=lambda rule: rule.name)
def test_near_misses_keep_their_results(rule):
    fired = 0
    for seed, found in trials(rule, SEEDS):
        assert not found.fault, f"seed {seed}: {found}"
        fired += found.fires
    assert len(SEEDS) < 100 or fired >= len(SEEDS) // 20, "the misses are not near"


def test_a_rule_without_a_graph_to_start_from_fails():
    @gw.rewrite(p.Log(p.Exp("x")))
    def untried(x):
        return x

    with pytest.raises(AssertionError, match="untried has no graph"):
        next(trials(untried, [0]))


def grown():
    top = p.Min(p.ReduceMax("x", [1]), p.ReduceL1("x", [1]))
    return p.Exp(p.any_of(p.Sub("x", top), "x"))


@gw.rewrite(p.Div(grown(), p.ReduceSum(grown(), [-1], keepdims=1)))
def unshared(x):
    return op.Softmax(x, axis=1) if x.rank == 2 else None


@gw.rewrite(p.Concat(p.Split("x", ...).shared(), ...))
def in_any_order(x):
    return x


@gw.rewrite(p.Pad(p.Pad("x", p.const("a"), ...), p.const("b"), ...))
def in_any_mode(x, a, b):
    return op.Pad(x, a + b)


@pytest.mark.parametrize(
    ("faulty", "right"),
    [(unshared, "fuse_softmax"), (in_any_order, "concat_of_split"), (in_any_mode, "merge_pads")],
)
def test_a_rule_that_lacks_a_guard_is_found_out(faulty, right):
    faults = (trial(faulty, starts(0)[right][:1], seed).fault for seed in range(100))
    assert faulty.name in next(filter(None, faults))
