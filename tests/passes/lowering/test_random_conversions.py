"""Random graphs go down and up through every opset, and keep their results.

GRAPHWRIGHT_SEEDS=500 tries more seeds, and GRAPHWRIGHT_SEEDS=70:71 just one.
"""

import os
from collections import Counter

import numpy as np
import onnx
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

import graphwright as gw
from testkit.invariants import violations
from testkit.random_graphs import Dice, random_model
from testkit.rewriting import UNRUNNABLE, feeds_for, size_choices
from testkit.support import NEWEST_RUNNABLE, session_of

SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "24").split(":")))
OLDEST, NEWEST = 7, onnx.defs.onnx_opset_version()
TOLERANCES = {np.dtype(np.float16): 2e-2}


def truths_of(model):
    """Feeds and results, at each choice of sizes that the model accepts."""
    session, rng, truths = session_of(model), np.random.default_rng(0), []
    for sizes in size_choices(model):
        feeds = feeds_for(model, sizes, rng)
        try:
            truths.append((feeds, session.run(None, feeds)))
        except UNRUNNABLE:
            continue
    return truths


def assert_gives(model, truths):
    session = session_of(model)
    for feeds, results in truths:
        for found, expected in zip(session.run(None, feeds), results, strict=True):
            assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
            tolerance = TOLERANCES.get(found.dtype, 1e-4)
            np.testing.assert_allclose(found, expected, tolerance, tolerance)


def check_seed(seed, outcomes):
    model = random_model(seed, rare=seed % 2)
    try:
        truths = truths_of(model)
    except UNRUNNABLE:
        return
    builder = gw.GraphBuilder(model)
    start = builder.opsets[""]
    jumps = Dice(seed).sample(range(OLDEST, NEWEST + 1), 2)
    for opset in [*range(start - 1, OLDEST - 1, -1), *range(OLDEST + 1, NEWEST + 1), *jumps]:
        before = builder.to_onnx(annotate=False)
        try:
            report = builder.convert_opset(opset)
        except gw.LoweringError as refusal:
            assert refusal.blockers and builder.to_onnx(annotate=False) == before
            outcomes["refused", opset] += 1
            continue
        converted = builder.to_onnx(annotate=False)
        outcomes["converted", opset] += 1
        try:
            assert builder.opsets[""] == opset
            onnx.checker.check_model(converted)
            if report.respelled or report.expanded or opset in (*jumps, NEWEST_RUNNABLE):
                assert not violations(builder._model)
                if opset <= NEWEST_RUNNABLE:
                    assert_gives(converted, truths)
                    outcomes["compared"] += bool(truths)
        except NoKernel:  # for an old version of an operator, on a rare element type
            outcomes["no kernel"] += 1
        except Exception as error:
            raise AssertionError(f"seed {seed}, to opset {opset}: {error}") from error


@pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
def test_random_graphs_keep_their_results_through_every_opset():
    outcomes = Counter()
    for seed in SEEDS:
        check_seed(seed, outcomes)
    if len(SEEDS) >= 24:
        assert all(outcomes["converted", opset] for opset in range(OLDEST, NEWEST + 1)), outcomes
        assert outcomes["compared"] > 3 * len(SEEDS) > 3 * outcomes["no kernel"], outcomes
