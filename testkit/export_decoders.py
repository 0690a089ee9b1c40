"""Export small decoders of several families: `export_decoders.py DIRECTORY NAME ...`.

Needs the packages in requirements.txt. Each gets a folder with `model.onnx` and `config.json`. A
name is a family and an exporter, as in `trained.py`: `qwen2_ts`, `gemma2_dy`.
"""

import argparse
from pathlib import Path

import torch
import transformers as tf
from export import VOCAB, Flat
from export_trained import EXPORTERS, ROWS, TOKENS, cached_step

LAYERS, WIDTH = 2, 32
FAMILIES = {
    "llama": {},
    "qwen2": {},
    "qwen3": {},
    "gemma": {},
    "gemma2": {"sliding_window": 24, "attn_logit_softcapping": 2.0, "attn_implementation": "eager"},
    "phi": {"num_key_value_heads": 4},
    "phi3": {},
    "mistral": {"sliding_window": 24},
}


def export(name: str, folder: Path) -> None:
    family, exporter = name.split("_")
    sizes = {
        "vocab_size": VOCAB,
        "hidden_size": 4 * WIDTH,
        "head_dim": WIDTH,
        "intermediate_size": 256,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 256,
    }
    tokens = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    config = tf.AutoConfig.for_model(family, **sizes | tokens | FAMILIES[family])
    model = tf.AutoModelForCausalLM.from_config(config)
    for weights in model.parameters():  # fresh biases and scales would hide what is done to them
        weights += 0.1 * torch.randn_like(weights)
    slots = [f"{i}.{kind}" for i in range(LAYERS) for kind in ("key", "value")]
    args = torch.randint(VOCAB, (2, 3)), torch.ones(2, 8).long(), torch.arange(5, 8).repeat(2, 1)
    args += tuple(torch.randn(2, config.num_key_value_heads, 5, WIDTH) for _ in slots)
    inputs = {"input_ids": TOKENS, "attention_mask": ROWS | {1: "total"}, "position_ids": TOKENS}
    inputs |= {f"past.{slot}": ROWS | {2: "past"} for slot in slots}
    outputs = {"logits": TOKENS} | {f"present.{slot}": ROWS | {2: "total"} for slot in slots}
    config.save_pretrained(folder)
    EXPORTERS[exporter](Flat(model, cached_step), args, inputs, outputs, folder / "model.onnx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", nargs="+")
    args = parser.parse_args()
    for name in args.names:
        torch.manual_seed(0)
        with torch.no_grad():
            export(name, args.directory / name)


if __name__ == "__main__":
    main()
