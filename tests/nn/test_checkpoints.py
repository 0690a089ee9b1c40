"""examples/llama.py and examples/whisper.py."""

import json

import numpy as np
import pytest
from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.numpy import save_file
from scipy.special import expit
from tokenizers import Tokenizer

import graphwright as gw
from examples import llama, whisper
from testkit import generation, models, trained
from testkit.decoding import attended, rotated
from testkit.support import judge, session_of

PLAIN = 10000 ** -(np.arange(8) / 8)
LLAMA3 = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
LLAMA3 |= {"original_max_position_embeddings": 32}
# Of 32 positions' turns, 5.1 are kept, 1.6 are blended, and fewer than 1 are stretched.
BLEND = (32 * PLAIN[1] / (2 * np.pi) - 1) / 3
STRETCHED = PLAIN * [1, BLEND + (1 - BLEND) / 8, *[1 / 8] * 6]
SLIDES = {"use_sliding_window": True, "sliding_window": 3}


def checkpoint(folder, family, **settings):
    rng = np.random.default_rng(0)
    config = {"model_type": family, "hidden_act": "silu", "hidden_size": 24, "head_dim": 16}
    config |= {"num_attention_heads": 4, "num_key_value_heads": 2, "num_hidden_layers": 2}
    config |= {"rms_norm_eps": 0.01, "max_position_embeddings": 32, "eos_token_id": 0, **settings}
    (folder / "config.json").write_text(json.dumps(config))
    own = {"input_layernorm": [24], "post_attention_layernorm": [24], "mlp.down_proj": [24, 8]}
    own |= {"mlp.gate_proj": [8, 24], "mlp.up_proj": [8, 24], "self_attn.o_proj": [24, 64]}
    own |= {f"self_attn.{x}_proj": [rows, 24] for x, rows in {"q": 64, "k": 32, "v": 32}.items()}
    own |= {f"self_attn.{x}_norm": [16] for x in "qk" if family == "qwen3"}
    shapes = {f"model.layers.{n}.{name}": own[name] for n in range(2) for name in own}
    shapes |= {"model.embed_tokens": [20, 24], "model.norm": [24], "lm_head": [20, 24]}
    w = {f"{name}.weight": rng.normal(len(s) == 1, 0.3, s) for name, s in shapes.items()}
    for name, shape in shapes.items():
        if family == "qwen2" and name.endswith(("q_proj", "k_proj", "v_proj")):
            w[f"{name}.bias"] = rng.normal(size=shape[0])
    save_file(w, folder / "model.safetensors")
    return w


