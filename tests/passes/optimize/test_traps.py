import pytest

import graphwright as gw
from testkit.rewriting import assert_same_results, operators
from testkit.support import TRAPS, trap


def optimized(name):
    builder = gw.GraphBuilder(trap(name))
    builder.optimize()
    return builder.to_onnx(annotate=False)


@pytest.mark.parametrize("name", sorted(path.stem for path in TRAPS.glob("*.onnxtxt")))
def test_a_trap_keeps_its_meaning_and_interface(name):
    before, after = trap(name), optimized(name)
    assert_same_results(before, after, rtol=1e-5, atol=1e-6)
    assert after.graph.input == before.graph.input
    assert after.graph.output == before.graph.output
    for field in ("doc_string", "model_version", "metadata_props", "opset_import"):
        assert getattr(after, field) == getattr(before, field)


def test_random_nodes_stay_apart():
    assert operators(optimized("random-not-merged")).count("RandomNormal") == 2


def test_a_default_is_not_folded():
    assert operators(optimized("initializer-is-input")) == ["Mul", "Mul"]
