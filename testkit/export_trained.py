"""Export a trained Hugging Face model, with inputs and results: `export_trained.py DIRECTORY NAME`.

Needs the packages in requirements.txt. `trained.py` lists the names, and reads what this writes.
"""

import argparse
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers as tf
from export import Axes, Flat, dynamo, legacy

REVIEW = (
    "Little happens in the first hour, yet the actors hold the attention, and the last reel "
    "repays the wait with a twist that nobody in the room had guessed. "
) * 2
# One long text; a batch that needs padding; the shortest text.
BATCHES = (
    [REVIEW],
    ["Not worth it.", "I would gladly watch it again tomorrow.", REVIEW[:90]],
    ["Hi"],
)
ROWS, TOKENS = {0: "batch"}, {0: "batch", 1: "seq"}


@dataclass
class Subject:
    module: Flat
    inputs: Axes
    outputs: Axes
    cases: list[tuple[torch.Tensor, ...]]  # the second is traced: none of its sizes is 0 or 1


def text_encoder(repository: str, kind: type, outputs: Axes) -> Subject:
    tokenizer = tf.AutoTokenizer.from_pretrained(repository)
    encoded = [tokenizer(batch, padding=True, return_tensors="pt") for batch in BATCHES]
    module = Flat(
        kind.from_pretrained(repository),
        lambda model, ids, mask: model(input_ids=ids, attention_mask=mask)[0],
    )
    cases = [(batch.input_ids, batch.attention_mask) for batch in encoded]
    return Subject(module, {"input_ids": TOKENS, "attention_mask": TOKENS}, outputs, cases)


def image_model(repository: str, kind: type, output: str) -> Subject:
    module = Flat(kind.from_pretrained(repository), lambda model, x: model(pixel_values=x)[0])
    # Enlarged noise is smooth, as photographs are.
    enlarge = partial(torch.nn.functional.interpolate, size=224, mode="bicubic")
    cases = [(enlarge(torch.randn(count, 3, 14, 14)),) for count in (1, 2)]
    return Subject(module, {"pixel_values": ROWS}, {output: ROWS}, cases)


def speech_encoder(repository: str) -> Subject:
    extractor = tf.WhisperFeatureExtractor.from_pretrained(repository)
    rate = extractor.sampling_rate
    seconds = np.arange(3 * rate) / rate
    chirps = [np.sin(2 * np.pi * pitch * (seconds + seconds**2)) for pitch in (200, 290)]
    features = extractor(chirps, sampling_rate=rate, return_tensors="pt").input_features
    module = Flat(tf.WhisperModel.from_pretrained(repository).encoder, lambda model, x: model(x)[0])
    return Subject(
        module, {"input_features": ROWS}, {"hidden": ROWS}, [(features[:1],), (features,)]
    )


def cached_step(model, ids, mask, positions, *past):
    cache = tf.DynamicCache()
    for layer, (key, value) in enumerate(zip(past[::2], past[1::2], strict=True)):
        cache.update(key, value, layer)
    out = model(
        ids, attention_mask=mask, position_ids=positions, past_key_values=cache, use_cache=True
    )
    layers = out.past_key_values.layers
    return out.logits, *(tensor for layer in layers for tensor in (layer.keys, layer.values))


def text_decoder(repository: str) -> Subject:
    model = tf.AutoModelForCausalLM.from_pretrained(repository, dtype=torch.float32)
    tokenizer = tf.AutoTokenizer.from_pretrained(repository, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    module, config = Flat(model, cached_step), model.config
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    width = config.hidden_size // config.num_attention_heads
    slots = [f"{i}.{kind}" for i in range(config.num_hidden_layers) for kind in ("key", "value")]

    def case(batch: list[str], new: int | None) -> tuple[torch.Tensor, ...]:
        """The last `new` tokens, after the others have filled the cache; or else all of them."""
        encoded = tokenizer(batch, padding=True, return_tensors="pt")
        ids, mask = encoded.input_ids, encoded.attention_mask
        positions = (mask.cumsum(1) - 1).clamp(min=0)
        past = [torch.zeros(len(batch), heads, 0, width) for _ in slots]
        if new is not None:
            _, *past = module(ids[:, :-new], mask[:, :-new], positions[:, :-new], *past)
            ids, positions = ids[:, -new:], positions[:, -new:]
        return tuple(tensor.contiguous() for tensor in (ids, mask, positions, *past))

    inputs = {"input_ids": TOKENS, "attention_mask": ROWS | {1: "total"}, "position_ids": TOKENS}
    inputs |= {f"past.{slot}": ROWS | {2: "past"} for slot in slots}
    outputs = {"logits": TOKENS} | {f"present.{slot}": ROWS | {2: "total"} for slot in slots}
    cases = [case(BATCHES[0], 1), case(BATCHES[1], 3), case(BATCHES[1], None)]
    return Subject(module, inputs, outputs, cases)


SUBJECTS = {
    "distilbert": partial(
        text_encoder,
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        tf.AutoModelForSequenceClassification,
        {"logits": ROWS},
    ),
    "t5enc": partial(text_encoder, "google-t5/t5-small", tf.T5EncoderModel, {"hidden": TOKENS}),
    "dinov2": partial(image_model, "facebook/dinov2-small", tf.AutoModel, "hidden"),
    "resnet": partial(
        image_model, "microsoft/resnet-50", tf.AutoModelForImageClassification, "logits"
    ),
    "whisper": partial(speech_encoder, "openai/whisper-tiny"),
    "gpt2kv": partial(text_decoder, "distilbert/distilgpt2"),
    "smolkv": partial(text_decoder, "HuggingFaceTB/SmolLM2-135M-Instruct"),
}
EXPORTERS = {
    "ts": partial(legacy, opset_version=17),
    "dy": partial(dynamo, opset_version=18, optimize=True),
}


def export(name: str, directory: Path) -> None:
    model, exporter = name.split("_")
    torch.manual_seed(0)
    subject = SUBJECTS[model]()
    names = [*subject.inputs, *(f"ref:{output}" for output in subject.outputs)]
    for number, case in enumerate(subject.cases):
        results = subject.module(*case)
        tensors = [*case, *(results if isinstance(results, tuple) else [results])]
        arrays = {key: tensor.numpy() for key, tensor in zip(names, tensors, strict=True)}
        np.savez(directory / f"{name}.{number}.npz", **arrays)
    # Renamed into place last, so that a model that is there is whole, and has its cases.
    with tempfile.TemporaryDirectory(dir=directory) as scratch:
        file = Path(scratch, f"{name}.onnx")
        EXPORTERS[exporter](subject.module, subject.cases[1], subject.inputs, subject.outputs, file)
        file.replace(directory / file.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("name", choices=[f"{m}_{how}" for m in SUBJECTS for how in EXPORTERS])
    args = parser.parse_args()
    args.directory.mkdir(parents=True, exist_ok=True)
    with torch.no_grad():
        export(args.name, args.directory)


if __name__ == "__main__":
    main()
