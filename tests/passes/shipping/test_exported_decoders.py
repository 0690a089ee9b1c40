"""PyTorch's exports, shipped to onnxruntime-genai. Making them needs the peers' environment."""

from pathlib import Path

import numpy as np
import onnxruntime_genai as og
import pytest

import graphwright as gw
from testkit import trained
from testkit.generation import assert_generates_alike, genai_model
from testkit.models import run_exporter
from testkit.tiny_decoder import write_checkpoint

pytestmark = pytest.mark.models

FAMILIES = ["llama_dy", "qwen2_ts", "qwen3_dy", "gemma_ts", "gemma2_dy", "phi_dy", "phi3_ts"]
FAMILIES += ["mistral_ts", "mistral_dy"]
TEXTS = ["The capital of France is", "Once upon a time, in a small village by the sea, there"]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_small_export_of_each_family_generates_its_tokens(name, tmp_path):
    """The prompts and what follows them are longer than the sliding windows."""
    folder = Path.home() / ".cache" / "graphwright" / "decoders" / name
    if not (source := folder / "model.onnx").exists():
        try:
            run_exporter("export_decoders.py", name, folder.parent)
        except FileNotFoundError as missing:
            pytest.skip(str(missing))
    checkpoint, rng = write_checkpoint(folder), np.random.default_rng(0)
    gw.ship(source, out := tmp_path / "out", target="onnxruntime-genai", checkpoint=checkpoint)
    for lengths in ([30], [5, 30, 1]):
        assert_generates_alike(source, out, [rng.integers(3, 1000, n) for n in lengths], 30)


@pytest.mark.parametrize("name", ["gpt2kv_ts", "smolkv_dy"])
def test_a_trained_model_generates_its_tokens(name, tmp_path):
    try:
        source = trained.path(name)
    except FileNotFoundError as missing:
        pytest.skip(str(missing))
    checkpoint = trained.checkpoint(name)
    gw.ship(source, out := tmp_path / "out", target="onnxruntime-genai", checkpoint=checkpoint)
    tokenizer = og.Tokenizer(genai_model(out))
    prompts = [tokenizer.encode(text) for text in TEXTS]
    assert [tokenizer.decode(prompt) for prompt in prompts] == TEXTS
    assert_generates_alike(source, out, prompts, 24, atol=2e-3)