def logits(w, ids, frequencies, windows, head):
    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.01) * w[f"{name}.weight"]

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

    def split(x, name):
        x = linear(x, f"{name}_proj").reshape(1, len(ids), -1, 16).swapaxes(1, 2)
        return norm(x, f"{name}_norm") if f"{name}_norm.weight" in w else x

    x, positions = w["model.embed_tokens.weight"][ids], np.arange(len(ids))
    ago = positions[:, None] - positions
    for n, window in enumerate(windows):
        h = norm(x, f"{(layer := f'model.layers.{n}')}.input_layernorm")
        q, k, v = (split(h, f"{layer}.self_attn.{part}") for part in "qkv")
        q, k = (rotated(y, positions, frequencies) for y in (q, k))
        h = attended(q, k, v, np.where((ago >= 0) & (ago < window), 0, -np.inf))
        x = x + linear(h.swapaxes(1, 2).reshape(len(ids), -1), f"{layer}.self_attn.o_proj")
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (linear(h, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
        x = x + linear(gate * expit(gate) * up, f"{layer}.mlp.down_proj")
    return linear(norm(x, "model.norm"), head)


@pytest.mark.parametrize(
    ("family", "settings", "frequencies", "windows"),
    [
        ("llama", {"rope_scaling": LLAMA3, "tie_word_embeddings": True}, STRETCHED, [99, 99]),
        ("llama", {"rope_scaling": {"type": "linear", "factor": 2}}, PLAIN / 2, [99, 99]),
        ("mistral", {"sliding_window": 3, "rope_theta": 100}, PLAIN**0.5, [3, 3]),
        ("qwen2", SLIDES | {"max_window_layers": 1}, PLAIN, [99, 3]),
        (
            "qwen2",
            {"sliding_window": 3, "rope_parameters": {"rope_theta": 100}},
            PLAIN**0.5,
            [9, 9],
        ),
        ("qwen3", SLIDES | {"layer_types": ["sliding_attention", "full_attention"]}, PLAIN, [3, 9]),
    ],
)
def test_the_llama_family(tmp_path, family, settings, frequencies, windows):
    w, ids = checkpoint(tmp_path, family, **settings), [3, 1, 4, 1, 5, 9, 2, 6]
    head = "model.embed_tokens" if settings.get("tie_word_embeddings") else "lm_head"
    session = session_of(llama.build(tmp_path).to_onnx())
    cache, found = generation.empty_cache(session), []
    for part in (ids[:4], ids[4:5], ids[5:]):
        scores, *cache = session.run(None, generation.step_feeds(session, part, cache))
        found.extend(scores[0])
    np.testing.assert_allclose(found, logits(w, ids, frequencies, windows, head), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"model_type": "gemma"},
        {"hidden_act": "gelu"},
        {"rope_scaling": {"rope_type": "yarn"}},
        {"partial_rotary_factor": 0.5},
        {"quantization_config": {}},
    ],
)
def test_other_configurations_are_refused(tmp_path, settings):
    checkpoint(tmp_path, "llama", **settings)
    with pytest.raises(ValueError, match="not covered"):
        llama.build(tmp_path)


def test_it_ships_to_onnxruntime_genai(tmp_path):
    (folder := tmp_path / "checkpoint").mkdir()
    checkpoint(folder, "qwen3", **SLIDES, max_window_layers=1, tie_word_embeddings=True)
    (folder / "tokenizer.json").write_text("{}")
    b = llama.build(folder)
    gw.ship(b, tmp_path / "out", target="onnxruntime-genai", checkpoint=folder)
    generation.assert_generates_alike(b.to_onnx(), tmp_path / "out", [[3, 1, 4, 1, 5], [9, 2]], 4)


@pytest.mark.models
def test_smollm_answers(tmp_path):
    folder = trained.checkpoint("smolkv_dy")
    llama.build(folder).save(tmp_path / "model.onnx", external_data=True)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    prompt = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"
    scores = generation.greedy(session_of(tmp_path / "model.onnx"), tokenizer.encode(prompt).ids, 7)
    assert tokenizer.decode(scores.argmax(1).tolist()) == "The capital of France is Paris."


@pytest.mark.models
def test_whisper_writes_down_what_piper_says():
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json"
    with open(hf_hub_download("rhasspy/piper-voices", voice), "rb") as file:
        phonemes = json.load(file)["phoneme_id_map"]
    said = "^ænd ðˈɛn ʃiː wɛnt tə slˈiːp.$"  # noqa: RUF001
    ids = np.array([[n for letter in said for n in (phonemes[letter][0], 0)]])
    feeds = {"input": ids, "input_lengths": [ids.size], "scales": np.float32([0, 1, 0])}
    (sound,) = (x.ravel() for x in judge(models.path("piper"), feeds).values())
    sound = np.interp(np.arange(0, len(sound), 22050 / 16000), np.arange(len(sound)), sound)
    folder = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.safetensors"])
    feeds = {"audio": np.float32(sound), "prompt": np.array([[50258, 50259, 50359, 50363]])}
    (tokens,) = whisper.build(folder).run(feeds)["tokens"]
    text = Tokenizer.from_file(f"{folder}/tokenizer.json").compile().decode(tokens[4:-1].tolist())
    assert text.strip().lower() == "and then she went to sleep." and tokens[-1] == 50257
