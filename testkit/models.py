"""The real models that benchmarks and tests run on, and valid inputs for them."""

import os
import subprocess
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

PEER_MODELS = ("minilm", "minilm-q", "piper", "kokoro", "llama", "bert")
OTHER_MODELS = ("gpt2", "vit", "whisper", "resnet", "mobilenet")

_HUB = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm-q": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
}
_HERE = Path(__file__).resolve().parent


def path(name: str) -> Path:
    """Return the model's file, downloading or exporting it on first use."""
    _check(name)
    if name in _HUB:
        return Path(hf_hub_download(*_HUB[name]))
    file = Path.home() / ".cache" / "graphwright" / "models" / f"{name}.onnx"
    if not file.exists():
        run_exporter("export.py", name, file.parent)
    return file


def feeds(name: str, size: int) -> dict[str, np.ndarray]:
    """Return seeded inputs for the model at size 0 or 1.

    Symbols differ from each other and between the sizes, so that a dimension mistaken for
    another or for a constant shows.
    """
    _check(name)
    if size not in (0, 1):
        raise ValueError(f"size must be 0 or 1, not {size!r}")
    rng = np.random.default_rng(size)
    batch, seq, past, height, width = ((2, 7, 5, 64, 96), (3, 13, 11, 75, 53))[size]

    def tokens(vocab: int = 1000) -> np.ndarray:
        return rng.integers(1, vocab, (batch, seq), dtype=np.int64)

    def normal(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape, dtype=np.float32)

    def mask(length: int) -> np.ndarray:
        # One padded row, so that dropping the mask changes the result.
        ones = np.ones((batch, length), np.int64)
        ones[-1, :2] = 0
        return ones

    match name:
        case "minilm" | "minilm-q":
            types = rng.integers(0, 2, (batch, seq), dtype=np.int64)
            return {"input_ids": tokens(), "attention_mask": mask(seq), "token_type_ids": types}
        case "bert":
            return {"input_ids": tokens(), "attention_mask": mask(seq)}
        case "piper":
            return {
                "input": tokens(vocab=100),
                "input_lengths": seq - np.arange(batch, dtype=np.int64),
                # Zero noise scales silence the random nodes.
                "scales": np.array([0, 1, 0], np.float32),
            }
        case "kokoro":
            # Letters between two pads. With no real voice as style, the sound can exceed [-1, 1].
            letters = rng.integers(43, 69, seq - 2, dtype=np.int64)
            return {
                "input_ids": np.pad(letters, 1)[None],
                "style": 0.1 * normal(1, 256),
                "speed": np.ones(1, np.float32),
            }
        case "llama" | "gpt2":
            layers, heads = (12, 2) if name == "llama" else (4, 4)
            cache = {
                f"past_key_values.{layer}.{kind}": normal(batch, heads, past, 16)
                for layer in range(layers)
                for kind in ("key", "value")
            }
            return {"input_ids": tokens(), "attention_mask": mask(past + seq), **cache}
        case "whisper":
            return {"input_features": normal(batch, 80, 100), "decoder_input_ids": tokens()}
        case "vit":
            return {"pixel_values": normal(batch, 3, 64, 96)}
        case _:
            return {"pixel_values": normal(batch, 3, height, width)}


def _check(name: str) -> None:
    known = PEER_MODELS + OTHER_MODELS
    if name not in known:
        raise ValueError(f"unknown model {name!r}; choose from {', '.join(known)}")


def run_exporter(script: str, name: str, directory: Path) -> None:
    run_peers(script, f"exporting {name}", directory, name)


def run_peers(script: str, task: str, *arguments: str | Path) -> None:
    """Run it in a separate interpreter, which keeps torch out of the one being measured."""
    default = _HERE.parent / ".venv-peers" / "bin" / "python"
    python = os.environ.get("GRAPHWRIGHT_PEERS_PYTHON") or default
    command = [python, _HERE / script, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise FileNotFoundError(
            f"{task} needs {python}: install benchmarks/requirements.txt in "
            ".venv-peers, or set GRAPHWRIGHT_PEERS_PYTHON to an interpreter that has them"
        ) from None
    if done.returncode:
        raise RuntimeError(f"{task} failed:\n{done.stderr}")
