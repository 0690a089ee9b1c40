"""Eight exports of trained models, with real inputs and PyTorch's results for them.

A name ends in its exporter: `_ts` is TorchScript at opset 17, `_dy` is dynamo at opset 18.
"""

from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download

from testkit.models import run_exporter

NAMES = (
    "distilbert_ts",
    "distilbert_dy",
    "t5enc_dy",
    "dinov2_ts",
    "whisper_dy",
    "resnet_ts",
    "gpt2kv_ts",
    "smolkv_dy",
)
_DECODERS = {
    "gpt2kv_ts": "distilbert/distilgpt2",
    "smolkv_dy": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
_RESULT = "ref:"  # before an output's name, in the file of a case


def path(name: str) -> Path:
    """Return the model's file, exporting it on first use."""
    if name not in NAMES:
        raise ValueError(f"unknown model {name!r}; choose from {', '.join(NAMES)}")
    file = Path.home() / ".cache" / "graphwright" / "trained" / f"{name}.onnx"
    if not file.exists():
        run_exporter("export_trained.py", name, file.parent)
    return file


def checkpoint(name: str) -> Path:
    """Return a decoder's Hugging Face folder."""
    files = ["config.json", "generation_config.json", "tokenizer*", "model.safetensors"]
    return Path(snapshot_download(_DECODERS[name], allow_patterns=files))


def cases(name: str) -> range:
    """Return the numbers of the model's sets of inputs, which differ in their sizes."""
    return range(len(list(path(name).parent.glob(f"{name}.*.npz"))))


def feeds(name: str, case: int = 0) -> dict[str, np.ndarray]:
    """Return one set of inputs. Case 0 is the one to time; case 1 has a larger, padded batch."""
    return {key: array for key, array in _arrays(name, case) if not key.startswith(_RESULT)}


def results(name: str, case: int = 0) -> dict[str, np.ndarray]:
    """Return PyTorch's outputs for those inputs."""
    arrays = _arrays(name, case)
    return {key.removeprefix(_RESULT): array for key, array in arrays if key.startswith(_RESULT)}


def _arrays(name: str, case: int) -> list[tuple[str, np.ndarray]]:
    if case not in cases(name):
        raise ValueError(f"{name} has the cases {list(cases(name))}, not {case!r}")
    with np.load(path(name).with_suffix(f".{case}.npz")) as archive:
        return list(archive.items())
