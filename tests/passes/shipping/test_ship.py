"""`ship`: the passes in their order, one report, and all of the output or none."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

import graphwright as gw
from graphwright import op
from graphwright._cli import load_commands
from graphwright._passes.precision.job import Job
from graphwright._passes.shipping.decoder import find_decoder
from graphwright._passes.shipping.genai import Genai
from testkit import models, tiny_decoder, transformers_js
from testkit.generation import assert_generates_alike, genai_model, generator, greedy
from testkit.support import judge, session_of
from testkit.tiny_decoder import write_checkpoint

WIDTH, WORDS = 64, 50
ROWS = {"ids": [[4, 9, 2, 7], [3, 8, 0, 0]], "mask": [[1, 1, 1, 1], [1, 1, 0, 0]]}
FEEDS = {name: np.array(rows) for name, rows in ROWS.items()}


def encoder(is_pooled=True, dtype=np.int64):
    rng, b = np.random.default_rng(0), gw.GraphBuilder(opset=17)
    ids, mask = (b.create_input(name=name, data_type=dtype, shape=["n", "s"]) for name in ROWS)

    def weights(rows=WIDTH):
        return rng.standard_normal((rows, WIDTH), np.float32) / 8

    def heads(x):
        return op.Reshape(x @ weights(), [0, 0, 4, 16]).transpose(0, 2, 1, 3)

    x, real = op.Gather(weights(WORDS) * 8, ids), mask.astype(np.float32)
    scores = heads(x) @ heads(x).transpose(0, 1, 3, 2) / 4
    seen = op.Softmax(scores + (1 - real)[:, None, None] * np.finfo(np.float32).min) @ heads(x)
    x = x + op.Reshape(seen.transpose(0, 2, 1, 3), [0, 0, WIDTH]) @ weights()
    x = x + op.Relu(x @ weights()) @ weights()
    b.set_output((x * real[..., None]).sum(axis=1) if is_pooled else x, name="y")
    return b


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("is_pooled", [True, False])
def test_every_output_keeps_its_values_and_the_builder_stays(is_pooled, tmp_path):
    source = (b := encoder(is_pooled)).to_onnx()
    shares = []
    report = gw.ship(b, out := tmp_path / "m.onnx", progress=lambda done, _: shares.append(done))
    assert b.to_onnx() == source and shares == sorted(shares)
    np.testing.assert_allclose(judge(out, FEEDS)["y"], judge(source, FEEDS)["y"], atol=1e-5)
    assert report.comparison and report.error < 1e-5 and report.after["Attention"] == 1
    assert "skip_padding" in report.steps or not is_pooled
    assert report.latency_before > 0 and report.latency_after > 0


def test_the_command_lowers_the_precision_on_a_folder_of_feeds(tmp_path):
    encoder().save(source := tmp_path / "source.onnx")
    (feeds := tmp_path / "feeds").mkdir()
    for seed in range(8):
        ids = np.random.default_rng(seed).integers(WORDS, size=(2, 4))
        np.savez(feeds / f"{seed}.npz", **FEEDS | {"ids": ids})
    words = ["ship", source, "-o", out := tmp_path / "m.onnx", "--to", "int8", "--feed", feeds]
    done = CliRunner().invoke(load_commands(), [*map(str, words)], catch_exceptions=False)
    assert "optimize, skip_padding, convert_precision" in done.output
    assert "took no part in tuning" in done.output
    expected, found = (judge(model, FEEDS)["y"] for model in (source, out))
    assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected)
    assert out.stat().st_size < 0.55 * source.stat().st_size


def test_a_metric_takes_the_place_of_the_error(tmp_path):
    encoder().save(source := tmp_path / "source.onnx")
    code = "def metric(expected, found, feed):\n    return 0.0625 if 'ids' in feed else 1\n"
    (file := tmp_path / "metric.py").write_text(code)
    words = ["ship", source, "-o", tmp_path / "m.onnx", "--to", "int8", "--metric", file]
    done = CliRunner().invoke(load_commands(), [*map(str, words)], catch_exceptions=False)
    assert re.search(r"\nerror +0.062\n", done.output)


@pytest.mark.parametrize("target", ["onnxruntime", "transformers.js", "onnxruntime-genai"])
def test_a_soft_cap_is_fused_for_genai_alone(target, tmp_path):
    b, out = tiny_decoder.build(cap=2.0), tmp_path / "out"
    checkpoint = None if target == "onnxruntime" else write_checkpoint(tmp_path / "c")
    report = gw.ship(b, out, target=target, checkpoint=checkpoint)
    assert report.after["Tanh"] == (0 if "genai" in target else 2)
    if "genai" in target:
        assert_generates_alike(b.to_onnx(), out, [[7, 3, 9], [11]], 10)


def test_another_runtime_gets_a_lowered_model(tmp_path):
    report = gw.ship(b := encoder(), out := tmp_path / "m.onnx", target="onnxruntime-1.15")
    assert list(report.steps) == ["optimize", "lower"] and onnx.load(out).ir_version <= 9
    np.testing.assert_allclose(judge(out, FEEDS)["y"], b.run(FEEDS)["y"], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"positions": False, "mask": False}])
def test_genai_generates_from_the_folder(options, tmp_path):
    b, checkpoint = tiny_decoder.build(**options), write_checkpoint(tmp_path / "checkpoint")
    gw.ship(b, out := tmp_path / "out", target="onnxruntime-genai", checkpoint=checkpoint)
    assert_generates_alike(b.to_onnx(), out, [[7, 3, 9], [11]], 10)


def test_a_decoder_without_feeds_writes_its_own(tmp_path):
    b, checkpoint = tiny_decoder.build(), write_checkpoint(tmp_path / "checkpoint")
    options = {"target": "onnxruntime-genai", "to": "int8", "checkpoint": checkpoint}
    report = gw.ship(b, tmp_path / "out", **options)
    assert report.steps["convert_precision"].held_out and 0 < report.error < 0.03
    assert report.error == pytest.approx(report.steps["convert_precision"].kl["scores"], rel=0.01)


def test_a_wide_decoder_in_int4_has_large_blocks_and_spares_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(Job, "latencies", lambda *_: [1.0, 0.5])  # whatever the CPU
    b, checkpoint = tiny_decoder.build(width=128), write_checkpoint(tmp_path / "checkpoint")
    b.optimize(opset=23)
    decoder, rng = find_decoder(b._model), np.random.default_rng(0)
    feeds = [decoder.feeds(rng.integers(50, size=(2, 20))) for _ in range(4)]
    options = {"target": "onnxruntime-genai", "to": "int4", "checkpoint": checkpoint}
    report = gw.ship(b, out := tmp_path / "out", feeds=feeds, **options)
    nodes = gw.load(out / "model.onnx")._graph.nodes
    blocks = [n.attributes.get("block_size", 0) for n in nodes if n.op_type == "DequantizeLinear"]
    assert (blocks.count(128), blocks.count(32)) == (6, 1) and report.after["Sum"] == 1
    assert "int8 is kept for 4 products" in str(report)
    steps = generator(genai_model(out), 1, 8)
    steps.append_tokens(np.array([[7, 3, 9]]))
    expected = greedy(session_of(b.to_onnx()), [7, 3, 9], 1)
    assert np.linalg.norm(steps.get_logits()[0] - expected) < 0.3 * np.linalg.norm(expected)


def test_a_wrong_last_step_is_refused(tmp_path, monkeypatch):
    def adapt(self, model):
        honest(self, model)
        for node in model.graph.nodes:
            if node.op_type == "GroupQueryAttention":
                node.attributes = {**node.attributes, "scale": 1.0}

    honest = Genai.adapt
    monkeypatch.setattr(Genai, "adapt", adapt)
    options = {"target": "onnxruntime-genai", "checkpoint": write_checkpoint(tmp_path / "c")}
    with pytest.raises(gw.GraphError, match=r"Cannot adapt .* differ"):
        gw.ship(tiny_decoder.build(), tmp_path / "out", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def test_a_failed_write_leaves_the_old_folder(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    options = {"target": "onnxruntime-genai", "checkpoint": write_checkpoint(tmp_path / "c")}
    (out := tmp_path / "out").mkdir()
    (out / "model.onnx").write_text("old")
    (out / "notes.txt").write_text("mine")
    before = files_in(tmp_path)
    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(Genai, "write", full)
        gw.ship(tiny_decoder.build(), out, **options)
    assert files_in(tmp_path) == before and len(list(tmp_path.iterdir())) == 2
    gw.ship(tiny_decoder.build(), out, **options)
    assert (out / "notes.txt").read_text() == "mine" and gw.load(out / "model.onnx").nodes


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (encoder, {"target": "genai", "checkpoint": None}, "ship also takes onnxruntime-genai"),
        (encoder, {"target": "transformers.js", "checkpoint": None}, "need a checkpoint"),
        (encoder, {"tolerance": 0.1, "checkpoint": None}, "for a lower precision"),
        (encoder, {"metric": max, "checkpoint": None}, "for a lower precision"),
        (encoder, {"target": "onnxruntime-genai"}, "not a decoder with a cache"),
        (encoder, {"target": "transformers.js", "to": "bfloat16"}, "has no bfloat16"),
        (lambda: encoder(dtype=np.int32), {"target": "transformers.js"}, "it is fed int64"),
    ],
)
def test_a_misfit_is_told_why(model, options, cause, tmp_path):
    options = {"checkpoint": write_checkpoint(tmp_path / "c")} | options
    with pytest.raises(gw.GraphError, match=cause):
        gw.ship(model(), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_neither_the_checkpoint_nor_the_source_is_overwritten(tmp_path):
    options = {"target": "onnxruntime-genai", "checkpoint": write_checkpoint(tmp_path / "c")}
    tiny_decoder.build().save(source := tmp_path / "model.onnx")
    before = files_in(tmp_path)
    for out, what in ((tmp_path / "c", "the checkpoint"), (tmp_path, "the source")):
        with pytest.raises(gw.GraphError, match=f"would overwrite {what}"):
            gw.ship(source, out, **options)
    assert files_in(tmp_path) == before


def test_transformers_js_generates_the_tokens_of_the_source(tmp_path):
    settings = {"model_type": "llama", "num_hidden_layers": 2, "eos_token_id": None}
    b, checkpoint = tiny_decoder.build(), write_checkpoint(tmp_path / "c", **settings)
    gw.ship(b, out := tmp_path / "out", target="transformers.js", checkpoint=checkpoint)
    rows = {"input_ids": [[7, 3, 9], [0, 5, 8]], "attention_mask": [[1, 1, 1], [0, 1, 1]]}
    found = transformers_js.run(out, "generate", rows=rows, count=8)
    for row, prompt in zip(found, ([7, 3, 9], [5, 8]), strict=True):
        assert row[3:] == greedy(session_of(b.to_onnx()), prompt, 8).argmax(-1).tolist()


@pytest.mark.parametrize(("to", "file"), [(None, "model"), ("int8", "model_quantized")])
def test_transformers_js_runs_an_encoder_under_its_own_names(to, file, tmp_path):
    b, checkpoint = encoder(is_pooled=False), write_checkpoint(tmp_path / "c", model_type="bert")
    gw.ship(b, out := tmp_path / "out", target="transformers.js", to=to, checkpoint=checkpoint)
    assert [path.name for path in (out / "onnx").iterdir()] == [f"{file}.onnx"]
    assert json.loads((out / "config.json").read_text())["model_type"] == "bert"
    rows = {"input_ids": ROWS["ids"], "attention_mask": ROWS["mask"]}
    found, expected = transformers_js.run(out, "encode", rows=rows), b.run(FEEDS)["y"]
    error = np.linalg.norm(found["last_hidden_state"] - expected) / np.linalg.norm(expected)
    assert error < (0.1 if to else 1e-5)


def test_transformers_js_finds_external_data_beside_another_precision(tmp_path):
    """As a model past 2 GB has it."""
    b, checkpoint = encoder(is_pooled=False), write_checkpoint(tmp_path / "c", model_type="bert")
    b.save(source := tmp_path / "source.onnx", external_data=True)
    options = {"out": tmp_path / "out", "target": "transformers.js", "checkpoint": checkpoint}
    gw.ship(b, to="int8", **options)
    out = gw.ship(source, **options).out
    counts = json.loads((out / "config.json").read_text())["transformers.js_config"]
    assert counts["use_external_data_format"] == {"model_quantized.onnx": 0, "model.onnx": 1}
    assert (out / "onnx/model.onnx").stat().st_size < (out / "onnx/model.onnx_data").stat().st_size
    rows = {"input_ids": ROWS["ids"], "attention_mask": ROWS["mask"]}
    found = transformers_js.run(out, "encode", rows=rows)["last_hidden_state"]
    np.testing.assert_allclose(found, b.run(FEEDS)["y"], atol=1e-4)


@pytest.mark.models
def test_minilm_embeds_text_in_transformers_js(tmp_path):
    from huggingface_hub import snapshot_download
    from tokenizers import Tokenizer

    checkpoint = Path(snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns="*.json"))
    source = models.path("minilm")
    gw.ship(source, out := tmp_path / "out", target="transformers.js", checkpoint=checkpoint)
    texts = ["A short one.", "And a sentence that is a good deal longer than that."]
    found = transformers_js.run(out, "feature-extraction", text=texts, settings={"pooling": "mean"})
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json")).compile()
    for text, embedding in zip(texts, found, strict=True):
        ids = np.array([np.trim_zeros(np.array(tokenizer.encode(text).ids), "b")])  # its padding
        feeds = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        expected = judge(source, feeds)["last_hidden_state"][0].mean(axis=0)
        np.testing.assert_allclose(embedding, expected, atol=1e-4)
