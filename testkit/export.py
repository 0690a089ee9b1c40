"""Export small transformers models with seeded random weights: `export.py DIRECTORY [NAME ...]`.

Needs the packages in requirements.txt. The graphs are left as the exporters write them, since
that is what an optimiser is given.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
import transformers as tf

VOCAB = 1000

# Input or output name -> axis -> symbol.
Axes = dict[str, dict[int, str]]


class Flat(torch.nn.Module):
    """Give a model the tensors-in, tensors-out signature that both exporters can trace."""

    def __init__(self, model: torch.nn.Module, call: Callable) -> None:
        super().__init__()
        self.model = model
        self.call = call
        self.eval()

    def forward(self, *inputs: torch.Tensor):
        return self.call(self.model, *inputs)


def legacy(module: Flat, args: tuple, inputs: Axes, outputs: Axes, file: Path, **options) -> None:
    torch.onnx.export(
        module,
        args,
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_axes=inputs | outputs,
        dynamo=False,
        **options,
    )


def dynamo(module: Flat, args: tuple, inputs: Axes, outputs: Axes, file: Path, **options) -> None:
    torch.onnx.export(
        module,
        args,
        file,
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_shapes=(tuple(inputs.values()),),
        dynamo=True,
        external_data=False,
        verbose=False,
        **{"optimize": False} | options,
    )


def tokens(*shape: int) -> torch.Tensor:
    return torch.randint(VOCAB, shape)


def decoder(model: tf.PreTrainedModel, heads: int, width: int) -> tuple[Flat, tuple, Axes, Axes]:
    """Prepare a causal language model whose cache is one input and one output per tensor."""

    def call(model, ids, mask, *past):
        cache = tf.DynamicCache()
        for layer, (key, value) in enumerate(zip(past[::2], past[1::2], strict=True)):
            cache.update(key, value, layer)
        out = model(input_ids=ids, attention_mask=mask, past_key_values=cache, use_cache=True)
        present = [t for layer in out.past_key_values.layers for t in (layer.keys, layer.values)]
        return out.logits, *present

    slots = [f"{i}.{k}" for i in range(model.config.num_hidden_layers) for k in ("key", "value")]
    # Example sizes are distinct and above 1, or the tracer would specialise or equate them.
    args = (tokens(2, 3), torch.ones(2, 8, dtype=torch.int64))
    args += tuple(torch.randn(2, heads, 5, width) for _ in slots)
    inputs = {"input_ids": {0: "batch", 1: "seq"}, "attention_mask": {0: "batch", 1: "total"}}
    inputs |= {f"past_key_values.{slot}": {0: "batch", 2: "past"} for slot in slots}
    outputs = {"logits": {0: "batch", 1: "seq"}}
    outputs |= {f"present.{slot}": {0: "batch", 2: "total"} for slot in slots}
    return Flat(model, call), args, inputs, outputs


def classifier(model: tf.PreTrainedModel, axes: dict[int, str]) -> tuple[Flat, tuple, Axes, Axes]:
    """Prepare an image classifier."""
    module = Flat(model, lambda model, pixels: model(pixel_values=pixels).logits)
    return module, (torch.randn(2, 3, 64, 96),), {"pixel_values": axes}, {"logits": {0: "batch"}}


def calibrate(model: tf.PreTrainedModel) -> None:
    """Give batch normalisations real statistics: the initial identity hides wrong folding.

    Measuring them, instead of drawing them, also keeps activations from vanishing with depth.
    """
    for norm in model.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.momentum = 1.0
            norm.weight.uniform_(0.5, 1.5)
            norm.bias.normal_(0, 0.2)
    model.train()(torch.randn(8, 3, 96, 96))


def llama(file: Path) -> None:
    config = tf.LlamaConfig(
        vocab_size=VOCAB,
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=12,
        num_attention_heads=8,
        num_key_value_heads=2,
        attn_implementation="eager",
    )
    dynamo(*decoder(tf.LlamaForCausalLM(config), 2, 16), file, opset_version=23)


def gpt2(file: Path) -> None:
    config = tf.GPT2Config(
        vocab_size=VOCAB,
        n_positions=256,
        n_embd=64,
        n_layer=4,
        n_head=4,
        bos_token_id=0,
        eos_token_id=0,
        attn_implementation="eager",
    )
    legacy(*decoder(tf.GPT2LMHeadModel(config), 4, 16), file, opset_version=14)


def bert(file: Path) -> None:
    def call(model, ids, mask):
        return model(input_ids=ids, attention_mask=mask).last_hidden_state

    config = tf.BertConfig(
        vocab_size=VOCAB,
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=12,
        num_attention_heads=4,
    )
    axes = {0: "batch", 1: "seq"}
    legacy(
        Flat(tf.BertModel(config), call),
        (tokens(2, 7), torch.ones(2, 7, dtype=torch.int64)),
        {"input_ids": axes, "attention_mask": axes},
        {"last_hidden_state": axes},
        file,
        opset_version=17,
    )


def whisper(file: Path) -> None:
    def call(model, features, ids):
        return model(input_features=features, decoder_input_ids=ids, use_cache=False).logits

    config = tf.WhisperConfig(
        vocab_size=VOCAB,
        d_model=64,
        encoder_layers=2,
        decoder_layers=2,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=128,
        decoder_ffn_dim=128,
        max_source_positions=50,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=1,
        begin_suppress_tokens=None,
    )
    dynamo(
        Flat(tf.WhisperForConditionalGeneration(config), call),
        # The encoder takes exactly twice max_source_positions frames.
        (torch.randn(2, 80, 100), tokens(2, 7)),
        {"input_features": {0: "batch"}, "decoder_input_ids": {0: "batch", 1: "seq"}},
        {"logits": {}},
        file,
        opset_version=20,
    )


def vit(file: Path) -> None:
    config = tf.ViTConfig(
        image_size=(64, 96),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_labels=10,
    )
    dynamo(*classifier(tf.ViTForImageClassification(config), {0: "batch"}), file, opset_version=18)


def resnet(file: Path) -> None:
    config = tf.ResNetConfig(
        embedding_size=16, hidden_sizes=[32, 64, 128, 256], depths=[2, 2, 2, 2], num_labels=10
    )
    model = tf.ResNetForImageClassification(config)
    calibrate(model)
    axes = {0: "batch", 2: "height", 3: "width"}
    # The exporter's constant folding would merge each BatchNormalization into its Conv.
    legacy(*classifier(model, axes), file, opset_version=13, do_constant_folding=False)


def mobilenet(file: Path) -> None:
    # TensorFlow-style padding is computed in Python, which would freeze the example's size.
    config = tf.MobileNetV2Config(depth_multiplier=0.35, tf_padding=False, num_labels=10)
    model = tf.MobileNetV2ForImageClassification(config)
    calibrate(model)
    legacy(*classifier(model, {0: "batch", 2: "height", 3: "width"}), file, opset_version=17)


EXPORTS = {f.__name__: f for f in (llama, bert, gpt2, vit, whisper, resnet, mobilenet)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(EXPORTS)}")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in EXPORTS]:
        parser.error(f"unknown models: {', '.join(unknown)}")
    args.directory.mkdir(parents=True, exist_ok=True)
    for name in args.names or EXPORTS:
        torch.manual_seed(0)
        # Renamed into place, so that parallel tests never read half a file.
        with tempfile.TemporaryDirectory(dir=args.directory) as scratch, torch.no_grad():
            file = Path(scratch, f"{name}.onnx")
            EXPORTS[name](file)
            nodes = sum(node.op_type != "Constant" for node in onnx.load(file).graph.node)
            file.replace(args.directory / file.name)
        print(f"{name}: {nodes} nodes without Constant")


if __name__ == "__main__":
    main()
