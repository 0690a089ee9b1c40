"""What a user names is run as it stands, as the user's runtime would run it."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import graphwright as gw
from graphwright._runtime.trials import ComparedRunner, TrialRunner, trials
from testkit.support import parse

# onnxruntime reuses the input's buffer for a result of a declared shape, and then flips its signs.
NORMALIZED = """<ir_version: 8, opset_import: ["" : 17, "ai.onnx.ml" : 1]>
g (float[6,4] x) => (float[6,4] y) {
    s = Neg(x)  u = ai.onnx.ml.Normalizer<norm = "L2">(s)  y = Tanh(u)
}"""
NEG = "g (float[n] x) => (float[n] y) { y = Neg(x) }"


def saved(folder, *models):
    paths = [folder / f"{number}.onnx" for number in range(len(models))]
    list(map(onnx.save, models, paths))
    return paths


@pytest.mark.parametrize("as_files", [True, False])
def test_a_declared_shape_that_changes_the_result_is_seen(as_files, tmp_path):
    models = parse(NORMALIZED), parse(NORMALIZED)
    models[1].graph.value_info.append(onnx.helper.make_tensor_value_info("u", 1, [6, 4]))
    feeds = {"x": np.random.default_rng(0).standard_normal((6, 4), np.float32)}
    sessions = (onnxruntime.InferenceSession(model.SerializeToString()) for model in models)
    truly = np.allclose(*(session.run(None, feeds)[0] for session in sessions))
    given = saved(tmp_path, *models) if as_files else models
    assert gw.compare(*given, feeds=feeds).matches == truly


def test_a_second_file_that_does_not_load_is_no_match(tmp_path):
    header = '<ir_version: 8, opset_import: ["" : 17, "own" : 1]>'
    unknown = parse(header + NEG.replace("}", "unused = own.Unknown(x) }"))
    good, bad = saved(tmp_path, parse(NEG), unknown)
    with pytest.raises(gw.GraphError, match=r"1\.onnx: onnxruntime cannot load"):
        gw.compare(good, bad)
    for pair in (bad, good), (bad, bad):
        assert (found := gw.compare(*pair)) and "A copy stood in for 1.onnx" in found.remark


def test_an_input_that_only_dead_nodes_read_is_fed(tmp_path):
    idle = parse("g (float[n] x, float[n] z) => (float[n] y) { y = Neg(x)  unused = Add(x, z) }")
    assert gw.compare(*saved(tmp_path, parse(NEG), idle))


def test_files_are_not_copied(tmp_path, monkeypatch):
    monkeypatch.delattr("graphwright._runtime.runtimes.write_into")
    assert gw.compare(*saved(tmp_path, parse(NEG), parse(NEG)))


def test_an_unread_input_of_unknown_rank_is_fed(tmp_path):
    idle = parse("g (float[n] x, float[] z) => (float[n] y) { y = Neg(x) }")
    assert gw.compare(*saved(tmp_path, idle, idle))


def test_files_keep_the_seeds_that_they_state(tmp_path):
    text = "g (float[n] x) => (float[n] y) { r = RandomNormalLike<seed = %d.0>(x)  y = Add(x, r) }"
    first, same, other = saved(tmp_path, *(parse(text % seed) for seed in (1, 1, 2)))
    assert gw.compare(first, same) and gw.compare(first, other).value


def weighty(seed):
    """An odd number of bytes comes first, so that the weights of an inline file are unaligned."""
    rng = np.random.default_rng(seed)
    b = gw.GraphBuilder()
    x = b.create_input(name="x", shape=["n", 40])
    x = x + b.create_const(np.ones(1025, np.int8)).astype(np.float32)[:40]
    first, second = rng.standard_normal((2, 40, 40), np.float32)
    b.set_output(gw.cond(x.sum() > 0, lambda: x @ first, lambda: x @ second) @ first, name="y")
    return b


@pytest.mark.parametrize("external_data", [True, False])
def test_the_weights_of_an_opened_model_stay_in_its_files(external_data, tmp_path, monkeypatch):
    monkeypatch.setattr("graphwright._serde.loading._SMALLEST_LAZY_FILE", 0)
    monkeypatch.setattr("graphwright._serde.loading._SMALLEST_LAZY_TENSOR", 1024)
    monkeypatch.setattr(trials(), "_largest_inline", 0)
    weighty(0).save(path := tmp_path / "m.onnx", external_data=external_data)
    opened, feeds = gw.load(path), {"x": np.ones((2, 40), np.float32)}

    def copied():
        with trials():
            runner = TrialRunner(opened._model)
            np.testing.assert_allclose(runner.run(feeds)["y"], weighty(0).run(feeds)["y"], 1e-4)
            return Path(runner.path).with_name("weights").stat().st_size

    assert copied() == 0 and opened.profile(feeds).by_node
    for file in list(tmp_path.iterdir()):
        file.with_name(f"link to {file.name}").hardlink_to(file)
    assert copied() > 0
    for file in list(tmp_path.iterdir()):
        file.unlink()
    weighty(1).save(path, external_data=external_data)
    assert copied() > 0


def test_large_models_are_in_memory_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(ComparedRunner, "_largest_held", 0)
    paths = [tmp_path / f"{seed}.onnx" for seed in (0, 1)]
    for seed, path in enumerate(paths):
        weighty(seed).save(path, external_data=True)
    with trials():
        assert not ComparedRunner(gw.load(paths[0])._model, file=paths[0]).is_held
    assert gw.compare(paths[0], weighty(0)) and gw.compare(*paths).value
