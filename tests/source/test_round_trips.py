"""`build()` gives the same model.

GRAPHWRIGHT_SEEDS=2000 tries that many random graphs and all of onnx's cases; 70:71 just one graph.
"""

import os

import numpy as np
import pytest

import graphwright as gw
from testkit import onnx_cases, random_graphs, rewriting
from testkit.sources import assert_same_bits, assert_same_description, is_verbatim, rebuilt
from testkit.support import TRAPS, judge, trap

pytestmark = pytest.mark.filterwarnings("ignore::graphwright.GraphWarning")
SEEDS = range(*map(int, os.environ.get("GRAPHWRIGHT_SEEDS", "40").split(":")))
RUNNERS = [
    lambda builder, feeds: judge(builder.to_onnx(annotate=False), feeds),
    lambda builder, feeds: builder.run(feeds),  # for the element types that NumPy lacks
    lambda builder, feeds: builder.run(feeds, providers=["reference"]),
]


def assert_comes_back(model, feed_sets, folder):
    """What no runtime runs must at least have the same nodes."""
    builder = gw.GraphBuilder(model, strict=False)
    for node in builder.walk():
        if node.op_type.startswith(("Random", "Bernoulli")):
            node.set_attribute("seed", 1.0)
    source, built = rebuilt(builder, folder)
    assert_same_description(builder, built)
    if is_verbatim(source):
        assert [node.name for node in built.walk()] == [node.name for node in builder.walk()]
    for runner in RUNNERS:
        compared = 0
        for feeds in feed_sets:
            try:
                expected = runner(builder, feeds)
            except Exception:
                continue  # these sizes, or this runtime, do not suit the model
            assert_same_bits(expected, runner(built, feeds))
            compared += 1
        if compared:
            return
    assert computing(built) == computing(builder)


def computing(builder):
    """Sizes are read in other ways, and constants become initializers."""
    nodes = [node for node in builder.walk() if node.op_type not in ("Identity", "Shape")]
    return sorted(
        n.op_type
        for n in nodes
        if all(y.dtype != np.int64 and y.constant is None for y in n.outputs)
    )


def feeds_of(model):
    rng = np.random.default_rng(0)
    return [rewriting.feeds_for(model, sizes, rng) for sizes in rewriting.size_choices(model)]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_graphs(seed, tmp_path):
    model = random_graphs.random_model(seed, rare=seed % 3 == 1, debris=seed % 3 == 2)
    if seed % 4:  # marks alone would have two in five written verbatim
        for owner in [*model.graph.node, *model.graph.value_info, *model.graph.output]:
            del owner.metadata_props[:]
    if seed % 5 == 0:
        random_graphs.misdeclare(random_graphs.Dice(seed), model)
    assert_comes_back(model, feeds_of(model), tmp_path)


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("*.onnxtxt")))
def test_traps(name, tmp_path):
    assert_comes_back(trap(name), feeds_of(trap(name)), tmp_path)


def test_onnxs_operator_cases(tmp_path):
    for case in onnx_cases.all_cases()[:: 1 if len(SEEDS) >= 2000 else 37]:
        try:
            assert_comes_back(case.model, [case.feeds], tmp_path)
        except Exception as error:
            error.add_note(case.name)
            raise
